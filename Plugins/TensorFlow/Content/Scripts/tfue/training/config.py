"""A training config: UE Reinforcement Learning's keys, and a few more."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tfue.rl import SAMPLE_WORLDS
from tfue.training import parameters
from tfue.training.curriculum import Schedule, Value, schedule
from tfue.training.settings import (
    Section,
    SettingError,
    choice,
    flag,
    list_of,
    local_path,
    named,
    number,
    optional,
    read_file,
    text,
    whole,
)

MODELS = (*parameters.ON_POLICY, *parameters.OFF_POLICY)
UERL_TARGET = "127.0.0.1:7777"


def target(value: Any, key: str) -> str:
    """A sample world, HOST:PORT, a port on this machine, or an executable."""
    written = text(value, key)
    if written.lower() in SAMPLE_WORLDS:
        return written.lower()
    if written.isdigit():
        return f"127.0.0.1:{written}"
    return str(local_path(written, key)) if "\\" in written or written[1:3] == ":/" or written[0] == "~" else written


# Options of tfue.rl.connect.
GAME = Section(
    {
        "args": list_of(text),
        "games": whole(1, 1024),
        "graphics": flag,
        "timeout": number(0.1),
        "ticks_per_step": whole(1, 10_000),
        "delta": number(1e-6, 10),
    }
)

SCHEMA = Section(
    {
        "model": choice(*MODELS),
        "model_name": optional(text),
        "env": target,
        "num_envs": whole(1, 65_536),
        "game": GAME,
        "seed": optional(whole(0, 2**32 - 1)),
        "total_timesteps": whole(1),
        "checkpoint_freq": whole(1),
        "load_from_checkpoint": flag,
        "policies": choice("per-group", "per-agent", "shared"),
        "threads": whole(1, 1024),
        "normalize": Section({"observations": flag, "rewards": flag}),
        "curriculum": named(schedule),
        "ray": Section({"address": text, "workers": whole(1, 100_000), "cpus": number(0), "gpus": number(0)}),
        # previous_model may hold anything while it is not used.
        "paths": Section({"save_dir": lambda value, _: value, "previous_model": lambda value, _: value}),
        "common_parameters": Section(parameters.COMMON),
        "on_policy": parameters.family(parameters.SHARED_ON_POLICY, parameters.ON_POLICY),
        "off_policy": parameters.family(parameters.SHARED_OFF_POLICY, parameters.OFF_POLICY),
    },
    required=("model", "total_timesteps"),
)


@dataclass(frozen=True)
class Cluster:
    address: str
    workers: int | None = None  # None: as many as fit
    cpus: float = 1  # that each worker reserves
    gpus: float = 0


@dataclass(frozen=True)
class Config:
    model: str
    total_timesteps: int
    save_dir: Path
    env: str = UERL_TARGET
    num_envs: int | None = None
    game: dict[str, Any] = field(default_factory=dict)
    seed: int | None = None
    checkpoint_freq: int | None = None  # in steps of the whole game
    previous_model: Path | None = None
    policies: str = "per-group"
    threads: int | None = None
    normalize_observations: bool = False
    normalize_rewards: bool = False
    curriculum: dict[str, Schedule] = field(default_factory=dict)
    cluster: Cluster | None = None
    parameters: dict[str, Any] = field(default_factory=dict)  # of the chosen learner
    verbose: int = 1
    stats_window_size: int = 100  # episodes in each logged mean
    tensorboard_log: Path | None = None

    def properties_at(self, step: int) -> dict[str, Value]:
        return {name: each.at(step) for name, each in self.curriculum.items()}

    def every_stage(self) -> list[dict[str, Value]]:
        """The properties at each point of the curriculum. Setting them first finds those that the game refuses."""
        return [self.properties_at(step) for each in self.curriculum.values() for step in each.steps]


def load_config(file: Path, *, save_dir: Path | None = None, ray_address: str | None = None) -> Config:
    """Checks the whole file. The keywords override it."""

    def path_at(paths: dict[str, Any], name: str) -> Path:
        return local_path(text(paths.get(name), f"paths.{name}"), f"paths.{name}")

    def read(document: Any, key: str) -> Config:
        values = SCHEMA(document, key)
        model, paths, normalize = values["model"], values.get("paths", {}), values.get("normalize", {})
        own = parameters.merged(model, values)
        of_the_run = ("seed", "verbose", "stats_window_size", "tensorboard_log")
        values |= {name: own.pop(name) for name in of_the_run if name in own}
        cluster = values.get("ray", {}) | ({"address": ray_address} if ray_address else {})
        if "address" in cluster and model != "tf-ppo":
            raise SettingError(f"`{model}` trains on one machine. Use `model: tf-ppo` on Ray.")
        plain = ("env", "num_envs", "game", "checkpoint_freq", "policies", "threads", "curriculum", *of_the_run)
        return Config(
            model=model,
            total_timesteps=values["total_timesteps"],
            save_dir=save_dir or (path_at(paths, "save_dir") if "save_dir" in paths else Path("runs", file.stem)),
            previous_model=path_at(paths, "previous_model") if values.get("load_from_checkpoint") else None,
            # UE Reinforcement Learning's configs train as they did there, without normalisation.
            normalize_observations=normalize.get("observations", model == "tf-ppo"),
            normalize_rewards=normalize.get("rewards", model == "tf-ppo"),
            cluster=Cluster(**cluster) if "address" in cluster else None,
            parameters=own,
            **{name: values[name] for name in plain if name in values},
        )

    return read_file(file, read)
