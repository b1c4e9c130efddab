"""`tfue play` as a microphone and a speaker, with the manual's script."""

import json
import re
import shlex

import numpy as np
import pytest

from tests.manual import read_page
from tests.play.command import events_of, play
from tests.speech.sounds import RECORDINGS, as_wav, read_wav, speech

PAGE = read_page("guides/speech.md")


@pytest.fixture
def parrot(native, tmp_path):
    native("tfue-player")
    (tmp_path / "parrot.py").write_text(re.search("```python\n(.*?)```", PAGE, re.DOTALL)[1])
    (tmp_path / "hello.wav").write_bytes(as_wav(speech("follow")))
    (tmp_path / "long.wav").write_bytes(RECORDINGS["story"].read_bytes())
    return lambda *arguments: play(*arguments, "--json", cwd=tmp_path)


def test_the_manuals_parrot_repeats_what_it_hears_and_can_be_interrupted(parrot, tmp_path):
    whole, interrupted = (shlex.split(line) for line in re.findall(r"^tfue play (.*)", PAGE, re.MULTILINE))
    done = parrot(*whole)
    assert done.returncode == 0, done.stdout
    assert events_of(done, "OnSpeechStarted", "OnSpeakingStarted") == []
    played, rate = read_wav(tmp_path / "heard" / "speaker" / "0001.wav")
    assert (rate, len(played)) == (48000, 2 * len(speech("follow")))
    assert np.corrcoef(played[::2], speech("follow"))[0, 1] > 0.99

    done = parrot(*interrupted)
    assert done.returncode == 0, done.stdout
    assert events_of(done, "OnSpeakingFinished") == ["true", "false"]
    assert json.loads(events_of(done, "Stats")[0])["framesPerSecond"] > 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--wait-for-sound"], "needs --real-time"), (["--hold", "nan"], "from 0.1 to 10 seconds")],
)
def test_options_that_cannot_work_are_refused(parrot, options, cause):
    done = parrot("parrot.py", *options)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_a_step_ends_though_its_file_is_broken_and_no_sound_comes(parrot, tmp_path):
    (tmp_path / "broken.wav").write_bytes(b"RIFF")
    done = parrot("parrot.py", "--real-time", "--send-audio", "broken.wav", "--wait-for-sound")
    assert "not a WAV file" in events_of(done, "OnError")[0]


def test_a_manifest_that_the_project_does_not_read_is_named(parrot, tmp_path):
    (tmp_path / "Content" / "Scripts").mkdir(parents=True)
    (loose := tmp_path / "loose").mkdir()
    (loose / "upymodule.json").write_text('{"profile": "none"}')
    done = parrot((tmp_path / "parrot.py").rename(loose / "parrot.py"))
    assert "is not read" in events_of(done, "Log")[0]
