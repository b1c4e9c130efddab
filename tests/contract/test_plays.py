"""What carries over between components and plays, and how a play ends."""

import pytest

from tests.contract.game import wait_until

SAVES_WHEN_STOPPED = """
    def onSetup(self):
        self.found = (HERE / "saved").exists()

    def onBeginTraining(self):
        self.callEvent("Started")
        wait_until(lambda: self.shouldStop)
        self.callEvent("Unheard")
        self.save()

    def save(self):
        time.sleep(0.3)
        (HERE / "saved").write_text("weights")

    def onJsonInput(self, _):
        return self.found
"""


def train(game, body):
    script = game.start(body, train=True)
    game.expect("OnEvent")
    return script


def test_edits_to_a_script_and_its_helpers_show_at_the_next_play(game):
    body = """
        def onJsonInput(self, _):
            import helper, package.inner
            return [{}, helper.VALUE, package.inner.VALUE]
    """
    for value in (1, 2):
        game.write("helper.py", f"VALUE = {value}")
        game.write("package/inner.py", f"VALUE = {value}")
        script = game.start(body.format(value))
        assert game.ask(script) == [value] * 3
        script.end_play()


@pytest.mark.parametrize(
    "replacement", ["open(os.devnull, 'w')", "None", "io.TextIOWrapper(sys.stderr.detach())", "sys.__stderr__"]
)
def test_a_script_that_replaces_its_output_does_so_for_one_play(game, replacement):
    script = game.start(f"""
        def onSetup(self):
            import io
            sys.stderr = {replacement}
    """)
    script.end_play()
    game.start("""
        def onSetup(self):
            print("heard again", file=sys.stderr)
    """)
    game.quit()
    assert [event.name for event in game.logs if event.data == "heard again"] == ["warning"]
    assert "Traceback" not in game.log_text()


def test_a_script_in_a_plugin_is_found_as_deep_as_its_manifest_is(game):
    game.write("../../Plugins/Vendor/AI/Brains/Brains.uplugin", "{}")
    game.write_class("pass", "../../Plugins/Vendor/AI/Brains/Content/Scripts/brain")
    game.begin("brain")
    game.expect("OnSetupComplete")


def test_components_share_a_module_but_have_their_own_object_and_worker(game):
    first = game.start("""
        seen = []

        def onJsonInput(self, value):
            self.seen.append(value)
            self.stored[value] = threading.get_ident()
            return [self.seen, self.stored]
    """)
    second = game.begin()
    game.expect("OnSetupComplete")
    _, own_first = game.ask(first, "a")
    shared, own_second = game.ask(second, "b")
    assert shared == ["a", "b"]
    assert list(own_second) == ["b"]
    assert own_first["a"] != own_second["b"]


def test_a_script_is_found_as_users_name_and_save_it(game):
    source = "from TFPluginAPI import TFPluginAPI\n{}\ndef getApi():\n    return TFPluginAPI()\n"
    game.write("TFPluginAPI.py", "raise ImportError('an old copy in the project')")
    game.write("utility.py", "")
    game.write("ai/Brain.py", source.format("from ..utility import *"))
    game.write("relative.py", source.format("from . import utility"))
    game.write("json.py", source.format(""))
    game.write("my script.py", source.format(""))
    (game.scripts / "Notepad.py").write_bytes(b"\xef\xbb\xbf" + source.format("# größe").replace("\n", "\r\n").encode())
    for name in ("ai.Brain", "AI/brain.py", "relative", "json", "my script", " notepad "):
        game.begin(name)
        game.expect("OnSetupComplete")


def test_a_name_cannot_reach_outside_the_scripts_folder(game):
    game.write("../outside.py", "raise SystemExit('reached')")
    for name in ("..outside", "../outside", str(game.scripts.parent / "outside.py"), "this", ""):
        game.begin(name)
        assert "o script" in game.expect("OnError").data


def test_nothing_is_heard_after_end_play_but_accepted_calls_finish(game):
    script = game.start("""
        def onJsonInput(self, number):
            wait_until(lambda: self.shouldStop)
            self.callEvent("Unheard")
            with (HERE / "done").open("a") as file:
                file.write(str(number))
    """)
    for number in range(3):
        script.send_json(str(number))
    script.end_play()
    game.quit()
    assert (game.scripts / "done").read_text() == "012"


