import json
import threading

import numpy as np
import pytest

ECHO = """
    def onJsonInput(self, value):
        return value
"""


def test_a_json_input_gets_its_result(game):
    script = game.start("""
        def onJsonInput(self, value):
            return {"c": value["a"] + value["b"]}
    """)
    assert game.ask(script, {"a": 1, "b": 2}) == {"c": 3}
    game.quit()


def test_results_of_every_kind_become_json(game):
    script = game.start("""
        def onJsonInput(self, source):
            return eval(source)
    """)
    for source, expected in {
        "None": None,
        "np.int64(7)": 7,
        "np.arange(6, dtype=np.float32).reshape(2, 3).T": [[0, 3], [1, 4], [2, 5]],
        "{'loss': float('nan')}": {"loss": None},
        "{1: 'one'}": {"1": "one"},
        "'größe 猫'": "größe 猫",
        "'{\"already\": 1}'": '{"already": 1}',
    }.items():
        assert game.ask(script, source) == expected


def test_ten_thousand_inputs_are_answered_in_order_on_one_thread(game):
    script = game.start("""
        def onJsonInput(self, number):
            self.stored.setdefault("threads", set()).add(threading.get_ident())
            self.stored.setdefault("counts", set()).add(threading.active_count())
            return "" if number % 2 else number

        def threads(self):
            return [len(self.stored["threads"]), len(self.stored["counts"])]
    """)
    for number in range(10_000):
        script.send_json(str(number))
    assert [game.result() for _ in range(10_000)] == ["" if number % 2 else number for number in range(10_000)]
    assert game.call(script, "threads") == "[1,1]"


def test_the_game_goes_on_while_a_script_is_busy_and_inputs_keep_their_data(game):
    slow = game.start("""
        def onJsonInput(self, value):
            wait_until((HERE / "go").exists)
            return value
    """)
    quick = game.start(ECHO, "quick")
    for value in "abc":
        slow.send_json(json.dumps(value))
    assert game.ask(quick, "meanwhile") == "meanwhile"
    game.write("go", "")
    assert [game.result() for _ in range(3)] == ["a", "b", "c"]


def test_calls_made_before_setup_wait_for_it(game):
    game.write_class("""
        def onSetup(self):
            time.sleep(0.1)
            self.offset = 10

        def onJsonInput(self, value):
            return value + self.offset
    """)
    game.begin().send_json("1")
    game.expect("OnSetupComplete")
    assert game.result() == 11


@pytest.mark.parametrize("game_waits", [False, True])
def test_a_custom_function_gets_one_raw_string(game, game_waits):
    script = game.start("""
        def same(self, raw):
            return raw

        def evaluate(self, raw):
            return eval(raw)
    """)
    for raw in ("", "a,b", '{"x": 1}', "größe\n猫\0"):
        assert game.call(script, "same", raw, game_waits=game_waits) == raw
    for source, text in {
        "None": "None",
        "True": "True",
        "np.float32(1.5)": "1.5",
        "['a', 'b']": '["a","b"]',
        "{'a': np.ones(2, int)}": '{"a":[1,1]}',
        "np.arange(2)": "[0,1]",
    }.items():
        assert game.call(script, "evaluate", source, game_waits=game_waits) == text


def test_a_texture_reaches_on_json_input_as_plain_lists(game):
    script = game.start("""
        def onJsonInput(self, image):
            assert type(image["pixels"]) is list and {type(each) for each in image["pixels"]} == {float}
            return image
    """)
    script.send_texture(np.array([[[255, 0, 0, 9], [10, 20, 40, 0], [255, 255, 255, 255]]], np.uint8))
    assert game.result() == {"pixels": pytest.approx([1 / 3, 0.0915033, 1], abs=1e-6), "size": {"x": 3, "y": 1}}

    large = np.random.default_rng(0).integers(0, 256, (300, 200, 4), np.uint8)
    script.send_texture(large, invert=True)
    image = game.result()
    assert image["size"] == {"x": 200, "y": 300}
    np.testing.assert_allclose(image["pixels"], 1 - large[..., :3].mean(2).ravel() / 255, atol=1e-6)


def test_tensors_travel_exactly_both_ways(game):
    script = game.start("""
        def onTensorInput(self, tensor):
            assert tensor.flags.writeable and tensor.flags.aligned
            return tensor
    """)
    random = np.random.default_rng(0)
    for dtype in ("float32", "uint8", "int32", "int64", "float64", "int16", "uint16", "bool"):
        for shape in ((), (0, 3), (5,), (2, 3, 4), (300, 200, 3)):
            tensor = np.asarray(random.uniform(0, 200, shape)).astype(dtype)
            script.send_tensor(tensor, wants_tensor=True)
            np.testing.assert_array_equal(game.expect("OnTensorResult").tensor, tensor, strict=True)


def test_a_tensor_stays_valid_while_any_view_of_it_is_kept(game):
    script = game.start("""
        def onTensorInput(self, tensor):
            self.stored.setdefault("kept", []).append([tensor[1:][::2], memoryview(tensor)][int(tensor[0]) % 2])

        def check(self):
            return [int(np.min(view)) for view in self.stored["kept"] if np.min(view) == np.max(view)]
    """)
    count = 300  # More than the pool lends at once, so the later ones are copied.
    for number in range(count):
        script.send_tensor(np.full(20_000, number, np.float32))
        game.result()
    assert json.loads(game.call(script, "check")) == list(range(count))


def test_a_float_array_arrives_as_a_list(game):
    script = game.start("""
        def onFloatArrayInput(self, values):
            return values[::-1] + [1]
    """)
    script.send_floats([10, 100.5])
    assert game.result() == [100.5, 10, 1]
    script.send_floats([2], wants_tensor=True)
    np.testing.assert_array_equal(game.expect("OnTensorResult").tensor, np.float32([2, 1]), strict=True)


def test_a_stream_keeps_only_its_latest_frame(game):
    script = game.start("""
        def onTensorInput(self, tensor):
            wait_until((HERE / "go").exists)
            return tensor[0]
    """)
    other = game.start(ECHO, "other")
    for number in range(20):
        script.stream_tensor(np.full(50_000, number, np.int32))
    game.ask(other)
    game.write("go", "")
    assert [game.result(), game.result()] == [0, 19]
    game.settle(script)


def test_save_and_load_reach_their_hooks(game):
    script = game.start("""
        def onSaveModel(self, name):
            (HERE / name).write_text("weights")

        def on_load_model(self, name):
            return (HERE / name).read_text()
    """)
    script.save_model("best")
    assert game.expect("OnModelSaved").name == "best"
    script.load_model("best")
    assert game.expect("OnModelLoaded").data == '"weights"'


def test_the_call_that_does_not_fit_the_queue_gets_an_error(game):
    script = game.start("""
        def onJsonInput(self, value):
            if value == 0:
                wait_until((HERE / "go").exists)
            return value
    """)
    limit = 16384
    sender = threading.Thread(target=lambda: [script.send_json(str(number)) for number in range(limit + 2)])
    sender.start()
    assert all("queue of script is full" in game.expect("OnError").data for _ in range(2))
    sender.join()
    game.write("go", "")
    assert [game.result() for _ in range(limit)] == list(range(limit))
    assert game.ask(script, 5) == 5


def test_a_large_input_and_result_pass(game):
    script = game.start(ECHO)
    text = "x" * (20 << 20)
    assert game.ask(script, text) == text
