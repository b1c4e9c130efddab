"""The settings that each learner takes. Their names and defaults are Stable-Baselines3's."""

import re
from typing import Any

from tfue.training.settings import (
    Reader,
    Section,
    as_number,
    choice,
    flag,
    list_of,
    local_path,
    number,
    optional,
    text,
    whole,
    wrong,
)

ON_POLICY = ("tf-ppo", "ppo", "a2c")
OFF_POLICY = ("sac", "td3", "ddpg")

_fraction = number(0, 1)
_amount = number(0)
_widths = list_of(whole(1, 16384))


def _device(value: Any, key: str) -> str:
    name = text(value, key).lower().replace("gpu", "cuda")
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name):
        raise wrong(value, key, "auto, cpu, cuda, cuda:N or mps")
    return name


def _learned_weight(value: Any, key: str) -> str | float:
    if isinstance(value, str) and re.fullmatch(r"auto(_\d*\.?\d*[1-9]\d*\.?\d*)?", value.lower()):
        return value.lower()
    if as_number(value) is None:
        raise wrong(value, key, "auto, auto_0.1 or a number")
    return _amount(value, key)


def _auto_or_number(value: Any, key: str) -> str | float:
    return "auto" if str(value).lower() == "auto" else number()(value, key)


def _network(critic: str, **others: Reader[Any]) -> Section:
    apart = Section({"pi": _widths, critic: _widths}, required=("pi", critic))

    def widths(value: Any, key: str) -> dict[str, list[int]]:
        return apart(value, key) if isinstance(value, dict) else dict.fromkeys(apart.readers, _widths(value, key))

    return Section({"net_arch": widths, "activation_fn": choice("tanh", "relu"), **others})


COMMON: dict[str, Reader[Any]] = {
    "device": _device,
    "learning_rate": _fraction,
    "gamma": _fraction,
    "verbose": whole(0, 2),
    "batch_size": whole(2),
}
SHARED_ON_POLICY: dict[str, Reader[Any]] = {"n_steps": whole(1, 10**7), "gae_lambda": _fraction, "ent_coef": number()}
SHARED_OFF_POLICY: dict[str, Reader[Any]] = {"buffer_size": whole(1), "tau": _fraction, "learning_starts": whole(0)}

_EXPLORATION = {"use_sde": flag, "sde_sample_freq": whole(-1)}
# Stable-Baselines3 takes these with a model's settings, so UE Reinforcement Learning's configs have them there.
_OF_THE_RUN: dict[str, Reader[Any]] = {
    "seed": optional(whole(0, 2**32 - 1)),
    "stats_window_size": whole(1),
    "tensorboard_log": optional(lambda value, key: local_path(text(value, key), key)),
}
_ACTOR_CRITIC = (
    COMMON
    | _OF_THE_RUN
    | SHARED_ON_POLICY
    | {"vf_coef": _amount, "max_grad_norm": _amount, "normalize_advantage": flag}
)
_CLIPPED = _ACTOR_CRITIC | {
    "n_epochs": whole(1, 1000),
    "clip_range": _amount,
    "clip_range_vf": optional(number(1e-9)),
    "target_kl": optional(_amount),
}
_TORCH_NETWORK = {"policy_kwargs": _network("vf", log_std_init=number(), ortho_init=flag)}
_REPLAY: dict[str, Reader[Any]] = (
    COMMON
    | _OF_THE_RUN
    | SHARED_OFF_POLICY
    | {
        "train_freq": whole(1),
        "gradient_steps": whole(-1),
        "action_noise": optional(_amount),
        "policy_kwargs": _network("qf", n_critics=whole(1, 100)),
    }
)

# What `on_policy.NAME` or `off_policy.NAME` may hold.
OWN: dict[str, dict[str, Reader[Any]]] = {
    "tf-ppo": _CLIPPED | {"policy_kwargs": _network("vf", log_std_init=number())},
    "ppo": _CLIPPED | _EXPLORATION | _TORCH_NETWORK,
    "a2c": {key: reader for key, reader in _ACTOR_CRITIC.items() if key != "batch_size"}
    | _EXPLORATION
    | _TORCH_NETWORK
    | {"rms_prop_eps": _amount, "use_rms_prop": flag},
    "sac": _REPLAY
    | _EXPLORATION
    | {
        "ent_coef": _learned_weight,
        "target_entropy": _auto_or_number,
        "target_update_interval": whole(1),
        "use_sde_at_warmup": flag,
        "policy_kwargs": _network("qf", n_critics=whole(1, 100), log_std_init=number()),
    },
    "td3": _REPLAY | {"policy_delay": whole(1), "target_policy_noise": _amount, "target_noise_clip": _amount},
    "ddpg": _REPLAY,
}


def family(shared: dict[str, Reader[Any]], models: tuple[str, ...]) -> Section:
    return Section(shared | {model: Section(OWN[model]) for model in models})


def merged(model: str, sections: dict[str, Any]) -> dict[str, Any]:
    """A learner's settings: the common ones, overridden by its family's, overridden by its own."""
    shared = sections.get("on_policy" if model in ON_POLICY else "off_policy", {})
    # So that changing `model: ppo` to `model: tf-ppo` is enough.
    borrowed = shared.get("ppo", {}) if model == "tf-ppo" and model not in shared else {}
    values = sections.get("common_parameters", {}) | shared | borrowed | shared.get(model, {})
    if unknown := borrowed.keys() - OWN[model].keys():
        raise wrong(borrowed[min(unknown)], f"on_policy.ppo.{min(unknown)}", "left out for tf-ppo")
    return {key: value for key, value in values.items() if key in OWN[model]}
