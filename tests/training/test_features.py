"""Each feature on a task that the learner fails without it."""

import json
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

import dev
from tests.training.conftest import learner_of
from tests.training.test_runs import latest, scalars
from tfue.checkpoints.checkpoint import read_checkpoint
from tfue.training.config import load_config

QUICK = {"n_steps": 32, "batch_size": 128, "n_epochs": 4, "learning_rate": 0.003}


def task(name):
    return f"gym:tests.training.tasks:{name}-v0"


def mean_return(tfue, policy, *options):
    return json.loads(tfue("eval", policy, *options, "--json", "-").out)["results"][0]["interval"]["mean"]


@pytest.fixture
def learned(tfue, write_config):
    """learned(task, steps, own settings, other keys) trains a new run, and gives its mean return."""

    def train(name, steps, own=None, model="tf-ppo", scenario=None, **keys):
        tfue("train", write_config(model, steps, QUICK | (own or {}), env=task(name), num_envs=16, **keys))
        Path("scenario.yaml").write_text(json.dumps({"env": task(name), "episodes": 60, "scenarios": scenario}))
        return mean_return(tfue, "runs", "--scenarios", "scenario.yaml")

    return train


def test_the_last_pixel_of_a_picture(learned):
    assert learned("Corner", 3000) == 1


@pytest.mark.parametrize("name", ["FaintCorner", "DeepCorner"])
def test_a_picture_whose_bound_says_little_of_its_values(learned, tfue, name):
    assert learned(name, 5000, normalize={"observations": False}) < 0.7
    assert learned(name, 5000) == 1
    tfue("export", "runs", "-o", "policy.onnx")
    assert mean_return(tfue, "policy.onnx", "--env", task(name)) == 1


def test_memory_and_stacked_frames(learned):
    assert learned("Recall", 10_000) < 0.3
    assert learned("Recall", 10_000, memory={}) == 1
    assert learned("Recall", 10_000, frame_stack=6) == 1
    assert learned("Recall", 5000, model="ppo", frame_stack=6) == 1


def test_the_hallway_is_solved_from_its_sample_config_and_in_the_shipped_game(tfue):
    tfue("train", dev.ROOT / "samples/configs/hallway.yaml", "--seed", 0)
    tfue("export", "runs/hallway", "-o", "hallway.onnx")
    assert mean_return(tfue, "runs/hallway") == 1
    assert "return 1, " in tfue("world", "hallway", "--policy", "hallway.onnx").out


def test_entities(learned):
    assert learned("PaddedNearest", 12_000) < 0.6
    assert learned("Nearest", 12_000) > 0.95


def test_a_pattern_on_a_board_is_known_where_it_was_never_seen(learned, tfue):
    everywhere = {"wide": {"columns": 7}}
    assert learned("Pair", 4000, scenario=everywhere) < 0.4
    assert learned("Pair", 4000, {"policy_kwargs": {"net_arch": [], "board_filters": 16}}, scenario=everywhere) > 0.9
    tfue("export", "runs", "-o", "pair.onnx")  # which compares the file's actions with TensorFlow's


def test_curiosity(learned):
    assert learned("Lock", 30_000, {"gamma": 0.9}) == 0
    assert learned("Lock", 30_000, {"gamma": 0.9}, curiosity={}) == 1


def test_lessons_that_advance_on_reward(learned, tfue, write_config):
    lessons = [{"value": length, "until_return": 0.8} for length in range(2, 12, 2)] + [{"value": 12}]
    curriculum = {"length": {"lessons": lessons, "min_episodes": 20}}
    assert (
        learned("Lock", 30_000, {"gamma": 0.9, "ent_coef": 0.03}, curriculum=curriculum) == 1
    )  # without them, see above
    assert sorted(set(scalars("runs/run_1")["curriculum/length"].values())) == [2, 4, 6, 8, 10, 12]
    tfue(
        "train", write_config("tf-ppo", 31_000, QUICK, env=task("Lock"), num_envs=16, curriculum=curriculum), "--resume"
    )
    assert latest().progress["lessons"] == {"length": 5}


