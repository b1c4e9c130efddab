"""The manual's examples of calls, the options of `tfue play` that they use, and `load_script`."""

import json
import re
import shlex
import signal
import subprocess
import sys
import wave

import numpy as np
import pytest
from PIL import Image

import tfue
from tests.contract.game import class_source
from tests.manual import read_page

PAGES = "".join(map(read_page, ["guides/calls.md", "reference/calls.md", "guides/crowds.md"]))
SCRIPTS = dict(re.findall(r"as\s`(\w+\.py)`:\n\n```python\n(.*?)```", PAGES, re.DOTALL))
STREAM, CANCEL, TYPED, BINARY, BATCH = (
    shlex.split(each) for each in re.findall(r"^tfue play (.*)", PAGES, re.MULTILINE)
)
PLAY = [sys.executable, "-m", "tfue", "play", "--python", sys.executable]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name, source in SCRIPTS.items():
        (tmp_path / name).write_text(source)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def play(*arguments, status=0):
    done = subprocess.run([*PLAY, "--json", "--no-train", *arguments], capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return list(map(json.loads, done.stdout.splitlines()))


def data_of(lines, kind):
    return [line["data"] for line in lines if line["event"] == kind]


def test_a_stream_and_its_cancellation():
    lines = play(*STREAM)
    assert data_of(lines, "OnPartialResult") == ['"one"', '"word"', '"at"', '"a"', '"time"']
    assert data_of(lines, "OnInputResults") == ['"finished"']
    lines = play(*CANCEL)
    assert (data_of(lines, "OnCancelled"), data_of(lines, "OnInputResults")) == ([""], [])
    assert "The line is over." in data_of(lines, "Log")


def test_an_input_waits_only_for_its_own_answer_and_the_play_for_all():
    results = play("talker.py", "--send", '"a b c d e f"', "--input", '""', "--input", '"z"')
    heard = [line["data"] for line in results if line["event"] in ("OnPartialResult", "OnInputResults")]
    assert heard.index('"z"') < heard.index('"f"')
    assert heard.count('"finished"') == 3


def test_a_person_sees_which_call_each_line_belongs_to():
    steps = ["--send", '"a b c d e f g h"', "--input", '""', "--cancel", "--components", "2"]
    shown = subprocess.check_output([*PLAY, "talker.py", *steps], encoding="utf-8").splitlines()
    assert {'[1] "a b c d e f g h" ... "a"', '[0] "" -> "finished"', '[1] "a b c d e f g h" was cancelled'} <= set(
        shown
    )


def test_typed_arguments():
    assert data_of(play(*TYPED), "CustomFunctionResult") == ['{"x":2.0,"y":1.0}', "42"]


def test_binary_values_are_saved_and_no_earlier_file_is_lost(folder):
    play(*BINARY)
    [files] = [line["files"] for line in play(*BINARY) if "files" in line]
    assert [each[len("made/") :] for each in files] == ["0004-mask.png", "0005-tone.wav", "0006-ids.npy"]
    assert len(list((folder / "made").glob("*.*"))) == 6
    assert sorted(each.name for each in (folder / "made" / "speaker").iterdir()) == ["0001.wav", "0002.wav"]
    np.testing.assert_array_equal(Image.open(files[0]), np.eye(64) * 255)
    with wave.open(files[1]) as sound:
        samples = np.frombuffer(sound.readframes(20000), np.int16)
        assert (sound.getframerate(), np.abs(np.fft.rfft(samples)).argmax(), len(samples)) == (16000, 440, 16000)
    assert np.load(files[2]).tolist() == [2**60 + 1, 7]


def test_a_scripts_key_cannot_lead_out_of_the_folder(folder):
    (folder / "odd.py").write_text(class_source("def onJsonInput(self, key): return {key: b'data'}"))
    play("odd.py", "--input", '"../../up"', "--out", "made")
    assert [each.name for each in (folder / "made").iterdir()] == ["0001-_up.bin"]


def test_a_batch():
    lines = play(*BATCH)
    assert "Steering 3 birds" in data_of(lines, "Log")
    answers = {line["component"]: line["data"] for line in lines if line["event"] == "OnInputResults"}
    assert answers == dict.fromkeys(range(3), "[0.0,0.0]")


def test_watch_runs_the_steps_again_after_a_save(folder):
    with subprocess.Popen([*PLAY, "planner.py", "--watch", "--call", "double", "5"], stdout=subprocess.PIPE) as process:
        try:
            assert any(b"-> 10" in line for line in process.stdout)
            (folder / "planner.py").write_text(SCRIPTS["planner.py"].replace("n * 2", "n * 3"))
            assert any(b"-> 15" in line for line in process.stdout)
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()
    assert process.returncode == 130


def test_a_save_that_fails_after_the_play_is_status_1(folder):
    (folder / "saver.py").write_text(class_source("def onStopTraining(self): open('no/folder', 'w')"))
    assert any("FileNotFoundError" in each for each in data_of(play("saver.py", status=1), "Log"))


@pytest.mark.parametrize("wrong", [["--wait", "soon"], ["--wait", "nan"], ["--components", "0"], ["--out", "flock.py"]])
def test_a_wrong_option_is_named(wrong):
    done = subprocess.run([*PLAY, "flock.py", *wrong], capture_output=True, encoding="utf-8")
    assert done.returncode == 2
    assert wrong[0] in done.stderr


def test_load_script_calls_as_a_play_does(folder):
    talker = tfue.load_script("talker.py").tf_component
    assert (talker.send_json("a"), talker.partial_results) == ("finished", ["a"])
    assert tfue.load_script("planner.py").tf_component.call("double", 21) == "42"
    assert tfue.load_script("flock.py").tf_component.send_json([1, 2]) == [0, 0]
    assert tfue.load_script("painter.py").tf_component.send_json(440)["tone"].rate == 16000

    body = """
        async def onSetup(self):
            self.tf_component.uobject.Health += np.int64(self.shouldRetrain)

        def onBeginTraining(self):
            self.reportProgress(0.5)
            self.callEvent("Who", self.tf_component.uobject.get_property("TensorFlowModule"))
            return {"health": self.tf_component.uobject.Health, "other": hasattr(self.tf_component.uobject, "Other")}
    """
    (folder / "hero.py").write_text(class_source(body))
    hero = tfue.load_script("hero.py", properties={"Health": 90, "ShouldRetrain": True}).tf_component
    assert hero.train() == {"health": 91, "other": False}
    assert (hero.events, hero.progress) == ([("Who", "hero")], [{"progress": 0.5}])
