"""A training config: UE Reinforcement Learning's keys, and a few more."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tfue.rl.settings import GAME, target
from tfue.settings import (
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
from tfue.training import parameters
from tfue.training.curriculum import Plan, Schedule, plan

MODELS = (*parameters.ON_POLICY, *parameters.OFF_POLICY)
_SEQUENCE_LENGTH = 32
_OF_THE_RUN = ("seed", "verbose", "stats_window_size", "tensorboard_log")  # may stand among a learner's settings

_SNAPSHOTS = 20  # in a run, without `self_play.save_steps`


def _path(value: Any, key: str) -> Path:
    return local_path(text(value, key), key)


def _one_or_more_paths(value: Any, key: str) -> list[Path]:
    return list_of(_path)(value, key) if value and isinstance(value, list) else [_path(value, key)]


SCHEMA = Section(
    {
        "model": choice(*MODELS),
        "model_name": optional(text),
        "env": target,
        "num_envs": whole(1, 65_536),
        "game": GAME,
        "seed": optional(whole(0, 2**32 - 1)),
        "total_timesteps": whole(0),
        "checkpoint_freq": whole(1),
        "load_from_checkpoint": flag,
        "policies": choice("per-group", "per-role", "per-agent", "shared"),
        "threads": whole(1, 1024),
        "normalize": Section({"observations": flag, "rewards": flag}),
        "curriculum": named(plan),
        "frame_stack": whole(1, 1024),
        "memory": Section({"size": whole(1, 4096), "sequence_length": whole(2, 4096)}),
        "evaluation": Section({"every": whole(1), "episodes": whole(1, 1_000_000), "max_steps": whole(1)}),
        "ray": Section({"address": text, "workers": whole(1, 100_000), "cpus": number(0), "gpus": number(0)}),
        # A path may hold anything while it is not used.
        "paths": Section(dict.fromkeys(["save_dir", "previous_model", "previous_statistics"], lambda value, _: value)),
        "common_parameters": Section(parameters.COMMON),
        "on_policy": parameters.family(parameters.SHARED_ON_POLICY, parameters.ON_POLICY),
        "off_policy": parameters.family(parameters.SHARED_OFF_POLICY, parameters.OFF_POLICY),
        "curiosity": Section({"strength": number(0), "learning_rate": number(0, 1)}),
        "self_play": Section(
            {
                "save_steps": whole(1),
                "swap_steps": whole(1),
                "team_change": whole(1),
                "window": whole(1, 1000),
                "play_against_latest_model_ratio": number(0, 1),
                "opponent_noise": number(0, 1),
                "initial_elo": number(-10_000, 10_000),
            }
        ),
        "imitation": Section(
            {
                "demonstrations": _one_or_more_paths,
                "other_game": flag,
                "pretraining_updates": whole(0),
                "strength": number(0, 1000),
                "steps": whole(0),
                "gail": Section({"strength": number(0), "learning_rate": number(0, 1), "use_actions": flag}),
            },
            required=["demonstrations"],
        ),
        "export": Section({"file": _path, "seconds": number(0)}, required=["file"]),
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
class Memory:
    size: int = 64
    sequence_length: int = _SEQUENCE_LENGTH  # the steps that a gradient reaches back


@dataclass(frozen=True)
class Curiosity:
    strength: float = 0.02
    learning_rate: float = 1e-3


@dataclass(frozen=True)
class SelfPlay:
    """ML-Agents' names."""

    save_steps: int
    swap_steps: int = 1  # so with every rollout
    team_change: int | None = None  # None: all sides learn at once
    window: int = 10
    play_against_latest_model_ratio: float = 0.5
    initial_elo: float = 1200
    opponent_noise: float = 0.8  # not one of theirs


@dataclass(frozen=True)
class Gail:
    strength: float = 0.01
    learning_rate: float = 1e-3
    use_actions: bool = True


@dataclass(frozen=True)
class Imitation:
    demonstrations: list[Path]
    steps: int  # over which cloning beside PPO fades. 0: it never does
    strength: float = 0.5  # of cloning beside PPO, as a share of PPO's learning rate
    pretraining_updates: int | None = None  # None: as many as suit the demonstrations
    other_game: bool = False  # accepts demonstrations from a game of another name or pace
    gail: Gail | None = None


@dataclass(frozen=True)
class Export:
    file: Path
    seconds: float = 10


@dataclass(frozen=True)
class Evaluation:
    every: int  # steps
    episodes: int = 20
    max_steps: int = 10_000


