"""What an old script shares between its threads, and what it keeps from other scripts."""

TF = "import tensorflow as tf"


def test_all_threads_share_the_graph_and_the_session_even_after_a_reset(game):
    component = game.start(
        TF,
        """
        def onBeginTraining(self):
            tf.reset_default_graph()
            tf.InteractiveSession()
            self.count = tf.Variable(5)
            self.count.initializer.run()

        def onJsonInput(self, _):
            seen = []
            thread = threading.Thread(target=lambda: seen.append((self.count + tf.constant(1)).eval()))
            thread.start()
            thread.join()
            return [*seen, self.count.eval(), self.count.op.name, tf.constant([1]).shape[0].value]
        """,
    )
    for _ in range(2):
        game.train(component)
        assert game.ask(component) == [6, 5, "Variable", 1]


def test_a_tf1_script_and_a_keras_3_script_run_side_by_side_on_one_helper(game):
    game.write("both.py", "import tensorflow as tf\ndef dense(): return tf.keras.layers.Dense(1)")
    body = """
        def onBeginTraining(self):
            model = tf.keras.Sequential([tf.keras.Input((1,)), both.dense()])
            model.compile("sgd", "mse", metrics=["accuracy"])
            history = model.fit(np.ones((4, 1)), np.ones(4), verbose=0, callbacks=self.kerasCallbacks()).history
            return {"keys": sorted(history), "eager": tf.executing_eagerly(), "keras": type(model).__module__[:5]}

        def reportProgress(self, *_, **__):
            pass
        """
    old = game.start("import tensorflow.compat.v1 as tf, both\ntf.disable_v2_behavior()", body, "old")
    new = game.start("import tensorflow as tf, both", body, "new")
    for _ in range(2):
        assert game.train(old).items() >= {"keys": ["acc", "loss"], "eager": False, "keras": "tf_ke"}.items()
        assert game.train(new).items() >= {"keys": ["accuracy", "loss"], "eager": True, "keras": "keras"}.items()


def test_a_modern_script_that_imports_a_helper_late_does_not_get_a_tf1_scripts_copy(game):
    game.write("both.py", "import tensorflow as tf")
    body = """
        def onJsonInput(self, _):
            import both
            return hasattr(both.tf, "placeholder")
        """
    new = game.start("", body.replace('"placeholder"', '"place" + "holder"'), "new")
    old = game.start("import tensorflow as tf; tf.placeholder", body, "old")
    assert [game.ask(old), game.ask(new)] == [True, False]


def test_each_component_has_its_own_helpers_which_pickle_under_their_usual_names(game):
    game.write("brain/__init__.py", "from . import net")
    game.write("brain/net.py", "import tensorflow as tf\nx = tf.placeholder(tf.float32)")
    game.write("memory.py", "import dataclasses\n@dataclasses.dataclass\nclass Step:\n    reward: 'int'\nsteps = []")
    body = """
        def onJsonInput(self, reward):
            memory.steps.append(memory.Step(reward))
            saved = pickle.dumps(memory.steps, 0)
            rewards = [step.reward for step in pickle.loads(saved) if isinstance(step, memory.Step)]
            return rewards, b"cmemory\\nStep" in saved, brain.net.x is x and x.graph is tf.constant(1).graph
        """
    imports = "import pickle, memory, brain.net, tensorflow as tf\nfrom brain.net import x"
    first, second = game.start(imports, body), game.start(imports, body)
    assert game.ask(first, 1) == [[1], True, True]
    assert game.ask(second, 2) == [[2], True, True]
    assert game.ask(first, 3) == [[1, 3], True, True]


def test_a_component_that_has_ended_leaves_no_graph_behind(game):
    watcher = game.start(
        "import gc, sys\ngraphs = sys.graphs = []",
        """
        def onJsonInput(self, _):
            for _ in range(100):
                gc.collect()
                if graphs[0]() is None:
                    return "freed"
                time.sleep(0.2)
        """,
        "watcher",
    )
    old = game.start(
        "import sys, weakref, tensorflow as tf\nsys.graphs.append(weakref.ref(tf.get_default_graph()))",
        """
        def onSetup(self):
            global model
            model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=(1,)), tf.keras.layers.Dropout(0.5)])
            model.predict([[1]])
            tf.InteractiveSession()
        """,
    )
    game.live.pop()
    old.end_play()
    assert game.ask(watcher) == "freed"


def test_keras_2_refuses_to_serve_both_modes_at_once(game):
    component = game.play("tf1_keras")
    game.write("eager.py", "from keras.layers.core import Dense")
    game.begin("eager")
    assert "a process of its own" in game.expect("OnError").data
    assert game.train(component)["learned"]
