"""Edits in mid-play, and values that outlive them."""

import pytest

from tests.contract.game import wait_until

VERSIONED = """
    def onSetup(self):
        from package import helper
        self.versions = [{}, helper.VERSION]

    def onJsonInput(self, _):
        return self.versions
"""


@pytest.fixture
def editor(new_game):
    game = new_game(watch=True)
    game.write("package/helper.py", "VERSION = 1")
    return game


def test_a_save_reloads_the_script_for_all_its_components_and_no_other(editor):
    scripts = [editor.start(VERSIONED.format(1)) for _ in range(12)]
    other = editor.start("def onJsonInput(self, value): return self.stored.setdefault('first', value)", "other")
    editor.ask(other, "kept")
    for save, expected in [
        (lambda: editor.write_class(VERSIONED.format(2)), [2, 1]),
        (lambda: editor.write("package/helper.py", "VERSION = 2"), [2, 2]),
    ]:
        save()
        assert {editor.expect("OnSetupComplete").component for _ in scripts} == {each.id for each in scripts}
        assert [editor.ask(each) for each in scripts] == [expected] * len(scripts)
    assert editor.ask(other, "new") == "kept"


@pytest.mark.parametrize(("broken", "cause"), [("VERSION = (", "SyntaxError"), ("", None)])
def test_a_save_that_cannot_load_leaves_the_old_code_running(editor, broken, cause):
    script = editor.start(VERSIONED.format(1))
    if cause:
        editor.write("package/helper.py", broken)
    else:
        editor.write_class("1 / 0")
    error = editor.expect("OnError").data
    assert "Cannot reload script, so its old code goes on" in error
    assert (cause or "ZeroDivisionError") in error
    assert editor.ask(script) == [1, 1]
    editor.write("package/helper.py", "VERSION = 1") if cause else editor.write_class(VERSIONED.format(1))
    editor.expect("OnSetupComplete")


def test_a_script_that_could_not_load_starts_once_it_is_mended(editor):
    editor.write("script.py", "def getApi(:")
    script = editor.begin(train=True)
    editor.expect("OnError")
    editor.write_class(VERSIONED.format(3))
    editor.expect("OnSetupComplete")
    editor.expect("OnTrainingComplete")
    assert editor.ask(script) == [3, 1]


def test_a_reload_frees_the_old_object(editor):
    body = """
        def onSetup(self):
            import weakref
            self.cycle = self
            self.callEvent("Alive", len(sys.__dict__.setdefault("objects", weakref.WeakSet())))
            sys.objects.add(self)
    """
    editor.write_class(body)
    editor.begin()
    for edit in ("\n        edited = 1", "\n        edited = 2"):
        assert editor.expect("OnEvent").data == "0"
        editor.expect("OnSetupComplete")
        editor.write_class(body + edit)


def test_making_a_missing_helper_reloads_the_script(editor):
    editor.write_class("import missing")
    editor.begin()
    editor.expect("OnError")
    editor.write("missing.py", "")
    editor.expect("OnSetupComplete")


def test_a_reload_ends_the_old_codes_streams_and_training_first(editor):
    body = """
        def onSetup(self):
            self.callEvent("Found", (HERE / "saved").exists())

        def onBeginTraining(self):
            wait_until(lambda: self.shouldStop)
            time.sleep(0.2)
            (HERE / "saved").touch()

        async def onJsonInput(self, _):
            import asyncio
            yield
            await asyncio.sleep(1000)
    """
    editor.write_class(body)
    script = editor.begin(train=True)
    script.send_json("null")
    assert [editor.next().kind for _ in range(3)] == ["OnEvent", "OnSetupComplete", "OnPartialResult"]
    editor.write_class(body + "\n        edited = True")
    assert {editor.next().kind for _ in range(2)} == {"OnCancelled", "OnTrainingComplete"}
    assert editor.expect("OnEvent").data == "True"
    editor.expect("OnSetupComplete")


def test_a_script_can_become_batched_and_cease_to_be(editor):
    body = "import tfue\n{}\ndef onJsonInput(self, value): return value * 0 + np.size(value)"
    scripts = [editor.start(body.format("")) for _ in range(3)]
    for decorator, size in [("@tfue.batched", 3), ("", 1)]:
        editor.write_class(body.format(decorator))
        [editor.expect("OnSetupComplete") for _ in scripts]
        with editor.player.one_frame():
            [script.send_json("5") for script in scripts]
        assert [editor.result() for _ in scripts] == [size] * 3


@pytest.mark.parametrize("live_module", ["script", "other"])
def test_restarting_a_script_runs_the_new_code_while_another_component_is_live(game, live_module):
    game.write("package/helper.py", "VERSION = 1")
    restarted = game.start(VERSIONED.format(1))
    live = game.start(VERSIONED.format(1), live_module)
    game.write_class(VERSIONED.format(2))
    restarted.end_play()
    restarted = game.begin(restart=True)
    [game.expect("OnSetupComplete") for _ in range(2 if live_module == "script" else 1)]
    assert game.ask(restarted) == [2, 1]
    assert game.ask(live) == [2 if live_module == "script" else 1, 1]


def test_a_kept_value_outlives_plays_and_reloads_until_its_loader_changes(editor):
    source = """
        import tfue
        from TFPluginAPI import TFPluginAPI
        {filler}
        NAME = "{name}"

        @tfue.kept
        def load(size):
            with open(__file__ + ".loads", "a") as file:
                file.write("{mark}")
            return NAME * size

        class Script(TFPluginAPI):
            def onJsonInput(self, size):
                return load(size)

        def getApi():
            return Script()
    """
    loads = editor.scripts / "script.py.loads"
    editor.write("script.py", source.format(filler="", name="a", mark=1))
    for _ in range(2):
        script = editor.begin()
        editor.expect("OnSetupComplete")
        assert [editor.ask(script, 1), editor.ask(script, 2)] == ["a", "aa"]
        script.end_play()
    assert loads.read_text() == "11"
    script = editor.begin()
    editor.expect("OnSetupComplete")
    for change, expected in [
        ({"name": "a", "mark": 1}, "11"),
        ({"name": "a", "mark": 2}, "112"),
        ({"name": "b", "mark": 2}, "1122"),
    ]:
        editor.write("script.py", source.format(filler="\n        # It has moved down.", **change))
        editor.expect("OnSetupComplete")
        assert editor.ask(script, 1) == change["name"]
        wait_until(lambda expected=expected: loads.read_text() == expected)
