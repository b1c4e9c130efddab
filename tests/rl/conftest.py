import contextlib
import subprocess

import psutil
import pytest


def seeded(env):
    """PettingZoo's checks seed the resets, but not the actions that they draw."""
    for seed, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(seed)
    return env


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch, native):
    monkeypatch.setenv("TFUE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TFUE_PLAYER", str(native("tfue-player")))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # PyTorch's threads spin, which takes minutes on a busy machine.
    monkeypatch.delenv("TFUE_TOKEN", raising=False)


@pytest.fixture
def scripted(native):
    """The executable of tests/native/ScriptedGame.cpp."""
    return native("ScriptedGame")


@pytest.fixture
def closing():
    """closing(environment) gives it back, and closes it after the test."""
    with contextlib.ExitStack() as stack:
        yield lambda environment: stack.enter_context(contextlib.closing(environment))


@pytest.fixture
def running():
    """running(*command) starts a game, and returns its process with the `address` that it printed."""
    with contextlib.ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            process.address = process.stdout.readline().split()[-1]
            return process

        yield start


@pytest.fixture
def launched():
    """launched() lists the processes that this test has started and that are still there."""
    before = set(psutil.Process().children())
    return lambda: [each for each in psutil.Process().children() if each not in before]
