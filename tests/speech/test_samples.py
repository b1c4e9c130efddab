"""The voice samples, with their real packages and models. Only the language model is a smaller one."""

import json
import os
import re
import shlex
import shutil

import numpy as np
import pytest

import dev
from tests.manual import read_page
from tests.play.command import events_of, play, results_of
from tests.shipping.test_packaged_game import CONFINED, package_and_move, python  # noqa: F401
from tests.speech.sounds import RATE, RECORDINGS, as_wav, noise, read_wav, silence, speech
from tfue.locations import player_program
from tfue.player import Component, Player

pytestmark = pytest.mark.slow

COMMANDS = "samples/voice_commands/Content/Scripts/voice_commands.py"


@pytest.fixture(scope="module")
def clone(native, tmp_path_factory):
    native("tfue-player")
    folder = tmp_path_factory.mktemp("clone")
    for name in ("companion", "voice_commands"):
        shutil.copytree(dev.ROOT / "samples" / name, folder / "samples" / name, ignore=shutil.ignore_patterns("*.lock"))
    manifest = folder / "samples" / "companion" / "upymodule.json"
    manifest.write_text(manifest.read_text().replace("SmolLM2-360M", "SmolLM2-135M"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TFUE_HOME", str(folder / "home"))
        yield folder
    shutil.rmtree(folder)


def run_in(clone, *arguments):
    return play(*arguments, "--json", python=None, cwd=clone)


def heard_in(clone, *files):
    return results_of(run_in(clone, COMMANDS, *(part for file in files for part in ("--audio", file))))


def test_commands_are_matched_in_noise_and_through_clipping_and_other_sound_gives_none(clone):
    page = read_page("guides/voice-commands.md")
    room = np.concatenate([silence(2), speech("lights"), silence(1), speech("weather"), silence(1), speech("follow")])
    room += noise("pink", len(room) / RATE, 0.01)
    sounds = {"room": room, "faint": room / 50, "clipped": room * 15, "fan": noise("brown", 5, 0.2)}
    steps = shlex.split(re.search("^tfue play (.*)", page, re.MULTILINE)[1])
    for name, samples in (sounds | {"silence": silence(3)}).items():
        (clone / f"{name}.wav").write_bytes(as_wav(samples))
        steps += ["--audio", f"{name}.wav"]
    lines = {"rain": ["it might rain"], "on": ["turn on the lights"], "light": ["light"], "off": ["turn off"]}
    steps += ["--call", "set_commands", json.dumps({"commands": lines}), "--audio", "room.wav"]
    first, *others = results_of(run_in(clone, *steps))
    assert first == json.loads(re.search("```json\n(.*)", page)[1])
    in_room = ["lights_off", None, "follow"]
    assert [each["command"] for each in others] == [*in_room * 3, "off", "rain", None], others


def test_the_companion_answers_aloud_while_it_writes_and_is_interrupted(clone, monkeypatch):
    commands = []
    monkeypatch.setattr(dev, "install", lambda _: None)
    monkeypatch.setattr(dev, "build", lambda: None)
    monkeypatch.setattr(dev, "run", lambda *command: commands.append(command))
    dev.companion([])
    done = run_in(clone, *commands[0][2:], "--input", '" "')
    assert done.returncode == 0, done.stdout

    parts = [json.loads(each) for each in events_of(done, "OnPartialResult")]
    heard = [" ".join(re.findall(r"\w+", each["heard"].lower())) for each in parts if "heard" in each]
    assert heard == ["tell me about the capital of france", "tell me a story about a dragon", "follow me"]
    assert [each["action"] for each in parts if "action" in each] == ["none", "none", "follow"]
    assert events_of(done, "OnSpeakingFinished") == ["false", "true", "false"]
    first_reply = " ".join(next(iter(each)) for each in parts).split("heard")[1]
    assert re.fullmatch(r" action( text)+ sentence(( text)+ sentence)+ ", first_reply)

    answer = clone / "runs" / "companion" / "speaker" / "0001.wav"
    assert read_wav(answer)[1] == 48000
    assert "Paris" in " ".join(each["heard"] for each in heard_in(clone, answer))


def test_the_sample_actors_obey_and_answer(clone, run_case, tmp_path):
    project = shutil.copytree(clone / "samples" / "companion", tmp_path / "Project")
    shutil.copy(clone / COMMANDS, project / "Content" / "Scripts")
    log = "\n".join(events_of(run_in(clone, project / "Content/Scripts/voice_commands.py"), "Log"))
    interpreter = re.search("Python runs .*: (.*)", log)[1]
    run_case("TheVoiceSampleActorsObeyAndAnswer", TFUE_HOME=os.environ["TFUE_HOME"], CASE_PYTHON=interpreter)


def test_the_staged_companion_talks_from_a_moved_read_only_folder_with_no_network(clone, tfue, python, tmp_path):  # noqa: F811
    project = shutil.copytree(clone / "samples" / "companion", tmp_path / "project")
    (project / "Companion.uproject").rename(project / "Game.uproject")
    game = package_and_move(tfue, project, python)
    home = (clone / "home").rename(clone / "hidden")
    command = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-c", CONFINED, game, player_program()]
    events = []
    try:
        with Player(game / "Game", plugin=game / "Game/Plugins/TensorFlow", packaged=True, command=command) as player:
            Component(player, "companion", records=True).send_wav(RECORDINGS["capital"].read_bytes())
            while not events or events[-1].kind != "Recording":
                events.append(player.next_event(300))
                assert events[-1].kind != "OnError", events[-1].data
    finally:
        home.rename(clone / "home")
        shutil.rmtree(game)
    assert not any(event.kind == "InstallProgress" for event in events)
    (clone / "staged.wav").write_bytes(as_wav(events[-1].tensor, 48000))
    assert "Paris" in " ".join(each["heard"] for each in heard_in(clone, "staged.wav"))
