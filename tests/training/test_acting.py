"""The ONNX graph, which does all the acting, gives what each learner's own network gives."""

from contextlib import ExitStack

import numpy as np
import pytest

from tests.training.quiz import (
    CAMERA,
    CENTIMETRES,
    CHOICE,
    DEPTH,
    DIALS,
    NUMBER,
    SWITCHES,
    THROTTLE,
    UNIT,
    field,
    observation,
)
from tfue.training.actor import Actor
from tfue.training.config import load_config
from tfue.training.graph import acting_model
from tfue.training.layout import Layout
from tfue.training.policy import Layer, Policy
from tfue.training.startup import open_game


def linear_actor(layout, weight, bias, log_std=None):
    head = Layer(np.array([weight], np.float32), np.array(bias, np.float32))
    return Actor(layout, acting_model(Policy(layout, [], [], head, log_std)), np.random.default_rng(0))


@pytest.mark.parametrize(
    ("model", "observations", "actions", "own"),
    [
        ("tf-ppo", [NUMBER, CAMERA, CENTIMETRES, DEPTH], [CHOICE, THROTTLE, SWITCHES], {"n_steps": 4, "n_epochs": 1}),
        ("ppo", [CAMERA, CENTIMETRES, DEPTH], [THROTTLE], {"n_steps": 2, "batch_size": 16, "n_epochs": 1}),
        ("ppo", [NUMBER], [SWITCHES, DIALS], {"n_epochs": 1}),
        ("a2c", [UNIT], [THROTTLE], {"use_sde": True}),
        ("a2c", [UNIT, NUMBER], [CHOICE], {"policy_kwargs": {"net_arch": [], "activation_fn": "relu"}}),
        ("sac", [CAMERA, CENTIMETRES], [THROTTLE], {"learning_starts": 0, "buffer_size": 100, "batch_size": 4}),
        ("sac", [UNIT], [THROTTLE], {"use_sde": True, "learning_starts": 0}),
        ("td3", [CENTIMETRES], [THROTTLE], {"learning_starts": 0}),
        ("ddpg", [NUMBER], [THROTTLE], {"learning_starts": 0}),
    ],
)
def test_a_policy_acts_as_its_learner(write_config, use_quiz, model, observations, actions, own):
    use_quiz(observations, actions)
    config = load_config(write_config(model, 1, own, normalize={"observations": True}))
    with ExitStack() as cleanup:
        learner = open_game(config, cleanup)[1](np.random.default_rng(0))
        learner.advance({})
    policy, random = learner.policies()["pupil"], np.random.default_rng(1)
    seen = {each.name: observation(each, random.integers(3, size=50)) for each in observations}
    found = Actor(policy.layout, acting_model(policy)).act(seen, None)[0]
    np.testing.assert_allclose(found, learner.likeliest_actions("pupil", seen), atol=1e-4)


def test_a_million_samples_with_extreme_logits_make_no_forbidden_choice():
    layout = Layout((UNIT,), (SWITCHES, DIALS), mask_size=8)
    random = np.random.default_rng(0)
    actor = linear_actor(layout, np.tile([3e38, -3e38, 0, 1e9, -1e9], 4), np.zeros(20))
    for _ in range(10):
        masks = random.random((100_000, 8)) < 0.3
        rows = np.arange(len(masks))
        masks[rows, random.integers(5, size=len(rows))] = masks[rows, 5 + random.integers(3, size=len(rows))] = True
        seen = {"unit": random.choice(np.float32([-1, 0, 1e-30, 1]), (len(rows), 1))}
        actions = actor.act(seen, masks)[0].astype(int)
        assert masks[rows, actions[:, 2]].all() and masks[rows, 5 + actions[:, 3]].all()
        assert (actions[:, :2] < 2).all()


def test_a_mask_that_allows_nothing_stops_training_with_its_cause(tfue, write_config, native):
    game = {"env": str(native("ScriptedGame")), "game": {"args": ["counter", "1"]}}
    config = write_config("tf-ppo", 1000, **game, curriculum={"masked": 3})
    assert "its mask forbids every choice" in tfue("train", config, status=1).err


def test_samples_follow_the_policy_s_distribution():
    free = field("free", "box", (1,))
    spread = Layer(np.zeros((1, 1), np.float32), np.log([2]))
    actor = linear_actor(Layout((UNIT,), (CHOICE, free), 0), [0] * 4, [7, *np.log([0.1, 0.3, 0.6])], spread)
    choices, values = actor.act({"unit": np.zeros((100_000, 1), np.float32)}, None)[0].T
    np.testing.assert_allclose(np.bincount(choices.astype(int)) / len(choices), [0.1, 0.3, 0.6], atol=0.01)
    np.testing.assert_allclose([values.mean(), values.std()], [7, 2], atol=0.03)


def test_an_output_that_is_not_finite_gives_no_plausible_action():
    actor = linear_actor(Layout((UNIT,), (THROTTLE, CHOICE), 0), [0, 3e38, 0, 0], [0] * 4)
    actions = actor.act({"unit": np.float32([[1], [10]])}, None)[0]
    assert np.isnan(actions).tolist() == [[False, False], [True, True]]
