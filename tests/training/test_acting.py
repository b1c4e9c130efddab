"""The ONNX graph, which does all the acting, gives what each learner's own network gives."""

from contextlib import ExitStack

import numpy as np
import pytest

from tests.policy.game import actor_of
from tests.training.conftest import learner_of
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
from tfue.policy.layout import PolicyLayout
from tfue.policy.network import Layer, Policy
from tfue.training.config import load_config


def linear_actor(layout, weight, bias, log_std=None, agents=100_000):
    head = Layer(np.array([weight], np.float32), np.array(bias, np.float32))
    return actor_of(Policy(layout, [], [], head, log_std), agents, np.random.default_rng(0))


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
        learner = learner_of(config, cleanup)
        learner.train_iteration({})
    policy, random = learner.policies()["pupil"], np.random.default_rng(1)
    seen = {each.name: observation(each, random.integers(3, size=50)) for each in observations}
    found = actor_of(policy, 50).act(seen, None)
    np.testing.assert_allclose(found, learner.likeliest_actions("pupil", [seen]), atol=1e-4)


@pytest.mark.parametrize("model", ["tf-ppo", "a2c"])
@pytest.mark.parametrize("size", [(8, 8), (9, 13), (27, 27), (36, 48), (63, 70), (67, 85)])
def test_every_pixel_reaches_the_action(write_config, use_quiz, model, size):
    use_quiz([field("eye", "box", (*size, 1), low=0, high=1)], [field("free", "box", (1,))])
    with ExitStack() as cleanup:
        policy = learner_of(load_config(write_config(model, 1)), cleanup).policies()["pupil"]
    edge = [
        (row, column)
        for row in range(size[0])
        for column in range(size[1])
        if row in (0, size[0] - 1) or column in (0, size[1] - 1)
    ]
    pictures = np.full((len(edge) + 1, *size, 1), 0.5, np.float32)
    pictures[np.arange(len(edge)), *np.transpose(edge)] = 50
    *changed, plain = actor_of(policy, len(pictures)).act({"eye": pictures}, None).ravel()
    assert min(abs(changed - plain)) > 0


@pytest.mark.parametrize("model", ["tf-ppo", "a2c", "sac"])
def test_an_input_that_was_constant_in_training_has_no_effect_when_it_moves(write_config, use_quiz, model):
    use_quiz([CENTIMETRES], [THROTTLE])
    with ExitStack() as cleanup:
        learner = learner_of(load_config(write_config(model, 1, normalize={"observations": True})), cleanup)
        for _ in range(3):
            learner.train_iteration({})
    places = np.float32([[5000, -300], [5000, -300.001], [5000, -295], [5200, -300]])
    level, nudged, raised, elsewhere = actor_of(learner.policies()["pupil"], 4).act({"place": places}, None).ravel()
    assert level == nudged == raised != elsewhere


def test_a_million_samples_with_extreme_logits_make_no_forbidden_choice():
    layout = PolicyLayout((UNIT,), (SWITCHES, DIALS), mask_size=8)
    random = np.random.default_rng(0)
    actor = linear_actor(layout, np.tile([3e38, -3e38, 0, 1e9, -1e9], 4), np.zeros(20))
    for _ in range(10):
        masks = random.random((100_000, 8)) < 0.3
        rows = np.arange(len(masks))
        masks[rows, random.integers(5, size=len(rows))] = masks[rows, 5 + random.integers(3, size=len(rows))] = True
        seen = {"unit": random.choice(np.float32([-1, 0, 1e-30, 1]), (len(rows), 1))}
        actions = actor.act(seen, masks).astype(int)
        assert masks[rows, actions[:, 2]].all() and masks[rows, 5 + actions[:, 3]].all()
        assert (actions[:, :2] < 2).all()


def test_a_mask_that_allows_nothing_stops_training_with_its_cause(tfue, write_config, native):
    game = {"env": str(native("ScriptedGame")), "game": {"args": ["counter", "1"]}}
    config = write_config("tf-ppo", 1000, **game, curriculum={"masked": 3})
    assert "its mask forbids every choice" in tfue("train", config, status=1).err


def test_samples_follow_the_policy_s_distribution():
    free = field("free", "box", (1,))
    spread = Layer(np.zeros((1, 1), np.float32), np.log([2]))
    actor = linear_actor(PolicyLayout((UNIT,), (CHOICE, free), 0), [0] * 4, [7, *np.log([0.1, 0.3, 0.6])], spread)
    choices, values = actor.act({"unit": np.zeros((100_000, 1), np.float32)}, None).T
    np.testing.assert_allclose(np.bincount(choices.astype(int)) / len(choices), [0.1, 0.3, 0.6], atol=0.01)
    np.testing.assert_allclose([values.mean(), values.std()], [7, 2], atol=0.03)


def test_an_output_that_is_not_finite_gives_no_plausible_action():
    actor = linear_actor(PolicyLayout((UNIT,), (THROTTLE, CHOICE), 0), [0, 3e38, 0, 0], [0] * 4, agents=2)
    actions = actor.act({"unit": np.float32([[1], [10]])}, None)
    assert np.isnan(actions).tolist() == [[False, False], [True, True]]
