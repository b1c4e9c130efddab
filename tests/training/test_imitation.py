"""Cloning and GAIL, from datasets that Minari itself writes."""

import json
import warnings
from pathlib import Path

import gymnasium
import minari
import numpy as np
import pytest
from minari.data_collector import EpisodeBuffer

from tests.training.test_features import QUICK, mean_return, task
from tests.training.test_runs import latest, scalars

EXPERTS = {
    "Lock": lambda env: env.place * 7 % 11 % 4,
    "Recall": lambda env: env.answer,
    "Wind": lambda env: np.float32([-env.wind]),
    "Corner": lambda env: env.answer,
    "CartPole": lambda env: int(env.state[2] + 0.5 * env.state[3] + 0.03 * env.state[1] > 0),
}


@pytest.fixture
def demonstrations(tmp_path, monkeypatch):
    """demonstrations(task) has its expert play, and gives the dataset's folder."""
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))

    def record(name, episodes=10):
        env, buffers = gymnasium.make("CartPole-v1" if name == "CartPole" else task(name).removeprefix("gym:")), []
        for seed in range(episodes):
            steps, first = [], env.reset(seed=seed)[0]
            while not (steps and any(steps[-1][3:])):
                steps.append((action := EXPERTS[name](env.unwrapped), *env.step(action)[:4]))
            actions, seen, rewards, terminations, truncations = map(list, zip(*steps, strict=True))
            rest = {"rewards": rewards, "terminations": terminations, "truncations": truncations}
            buffers.append(EpisodeBuffer(observations=[first, *seen], actions=actions, **rest))
        with warnings.catch_warnings(action="ignore"):  # about the author and so on
            minari.create_dataset_from_buffers(f"{name.lower()}-v0", buffers, env)
        return f"{name.lower()}-v0"

    return record


@pytest.fixture
def imitated(tfue, write_config, demonstrations):
    """imitated(task, steps, the imitation section, other keys) trains a new run, and gives its mean return."""

    def train(name, steps, imitation, **keys):
        keys |= {"imitation": {"demonstrations": demonstrations(name)} | imitation, "num_envs": 16}
        tfue("train", write_config("tf-ppo", steps, QUICK | {"gamma": 0.9}, env=task(name), **keys))
        return mean_return(tfue, "runs", "--env", task(name))

    return train


# PPO alone never opens the lock in 30,000 steps: see test_features.test_curiosity.
def test_cloning_alone_and_then_ppo_that_keeps_a_file_fresh(imitated, tfue, write_config):
    assert imitated("Lock", 0, {"pretraining_updates": 200}) == 1
    assert latest().steps == 0

    keys = {"imitation": {"demonstrations": "lock-v0"}, "export": {"file": "game/lock.onnx", "seconds": 0}}
    printed = tfue("train", write_config("tf-ppo", 1000, QUICK, env=task("Lock"), num_envs=16, **keys), "--resume")
    assert "Cloned" not in printed.err and mean_return(tfue, "game/lock.onnx", "--env", task("Lock")) == 1
    tfue("export", "runs", "-o", "last.onnx")
    assert Path("last.onnx").read_bytes() == Path("game/lock.onnx").read_bytes()


def test_cloning_beside_ppo(imitated):
    assert imitated("Lock", 8000, {"pretraining_updates": 0}) == 1
    losses = list(scalars("runs/run_1")["train/cloning_loss"].values())
    assert losses[-1] < losses[0] / 2


def test_gail_alone(imitated):
    assert imitated("Lock", 15_000, {"pretraining_updates": 0, "strength": 0, "gail": {}}) == 1
    assert "train/cloning_loss" not in scalars("runs/run_1")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("Wind", {}),
        ("Corner", {}),
        ("Recall", {"frame_stack": 6}),
        ("Recall", {"memory": {}}),
    ],
)
def test_cloning_with_boxes_pictures_and_the_past(imitated, name, keys):
    assert imitated(name, 0, {"pretraining_updates": 400}, **keys) > 0.97


@pytest.mark.slow
def test_gail_keeps_an_agent_alive_where_the_demonstrations_do_with_no_reward(tfue, write_config, demonstrations):
    imitation = {"demonstrations": demonstrations("CartPole"), "pretraining_updates": 0, "strength": 0, "gail": {}}
    imitation["other_game"] = True
    tfue("train", write_config("tf-ppo", 50_000, QUICK, env=task("UnpaidCartPole"), num_envs=16, imitation=imitation))
    # Seeds end between 160 and 360. The likeliest actions often last all 500 steps, but that hangs on rounding.
    lengths = list(scalars("runs/run_1")["rollout/ep_len_mean"].values())
    assert lengths[0] < 30 and lengths[-1] > 120


def edit_metadata(folder, **changes):
    file = Path(folder, "data/metadata.json")
    changed = json.loads(file.read_text()) | changes
    file.write_text(json.dumps({name: value for name, value in changed.items() if value is not None}))


def cut(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("Wind", str, "is a recording of another game: the observations are observation (box [1]) for the recording"),
        ("Lock", lambda at: cut(Path(at, "data/main_data.hdf5")), "is damaged or cut short"),
        ("Lock", lambda at: cut(Path(at, "data/metadata.json")), "is damaged or cut short"),
        ("Lock", lambda at: edit_metadata(at, total_episodes=3), "is damaged or cut short"),
        ("Lock", lambda at: edit_metadata(at, total_steps=0), "holds no steps"),
        ("Lock", lambda at: edit_metadata(at, total_steps=10**12), "GiB of memory"),
        ("Lock", lambda at: edit_metadata(at, action_space=None), "does not state its observation and action spaces"),
        ("Lock", lambda at: edit_metadata(at, env_spec='{"id": "Safe-v0"}'), "it was recorded in Safe-v0. If it is"),
        ("Lock", lambda at: Path(at).rename("elsewhere"), "there is no such folder"),
    ],
)
def test_a_bad_recording_is_refused_before_a_run_is_made(tfue, write_config, demonstrations, name, spoil, cause):
    spoil(folder := demonstrations(name, episodes=2))
    config = write_config("tf-ppo", 0, env=task("Lock"), imitation={"demonstrations": folder})
    assert cause in tfue("train", config, status=1).err
    assert not Path("runs").exists()