def test_properties_drawn_for_each_episode(learned):
    from_behind = {"behind": {"wind": -1}}
    assert learned("Wind", 8000, scenario=from_behind) < -0.5
    assert learned("Wind", 8000, scenario=from_behind, curriculum={"wind": {"uniform": [-1.5, 1.5]}}) > 0.7


@pytest.mark.parametrize("model", ["tf-ppo", "ppo"])
def test_a_schedule_sets_the_learning_rate(learned, model):
    assert learned("Wind", 4000, {"learning_rate": 0}, model) < 0.1
    assert learned("Wind", 4000, {"learning_rate": {"stages": {0: 0, 1000: 0.01}}}, model) > 0.7
    rates = scalars("runs/run_2")["train/learning_rate"]
    assert [rates[step] for step in (512, 1024, 1536)] == pytest.approx([0, 0, 0.01])


@pytest.mark.parametrize("model", ["tf-ppo", "ppo"])
def test_evaluation_keeps_the_best_checkpoint_of_a_run_that_goes_bad(learned, tfue, write_config, model):
    # It is judged where the curriculum ends, without the gust that it cannot feel, but spends its second half in it.
    keys = {"curriculum": {"gust": {"stages": {0: 0, 4000: -2, 10**6: 0}}}}
    own = {"learning_rate": 0.01}
    last = learned("Wind", 9000, own, model, evaluation={"every": 1000, "episodes": 4}, **keys)
    best, logged = read_checkpoint(Path("runs/run_1/best.zip")), scalars("runs/run_1")["eval/mean_reward"]
    assert len(logged) == 9 and logged[best.steps] == max(logged.values())
    assert mean_return(tfue, "runs/run_1/best.zip", "--env", task("Wind")) == pytest.approx(
        logged[best.steps], abs=1e-5
    )
    assert best.steps < 9000 and last < 0 < 0.7 < logged[best.steps]

    again = write_config(model, 9500, QUICK | own, env=task("Wind"), num_envs=16, evaluation={}, **keys)
    tfue("train", again, "--resume")
    assert read_checkpoint(Path("runs/run_1/best.zip")).steps == best.steps


@pytest.mark.parametrize(
    "keys",
    [
        {"env": "gym:Acrobot-v1"},
        {"env": "tag", "memory": {"sequence_length": 5}, "frame_stack": 2, "curriculum": {"chaser_speed": 30}},
        {"env": "pettingzoo:pettingzoo.classic.tictactoe_v3", "memory": {}, "frame_stack": 3, "policies": "shared"},
    ],
    ids=["plain", "agents that wait", "turns"],
)
def test_with_no_learning_the_ratio_stays_one_and_an_update_takes_all_its_steps(write_config, keys):
    own = {"learning_rate": 0, "target_kl": 1e-7, "n_epochs": 1, "n_steps": 64}
    with ExitStack() as cleanup:
        learner = learner_of(load_config(write_config("tf-ppo", 1, own, num_envs=4, **keys)), cleanup)
        learner.train_iteration({})
        for model in learner.models.values():  # a policy with opinions, which new statistics would change
            weights = np.random.default_rng(0).normal(0, 0.3, len(model.optimiser.weights)).astype(np.float32)
            model.optimiser = model.optimiser._replace(weights=weights)
        for _ in range(3):
            before = sum(model.optimiser.count for model in learner.models.values())
            iteration = learner.train_iteration({})
            assert not any(value for tag, value in iteration.measures.items() if tag.endswith("clip_fraction"))
            assert sum(model.optimiser.count for model in learner.models.values()) - before >= iteration.steps / 64


def test_a_game_of_turns_with_masks_is_learned(tfue, write_config):
    game = "pettingzoo:pettingzoo.classic.tictactoe_v3"
    tfue("train", write_config("tf-ppo", 12_000, QUICK | {"ent_coef": 0.02}, env=game, num_envs=16))
    first_player = [mean_return(tfue, policy, "--env", game, "--group", "player_1") for policy in ("runs", "random")]
    assert first_player[0] > 0.6 > first_player[1]
