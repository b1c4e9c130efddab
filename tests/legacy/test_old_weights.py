"""Files that TensorFlow 1.15 wrote: see tf115/network.py."""

import json
from pathlib import Path

import numpy as np

EXPECTED = json.loads((Path(__file__).parent / "tf115" / "expected.json").read_text())
IMPORTS = "import tensorflow as tf, network"


def test_a_checkpoint_restores_into_a_graph_with_the_same_names(game):
    component = game.start(
        IMPORTS,
        """
        def onJsonInput(self, _):
            x, outputs, step = network.build_graph()
            session = tf.Session()
            tf.train.Saver().restore(session, str(HERE / "model.ckpt"))
            return network.variable_names(), session.run(outputs, {x: network.BATCH})
        """,
    )
    names, results = game.ask(component)
    assert names == EXPECTED["names"]
    for result, wanted in zip(results, EXPECTED["graph"], strict=True):
        np.testing.assert_allclose(result, wanted, atol=1e-5)


def test_an_h5_file_loads_whole_or_as_weights(game):
    component = game.start(
        IMPORTS,
        """
        def onJsonInput(self, _):
            built = network.build_keras()
            built.load_weights(str(HERE / "model.h5"))
            loaded = tf.keras.models.load_model(str(HERE / "model.h5"))
            results = [model.predict(network.BATCH) for model in (built, loaded)]
            return [weight.name for weight in built.weights], results, loaded.optimizer.get_weights()[0]
        """,
    )
    names, results, steps = game.ask(component)
    np.testing.assert_allclose(results, [EXPECTED["keras"]] * 2, atol=1e-5)
    assert steps == 3
    assert names == EXPECTED["keras_names"]


def test_a_saved_graph_comes_back_in_the_next_play_with_variables_that_can_be_fetched_by_name(game):
    body = """
        def onJsonInput(self, _):
            session, path = tf.InteractiveSession(), str(HERE / "again.ckpt")
            try:
                tf.train.import_meta_graph(path + ".meta").restore(session, path)
            except OSError:
                tf.get_variable("W", initializer=0.0).initializer.run()
            weight = tf.get_default_graph().get_tensor_by_name("W:0")
            tf.assign_add(weight, 1.0).eval()
            tf.train.Saver().save(session, path)
            return weight.eval()
        """
    for count in (1, 2):
        assert game.ask(game.start("import tensorflow as tf", body)) == count
        game.end_play()
