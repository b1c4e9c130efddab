"""The state of a run at one moment. docs/checkpoints.md describes the file."""

import dataclasses
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeVar

from tfue.errors import TfueError
from tfue.rl.layout import Array
from tfue.training import archive
from tfue.training.curriculum import Value
from tfue.training.layout import Layout
from tfue.training.policy import Layer, Policy
from tfue.training.roles import Cast, Role

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Checkpoint:
    model: str
    run: str  # a random name that all of a run's checkpoints share
    seed: int
    env: str
    properties: dict[str, Value]  # where the curriculum ends
    sharing: str
    first_step: int  # above 0 if the run started from another model
    steps: int
    curves: dict[str, list[tuple[int, float]]]  # by group: the step and the mean return
    cast: Cast
    policies: dict[str, Policy]  # by role
    answers: dict[str, Array]  # by role: the learner's likeliest actions on the probe
    learner: dict[str, Any]

    def write(self, stream: IO[bytes]) -> None:
        tree = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        roles = [vars(role) | {"layout": role.layout.as_json()} for role in self.cast.roles]
        tree["cast"] = vars(self.cast) | {"roles": roles}
        tree["policies"] = {name: _policy_tree(policy) for name, policy in self.policies.items()}
        archive.write_tree(stream, tree)


def read_checkpoint(file: Path) -> Checkpoint:
    if foreign_steps(file) is not None:
        raise TfueError(
            f"{file} is a Stable-Baselines3 model that tfue did not write. To convert it, name it as "
            "`paths.previous_model`, set `load_from_checkpoint: true`, and train."
        )
    with archive.opened(file) as opened:
        tree = archive.read_tree(opened)
        roles = [_built(Role, role, layout=Layout.from_json(role["layout"])) for role in tree["cast"]["roles"]]
        cast = _built(Cast, tree["cast"], roles=roles)
        policies = {role.name: _policy(tree["policies"][role.name], role.layout) for role in cast.roles}
        return _built(Checkpoint, tree, cast=cast, policies=policies)


def foreign_steps(file: Path) -> int | None:
    """The step count of a model that Stable-Baselines3 alone saved, as under UE Reinforcement Learning."""
    with archive.opened(file) as opened:
        is_foreign = archive.INDEX not in opened.namelist()
        return int(json.loads(opened.read("data"))["num_timesteps"]) if is_foreign else None


def _policy_tree(policy: Policy) -> dict[str, Any]:
    return {name: value for name, value in dataclasses.asdict(policy).items() if name != "layout"}


def _policy(tree: dict[str, Any], layout: Layout) -> Policy:
    return _built(
        Policy,
        tree,
        layout=layout,
        encoders=[[Layer(**layer) for layer in encoder] for encoder in tree["encoders"]],
        hidden=[Layer(**layer) for layer in tree["hidden"]],
        head=Layer(**tree["head"]),
        log_std=tree["log_std"] and Layer(**tree["log_std"]),
    )


def _built(kind: Callable[..., T], tree: dict[str, Any], **converted: Any) -> T:
    return kind(**tree | converted)
