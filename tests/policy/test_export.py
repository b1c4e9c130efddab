"""From a real learner, through `tfue export`, to the core."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from tests.training.quiz import CAMERA, CENTIMETRES, CHOICE, CROWD, DIALS, NUMBER, SWITCHES, THROTTLE, UNIT
from tfue.checkpoints.checkpoint import read_checkpoint
from tfue.policy.probe import probe
from tfue.training import trainer
from tfue.training.config import load_config

SPACES = {"box": [THROTTLE], "discrete": [CHOICE], "multi-discrete": [DIALS], "multi-binary": [SWITCHES]}
BRIEF = {"n_steps": 4, "learning_rate": 0.01}


@pytest.fixture
def trained(write_config, use_quiz, monkeypatch):
    """trained(model, observations, actions) trains for a moment, and gives the live learner and its checkpoint."""

    def train(model, observations, actions, has_masks=False, **keys):
        use_quiz(observations, actions, has_masks)
        learners, make_learner = [], trainer.make_learner
        monkeypatch.setattr(
            trainer, "make_learner", lambda *given: learners.append(make_learner(*given)) or learners[0]
        )
        own = {"learning_starts": 0, "buffer_size": 100} if model in ("sac", "td3", "ddpg") else BRIEF
        own = own | ({"n_epochs": 1, "batch_size": 32} if model.endswith("ppo") else {})
        config = load_config(write_config(model, 32, own, normalize={"observations": True}, **keys))
        checkpoint = read_checkpoint(trainer.train(config).checkpoint)
        return learners[0], checkpoint

    return train


def rewrite(checkpoint):
    with Path("changed.zip").open("w+b") as stream:
        checkpoint.write(stream)
    return "changed.zip"


@pytest.mark.parametrize(
    ("model", "observations", "actions"),
    [
        *(
            pytest.param(model, [UNIT, NUMBER], actions, id=f"{model}-{name}")
            for model in ("tf-ppo", "ppo", "a2c")
            for name, actions in SPACES.items()
        ),
        *(pytest.param(model, [UNIT, NUMBER], [THROTTLE], id=f"{model}-box") for model in ("sac", "td3", "ddpg")),
        pytest.param("tf-ppo", [UNIT, CAMERA], [THROTTLE, DIALS, SWITCHES], id="tf-ppo-pixels-mixed"),
        pytest.param("ppo", [UNIT, CAMERA], [THROTTLE], id="ppo-pixels"),
    ],
)
def test_the_core_gives_the_learner_s_actions_on_a_thousand_observations(
    trained, tfue, game, model, observations, actions
):
    learner, checkpoint = trained(model, observations, actions)
    tfue("export", "runs", "--output", "policy.onnx")
    [spec] = checkpoint.mapping.specs
    seen = probe(spec.layout, 1000)
    expected = learner.likeliest_actions(spec.name, [seen])
    found = game.add(100, "policy.onnx", spec.layout, seen).frames(10).actions()
    assert found.shape == expected.shape
    # Rounding may tip a choice between two that are as good as equal.
    assert np.isclose(found, expected, atol=1e-3).all(axis=1).sum() >= (1000 if actions == [THROTTLE] else 998)


@pytest.mark.parametrize("off_thread", [False, True])
@pytest.mark.parametrize(
    ("model", "observations", "keys"),
    [
        ("tf-ppo", [UNIT, CROWD, CAMERA, NUMBER], {"memory": {"size": 8}, "frame_stack": 3}),
        ("tf-ppo", [CROWD], {"memory": {"size": 8}}),
        ("sac", [CAMERA, UNIT], {"frame_stack": 2}),
    ],
)
def test_each_agent_in_the_core_has_its_own_state_which_ends_with_its_episode(
    trained, tfue, game, model, observations, keys, off_thread
):
    learner, checkpoint = trained(model, observations, [THROTTLE], **keys)
    tfue("export", "runs", "--output", "policy.onnx")
    onnx.checker.check_model("policy.onnx", full_check=True)
    [spec], agents, length = checkpoint.mapping.specs, 6, 5
    seen = probe(spec.layout, 2 * length * agents)
    steps = [{name: rows[start : start + agents] for name, rows in seen.items()} for start in range(0, 60, agents)]
    expected = np.vstack([learner.likeliest_actions("pupil", steps[start : start + length]) for start in (0, length)])
    game.add(agents, "policy.onnx", spec.layout, seen, max_steps=length, off_thread=off_thread)
    np.testing.assert_allclose(game.frames(2 * length + off_thread).actions(), expected, atol=1e-3)
    assert abs(learner.likeliest_actions("pupil", [seen]) - expected).max() > 0.01  # so the state matters


def test_a_list_of_entities_is_read_in_any_order_and_may_be_empty_but_not_overfull(trained, tfue, game):
    _, checkpoint = trained("tf-ppo", [CROWD, UNIT], [THROTTLE])
    tfue("export", "runs", "--output", "policy.onnx")
    layout = checkpoint.mapping.specs[0].layout
    crowds = np.zeros((4, 5, 3), np.float32)
    crowds[:2, :2] = [[[1, 7, -2], [1, 14, -4]], [[1, 14, -4], [1, 7, -2]]]
    crowds[2, 0] = [1, 7, -2]
    seen = {"crowd": crowds, "unit": np.zeros((4, 1), np.float32)}
    both, swapped, one, none = game.add(4, "policy.onnx", layout, seen).frames(1).actions().ravel()
    assert both == pytest.approx(swapped, abs=1e-5) and len({both, one, none}) == 3
    crowds[..., 0] = 2
    assert (
        "has 20 values, but takes 2 for each of up to 5 entities"
        in game.add(1, "policy.onnx", layout, seen).frames(1).error()
    )


def test_a_flat_export_runs_anywhere_from_obs_to_bounded_actions_and_describes_itself(trained, tfue):
    trained("sac", [CENTIMETRES], [THROTTLE])
    printed = tfue("export", "runs", "-o", "new folder/policy.onnx")
    assert "throttle (box [1])" in printed.err
    file = printed.out.strip()
    onnx.checker.check_model(file, full_check=True)
    session = onnxruntime.InferenceSession(file)
    assert [each.name for each in (*session.get_inputs(), *session.get_outputs())] == ["obs", "actions"]
    [actions] = session.run(None, {"obs": np.random.default_rng(0).normal(0, 1e6, (1000, 2)).astype(np.float32)})
    assert actions.shape == (1000, 1) and 10 <= actions.min() < actions.max() <= 30

    metadata = session.get_modelmeta().custom_metadata_map
    layout = json.loads(metadata["tfue.layout"])
    assert (metadata["tfue.format"], layout["ticks_per_step"], layout["delta"]) == ("1", 1, 0.1)
    [throttle] = layout["policies"][0]["actions"]
    assert (throttle["name"], throttle["kind"], throttle["low"], throttle["high"]) == ("throttle", "box", [10], [30])


def test_an_export_that_would_not_act_as_the_learner_is_not_written(trained, tfue):
    _, checkpoint = trained("a2c", [CENTIMETRES], [DIALS])
    policy = checkpoint.policies["pupil"]
    Path("policy.onnx").write_text("the last good export")
    for change, cause in [
        ({"head": dataclasses.replace(policy.head, weight=-policy.head.weight)}, "would not act as the learner did"),
        ({"mean": -policy.mean}, "would not act as the learner did"),
        ({"std": policy.std * np.nan}, "NaN"),
    ]:
        broken = dataclasses.replace(checkpoint, policies={"pupil": dataclasses.replace(policy, **change)})
        assert cause in tfue("export", rewrite(broken), "-o", "policy.onnx", status=1).err
        assert Path("policy.onnx").read_text() == "the last good export"


def test_an_export_does_not_name_the_machine_that_trained_it(trained, tfue):
    _, checkpoint = trained("a2c", [UNIT], [CHOICE])
    tfue("export", rewrite(dataclasses.replace(checkpoint, env="/home/secret/Game")), "-o", "policy.onnx")
    assert b"secret" not in Path("policy.onnx").read_bytes()


def test_export_names_what_is_wrong_with_its_arguments(tfue):
    assert "must end in .onnx" in tfue("export", "runs", "-o", "runs.zip", status=2).err
    assert "no checkpoint or folder" in tfue("export", "runs", "-o", "policy.onnx", status=1).err
    Path("notes.zip").write_text("no zip")
    assert "is damaged" in tfue("export", "notes.zip", "-o", "policy.onnx", status=1).err
