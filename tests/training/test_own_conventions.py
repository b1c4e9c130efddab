"""Environments in Python that number their choices, or report success, in their own way."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import onnxruntime
import pytest
from gymnasium import spaces

from tfue.errors import TfueError
from tfue.policy.controllers import blank_actions, controllers_for
from tfue.policy.file import PolicyFile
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
