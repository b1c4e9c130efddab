"""Python's trainers against the Unreal classes, on the stand-in engine."""

import subprocess
import sys
import time

import numpy as np
import pytest

import tfue.rl
from tfue.errors import TfueError

# Gives the stand-in a packaged game's command line.
STARTER = "import os, sys; os.execve(sys.argv[1], sys.argv[1:3], os.environ | {'ARGUMENTS': ' '.join(sys.argv[3:])})"


@pytest.fixture
def editor(native, tmp_path, monkeypatch, request):
    monkeypatch.setenv("TFUE_HOME", str(tmp_path))
    if getattr(request, "param", False):
        monkeypatch.setenv("REFUSES_TO_PAUSE", "1")
    command = [native("unreal-cases"), "EditorGame"]
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        process.address = "127.0.0.1:" + process.stdout.readline().split()[1]
        yield process
        process.kill()


@pytest.mark.parametrize("editor", [False, True], ids=["pauses", "refuses to pause"], indirect=True)
def test_the_world_stands_still_while_the_trainer_thinks(editor):
    with tfue.rl.make(editor.address) as env:
        assert (env.game.ticks_per_step, env.game.delta) == (4, 1 / 60)
        env.reset(options={"properties": {"Speed": 150}})
        for number in (1, 2, 3):
            time.sleep(0.1)
            assert env.step(0)[0] == pytest.approx([0.1 * number, 0, 0])


def test_the_editor_gets_frames_while_it_waits_and_is_as_before_afterwards(editor):
    for _ in range(2):
        with tfue.rl.make(editor.address) as env:
            assert editor.stdout.readline() == "held\n"
            assert env.game.get("Speed") == 100
            env.game.set("Speed", 1)
        assert next(line for line in editor.stdout if line != "held\n") == "free\n"


def test_a_delta_that_the_level_cuts_short_is_reported_once(editor, tmp_path):
    for delta, warnings in ((0.25, 0), (0.5, 1)):
        with tfue.rl.make(editor.address, delta=delta) as env:
            env.reset()
            env.step(0)
        assert (tmp_path / "log").read_text().count("a tick lasted") == warnings


def test_engine2learn_sets_properties_of_actors_structs_and_components(editor):
    env = tfue.rl.UE4Env(int(editor.address.rpartition(":")[2]))
    env.connect()
    env.set([("Walk:Stats:BallPosition", [1, 1, 1], True), ("Walker:Pl:bLocation", True), ("Walker:Goal", 6.7)])
    assert env.game.get("Stats:BallPosition").tolist() == [[2, 3.5, 4]]
    with pytest.raises(TfueError, match="Agent Walker in arena 0: the value does not fit the property 'Goal'"):
        env.set(("Walker:Goal", 256))
    assert env.game.get("Goal") == 7
    assert env.step(delta_time=0.25, num_ticks=6)["Walker:Place"] == pytest.approx([1.5, 0, 0])
    env.disconnect()


@pytest.mark.parametrize("world", tfue.rl.SAMPLE_WORLDS)
def test_the_sample_actor_plays_as_the_player_does(world, native, monkeypatch):
    monkeypatch.setenv("TFUE_PLAYER", str(native("tfue-player")))
    monkeypatch.setenv("SAMPLE", str(tfue.rl.SAMPLE_WORLDS.index(world)))
    arguments = ["-c", STARTER, str(native("unreal-cases")), "PackagedSample"]
    # The engine's delta is a float32.
    options = {"delta": 1 / 64, "graphics": True}
    with (
        tfue.rl.connect(sys.executable, 3, args=arguments, **options) as actor,
        tfue.rl.connect(world, 3, **options) as player,
    ):
        results = [game.reset(1) for game in (actor, player)]
        assert actor.ticks_per_step == player.ticks_per_step
        random = np.random.default_rng(0)
        for _ in range(120):
            np.testing.assert_equal(
                *([(b.observations, b.rewards, b.metrics) for b in each.values()] for each in results)
            )
            actions = {
                name: random.integers(2, size=(len(g.agents), g.action_size)) for name, g in player.groups.items()
            }
            results = [game.step(actions) for game in (actor, player)]