def test_the_next_play_waits_for_a_save_in_progress(new_game):
    game = new_game(grace=60)
    train(game, SAVES_WHEN_STOPPED).end_play()
    script = game.begin()
    game.expect("OnSetupComplete")
    assert game.ask(script) is True


def test_quitting_in_mid_training_lets_the_script_save(new_game):
    game = new_game(grace=60)
    train(game, SAVES_WHEN_STOPPED)
    game.quit()
    assert (game.scripts / "saved").read_text() == "weights"


@pytest.mark.parametrize(
    "start",
    [
        "threading.Thread(target=self.save).start()",
        "from concurrent import futures; self.pool = futures.ThreadPoolExecutor(); self.pool.submit(self.save)",
    ],
    ids=["thread", "pool"],
)
def test_a_save_on_the_scripts_own_thread_finishes_too(new_game, start):
    game = new_game(grace=60)
    train(game, SAVES_WHEN_STOPPED.replace("self.save()", start))
    game.quit()
    assert (game.scripts / "saved").read_text() == "weights"


def test_a_save_that_waits_for_run_on_gt_finishes_too(new_game):
    game = new_game(grace=60)
    waits = "time.sleep(0.2); done = threading.Event(); ue.run_on_gt(done.set); done.wait(); self.save()"
    train(game, SAVES_WHEN_STOPPED.replace("self.save()", waits))
    game.quit()
    assert (game.scripts / "saved").read_text() == "weights"


def test_a_save_that_fails_after_end_play_reaches_the_log(game):
    train(game, SAVES_WHEN_STOPPED.replace('"saved").write', '"no/folder").write')).end_play()
    assert game.log_with("FileNotFoundError").name == "error"


def test_a_file_that_a_script_left_open_is_flushed(game):
    game.start("""
        file = (HERE / "history.csv").open("w")
        file.write("1,2,3")
    """)
    game.quit()
    wait_until(lambda: (game.scripts / "history.csv").read_text() == "1,2,3")


def test_a_script_that_never_stops_delays_neither_the_next_play_nor_the_exit_for_long(new_game):
    game = new_game(grace=0.2)
    script = train(game, SAVES_WHEN_STOPPED.replace("self.shouldStop", "False"))
    script.end_play()
    game.begin()
    game.expect("OnSetupComplete")
    assert "in onBeginTraining" in game.log_with("has not stopped").data
    game.quit()


def test_the_property_proxy_raises_after_end_play(game):
    script = game.start("""
        def onStopTraining(self):
            try:
                self.tf_component.uobject.ShouldRetrain
            except Exception as error:
                ue.log(f"raised: {error}")
    """)
    script.end_play()
    assert "play has ended" in game.log_with("raised: ").data


def test_a_save_that_a_property_cuts_short_after_end_play_reaches_the_log(game):
    train(game, SAVES_WHEN_STOPPED.replace('"weights"', "self.tf_component.uobject.TensorFlowModule")).end_play()
    line = game.log_with("play has ended")
    assert line.name == "warning"
    assert "in save" in line.data


def test_a_call_that_uses_another_components_dead_proxy_gets_an_error(game):
    first = game.start("""
        proxies = []

        def onSetup(self):
            self.proxies.append(self.tf_component.uobject)

        def onStopTraining(self):
            ue.log("stopped")

        def onJsonInput(self, _):
            return self.proxies[0].ShouldRetrain
    """)
    second = game.begin()
    game.expect("OnSetupComplete")
    first.end_play()
    game.log_with("stopped")
    second.send_json("1")
    second.ask_when_idle()
    assert "play has ended" in game.expect("OnError").data


def test_a_helper_package_that_failed_halfway_loads_once_mended(game):
    game.write("package/plain_folder/inner.py", "")
    game.write("package/__init__.py", "from .plain_folder import inner\n1 / 0")
    game.write_class("import package")
    script = game.begin()
    assert "ZeroDivisionError" in game.expect("OnError").data
    script.end_play()
    game.write("package/__init__.py", "from .plain_folder import inner")
    game.begin()
    game.expect("OnSetupComplete")


def test_a_file_that_a_module_left_open_is_flushed_before_the_next_play(new_game):
    game = new_game(grace=60)
    body = """
        found = (HERE / "history.csv").read_text()
        file = (HERE / "history.csv").open("w")
        file.write("1,2,3")

        def onJsonInput(self, _):
            return self.found
    """
    game.write("history.csv", "")
    game.start(body).end_play()
    assert game.ask(game.start(body)) == "1,2,3"
