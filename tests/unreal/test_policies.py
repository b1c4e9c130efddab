"""The Unreal classes on the stand-in engine, with the real library: cases/PolicyCases.cpp."""

import os
import subprocess
import sys

import numpy as np
import pytest

from tests.policy.game import write_model, write_policy
from tests.policy.test_playing import BALANCER
from tests.training.quiz import field
from tfue.locations import onnx_runtime_library
from tfue.policy.layout import PolicyLayout
from tfue.rl import connect


@pytest.fixture(autouse=True)
def project(tmp_path):
    (content := tmp_path / "Project" / "Content").mkdir(parents=True)
    write_model(content / "double.onnx", "(float[N, 1] obs) => (float[N, 1] actions) { actions = Add(obs, obs) }")
    write_model(content / "balancer.onnx", BALANCER)
    layout = PolicyLayout((field("Sight", "box", (1,)),), (field("Move", "box", (1,), low=-100, high=100),), 0)
    write_policy(content / "slow.onnx", layout)
    return content.parent


@pytest.fixture
def packaged(project):
    """Variables for a game that has its library, and no Python that it could start."""
    (folder := project / "Binaries" / "Linux" / "OnnxRuntime").mkdir(parents=True)
    (folder / "libonnxruntime.so").symlink_to(onnx_runtime_library(sys.path))
    return {"PATH": ""}


@pytest.mark.parametrize(
    "case",
    [
        "OneSettingSwitchesAnAgentBetweenTrainerAndPolicy",
        "AgentsSpawnAndDieWhileOthersDecideOffTheGameThread",
        "APolicySeedRepeatsAndDiffersBetweenAgents",
        "APolicyThatCannotRunSaysWhyAndTurnsItsAgentOff",
        "ModelNodesRunAnyFile",
    ],
)
def test_in_a_packaged_game(run_case, packaged, case):
    run_case(case, **packaged)


@pytest.mark.parametrize("case", ["OneSettingSwitchesAnAgentBetweenTrainerAndPolicy", "ModelNodesRunAnyFile"])
def test_in_the_editor(run_case, case):
    run_case(case, EDITOR_PYTHON=sys.executable)


def test_a_trainer_gets_its_own_agents_and_a_policy_plays_in_step_with_them(cases_program, tmp_path, monkeypatch):
    monkeypatch.setenv("TFUE_HOME", str(tmp_path / "home"))
    command, variables = [cases_program, "PolicyBesideTrainer"], os.environ | {"EDITOR_PYTHON": sys.executable}
    with subprocess.Popen(command, cwd=tmp_path, env=variables, stdout=subprocess.PIPE, text=True) as editor:
        with connect("127.0.0.1:" + editor.stdout.readline().split()[-1]) as game:
            assert game.groups["agent"].agents == ("Pupil",)
            game.reset()
            for _ in range(3):
                game.step({"agent": np.float32([[7]])})
        assert editor.wait() == 0


def test_the_sample_actor_balances_its_poles_though_its_frames_are_not_its_steps(run_case, packaged):
    # The pole earns 1 in each frame, and 500 steps of 0.02 s are 600 frames.
    assert run_case("SampleOnPolicy", **packaged).splitlines() == ["600 in 500"] * 4
