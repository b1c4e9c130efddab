"""tf-ppo's arithmetic beside Stable-Baselines3's, on one batch and from the same weights."""

import numpy as np
import pytest

from tests.training.quiz import ARENAS, CENTIMETRES, DIALS, THROTTLE, UNIT, quiz
from tfue.rl import connect
from tfue.rl.episodes import EpisodeTracker
from tfue.training.collector import Collector, rollout_models
from tfue.training.config import load_config
from tfue.training.normalization import Moments

STEPS = 10


def torch_arrays(policy):
    """In the order of tf-ppo's weights."""
    stacks = policy.mlp_extractor.policy_net, policy.action_net, policy.mlp_extractor.value_net, policy.value_net
    spread = [policy.log_std] if hasattr(policy, "log_std") else []
    return [each for stack in stacks for each in stack.parameters()] + spread


def flattened(policy, layout):
    arrays = [each.detach().numpy().T for each in torch_arrays(policy)]
    if layout.choices:
        padding = np.eye(layout.output_size, dtype=np.float32)[layout.exists.ravel()]
        arrays[2:4] = [each @ padding for each in arrays[2:4]]
    return np.concatenate([each.ravel() for each in arrays])


@pytest.mark.parametrize(
    ("action", "settings"),
    [
        (THROTTLE, {"clip_range_vf": 0.01, "normalize_advantage": False}),
        (DIALS, {}),
        (DIALS, {"target_kl": 0.002}),
    ],
)
def test_advantages_losses_and_new_weights_agree(write_config, action, settings):
    import torch

    from tfue.training.sb3.learner import Sb3Learner
    from tfue.training.tfppo.ppo import Ppo
    from tfue.training.tfppo.update import MEASURES

    own = {"n_steps": STEPS, "batch_size": STEPS * ARENAS, "n_epochs": 6, "ent_coef": 0.02, "learning_rate": 0.01}
    config = load_config(write_config("ppo", 1, own | {"clip_range": 0.05, "gamma": 0.9} | settings))
    game, random = quiz([UNIT], [action]), np.random.default_rng(0)
    collector = Collector(game, "per-group")
    layout = collector.mapping.specs[0].layout
    theirs = Sb3Learner(config, EpisodeTracker(game), collector.mapping, random, {})
    model, buffer = theirs.model, theirs.model.rollout_buffer
    ours = Ppo(layout, config, random)
    ours.optimiser = ours.optimiser._replace(weights=flattened(model.policy, layout))

    # Both play the same questions with the same actions.
    [rollout] = collector.collect(
        rollout_models(collector.mapping, {"pupil": ours.policy()}), STEPS, {}, seed=1
    ).rollouts["pupil"]
    assert len(rollout.truncations) and rollout.has_ended.sum() > len(rollout.truncations)
    sampled = iter(torch.tensor(rollout.actions))

    def replay_sampled(observations):
        actions = next(sampled)
        return actions, *model.policy.evaluate_actions(observations, actions)[:2]

    model.policy.forward = replay_sampled
    model.env._random = np.random.default_rng(1)
    theirs.train_iteration({})
    np.testing.assert_array_equal(buffer.observations.reshape(ARENAS, STEPS).T, rollout.observations["unit"][:-1, :, 0])

    update, targets = ours._update, []
    ours._update = lambda *arguments: (targets.append(arguments[2]), update(*arguments))[1]
    found = ours.learn(rollout, 0.01)

    for name in ("advantages", "returns", "values", "log_probs"):
        expected = getattr(buffer, name).reshape(ARENAS, STEPS).T.ravel()
        np.testing.assert_allclose(getattr(targets[0], name)[: STEPS * ARENAS], expected, atol=1e-5, err_msg=name)
    logged = model.logger.name_to_value
    assert logged["train/clip_fraction"] > 0
    assert (model._n_updates < 6) == ("target_kl" in settings)
    # Stable-Baselines3 logs the other two for the last epoch only.
    for name in {*MEASURES, "explained_variance"} - {"approx_kl", "loss"}:
        assert found[name] == pytest.approx(logged[f"train/{name}"], abs=1e-4), name
    np.testing.assert_allclose(ours.optimiser.weights, flattened(model.policy, layout), atol=1e-4)


def test_padding_a_short_minibatch_changes_no_loss():
    from tfue.policy.layout import Inputs, PolicyLayout
    from tfue.training.tfppo.network import ActorCritic, Seen
    from tfue.training.tfppo.update import Decisions, Hyperparameters, Targets, measures

    random = np.random.default_rng(0)
    network = ActorCritic(PolicyLayout((CENTIMETRES,), (THROTTLE,), 0), {}, random)
    vector, sampled, targets = (random.normal(size=shape).astype(np.float32) for shape in ((8, 2), (8, 1), (4, 8)))

    def losses(rows):
        decisions = Decisions(Seen(Inputs(vector[:rows], (), ()), None, None), None, sampled[:rows])
        counts = (np.arange(rows) < 5).astype(np.float32)
        parts = network.weights.split(network.weights.first)
        return measures(network, Hyperparameters(), parts, decisions, Targets(*targets[:, :rows]), counts)

    np.testing.assert_allclose(losses(8), losses(5), rtol=1e-5)


def test_stacked_frames_are_those_of_gymnasium_s_own_wrapper(write_config):
    """With the final observations of truncations, and across the border between two rollouts."""
    import gymnasium

    from tfue.training.tfppo.batches import decisions_of
    from tfue.training.tfppo.learner import TfPpo

    with connect("gym:Pendulum-v1", 2) as game:
        collector, random = Collector(game, "per-group", frames=3), np.random.default_rng(0)
        policies = TfPpo(load_config(write_config("tf-ppo", 1, frame_stack=3)), collector, random, {}).policies()
        collector.tracker.reset(7)
        models = rollout_models(collector.mapping, policies)
        rollouts = [collector.collect(models, 150, {}, seed).rollouts["agent"][0] for seed in range(2)]
    rows = decisions_of(rollouts[1], collector.mapping.specs[0].layout, 3).seen.inputs.vector

    theirs = gymnasium.wrappers.FrameStackObservation(gymnasium.make("Pendulum-v1"), 3)
    stacks = [theirs.reset(seed=8)[0]]
    for action in np.concatenate([each.actions[:, 1] for each in rollouts]):
        stack, _, _, is_truncated, _ = theirs.step(np.clip(2 * action, -2, 2))
        if is_truncated:
            np.testing.assert_allclose(rows[-1], stack.ravel(), atol=1e-4)
        stacks.append(theirs.reset()[0] if is_truncated else stack)
    np.testing.assert_allclose(rows[1:-2:2], np.reshape(stacks[150:], (151, 9)), atol=1e-4)


def test_moments_over_batches_are_those_of_all_rows():
    rows = np.random.default_rng(0).normal(5000, 3, (100, 2)).astype(np.float32)
    moments = Moments.empty(2).including(rows[:1]).including(rows[1:30]).including(rows[30:])
    np.testing.assert_allclose([moments.mean, moments.variance], [rows.mean(0, float), rows.var(0, float)])
