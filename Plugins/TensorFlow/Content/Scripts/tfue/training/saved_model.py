"""A model that a run goes on from: one of our checkpoints, or a zip that Stable-Baselines3 saved alone."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tfue.checkpoints import archive, runs
from tfue.checkpoints.checkpoint import Checkpoint, read_checkpoint, stable_baselines_data
from tfue.errors import TfueError
from tfue.policy.network import Policy
from tfue.training.config import Config
from tfue.training.learner import OTHER_NETWORK, Learner
from tfue.training.messages import say
from tfue.training.parameters import OFF_POLICY


@dataclass(frozen=True)
class SavedModel:
    file: Path
    steps: int
    learner_state: dict[str, Any]
    checkpoint: Checkpoint | None  # None if Stable-Baselines3 saved it alone

    @staticmethod
    def read(file: Path, config: Config) -> "SavedModel":
        """Raises if another algorithm than the config's trained it."""
        data = stable_baselines_data(file)
        checkpoint = read_checkpoint(file) if data is None else None
        is_same_learner = checkpoint.model == config.model if checkpoint else config.model != "tf-ppo"
        if not is_same_learner:
            learner = checkpoint.model if checkpoint else "Stable-Baselines3"
            raise TfueError(f"{file} was trained with {learner}, but the config has `model: {config.model}`.")
        if checkpoint and not checkpoint.learner:
            raise TfueError(f"{file} is a snapshot, which holds no critic or optimiser. Go on from a checkpoint.")
        if checkpoint:
            return SavedModel(file, checkpoint.steps, checkpoint.learner, checkpoint)
        assert data
        _require_same_activation(file, data, config)
        return SavedModel(file, data["num_timesteps"], {"moments": _foreign_moments(file, data, config)}, None)

    def restore(self, learner: Learner) -> None:
        replay = None
        if runs.replay_file(self.file).exists():
            with archive.opened(runs.replay_file(self.file)) as opened:
                replay = archive.read_tree(opened)
        elif learner.replay() is not None:
            say(f"{self.file} has no replay buffer beside it. Starting with an empty one.")
        try:
            if self.checkpoint and _meanings(self.checkpoint.policies) != _meanings(learner.policies()):
                raise TfueError(OTHER_NETWORK)
            learner.restore(self.file, self.learner_state, self.steps, replay)
        except TfueError as error:
            raise TfueError(f"Cannot go on from {self.file}: {error}.") from None


def _meanings(policies: dict[str, Policy]) -> dict[str, Any]:
    """Weights of the right shape would load under another activation, and mean something else."""
    return {name: ([layer.activation for layer in each.hidden], each.frames) for name, each in policies.items()}


def _require_same_activation(file: Path, data: dict[str, Any], config: Config) -> None:
    usual = "relu" if config.model in OFF_POLICY else "tanh"
    written = str(data.get("policy_kwargs", {}).get("activation_fn", usual))  # such as "<class 'torch.nn.ReLU'>"
    theirs = written.removesuffix("'>").rpartition(".")[2].lower()
    ours = config.parameters.get("policy_kwargs", {}).get("activation_fn", usual)
    if theirs != ours:
        raise TfueError(f"Cannot go on from {file}: its `activation_fn` is {theirs}, and the config's is {ours}.")


def _foreign_moments(file: Path, data: dict[str, Any], config: Config) -> dict[str, Any]:
    """VecNormalize keeps its statistics outside the model's zip, in a pickle, and tfue runs no code from a file."""
    if not config.previous_statistics:
        # An on-policy model has this only under VecNormalize. An off-policy one always has it.
        if data.get("_last_original_obs") is None:
            return {}
        if config.model in OFF_POLICY and not config.normalize_observations:
            say(f"If {file} was trained under VecNormalize, it needs `paths.previous_statistics`.")
            return {}
        raise TfueError(
            f"{file} was trained under VecNormalize, and would act wrongly without its statistics. Save them with "
            'numpy.savez("statistics.npz", **vars(env.obs_rms)), name that file as `paths.previous_statistics`, and '
            "set `normalize.observations: true`. If only rewards were normalised, save the file with no arrays."
        )
    try:
        with np.load(config.previous_statistics, allow_pickle=False) as saved:
            arrays = {name: saved[name] for name in ("mean", "var", "count") if saved.files}
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise TfueError(
            f"{config.previous_statistics} is not an .npz file of `mean`, `var` and `count`: {error}"
        ) from None
    return {"inputs": arrays | {"count": float(arrays["count"])}} if arrays else {}
