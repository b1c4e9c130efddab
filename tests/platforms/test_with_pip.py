"""`pip install ".[rl]"`, on every Python. pip takes the newest releases that pyproject.toml allows."""

import re

import pytest

import dev
from tests.exhaustive import usually
from tfue.packages.target import PYTHONS

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]


@pytest.mark.parametrize("version", usually(["3.13"], PYTHONS))
def test_pip_installs_the_rl_extra_and_it_trains(user):
    tools = user.clone.with_name("env") / dev.TOOLS.name
    user.run(user.python, "-m", "venv", tools.parent)
    user.run(tools / "pip", "install", "--quiet", "--no-compile", ".[rl]")
    config = (user.clone / "samples/configs/cartpole.yaml").read_text()
    (user.clone / "short.yaml").write_text(re.sub(r"total_timesteps: .*", "total_timesteps: 8192", config))
    user.run(tools / "tfue", "train", "short.yaml")
    user.run(tools / "tfue", "export", "runs/cartpole", "--output", "short.onnx")
    assert "mean of" in user.run(tools / "tfue", "world", "cartpole", "--policy", "short.onnx")