@dataclass(frozen=True)
class Config:
    model: str
    total_timesteps: int
    save_dir: Path
    env: str | None = None  # None: a running game on one of the usual ports
    num_envs: int | None = None
    game: dict[str, Any] = field(default_factory=dict)
    seed: int | None = None
    checkpoint_freq: int | None = None  # in steps of the whole game
    previous_model: Path | None = None
    previous_statistics: Path | None = None  # of a VecNormalize that the previous model was trained under
    policies: str = "per-group"
    threads: int | None = None
    normalize_observations: bool = False
    normalize_rewards: bool = False
    curriculum: dict[str, Plan] = field(default_factory=dict)
    learning_rate_schedule: Schedule | None = None  # overrides the learner's `learning_rate`
    frame_stack: int = 1
    memory: Memory | None = None
    curiosity: Curiosity | None = None
    self_play: SelfPlay | None = None
    imitation: Imitation | None = None
    export: Export | None = None
    evaluation: Evaluation | None = None
    cluster: Cluster | None = None
    parameters: dict[str, Any] = field(default_factory=dict)  # of the chosen learner
    verbose: int = 1
    stats_window_size: int = 100  # episodes in each logged mean
    tensorboard_log: Path | None = None
    notes: tuple[str, ...] = ()  # for the log: settings that are accepted, and have no effect

    @property
    def gamma(self) -> float:
        return self.parameters.get("gamma", 0.99)

    @property
    def board_gamma(self) -> float:
        """In place of `gamma`, if the game turns out to be played on a board."""
        return self.parameters.get("gamma", parameters.BOARD_GAMMA) if self.self_play else self.gamma

    def as_document(self, learner_settings: dict[str, Any]) -> dict[str, Any]:
        """As a config file has it, with the settings that the learner really took."""
        own = learner_settings | {"verbose": self.verbose, "stats_window_size": self.stats_window_size}
        own["tensorboard_log"] = self.tensorboard_log and str(self.tensorboard_log)
        if self.learning_rate_schedule:
            own["learning_rate"] = self.learning_rate_schedule.as_document()
        plain = (
            "model",
            "total_timesteps",
            "env",
            "num_envs",
            "game",
            "seed",
            "checkpoint_freq",
            "policies",
            "threads",
        )
        paths = {name: getattr(self, name) for name in ("save_dir", "previous_model", "previous_statistics")}
        sections = {
            "memory": self.memory,
            "curiosity": self.curiosity,
            "self_play": self.self_play,
            "imitation": self.imitation,
            "export": self.export,
            "evaluation": self.evaluation,
            "ray": self.cluster,
        }
        document = {
            **{name: getattr(self, name) for name in (*plain, "frame_stack")},
            "paths": {name: str(path) for name, path in paths.items() if path},
            "normalize": {"observations": self.normalize_observations, "rewards": self.normalize_rewards},
            "curriculum": {name: each.as_document() for name, each in self.curriculum.items()},
            **{name: dataclasses.asdict(each, dict_factory=_section) for name, each in sections.items() if each},
            "on_policy" if self.model in parameters.ON_POLICY else "off_policy": {self.model: own},
        }
        return _present(document)


def _section(entries: list[tuple[str, Any]]) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        return list(map(plain, value)) if isinstance(value, list) else str(value) if isinstance(value, Path) else value

    return _present({name: plain(value) for name, value in entries})


def _present(section: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in section.items() if value not in (None, {})}


