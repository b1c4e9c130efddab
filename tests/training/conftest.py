import numpy as np
import pytest
import yaml

from tests.training.quiz import quiz
from tfue.cli.main import main
from tfue.training.startup import make_learner, open_source


def learner_of(config, cleanup, seed=0):
    source, config = open_source(config, cleanup)
    return make_learner(config, source, np.random.default_rng(seed))


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch, native):
    monkeypatch.setenv("TFUE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TFUE_PLAYER", str(native("tfue-player")))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write_config(tmp_path):
    """write_config(model, steps, own settings, other keys) writes a small config that saves in `runs`."""

    def write(model, total_timesteps, own=None, **keys):
        is_on_policy = model in ("tf-ppo", "ppo", "a2c")
        small = {"n_steps": 32} if is_on_policy else {"buffer_size": 10_000, "learning_starts": 64, "batch_size": 32}
        own = small | {"policy_kwargs": {"net_arch": [32]}} | (own or {})
        config = {"model": model, "env": "cartpole", "seed": 0, "threads": 1, "total_timesteps": total_timesteps}
        config |= {"paths": {"save_dir": "runs"}, "on_policy" if is_on_policy else "off_policy": {model: own}}
        (file := tmp_path / "config.yaml").write_text(yaml.safe_dump(config | keys))
        return file

    return write


@pytest.fixture
def use_quiz(monkeypatch):
    """use_quiz(observations, actions) makes every target that quiz."""

    def use(*spaces):
        for module in ("tfue.training.startup", "tfue.evaluation.report"):
            monkeypatch.setattr(f"{module}.connect", lambda *_, **__: quiz(*spaces))

    return use


@pytest.fixture
def tfue(capsys):
    """tfue(*arguments, status=0) runs the command in this process, and returns what it printed."""

    def run(*arguments, status=0):
        capsys.readouterr()
        found = main([str(each) for each in arguments])
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed

    return run
