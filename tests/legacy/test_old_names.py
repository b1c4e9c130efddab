import gzip
import http.server
import struct
import threading
from functools import partial

import numpy as np
import pytest

from tfue.legacy.advice import edit_for
from tfue.legacy.tensorflow_mode import TF1_NAMES

TF = "import tensorflow as tf"


def evaluate(game, imports, expression, **options):
    return game.ask(game.start(imports, f"def onJsonInput(self, _):\n    return {expression}", **options))


def test_every_name_that_marks_a_script_as_old_is_gone_today_and_there_for_it(game):
    body = """
        def onJsonInput(self, names):
            found = lambda parent, _, name: hasattr(getattr(tf, parent) if parent else tf, name)
            return [name for name in names if found(*name.rpartition("."))]
        """
    names = TF1_NAMES.split()
    assert game.ask(game.start(TF, body, "new"), names) == []
    assert game.ask(game.start(TF, body, "old", tensorflow_mode="v1"), names) == names


def test_keras_has_all_of_its_old_addresses(game):
    imports = """
        import keras, tensorflow.python.keras.layers
        from keras.layers.core import Dense as A
        from keras.engine.topology import Layer
        from keras.utils.np_utils import to_categorical
        from keras.layers import *
        from tensorflow.contrib.keras.api.keras.layers import Dense as B
        from tensorflow.python import keras as inner
        from tensorflow.python.keras.datasets import mnist
        from tensorflow.python.ops import rnn
        from tensorflow.compat.v1.keras.layers import Dense as C
        """
    kinds = "{Dense, A, B, C, inner.layers.Dense, keras.layers.Dense, tensorflow.python.keras.layers.Dense}"
    assert evaluate(game, imports, f"[len({kinds}), issubclass(A, Layer), np.float(2), np.zeros(1, np.int)]") == [
        1,
        True,
        2,
        [0],
    ]


def test_old_optimizers_keep_their_rates(game):
    rates = "[K.get_value(each.lr) for each in (Adadelta(), Adam(lr=0.5), SGD(0.25))]"
    imports = "from tensorflow.python.keras.optimizers import *\nfrom tensorflow.python.keras import backend as K"
    assert evaluate(game, imports, rates) == [1.0, 0.5, 0.25]


def test_a_removed_name_that_is_used_names_its_replacement(game):
    component = game.start(
        f"{TF}\nimport tensorflow.contrib.slim as slim\nfrom tensorflow.contrib.layers import batch_norm",
        "def onJsonInput(self, code):\n    exec(code)",
    )
    for code, advice in [
        ("slim.conv2d(1)", "tensorflow.contrib.slim.conv2d was removed from TensorFlow. Use the package tf-slim"),
        ("batch_norm(1)", "Use tf.layers"),
        ("class A(tf.estimator.Estimator): pass", "Use tf.keras"),
        ("tf.constant(1).numpy()", "add the line `# tensorflow-mode: keras2`"),
        ("tf.Sesion", "There is no tensorflow.Sesion"),
        ("import tensorflow.nothing", "No module named 'tensorflow.nothing'"),
    ]:
        component.send_json(f'"{code}"')
        assert advice in game.expect("OnError").data


def test_contribs_distributions_are_those_of_compat_v1(game):
    assert evaluate(game, TF, "tf.Session().run(tf.contrib.distributions.Normal(2.0, 1.0).mean())") == 2


def test_an_optimizer_gives_its_updates_for_arguments_in_the_first_order(game):
    component = game.start(
        "from keras import backend as K\nfrom keras.optimizers import SGD",
        """
        def onJsonInput(self, _):
            weight, batch = K.variable(1.0), K.placeholder((None, 1))
            updates = SGD(lr=0.25).get_updates([weight], [], K.sum(weight * batch))
            assert K.function([batch], [], updates=updates)([[np.ones(1), np.ones(1)]]) == []
            return K.get_value(weight)
        """,
    )
    assert game.ask(component) == 0.5


def test_flags_can_be_defined_again_in_the_next_play(game):
    for steps in (1, 2):
        assert (
            evaluate(game, f"{TF}\ntf.app.flags.DEFINE_integer('steps', {steps}, '')", "tf.flags.FLAGS.steps") == steps
        )
        game.end_play()


def test_summaries_are_written(game):
    component = game.start(
        TF,
        """
        def onJsonInput(self, _):
            tf.summary.scalar("loss", tf.constant(0.5))
            with tf.Session() as session, tf.summary.FileWriter(str(HERE / "events"), session.graph) as writer:
                writer.add_summary(session.run(tf.summary.merge_all()), 3)
            events = tf.train.summary_iterator(str(next((HERE / "events").iterdir())))
            return [(event.step, value.tag, value.simple_value) for event in events for value in event.summary.value]
        """,
    )
    assert game.ask(component) == [[3, "loss", 0.5]]


def test_a_script_converted_to_compat_v1_keeps_the_new_meaning_of_the_other_names(game):
    imports = f"{TF}\ntf.compat.v1.disable_eager_execution()"
    assert evaluate(game, imports, "tf.compat.v1.Session().run(tf.nn.dropout([1.0, 2.0], 0.0))") == [1, 2]


