"""Drives a Stable-Baselines3 model one rollout at a time."""

import dataclasses
import inspect
import json
import pickle
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import stable_baselines3
import torch
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.save_util import load_from_zip_file

from tfue.errors import TfueError
from tfue.policy.frame_stack import FrameStack
from tfue.policy.layout import Observations, PolicyLayout, joined_inputs
from tfue.policy.mapping import PolicyMapping
from tfue.policy.network import OBSERVATION_LIMIT, Policy
from tfue.rl.episodes import EpisodeTracker
from tfue.rl.layout import Array
from tfue.rl.properties import PropertySetting
from tfue.training import parameters
from tfue.training.config import Config
from tfue.training.learner import OTHER_NETWORK, OTHER_NORMALISATION, DivergedError, Iteration, thread_count
from tfue.training.normalization import spread_of
from tfue.training.sb3.conversion import policy_of
from tfue.training.sb3.environment import VECTOR, ConstantProofNormalize, LayoutVecEnv, full_padding

_REPLAY_ARRAYS = ("observations", "next_observations", "actions", "rewards", "dones", "timeouts")


class Sb3Learner:
    def __init__(
        self,
        config: Config,
        tracker: EpisodeTracker,
        mapping: PolicyMapping,
        random: np.random.Generator,
        saved: Mapping[str, Policy],
    ) -> None:
        [self._spec] = mapping.specs
        layout = self._spec.layout
        self._config, self._tracker = config, tracker
        self._paddings = [full_padding(picture) for picture in layout.pictures]
        if saved:
            self._paddings = [encoder[0].padding for encoder in saved[self._spec.name].encoders]
        environment: Any = LayoutVecEnv(tracker, layout, config.frame_stack, self._paddings, random)
        self._moments: dict[str, Any] = {}
        normalize_vector = config.normalize_observations and layout.vector_size > 0
        if normalize_vector or config.normalize_rewards:
            environment = ConstantProofNormalize(
                environment,
                norm_obs=normalize_vector,
                norm_reward=config.normalize_rewards,
                clip_obs=OBSERVATION_LIMIT,
                gamma=config.gamma,
                norm_obs_keys=[VECTOR] if layout.pictures and normalize_vector else None,
            )
            if normalize_vector:
                self._moments["inputs"] = environment.obs_rms[VECTOR] if layout.pictures else environment.obs_rms
                self._moments["inputs"].count = 0  # its made-up first sample would give a constant input a variance
            if config.normalize_rewards:
                self._moments["returns"] = environment.ret_rms

        if threads := thread_count(config, mapping):
            torch.set_num_threads(threads)
        given = _keywords(config.parameters, layout.box_size, bool(layout.pictures))
        try:
            self.model = getattr(stable_baselines3, config.model.upper())(
                "MultiInputPolicy" if layout.pictures else "MlpPolicy",
                environment,
                seed=int(random.integers(2**30)),
                **given,
            )
        except MemoryError as error:
            raise TfueError(f"{error}. Lower `buffer_size` or `n_steps`.") from None
        except (AssertionError, ValueError) as error:
            raise TfueError(f"Stable-Baselines3 refuses these settings: {error}") from None
        self.model.set_logger(Logger(None, []))

    def settings(self) -> dict[str, Any]:
        taken, policy = inspect.signature(type(self.model)).parameters, self.model.policy
        defaults = {name: taken[name].default for name in parameters.OWN[self._config.model] if name in taken}
        del defaults["seed"]  # which is the run's
        network = {"net_arch": policy.net_arch, "activation_fn": policy.activation_fn.__name__.lower()}
        network |= self._config.parameters.get("policy_kwargs", {})
        return defaults | self._config.parameters | {"device": str(self.model.device), "policy_kwargs": network}

    def pretrain(self) -> dict[str, float]:
        return {}

    def train_iteration(
        self, properties: Mapping[str, PropertySetting], learning_rate: float | None = None
    ) -> Iteration:
        self._tracker.set(properties)
        if not self._tracker.batches:
            self.model._last_obs = None  # makes `learn` reset the game
        if learning_rate is not None:
            self.model.learning_rate = learning_rate
            self.model._setup_lr_schedule()
        before = self.model.num_timesteps
        try:
            self.model.learn(1, log_interval=None, reset_num_timesteps=False)
        except ValueError as error:
            if "invalid values" not in str(error):  # torch.distributions' words for NaN
                raise
            raise DivergedError from None
        steps = self.model.num_timesteps - before
        measures = {key: float(value) for key, value in self.model.logger.name_to_value.items()}
        if not all(np.isfinite(value) for key, value in measures.items() if key.endswith("loss")):
            raise DivergedError
        return Iteration(steps, steps // self.model.n_envs, self._tracker.take_episodes(), measures)

    def policies(self) -> dict[str, Policy]:
        if not np.isfinite(self.model.policy.parameters_to_vector()).all():
            raise DivergedError
        policy = dataclasses.replace(
            policy_of(self.model, self._spec.layout, self._paddings), frames=self._config.frame_stack
        )
        if inputs := self._moments.get("inputs"):
            policy = dataclasses.replace(policy, mean=inputs.mean, std=spread_of(inputs.mean, inputs.var))
        return {self._spec.name: policy}

    def likeliest_actions(self, name: str, steps: Sequence[Observations]) -> Array:
        layout, normaliser = self._spec.layout, self.model.get_vec_normalize_env()
        frames, inputs = self._config.frame_stack, [layout.inputs(observations) for observations in steps]
        stack = FrameStack.at_start(layout, frames, len(inputs[0].vector))
        shaped = self.model.env.unwrapped.shaped(joined_inputs([stack.push(each) for each in inputs]))
        actions = self.model.predict(normaliser.normalize_obs(shaped) if normaliser else shaped, deterministic=True)[0]
        centre, reach = layout.centre_and_reach if layout.box_size else (0, 1)
        return (actions.reshape(len(actions), -1) * reach + centre).astype(np.float32)

    def save(self, archive: IO[bytes]) -> dict[str, Any]:
        self.model.save(archive)
        moments = {name: vars(each) for name, each in self._moments.items()}
        return {"moments": moments, "updates": self.model._n_updates}

    def replay(self) -> dict[str, Any] | None:
        if (buffer := getattr(self.model, "replay_buffer", None)) is None:
            return None
        arrays = {name: each[: buffer.size()] for name, each in _arrays_of(buffer).items()}
        return {"arrays": arrays, "position": buffer.pos}

    def restore(self, archive: Path, state: dict[str, Any], steps: int, replay: dict[str, Any] | None) -> None:
        """For a model that Stable-Baselines3 saved alone, `state` has at most the moments of its inputs."""
        is_foreign, moments = "updates" not in state, state.get("moments", {})
        if moments.keys() != self._moments.keys() - ({"returns"} if is_foreign else set()):
            raise TfueError(OTHER_NORMALISATION)
        try:
            # Not `load`, which would unpickle the file, and put its settings in place of the config's.
            _, saved, variables = load_from_zip_file(archive, load_data=False, device=self.model.device)
            own = self.model.get_parameters()
            self.model.set_parameters({name: _resumed(part, saved.get(name, {})) for name, part in own.items()})
        except pickle.UnpicklingError:
            raise TfueError("it holds more than weights, and tfue runs no code from a file") from None
        except (RuntimeError, ValueError, KeyError):
            raise TfueError(OTHER_NETWORK) from None
        if getattr(self.model, "log_ent_coef", None) is not None and "log_ent_coef" in variables:
            self.model.log_ent_coef.data.copy_(variables["log_ent_coef"])
        if is_foreign and hasattr(self.model.policy, "action_net") and self._spec.layout.box_size:
            _scale_to_unit_range(self.model.policy, self._spec.layout, archive)
        for name, values in moments.items():
            if np.shape(values["mean"]) != self._moments[name].mean.shape:
                raise TfueError("its statistics are those of other observations")
            vars(self._moments[name]).update(values)
        self.model.num_timesteps, self.model._n_updates = steps, state.get("updates", 0)
        if replay:
            _fill(self.model.replay_buffer, **replay)


def _keywords(settings: dict[str, Any], box_size: int, has_pictures: bool) -> dict[str, Any]:
    given, network = dict(settings), dict(settings.get("policy_kwargs", {}))
    kind, _, index = given.get("device", "auto").partition(":")
    devices = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}.get(kind, 1)
    if int(index or 0) >= devices:
        raise TfueError(f"`device` is {given['device']}, but PyTorch sees {devices} GPUs. Use `device: cpu` or `auto`.")
    if spread := given.pop("action_noise", None):
        given["action_noise"] = NormalActionNoise(np.zeros(box_size), np.full(box_size, spread))
    if "activation_fn" in network:
        network["activation_fn"] = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}[network["activation_fn"]]
    if has_pictures:
        network["features_extractor_kwargs"] = {"normalized_image": True}  # admits pictures of floats
    return given | {"policy_kwargs": network}


