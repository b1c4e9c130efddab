"""Every learner must learn, judged by `tfue eval` on what it saved."""

import json
import re
import shutil

import pytest

import dev
from tests.manual import read_page
from tests.training.quiz import CAMERA, CENTIMETRES, CHOICE, DEPTH, DIALS, NUMBER, SWITCHES, THROTTLE, UNIT

FAST = {"learning_rate": 0.01, "gamma": 0.1}
CLIPPED = FAST | {"n_epochs": 4, "batch_size": 128}
REPLAYED = FAST | {"learning_starts": 400, "gradient_steps": 4}
NARROW = {"policy_kwargs": {"net_arch": [32], "log_std_init": -1.5}}
NORMALIZE = {"observations": True, "rewards": True}


def returns(tfue, *arguments):
    report = json.loads(tfue("eval", *arguments, "--json", "-").out)
    return [result["interval"] for result in report["results"]]


@pytest.mark.parametrize(
    ("model", "steps", "own"),
    [
        ("tf-ppo", 5000, CLIPPED),
        ("ppo", 5000, CLIPPED),
        ("a2c", 8000, FAST | NARROW | {"n_steps": 8, "learning_rate": 0.003, "use_rms_prop": False}),
        ("sac", 900, REPLAYED | {"ent_coef": "auto_0.05"}),
        ("td3", 1100, REPLAYED | {"action_noise": 0.3}),
        ("ddpg", 900, REPLAYED | {"action_noise": 0.3}),
    ],
)
def test_each_learner_learns_a_bounded_action_from_raw_centimetres(tfue, write_config, use_quiz, model, steps, own):
    use_quiz([CENTIMETRES], [THROTTLE])
    tfue("train", write_config(model, steps, own, normalize=NORMALIZE))
    trained, random = returns(tfue, "runs", "random")
    assert trained["mean"] > 0.7
    assert random["mean"] < 0.5


@pytest.mark.parametrize(
    ("model", "spaces", "steps"),
    [
        ("tf-ppo", ([NUMBER], [SWITCHES, THROTTLE, DIALS, CHOICE], True), 8000),
        ("tf-ppo", ([CAMERA], [CHOICE]), 1500),
        ("ppo", ([NUMBER, UNIT], [DIALS, SWITCHES], True), 4000),
    ],
    ids=["mixed actions with masks", "pixels", "padded branches"],
)
def test_other_spaces_are_learned_and_no_forbidden_choice_is_made(tfue, write_config, use_quiz, model, spaces, steps):
    use_quiz(*spaces)
    tfue("train", write_config(model, steps, CLIPPED | {"learning_rate": 0.002 if CAMERA in spaces[0] else 0.01}))
    trained, random = returns(tfue, "runs", "random")
    assert trained["mean"] > 0.9
    assert random["mean"] < 0.6


def test_the_manual_s_commands_balance_the_pole_in_the_real_player(tfue):
    shutil.copytree(dev.ROOT / "samples/configs", "samples/configs")
    manual = "".join(read_page(page) for page in ("guides/training.md", "guides/evaluation.md"))
    for command in re.findall(r"^tfue (.*cartpole.*)", manual, re.MULTILINE):
        tfue(*command.split(), *(["--seed", 0] if command.startswith("train") else []))
    assert returns(tfue, "runs/cartpole", "--episodes", 5)[0]["mean"] >= 475


@pytest.mark.slow
def test_chasers_learn_although_runners_end_at_different_steps(tfue):
    tfue("train", dev.ROOT / "samples/configs/tag.yaml", "--seed", 0)
    trained, random = returns(tfue, "runs/tag", "random", "--group", "chaser")
    assert trained["low"] > random["high"] + 1
    tfue("eval", "runs/tag", "--baseline", "random")  # against its own trained chasers, a runner would seem to regress


@pytest.mark.slow
@pytest.mark.parametrize("model", ["tf-ppo", "ppo"])
def test_a_depth_picture_beside_another_is_learned(tfue, write_config, use_quiz, model):
    use_quiz([DEPTH, CAMERA], [CHOICE])
    tfue("train", write_config(model, 2000, CLIPPED | {"learning_rate": 0.001}))
    assert returns(tfue, "runs")[0]["mean"] > 0.9
