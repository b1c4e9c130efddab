"""The real debugpy, in the player, with a client on its port."""

import json
import re
import socket
import subprocess
import sys
import time

import psutil
import pytest

from tests.contract.game import Game, wait_until
from tests.starting.debugger import Debugger, port_in

pytestmark = pytest.mark.unsanitized

SCRIPT = """
    def onJsonInput(self, value):
        doubled = 2 * value
        return doubled

    def pause(self, _):
        breakpoint()
        return "went on"

    def onBeginTraining(self):
        breakpoint()
        return {}

    def onStopTraining(self):
        breakpoint()
        print("has stopped")
"""


def line_of(script, text):
    return next(number for number, line in enumerate(script.read_text().splitlines(), 1) if text in line)


def listeners_on(port):
    listening = (each.laddr for each in psutil.net_connections() if each.status == psutil.CONN_LISTEN)
    return {address.ip for address in listening if address.port == port}


@pytest.mark.parametrize("placement", [pytest.param("embedded", marks=pytest.mark.slow), "process"])
def test_a_debugger_stops_scripts_play_after_play_and_no_timeout_runs_meanwhile(tmp_path, placement):
    game = Game(tmp_path, placement, debug=True, debug_port=0, stall_report=2, grace=2)
    with game.player:
        component = game.start(SCRIPT, timeout=2)
        port, script = port_in(game.log_with("can attach").data), game.scripts / "script.py"
        assert listeners_on(port) == {"127.0.0.1"}
        game.logs.clear()  # On a slow machine, starting debugpy takes longer than this game allows a call.
        with Debugger(port, script, [line_of(script, "return doubled")]) as debugger:
            component.send_json("21")
            assert debugger.stop()[0] == "onJsonInput"
            assert debugger.evaluate("doubled, self.tf_component.uobject.TensorFlowModule") == "(42, 'script')"
            debugger.go_on()
            assert game.result() == 42

            component.call("pause", game_waits=True)
            assert debugger.stop()[0] == "pause"
            time.sleep(2.5)
            debugger.go_on()
            assert game.expect("CustomFunctionResult").data == "went on"

            component.end_play()
            assert debugger.stop()[0] == "onStopTraining"
            component = game.begin(train=True)
            game.log_with("ends once the debugger lets it continue")
            time.sleep(2.5)
            debugger.go_on()
            game.expect("OnSetupComplete")
            assert "has stopped" in game.log_text()
            assert debugger.stop()[0] == "onBeginTraining"
            debugger.go_on()
            game.expect("OnTrainingComplete")
            component.send_json("4")
            debugger.stop()
        assert game.result() == 8  # Detaching lets it go on.
        game.quit()
    assert not re.search("has not (answered|stopped)", game.log_text())
    wait_until(lambda: not listeners_on(port))


def test_a_new_script_is_debugged_from_the_command_line_with_the_configuration_that_was_written(tmp_path, tfue):
    assert tfue("new", "brain", "--project", tmp_path)[0] == 0
    script = tmp_path / "Content/Scripts/brain.py"
    (configuration,) = json.loads((tmp_path / ".vscode/launch.json").read_bytes())["configurations"]
    command = [sys.executable, "-m", "tfue", "play", script, "--python", sys.executable, "--debug-port", "0"]
    with subprocess.Popen([*command, "--input", '{"a": 1, "b": 2}'], stdout=subprocess.PIPE, text=True) as play:
        port = port_in(next(line for line in play.stdout if "can attach" in line))
        assert "Waiting for a debugger" in next(play.stdout)
        with Debugger(port, script, [line_of(script, "self.calls = 0")], **configuration) as debugger:
            assert debugger.stop() == ["onSetup"]
            debugger.go_on()
            assert '"sum":3' in play.stdout.read()
    assert play.returncode == 0


def test_a_scripts_own_listener_serves_every_play_and_holds_up_no_end(tmp_path):
    game = Game(tmp_path, "process", grace=600)
    game.write_class("""
        def onSetup(self):
            import debugpy
            print("address", debugpy.listen(("127.0.0.1", 0)))
            debugpy.wait_for_client()
            breakpoint()
            print("is set up")
    """)
    with game.player:
        component = game.begin()
        game.log_with("Waiting for a debugger")
        component.end_play()
        game.log_with("is set up")
        port = port_in(game.log_with("can attach").data)
        game.logs.clear()
        game.begin()
        game.log_with(f"address ('127.0.0.1', {port})")
        with Debugger(port) as debugger:
            assert debugger.stop()[0] == "onSetup"
            debugger.go_on()
            game.expect("OnSetupComplete")
            game.quit()


def test_with_no_debugger_a_breakpoint_is_passed_over_with_one_warning(tmp_path):
    game = Game(tmp_path, "embedded")
    with game.player:
        component = game.start(SCRIPT)
        assert [game.call(component, "pause") for _ in range(2)] == ["went on"] * 2
        game.quit()
    place = f"script.py, line {line_of(game.scripts / 'script.py', 'breakpoint()')}, was passed over"
    assert [event.name for event in game.logs if place in event.data] == ["warning"]


@pytest.mark.parametrize("waits", [False, True])
def test_a_port_that_is_taken_is_named_and_stops_only_a_play_that_would_wait(tmp_path, waits):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        game = Game(tmp_path, "process", debug=True, debug_port=port, debug_waits=waits)
        with game.player:
            game.write_class("pass")
            game.begin()
            event = game.expect("OnError" if waits else "OnSetupComplete")
            assert f"on port {port}" in (event if waits else game.log_with("No debugger")).data
