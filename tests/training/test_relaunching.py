"""A run whose launched game is killed under it."""

import itertools
import json
from pathlib import Path

import psutil
import pytest

from tests.training.test_runs import latest
from tfue.policy.file import PolicyFile
from tfue.rl.episodes import EpisodeTracker


@pytest.fixture
def crash(monkeypatch):
    """crash(test) kills the game before each step whose number passes the test."""
    others = set(psutil.Process().children())

    def arrange(is_fatal):
        step, numbers = EpisodeTracker.step, itertools.count()

        def crashing_step(*arguments, **keywords):
            for game in set(psutil.Process().children()) - others if is_fatal(next(numbers)) else ():
                game.kill()
            step(*arguments, **keywords)

        monkeypatch.setattr(EpisodeTracker, "step", crashing_step)

    return arrange


def test_self_play_outlives_a_crash_and_is_saved_when_the_game_keeps_crashing(tfue, write_config, crash):
    keys = {"self_play": {}, "num_envs": 4, "export": {"file": "fresh.onnx", "seconds": 0}}
    fresh = set()

    def is_fatal(step):
        if step % 32 == 1 and Path("fresh.onnx").exists():
            fresh.add(PolicyFile("fresh.onnx").description.training.steps)
        return step == 40 or step >= 330

    crash(is_fatal)
    printed = tfue("train", write_config("tf-ppo", 10**6, env="soccer", **keys), status=1).err
    assert "keeps crashing" in printed and "Go on with --resume" in printed
    assert len(fresh) == 10 and max(fresh) == latest().steps > 2000
    assert all("crashed" not in each[-1] for each in latest().progress["episodes"])


def test_an_evaluation_plays_again_what_a_crash_cut_short(tfue, crash):
    Path("suite.yaml").write_text("{env: hallway, num_envs: 4, episodes: 4, game: {relaunches: 1}}")
    crash(lambda step: step == 1)
    [result] = json.loads(tfue("eval", "random", "--scenarios", "suite.yaml", "--json", "-").out)["results"]
    assert len(result["returns"][0]) == 12 and 0 not in result["returns"][0] and not result["unfinished"]
