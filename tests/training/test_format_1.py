"""The files in format_1 were written by commit 3de8f5c, each set from the config beside it. Never write them anew."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.training.quiz import CENTIMETRES, CHOICE, THROTTLE, field
from tfue.checkpoints import archive
from tfue.checkpoints.checkpoint import read_checkpoint

STORED = Path(__file__).parent / "format_1"


@pytest.fixture(params=["cartpole", "tag", "pendulum", "board"])
def stored(request, use_quiz):
    """A copy of one save folder. `board` learned from a picture, with masks and mixed actions."""
    if request.param == "board":
        use_quiz([field("board", "box", (8, 8, 1), low=0, high=1), CENTIMETRES], [CHOICE, THROTTLE], True)
    return Path(shutil.copytree(STORED / request.param, request.param))


def played(tfue, policy, stored):
    options = ["--seeds", 0, "--episodes", 8, "--baseline", stored / "report.json", "--tolerance", 0.01]
    return json.loads(tfue("eval", policy, *options, "--json", "-").out)["results"]


def test_a_checkpoint_a_policy_file_and_a_new_export_play_to_the_returns_of_the_report(tfue, stored):
    tfue("export", stored, "-o", "again.onnx")
    expected = [each["returns"] for each in json.loads((stored / "report.json").read_text())["results"]]
    for policy in (stored, stored / "policy.onnx", "again.onnx"):
        np.testing.assert_allclose([each["returns"] for each in played(tfue, policy, stored)], expected, atol=0.01)


@pytest.mark.parametrize("world", ["cartpole", "tag", "pendulum"])
def test_a_policy_file_plays_to_the_same_returns_in_the_core(tfue, world):
    lines = tfue("world", world, "--policy", STORED / world / "policy.onnx", "--arenas", 8).out.splitlines()
    expected = [
        each["interval"]["mean"] for each in json.loads((STORED / world / "report.json").read_text())["results"]
    ]
    assert [float(line.split()[2].rstrip(",")) for line in lines] == pytest.approx(expected, rel=1e-3)


def test_a_run_resumes_with_its_weights_and_its_replay_buffer(tfue, stored):
    [file] = stored.glob("run_1/*.zip")
    before, config = read_checkpoint(file), stored / "config.yaml"
    longer = f"total_timesteps: {before.steps + 1} #"
    config.write_text(config.read_text().replace("total_timesteps:", longer))
    newest = Path(tfue("train", config, "--save-dir", stored, "--resume").out.strip())

    after = read_checkpoint(newest)
    assert after.run == before.run and after.steps > before.steps
    for name, policy in before.policies.items():
        assert np.corrcoef(policy.hidden[0].weight.ravel(), after.policies[name].hidden[0].weight.ravel())[0, 1] > 0.95
    for group, curve in before.curves.items():
        assert after.curves[group][: len(curve)] == curve
    if before.model == "sac":
        with archive.opened(newest.with_suffix(".replay")) as opened:
            assert archive.read_tree(opened)["arrays"]["rewards"].size == after.steps
    tfue("export", newest, "-o", "resumed.onnx")