def test_a_keras_2_script_trains_saves_and_accelerates_eagerly(game):
    component = game.start(
        f"{TF}, tfue\nfrom tensorflow.keras import layers",
        """
        def onBeginTraining(self):
            model = tf.keras.Sequential([layers.Dense(2, input_shape=(1,))])
            model.compile(tf.keras.optimizers.Adam(lr=0.5), "mse")
            fast, x = tfue.accelerate(model), np.ones((4, 1))
            model.fit(x, np.eye(2)[[1] * 4], epochs=3, verbose=0, callbacks=self.kerasCallbacks()[:1])
            model.save_weights(str(HERE / "weights.h5"))
            model.load_weights(str(HERE / "weights.h5"))
            model.save(str(HERE / "folder"))
            loaded = tf.keras.models.load_model(str(HERE / "folder"))
            same = np.allclose(fast(x), loaded(x).numpy(), atol=1e-5)
            return {"rate": model.optimizer.lr.numpy(), "same": same, "classes": model.predict_classes(x).shape}
        """,
    )
    assert game.train(component).items() >= {"rate": 0.5, "same": True, "classes": [4]}.items()
    assert "script runs on TensorFlow 2 with Keras 2" in game.log_text()


def test_a_tf1_keras_model_accelerates(game):
    component = game.start(
        f"{TF}, tfue\nfrom tensorflow.python.keras.layers import *",
        """
        def onJsonInput(self, _):
            layers = [Conv2D(2, 2, input_shape=(3, 3, 1)), BatchNormalization(), Dropout(0.5), Flatten(), Dense(1)]
            model, x = tf.keras.Sequential(layers), np.random.rand(4, 3, 3, 1)
            model.compile("sgd", "mse")
            fast = tfue.accelerate(model)
            model.fit(x, np.ones(4), verbose=0)
            return fast(x), model.predict(x)
        """,
    )
    np.testing.assert_allclose(*game.ask(component), atol=1e-5)


@pytest.fixture
def mnist_url(tmp_path):
    for part, count in (("train", 7), ("t10k", 2)):
        labels = np.arange(count, dtype=np.uint8)
        for kind, values in (("images-idx3", np.tile(labels[:, None, None] * 40, (28, 28))), ("labels-idx1", labels)):
            header = struct.pack(f">{1 + values.ndim}I", 0x800 + values.ndim, *values.shape)
            (tmp_path / f"{part}-{kind}-ubyte.gz").write_bytes(gzip.compress(header + values.tobytes()))
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_read_data_sets_downloads_splits_and_batches(game, mnist_url):
    component = game.start(
        "from tensorflow.examples.tutorials.mnist import input_data",
        """
        def onJsonInput(self, url):
            os.environ["no_proxy"] = "127.0.0.1"
            data = input_data.read_data_sets(str(HERE / "mnist"), one_hot=True, validation_size=2, source_url=url)
            images, labels = map(np.concatenate, zip(*(data.train.next_batch(2) for _ in range(5))))
            sizes = [part.num_examples for part in data]
            return sizes, images.shape, images[:, 0] * 255 / 40, labels.argmax(1), data.train.epochs_completed
        """,
    )
    component.send_json(f'"{mnist_url}nowhere/"')
    assert "Put that file in" in game.expect("OnError").data
    sizes, shape, shades, labels, epochs = game.ask(component, mnist_url)
    assert (sizes, shape, epochs) == ([5, 2, 2], [10, 784], 1)
    assert sorted(labels[:5]) == sorted(labels[5:]) == [2, 3, 4, 5, 6]
    np.testing.assert_allclose(shades, labels, atol=1e-5)

    (game.scripts / "mnist" / "t10k-images-idx3-ubyte.gz").write_bytes(b"<html>")
    component.send_json(f'"{mnist_url}"')
    assert "is not one of MNIST's files" in game.expect("OnError").data


def test_a_tf1_script_has_the_numpy_of_its_time_with_no_other_sign_of_it(game):
    expression = "[tf.Session().run(tf.constant(2)), int(np.argmax([[1, 7]], axis=1)), np.array([[1], 2]).shape]"
    assert evaluate(game, TF, expression) == [2, 1, [2]]


def test_an_unused_import_from_tensorflows_inner_keras_leaves_a_script_eager(game):
    imports = f"{TF}\nfrom tensorflow.python.keras import backend"
    assert evaluate(game, imports, "float(tf.keras.layers.Dense(1, kernel_initializer='ones')(tf.ones((1, 3))))") == 3


def test_a_script_that_is_in_the_wrong_mode_is_told_its_edit(tmp_path):
    import keras
    import tensorflow as tf

    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    with tf.Graph().as_default():
        symbolic = tf.constant(1.0)
    for old_code, edit in [
        (lambda: tf.log, "tf.compat.v1.log"),
        (lambda: symbolic.numpy(), "keras2"),
        (lambda: np.array(symbolic), "keras2"),
        (lambda: float(symbolic), "keras2"),
        (lambda: model.save(tmp_path / "folder"), "keras2"),
        (lambda: model.save_weights(tmp_path / "weights"), "keras2"),
        (lambda: keras.models.load_model(tmp_path), "keras2"),
        (lambda: keras.optimizers.Adam(lr=1), "keras2"),
        (lambda: keras.layers.LSTM(1, batch_input_shape=(1, 1, 1)), "keras2"),
        (lambda: tf.sin(keras.Input((1,))), "keras2"),
        (lambda: keras.backend.mean, "keras2"),
    ]:
        with pytest.raises(Exception) as caught:
            old_code()
        assert edit in edit_for(caught.value), caught.value
