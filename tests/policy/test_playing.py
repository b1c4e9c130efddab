"""Policy files in `tfue world` and `tfue eval`, on the sample worlds."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.policy.game import write_model
from tfue.evaluation.playback import play_in_player
from tfue.evaluation.suite import Suite

# Pushes the cart towards where the pole is falling, as a model of UE Reinforcement Learning's would: one row a run.
BALANCER = """(float[1, 4] obs) => (float[1, 1] actions) <float[4, 1] weights = {0.1, 0.5, 10, 2}, float zero = {0}> {
    lean = MatMul(obs, weights)  is_right = Greater(lean, zero)  actions = Cast<to = 1>(is_right) }"""
NAME = "größe 猫.onnx"


def returns_in_eval(tfue, policy, *options):
    report = json.loads(tfue("eval", policy, "--seeds", "0", "--opponent", "self", "--json", "-", *options).out)
    return {result["group"]: result["returns"][0] for result in report["results"]}


@pytest.mark.parametrize(
    ("world", "model", "keys"),
    [
        ("collector", "tf-ppo", {}),
        ("pendulum", "td3", {}),
        ("pendulum", "td3", {"curriculum": {"mass": {"linear": {0: 1, 9: 0.2}}}, "game": {"ticks_per_step": 2}}),
        ("tag", "tf-ppo", {"policies": "shared", "curriculum": {"chaser_speed": 30}}),
        ("tag", "tf-ppo", {"policies": "per-agent"}),
        ("tag", "tf-ppo", {"memory": {"size": 8}, "frame_stack": 2}),
    ],
)
def test_a_checkpoint_its_export_and_the_player_score_alike(tfue, write_config, world, model, keys):
    own = {"n_steps": 4, "n_epochs": 1} if model == "tf-ppo" else {}
    tfue("train", write_config(model, 1, own, env=world, num_envs=2, **keys))
    tfue("export", "runs", "-o", NAME)
    expected = returns_in_eval(tfue, "runs")
    assert any(len(set(returns)) > 1 for returns in expected.values())
    assert returns_in_eval(tfue, NAME) == expected
    played = play_in_player(world, Path(NAME), Suite(seeds=[0]).episode_seeds())
    assert played.keys() == expected.keys()
    for group, scores in played.items():
        np.testing.assert_allclose(scores.returns, expected[group], rtol=1e-3, atol=1e-4)

    if model == "tf-ppo":
        assert returns_in_eval(tfue, NAME, "--sample") == returns_in_eval(tfue, "runs", "--sample") != expected
        sampled = [tfue("world", world, "--policy", NAME, "--sample").out for _ in range(2)]
        assert sampled[0] == sampled[1] != tfue("world", world, "--policy", NAME).out
    for command in (["world", "cartpole", "--policy"], ["eval", "--env", "cartpole"]):
        assert "does not fit" in tfue(*command, NAME, status=1).err


def test_a_policy_from_any_game_is_scored_as_it_was_trained_whatever_comes_first(tfue, write_config, native):
    keys = {"env": str(native("tfue-player")), "game": {"args": ["world", "pendulum"], "ticks_per_step": 2}}
    tfue("train", write_config("td3", 1, curriculum={"mass": 0.2}, **keys))
    tfue("export", "runs", "-o", NAME)
    report = json.loads(tfue("eval", "random", NAME, "--env", "pendulum", "--json", "-").out)
    assert report["conditions"]["scenarios"] == {"default": {"mass": 0.2}}


def test_a_plain_model_balances_the_pole_in_the_player_and_in_eval(tfue):
    file = write_model(Path("balancer.onnx"), BALANCER)
    printed = tfue("world", "cartpole", "--policy", file, "--arenas", "3").out
    assert printed == "agent: return 500, length 500, success 1 (mean of 3 episodes)\n"
    assert returns_in_eval(tfue, file, "--env", "cartpole", "--episodes", "2") == {"agent": [500, 500]}
    assert "the agent observes 3 values" in tfue("eval", file, "--env", "pendulum", status=1).err


@pytest.mark.parametrize("name", ["fall.gif", "fall.PNG", "fall.webp"])
def test_an_animation_shows_the_first_episode_at_its_own_speed(tfue, name):
    file = write_model(Path("falls.onnx"), BALANCER.replace("10, 2", "-10, -2"))
    printed = tfue("world", "cartpole", "--policy", file, "--arenas", "1", "--animation", name).out
    steps = int(re.search(r"length (\d+)", printed)[1])
    with Image.open(name) as animation:
        animation.load()
        assert (animation.size, animation.info["duration"]) == ((480, 240), 40)
        assert animation.n_frames == (steps + 1) // 2


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("cartpole --policy missing.onnx", 1, "Cannot read the model missing.onnx"),
        ("moon --policy nan.onnx", 2, "No sample world is named 'moon'"),
        ("cartpole --policy nan.onnx --arenas 0", 2, "--arenas is a whole number from 1"),
        ("cartpole --policy nan.onnx --animation film.mp4", 2, "gif, png, webp"),
        ("cartpole --policy nan.onnx --animation nan.onnx/film.gif", 1, "There is no folder nan.onnx"),
        ("cartpole --animation film.gif", 2, "need --policy"),
        ("cartpole --policy nan.onnx", 1, "action 'push' is NaN"),
    ],
)
def test_world_names_what_is_wrong(tfue, arguments, status, cause):
    write_model(Path("nan.onnx"), BALANCER.replace("Cast<to = 1>(is_right)", "Div(zero, zero)"))
    assert cause in tfue("world", *arguments.split(), status=status).err
