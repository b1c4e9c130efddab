"""Each fault gives one OnError that names its cause, and the script goes on where it can."""

import pytest

from tests.contract.game import class_source

ALIVE = """
    def alive(self):
        return "yes"
"""


def test_a_missing_script_is_named_with_the_folders_searched(game):
    script = game.begin("JSON test script", train=True)
    error = game.expect("OnError").data
    assert '"JSON test script"' in error
    assert str(game.scripts) in error
    game.settle(script)

    script.send_json('{"test": "testValue"}')
    assert 'no script "JSON test script"' in game.expect("OnError").data


def test_a_script_that_cannot_load_says_why_and_loads_once_mended(game):
    for source, causes in {
        "def getApi(:\n": ["SyntaxError", "line 1", "script.py"],
        "x = 1\n": ["no getApi()"],
        "def getApi(): pass\n": ["returned None"],
        "\nimport simplejson_missing\n": ["No module named 'simplejson_missing'", "upymodule.json", "line 2"],
        "raise SystemExit(3)\n": ["exit(3)"],
    }.items():
        game.write("script.py", source)
        script = game.begin(train=True)
        error = game.expect("OnError").data
        assert all(cause in error for cause in causes), error
        game.settle(script)
        script.end_play()
    assert game.call(game.start(ALIVE), "alive") == "yes"


def test_an_exception_in_any_hook_shows_only_the_scripts_own_traceback(game):
    game.write_class(
        ALIVE
        + """
    def fail(self, *_):
        return {}["missing"]

    onSetup = onJsonInput = onFloatArrayInput = onBeginTraining = onStopTraining = onSaveModel = onLoadModel = fail
    """
    )
    script = game.begin(train=True)
    for hook, call in {
        "onSetup": lambda: None,
        "onJsonInput": lambda: script.send_json("1"),
        "onFloatArrayInput": lambda: script.send_floats([1]),
        "onBeginTraining": script.begin_training,
        "onStopTraining": script.stop_training,
        "onSaveModel": lambda: script.save_model("a"),
        "onLoadModel": lambda: script.load_model("a"),
        "fail": lambda: script.call("fail"),
    }.items():
        call()
        first, *traceback = game.expect("OnError").data.splitlines()
        assert first == f"script, in {hook}: KeyError: 'missing'"
        assert [line.split(", ")[-1] for line in traceback if line.startswith("  File")] == ["in fail"]
        assert game.call(script, "alive") == "yes"


def test_bad_calls_are_refused_with_their_cause(game):
    script = game.start(
        ALIVE
        + """
    number = 1
    held = eval

    def _private(self, _):
        return "leaked"

    def onJsonInput(self, source):
        return eval(source)
    """
    )
    for call, cause in [
        (lambda: script.send_json("{'single': 1}"), "not valid JSON"),
        (lambda: script.send_json(""), "not valid JSON"),
        (lambda: script.send_json("[" * 100_000), "not valid JSON"),
        (lambda: script.call("nope"), 'no public function "nope". The script has: alive'),
        (lambda: script.call("_private", "x"), "no public function"),
        (lambda: script.call("number"), "no public function"),
        (lambda: script.call("held", "1"), "no public function"),
        (lambda: script.call("callEvent", "x"), "no public function"),
        (lambda: script.send_json("\"{'a': [1, object()]}\""), "the value['a'][1] cannot be encoded"),
        (lambda: script.send_json('"[x := [], x.append(x)]"'), "holds itself"),
        (lambda: script.save_model("a"), "has no onSaveModel"),
        (lambda: script.send_json('"sys.exit(4)"'), "exit(4)"),
    ]:
        call()
        assert cause in game.expect("OnError").data
        assert game.call(script, "alive") == "yes"
    game.quit()


def test_an_exception_on_a_scripts_own_thread_is_reported(game):
    script = game.start("""
        def onJsonInput(self, _):
            thread = threading.Thread(target=lambda: 1 / 0)
            thread.start()
            thread.join()
    """)
    script.send_json("1")
    assert "ZeroDivisionError" in game.expect("OnError").data
    game.result()


@pytest.mark.parametrize("ending", ["sys.exit(1)", "os._exit(1)"])
def test_an_exit_in_training_leaves_the_game_running_and_the_next_play_works(game, ending):
    script = game.start(f"""
        def onBeginTraining(self):
            {ending}
    """)
    script.begin_training()
    error = game.expect("OnError").data
    assert "exit(1)" in error or "exited with status 1" in error or "was lost" in error
    script.end_play()
    assert game.call(game.start(ALIVE), "alive") == "yes"
    game.quit()


def test_a_hook_outside_its_class_is_an_error(game):
    game.write("script.py", class_source("pass") + "\n\ndef onSetup(self): pass")
    game.begin()
    assert "outside its class" in game.expect("OnError").data


def test_a_missing_or_misspelt_hook_is_an_error_that_names_the_near_miss(game):
    game.write_class("""
        def onJSONInput(self, value): pass
        def on_float_input(self, values): pass
        def onSetUp(self): pass
        def onStartTraining(self): pass
        def onStopTrainingEarly(self): pass
    """)
    script = game.begin()
    for call, cause in [
        (lambda: None, "no onSetup(self), but it has onSetUp. Rename that to onSetup."),
        (lambda: script.send_json("1"), "no onJsonInput(self, jsonInput), but it has onJSONInput."),
        (lambda: script.send_floats([1]), "no onFloatArrayInput(self, values), but it has on_float_input."),
        (script.begin_training, "no onBeginTraining(self), but it has onStartTraining."),
        (lambda: script.load_model("best"), "no onLoadModel(self, name)."),
    ]:
        call()
        assert cause in game.expect("OnError").data
    script.stop_training()
    script.send_json("1")
    assert "onJsonInput" in game.expect("OnError").data
