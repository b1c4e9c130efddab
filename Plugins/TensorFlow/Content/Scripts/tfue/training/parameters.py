"""The settings that each learner takes. Their names and defaults are Stable-Baselines3's."""

import re
from typing import Any

from tfue.settings import (
    Reader,
    Section,
    SettingError,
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
from tfue.training.curriculum import Schedule, schedule_of

ON_POLICY = ("tf-ppo", "ppo", "a2c")
OFF_POLICY = ("sac", "td3", "ddpg")
BOARD_GAMMA = 0.85  # the default for self-play on a board
PPO_SIZES = {"n_steps": 2048, "batch_size": 64}  # the defaults

_ACTION_NOISE = 0.1  # TD3's paper's. Stable-Baselines3 has none, which leaves td3 and ddpg no way to explore.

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


def _learning_rate(value: Any, key: str) -> float | Schedule:
    return schedule_of(_fraction, _fraction)(value, key) if isinstance(value, dict) else _fraction(value, key)


def _auto_or_number(value: Any, key: str) -> str | float:
    return "auto" if str(value).lower() == "auto" else number()(value, key)


def _network(critic: str, **others: Reader[Any]) -> Section:
    apart = Section({"pi": _widths, critic: _widths}, required=("pi", critic))

    def widths(value: Any, key: str) -> dict[str, list[int]]:
        return apart(value, key) if isinstance(value, dict) else dict.fromkeys(apart.readers, _widths(value, key))

    return Section({"net_arch": widths, "activation_fn": choice("tanh", "relu"), **others})


COMMON: dict[str, Reader[Any]] = {
    "device": _device,
    "learning_rate": _learning_rate,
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
    "tf-ppo": _CLIPPED | {"policy_kwargs": _network("vf", log_std_init=number(), board_filters=whole(0, 1024))},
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
    family_name = "on_policy" if model in ON_POLICY else "off_policy"
    shared = sections.get(family_name, {})
    # So that changing `model: ppo` to `model: tf-ppo` is enough.
    borrowed, own = _for_tf_ppo(shared.get("ppo", {})) if model == "tf-ppo" else {}, shared.get(model, {})
    values = sections.get("common_parameters", {}) | shared | borrowed | own
    if network := borrowed.get("policy_kwargs", {}) | own.get("policy_kwargs", {}):
        values["policy_kwargs"] = network
    if model in ("td3", "ddpg") and values.get("action_noise") is None:
        values["action_noise"] = _ACTION_NOISE
    values = {key: value for key, value in values.items() if key in OWN[model]}
    _refuse_idle_settings(model, values, f"{family_name}.{model}")
    return values


def _for_tf_ppo(section: dict[str, Any]) -> dict[str, Any]:
    """Settings that tf-ppo lacks may stand in the `ppo` section only with the values that describe tf-ppo."""
    network = dict(section.get("policy_kwargs", {}))
    found = section | {"policy_kwargs.ortho_init": network.pop("ortho_init", True)}
    for key, fitting in {"use_sde": False, "sde_sample_freq": -1, "policy_kwargs.ortho_init": True}.items():
        if found.get(key, fitting) != fitting:
            raise wrong(found[key], f"on_policy.ppo.{key}", "left out for tf-ppo")
    return section | ({"policy_kwargs": network} if "policy_kwargs" in section else {})


def _refuse_idle_settings(model: str, values: dict[str, Any], section: str) -> None:
    """Stable-Baselines3 takes these, and ignores them unless another setting is on."""
    has_sde = values.get("use_sde", False)
    found = values | {"policy_kwargs.log_std_init": values.get("policy_kwargs", {}).get("log_std_init", -3)}
    for key, default, is_read, condition in (
        ("sde_sample_freq", -1, has_sde, "`use_sde: true`"),
        ("use_sde_at_warmup", False, has_sde, "`use_sde: true`"),
        ("policy_kwargs.log_std_init", -3, has_sde or model != "sac", "`use_sde: true`"),
        ("rms_prop_eps", 1e-5, values.get("use_rms_prop", True), "`use_rms_prop: true`"),
        ("target_entropy", "auto", isinstance(values.get("ent_coef", "auto"), str), "`ent_coef: auto`"),
    ):
        if not is_read and found.get(key, default) != default:
            raise SettingError(f"`{section}.{key}` has no effect without {condition}. Remove it, or set that.")
