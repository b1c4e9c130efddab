import json
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from tests.contract.game import PATIENCE, class_source
from tests.play.command import events_of, play, results_of
from tests.server.servers import GAME_SETTINGS
from tfue.locations import plugin_folder, scripts_folder

SCRIPT = """
import os, time
from pathlib import Path
import unreal_engine as ue
from TFPluginAPI import TFPluginAPI

class Script(TFPluginAPI):
    def onBeginTraining(self):
        self.reportProgress(0.5, loss=0.25)
        self.callEvent("Note", "[bold]x[/] \\x1b[2J")
        os.write(1, b"native noise\\n")
        while os.environ.get("ENDLESS") and not self.shouldStop:
            time.sleep(0.01)
        if self.shouldStop:
            Path(__file__).with_name("saved").touch()

    def onJsonInput(self, value):
        return value

    def onTensorInput(self, tensor):
        return [str(tensor.dtype), tensor.shape]

    def content(self, _):
        return ue.get_content_dir()

def getApi():
    return Script.getInstance()
"""


@pytest.fixture
def script(tmp_path):
    file = tmp_path / "Unreal Projects" / "Größe" / "Content" / "Scripts" / "ai" / "brain.py"
    file.parent.mkdir(parents=True)
    file.write_text(SCRIPT)
    return file


def test_json_output_is_one_event_a_line_in_order(script):
    done = play(script, "--input", '"猫"', "--call", "content", "", "--input", "-1", "--json")
    lines = [line for line in map(json.loads, done.stdout.splitlines()) if line["event"] != "Log"]
    assert [line["event"] for line in lines] == [
        "OnSetupComplete",
        "OnTrainingProgress",
        "OnEvent",
        "OnTrainingComplete",
        "OnInputResults",
        "CustomFunctionResult",
        "OnInputResults",
        "Stats",
    ]
    assert lines[2]["name"] == "Note"
    assert lines[5]["data"] == script.parents[2].as_posix() + "/"
    assert results_of(done) == ["猫", -1]
    assert "native noise" in events_of(done, "Log")
    assert json.loads(lines[-1]["data"])["longestMs"] > 0


def test_files_are_read_as_users_save_them(script, tmp_path):
    (tmp_path / "in.json").write_bytes('\ufeff{\r\n"größe": 1}\r\n'.encode())
    (tmp_path / "powershell.json").write_text('"猫"', "utf-16")
    Image.fromarray(np.array([[0, 32896, 65535]], np.uint16)).save(tmp_path / "deep.PNG")
    with (tmp_path / "array.NPY").open("wb") as file:
        np.save(file, np.zeros((2, 3), ">i4", order="F"))
    steps = ["--input", "@in.json", "--texture", "deep.PNG", "--tensor", "deep.PNG", "--tensor", "array.NPY"]
    assert results_of(play(script, "--input", "@powershell.json", *steps, "--no-train", "--json", cwd=tmp_path)) == [
        "猫",
        {"größe": 1},
        {"pixels": pytest.approx([0, 128 / 255, 1]), "size": {"x": 3, "y": 1}},
        ["uint8", [1, 3, 4]],
        ["int32", [2, 3]],
    ]


def test_readable_output_shows_a_scripts_text_as_text(script):
    done = play(script, "--input", "[1]")
    assert "50% Training  loss 0.25" in done.stdout
    assert "[bold]x[/] \ufffd[2J" in done.stdout
    assert "[1] -> [1]" in done.stdout
    assert "the longest frame spent" in done.stdout


def test_an_error_gives_status_1_and_later_steps_still_run(script):
    done = play(script, "--input", "{", "--input", "7", "--json")
    assert done.returncode == 1
    assert len(events_of(done, "OnError")) == 1
    assert events_of(done, "OnInputResults") == ["7"]


@pytest.mark.parametrize("source", [None, "def ("], ids=["missing", "syntax"])
def test_a_script_that_cannot_load_is_one_error_whatever_the_steps(tmp_path, source):
    if source:
        (tmp_path / "bad.py").write_text(source)
    done = play(tmp_path / "bad.py", "--input", "1", "--input", "2", "--json")
    assert done.returncode == 1
    [error] = events_of(done, "OnError")
    assert "bad" in error


