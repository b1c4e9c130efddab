"""Environments in Python that have their own ways with numbers, bounds and success."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import onnxruntime
import pytest
from gymnasium import spaces

from tfue.checkpoints.checkpoint import read_checkpoint
from tfue.errors import TfueError
from tfue.policy.controllers import blank_actions, controllers_for
from tfue.policy.file import PolicyFile
from tfue.policy.layout import picture_scale
from tfue.rl import connect
from tfue.rl.episodes import Episode, mean_metrics


class Numbered(gymnasium.Env):
    """Wins, and says so, only if it shows 3. Notes what it showed and what it was answered."""

    def __init__(self, start, seen):
        self.observation_space = spaces.Discrete(3, start=start)
        self.action_space = spaces.MultiDiscrete([9, 9, 9], start=[20 * start, -20 * start, 0])
        self.seen = seen

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self._shown = int(self.observation_space.start + self.np_random.integers(3))
        return self._shown, {}

    def step(self, action):
        self.seen[self._shown] = action.tolist()
        return self._shown, float(self._shown == 3), True, False, {"is_success": True} if self._shown == 3 else {}


@pytest.fixture
def seen():
    answers = {}
    for start in (0, 1):
        gymnasium.register(f"Numbered-v{start}", lambda start=start: Numbered(start, answers), disable_env_checker=True)
    yield answers
    for start in (0, 1):
        del gymnasium.registry[f"Numbered-v{start}"]


def test_an_exported_policy_takes_and_gives_the_environment_s_own_numbers(tfue, seen):
    Path("config.yaml").write_text(
        "{model: tf-ppo, env: 'gym:Numbered-v1', seed: 0, total_timesteps: 16, on_policy: {n_steps: 16},"
        " common_parameters: {batch_size: 16}}"
    )
    tfue("export", tfue("train", "config.yaml").out.strip(), "-o", "policy.onnx")
    file = PolicyFile(Path("policy.onnx"), Path("policy.onnx").read_bytes())
    with connect("gym:Numbered-v1", 16) as game:
        actions = blank_actions(game)
        controllers_for(game, "agent", file, None)[0].act(game.reset(0)["agent"], actions["agent"])
        game.step(actions)
    [plain] = onnxruntime.InferenceSession("policy.onnx").run(["actions"], {"obs": np.float32([1, 2, 3])})
    assert plain.tolist() == [seen[1], seen[2], seen[3]] and len(np.unique(plain, axis=0)) == 3
    with connect("gym:Numbered-v0") as game, pytest.raises(TfueError, match=r"discrete \[3\] from \[1\]"):
        controllers_for(game, "agent", file, None)


def test_an_episode_that_reports_no_success_is_a_failure(tfue, seen):
    tfue("eval", "random", "--env", "gym:Numbered-v1", "--json", "report.json")
    [result] = json.loads(Path("report.json").read_text())["results"]
    assert result["metrics"]["success"]["mean"] == pytest.approx(np.mean(result["returns"]))
    assert 0 < np.mean(result["returns"]) < 1
    episodes = [Episode("agent", 0, 0, 1, metrics) for metrics in ({}, {"success": 1, "laps": 3})]
    assert mean_metrics(episodes) == {"success": 0.5, "laps": 3}


class Paid(gymnasium.Env):
    """Observes ones, and is paid its wage whatever it does."""

    action_space = spaces.Dict(cards=spaces.Box(0, 5, (1,), np.int64), force=spaces.Box(0, 5))

    def __init__(self, observation_space):
        self.observation_space, self.wage = observation_space, 0.0

    def reset(self, *, seed=None, options=None):
        return np.ones(self.observation_space.shape), {}

    def step(self, action):
        return np.ones(self.observation_space.shape), self.wage, True, False, {}


@pytest.fixture
def train_paid(tfue):
    def train(*arguments, space=None, **keys):
        gymnasium.register("Paid-v0", lambda: Paid(space or spaces.Box(0, 1)), disable_env_checker=True)
        config = {"model": "tf-ppo", "env": "gym:Paid-v0", "seed": 0, "total_timesteps": 4, "on_policy": {"n_steps": 4}}
        Path("config.yaml").write_text(json.dumps(config | keys))
        try:
            return tfue("train", "config.yaml", *arguments)
        finally:
            del gymnasium.registry["Paid-v0"]

    return train


def test_an_exported_policy_gives_integers_for_a_box_of_integers(tfue, train_paid):
    tfue("export", train_paid().out.strip(), "-o", "policy.onnx")
    feeds = {"obs": np.float32([[1]]), "noise": np.float32([[0.1, 0.1]])}
    [[(cards, force)]] = onnxruntime.InferenceSession("policy.onnx").run(["actions"], feeds)
    assert cards == 3 and force == pytest.approx(2.75, abs=0.1)


def test_a_resumed_run_scores_its_best_checkpoint_under_the_new_conditions(train_paid):
    train_paid(evaluation={"episodes": 1}, curriculum={"wage": 9})
    train_paid("--resume", evaluation={"episodes": 1}, curriculum={"wage": 1}, total_timesteps=8)
    best = read_checkpoint(Path("runs/config/run_1/best.zip"))
    assert (best.steps, best.progress["score"]) == (8, 1)


def test_a_picture_far_below_its_bound_is_named_and_the_largest_float_is_no_bound(train_paid):
    faint = {"space": spaces.Box(0, 255, (8, 8, 1), np.uint8)}
    assert "upper bound" not in train_paid(**faint).err
    assert "upper bound, 255, but reaches only 1," in train_paid(**faint, normalize={"observations": False}).err
    trained = train_paid(space=spaces.Box(0, np.finfo(np.float32).max, (8, 8, 1)))
    [picture] = read_checkpoint(Path(trained.out.strip())).mapping.specs[0].layout.pictures
    assert picture_scale(picture) == 1 and "upper bound" not in trained.err