def load_config(file: Path, *, save_dir: Path | None = None, ray_address: str | None = None) -> Config:
    """Checks the whole file. The keywords override it."""

    def read(document: Any, key: str) -> Config:
        values = SCHEMA(document, key)
        model, normalize = values["model"], values.get("normalize", {})
        own = parameters.merged(model, values)
        if None not in (seeds := [values.get("seed"), own.get("seed")]) and seeds[0] != seeds[1]:
            raise SettingError(
                f"`seed` is {seeds[0]}, and the `seed` in the learner's section is {seeds[1]}. Keep one."
            )
        values |= {name: value for name in _OF_THE_RUN if (value := own.pop(name, None)) is not None}
        schedule = own.pop("learning_rate") if isinstance(own.get("learning_rate"), Schedule) else None
        cluster = values.get("ray", {}) | ({"address": ray_address} if ray_address else {})
        if "address" in cluster and model != "tf-ppo":
            raise SettingError(f"`{model}` trains on one machine. Use `model: tf-ppo` on Ray.")
        features = [name for name in ("memory", "curiosity", "self_play", "imitation") if name in values]
        if features and model != "tf-ppo":
            raise SettingError(f"`{model}` has no `{features[0]}`. Use `model: tf-ppo`.")
        if not values["total_timesteps"] and "imitation" not in values:
            raise SettingError("`total_timesteps` must be at least 1. It can be 0 only with `imitation`, to clone.")
        if "self_play" in values:
            values.setdefault("policies", "per-role")
        plain = ("env", "num_envs", "game", "checkpoint_freq", "policies", "threads", "curriculum", "frame_stack")
        every = {"every": max(values["total_timesteps"] // 10, 1)}
        return Config(
            model=model,
            total_timesteps=values["total_timesteps"],
            **_paths(values, save_dir, Path("runs", file.stem)),
            # UE Reinforcement Learning's configs train as they did there, without normalisation.
            normalize_observations=normalize.get("observations", model == "tf-ppo"),
            normalize_rewards=normalize.get("rewards", model == "tf-ppo"),
            learning_rate_schedule=schedule,
            memory=_memory(values["memory"], own, "self_play" in values) if "memory" in values else None,
            curiosity=Curiosity(**values["curiosity"]) if "curiosity" in values else None,
            self_play=_self_play(values),
            imitation=_imitation(values),
            export=_export(values),
            evaluation=Evaluation(**every | values["evaluation"]) if "evaluation" in values else None,
            cluster=Cluster(**cluster) if "address" in cluster else None,
            parameters=own,
            notes=_notes(values, cluster),
            **{name: values[name] for name in (*plain, *_OF_THE_RUN) if name in values},
        )

    return read_file(file, read)


def _notes(values: dict[str, Any], cluster: dict[str, Any]) -> tuple[str, ...]:
    notes = []
    if cluster and "address" not in cluster:  # one file serves runs with and without --ray
        notes.append("`ray` has no effect without `ray.address` or --ray, so this machine trains alone.")
    # UE Reinforcement Learning's configs give every learner one.
    if values["model"] == "a2c" and "batch_size" in values.get("common_parameters", {}):
        notes.append("`batch_size` has no effect on a2c, which learns from each whole rollout at once.")
    return tuple(notes)


def _paths(values: dict[str, Any], save_dir: Path | None, default_save_dir: Path) -> dict[str, Any]:
    paths = values.get("paths", {})

    def path_at(name: str) -> Path:
        return _path(paths.get(name), f"paths.{name}")

    found = {"save_dir": save_dir or (path_at("save_dir") if "save_dir" in paths else default_save_dir)}
    if values.get("load_from_checkpoint", any(map(paths.get, ("previous_model", "previous_statistics")))):
        found["previous_model"] = path_at("previous_model")
        if "previous_statistics" in paths:
            found["previous_statistics"] = path_at("previous_statistics")
    return found


def _self_play(values: dict[str, Any]) -> SelfPlay | None:
    if "self_play" not in values:
        return None
    return SelfPlay(**{"save_steps": max(values["total_timesteps"] // _SNAPSHOTS, 1)} | values["self_play"])


def _imitation(values: dict[str, Any]) -> Imitation | None:
    if "imitation" not in values:
        return None
    section = {"steps": values["total_timesteps"]} | values["imitation"]
    found = Imitation(**section | {"gail": Gail(**section["gail"]) if "gail" in section else None})
    if found.gail and not values["total_timesteps"]:
        raise SettingError("`imitation.gail` learns while the agents play, so `total_timesteps` cannot be 0.")
    if found.pretraining_updates == 0 and not (values["total_timesteps"] and (found.strength or found.gail)):
        raise SettingError("`imitation.pretraining_updates` is 0, and nothing else would use the demonstrations.")
    return found


def _export(values: dict[str, Any]) -> Export | None:
    if "export" in values and values["export"]["file"].suffix.lower() != ".onnx":
        raise SettingError("`export.file` must end in .onnx.")
    return Export(**values["export"]) if "export" in values else None


def _memory(section: dict[str, int], own: dict[str, Any], has_self_play: bool) -> Memory:
    """A sequence lies within one rollout and one minibatch. Self-play's defaults grow to hold it."""
    defaults = {} if has_self_play else parameters.PPO_SIZES
    limits = defaults | {name: own[name] for name in parameters.PPO_SIZES if name in own}
    length = section.get("sequence_length", max(min([_SEQUENCE_LENGTH, *limits.values()]), 2))
    for name, limit in limits.items():
        if length > limit:
            raise SettingError(f"`memory.sequence_length` is {length}, so `{name}` must be at least that, not {limit}.")
    return Memory(**section | {"sequence_length": length})
