"""The example that joins a Socket.IO service, which here is `tfue serve`."""

import json
import shutil

import dev
from tests.contract.game import Game, wait_until
from tests.server.visitor import asynchronous, visiting


@asynchronous
async def start_python_of(server):
    async with visiting(server.url):
        pass


def test_a_services_messages_become_events_and_inputs_go_back_to_it(tmp_path, shared_server):
    start_python_of(shared_server)  # The example waits only ten seconds for an answer.
    game = Game(tmp_path, "process")
    shutil.copy(dev.ROOT / "Content/Scripts/web_service.py", game.scripts)
    with game.player:
        script = game.begin("web_service", train=True)
        game.expect("OnSetupComplete")
        script.call("join", shared_server.url)
        assert game.expect("OnEvent").name == "Connected"
        game.expect("CustomFunctionResult")
        assert game.ask(script, {"event": "echo", "data": [1], "ack": True}) == {"echo": [1]}

        script.send_json(json.dumps({"event": "startScript", "data": "sample", "ack": True}))
        started = game.expect("OnEvent")
        assert (started.name, started.data) == ("scriptStarted", '"sample"')
        game.result()

        script.send_json(json.dumps({"event": "sendInput", "data": {"targetFunction": "onBeginTraining"}}))
        while game.next().name != "trainingProgress":
            pass
        script.end_play()
        wait_until((shared_server.scripts / "stopped").exists)  # So the example has left the service.


def test_its_thread_ends_with_the_play(tmp_path):
    game = Game(tmp_path, "process")
    shutil.copy(dev.ROOT / "Content/Scripts/web_service.py", game.scripts)
    with game.player:
        script = game.begin("web_service")
        game.expect("OnSetupComplete")
        script.end_play()
        counter = game.start("""
            def loops(self):
                import gc
                gc.collect()
                return sum("(run_" in each.name for each in threading.enumerate())
        """)
        wait_until(lambda: game.call(counter, "loops") == "0")