def _resumed(own: dict[str, Any], saved: dict[str, Any]) -> dict[str, Any]:
    """A network's saved weights. An optimiser keeps the config's settings, and starts afresh if it is of a new kind."""
    if "param_groups" not in own:
        return saved
    if saved and ("betas" in saved["param_groups"][0]) == ("betas" in own["param_groups"][0]):  # Adam has them
        return own | {"state": saved["state"]}
    return own


def _scale_to_unit_range(policy: Any, layout: PolicyLayout, archive: Path) -> None:
    """On their own, PPO and A2C give actions in the units of their space. Here -1 to 1 spans the game's range."""
    with zipfile.ZipFile(archive) as opened:
        space = json.loads(opened.read("data"))["action_space"]
    # Beside its pickle, the space has its bounds as NumPy prints them.
    if [set(re.findall(r"-?[0-9][0-9.e+-]*", space[end])) for end in ("low", "high")] != [{"-1."}, {"1."}]:
        centre, reach = (torch.as_tensor(each, device=policy.device) for each in layout.centre_and_reach)
        policy.action_net.weight.data.div_(reach[:, None])
        policy.action_net.bias.data.sub_(centre).div_(reach)
        policy.log_std.data.sub_(reach.log())


def _arrays_of(buffer: Any) -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for name in _REPLAY_ARRAYS:
        value = getattr(buffer, name)
        arrays |= {f"{name}.{key}": each for key, each in value.items()} if isinstance(value, dict) else {name: value}
    return arrays


def _fill(buffer: Any, arrays: dict[str, Array], position: int) -> None:
    """Deals the transitions out again, oldest first, so that `num_envs` and `buffer_size` may have changed."""
    rows = min(arrays["rewards"].size // buffer.n_envs, buffer.buffer_size)
    for name, destination in _arrays_of(buffer).items():
        transitions = np.roll(arrays[name], -position, axis=0).reshape(-1, *destination.shape[2:])
        destination[:rows] = transitions[len(transitions) - rows * buffer.n_envs :].reshape(destination[:rows].shape)
    buffer.pos, buffer.full = rows % buffer.buffer_size, rows == buffer.buffer_size