def test_a_host_that_is_not_running_ends_the_play(script):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*unused.getsockname())
        done = play(
            script, "--placement", address, "--input", "1", "--json", timeout=PATIENCE, env=GAME_SETTINGS["environment"]
        )
    assert done.returncode == 1
    [error] = events_of(done, "OnError")
    assert address in error


def test_a_picture_of_any_shape_is_shown(script, tmp_path):
    Image.new("L", (3000, 1)).save(tmp_path / "strip.png")
    assert '["uint8",[1,3000,4]]' in play(script, "--tensor", tmp_path / "strip.png").stdout


def test_a_file_that_cannot_be_read_faithfully_is_refused(script, tmp_path):
    Image.fromarray(np.full((2, 2), 0.5, np.float32)).save(tmp_path / "float.tif")
    with (tmp_path / "damaged.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (10**15,)})
    for name in ("float.tif", "damaged.npy"):
        done = play(script, "--tensor", tmp_path / name)
        assert (done.returncode, done.stderr.startswith("tfue: Cannot read")) == (2, True)


def test_a_crash_of_embedded_python_is_reported_as_one(tmp_path):
    (tmp_path / "crash.py").write_text("import faulthandler; faulthandler._sigsegv()")
    done = play(tmp_path / "crash.py", "--placement", "embedded", "--json")
    assert done.returncode == 1
    assert "--placement process" in events_of(done, "OnError")[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--texture", "missing.png"], "missing.png"),
        (["--texture", __file__], "cannot identify image"),
        (["--input", "@missing.json"], "missing.json"),
        (["--placement", "elsewhere"], "HOST:PORT"),
        (["--placement", "host.invalid:65536"], "HOST:PORT"),
        (["--call", "onlyName"], "expected 2 arguments"),
    ],
)
def test_bad_usage_gives_status_2_and_no_traceback(script, arguments, cause):
    done = play(script, *arguments)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_ends_the_play_and_lets_the_script_save(script, monkeypatch):
    monkeypatch.setenv("ENDLESS", "1")
    command = [sys.executable, "-m", "tfue", "play", script, "--python", sys.executable, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if "OnEvent" in line)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130
    assert script.with_name("saved").exists()


def test_a_script_can_be_imported_and_debugged_with_no_game(script):
    shims = scripts_folder(plugin_folder())
    by_import = f"import sys; sys.path[:0] = [{str(shims)!r}, '.']; import brain; api = brain.getApi()"
    for start in (by_import, "import tfue; api = tfue.load_script('brain.py')"):
        source = f"{start}; api.onBeginTraining(); print(api.onJsonInput(41) + 1)"
        output = subprocess.check_output([sys.executable, "-c", source], cwd=script.parent, text=True)
        assert "Note: [bold]" in output
        assert output.split()[-1] == "42"


@pytest.mark.parametrize(("written", "called"), [("on_json_input", "onJsonInput"), ("onJsonInput", "on_json_input")])
def test_a_loaded_script_answers_to_either_spelling(tmp_path, written, called):
    (tmp_path / "brain.py").write_text(class_source(f"def {written}(self, x): return x + 1"))
    source = f"import tfue; print(tfue.load_script('brain.py').{called}(41))"
    assert subprocess.check_output([sys.executable, "-c", source], cwd=tmp_path, text=True).strip() == "42"


def test_only_a_training_that_has_run_is_shown_as_complete(script, tmp_path):
    assert "Training complete elapsed" in play(script).stdout
    (tmp_path / "plain.py").write_text(class_source("def onJsonInput(self, value): return value"))
    shown = play(tmp_path / "plain.py").stdout
    assert "Setup complete" in shown
    assert "Training" not in shown
    assert events_of(play(tmp_path / "plain.py", "--json"), "OnTrainingComplete") == ['{"elapsed":0.0}']


def test_redirected_output_keeps_a_pictures_result_on_one_line(script, tmp_path):
    Image.new("L", (10, 10), 255).save(tmp_path / "white.png")
    lines = play(script, "--no-train", "--texture", "white.png", cwd=tmp_path).stdout.splitlines()
    [result] = [line.partition(" -> ")[2] for line in lines if "white.png" in line]
    assert json.loads(result) == {"pixels": pytest.approx([1] * 100), "size": {"x": 10, "y": 10}}
    assert "\u28ff" * 5 in lines
