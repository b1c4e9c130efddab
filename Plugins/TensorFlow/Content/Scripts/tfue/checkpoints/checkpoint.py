"""The state of a run at one moment. docs/reference/checkpoints.md describes the file."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from tfue.checkpoints import archive
from tfue.errors import TfueError
from tfue.policy.file import build_file
from tfue.policy.layout import PolicyLayout
from tfue.policy.mapping import PolicyMapping
from tfue.policy.metadata import TrainingInfo
from tfue.policy.network import Attention, Gru, Layer, Policy
from tfue.rl.layout import Array
from tfue.rl.properties import Value
from tfue.rl.targets import is_built_in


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
    mapping: PolicyMapping
    policies: dict[str, Policy]  # by the name of their spec, as are the answers
    answers: dict[str, Array]  # the learner's likeliest actions on the probe
    learner: dict[str, Any]  # empty in a snapshot
    progress: dict[str, Any] = dataclasses.field(default_factory=dict)  # episodes, lessons, evaluation, self-play

    def write(self, stream: IO[bytes]) -> None:
        tree = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        tree["mapping"] = self.mapping.as_json()
        tree["policies"] = {name: policy_tree(policy) for name, policy in self.policies.items()}
        archive.write_tree(stream, tree)

    @property
    def training(self) -> TrainingInfo:
        return TrainingInfo(self.model, self.steps, self.sharing, self.env, self.properties)

    def policy_file_content(self) -> bytes:
        """Its policies as `tfue export` writes them."""
        return shipped_file(self.mapping, self.policies, self.training)


def shipped_file(mapping: PolicyMapping, policies: dict[str, Policy], training: TrainingInfo) -> bytes:
    env = training.env if is_built_in(training.env or "") else None  # a game's path or address is nothing to ship
    return build_file(mapping, policies, dataclasses.replace(training, env=env))


def read_checkpoint(file: Path) -> Checkpoint:
    if stable_baselines_data(file) is not None:
        raise TfueError(
            f"{file} is a Stable-Baselines3 model that tfue did not write. To convert it, name it as "
            "`paths.previous_model` and train."
        )
    with archive.opened(file) as opened:
        tree = archive.read_tree(opened)
        if cast := tree.pop("cast", None):  # format 1's names
            tree["mapping"] = cast | {"specs": cast["roles"]}
        tree["mapping"] = mapping = PolicyMapping.from_json(tree["mapping"])
        tree["policies"] = {
            spec.name: policy_from_tree(tree["policies"][spec.name], spec.layout) for spec in mapping.specs
        }
        return Checkpoint(**tree)


def stable_baselines_data(file: Path) -> dict[str, Any] | None:
    """The plain attributes of a model that Stable-Baselines3 alone saved. None if tfue wrote the file."""
    with archive.opened(file) as opened:
        if archive.INDEX in opened.namelist():
            return None
        data = json.loads(opened.read("data"))
        return data | {"num_timesteps": int(data["num_timesteps"])}


def policy_tree(policy: Policy) -> dict[str, Any]:
    return {name: value for name, value in dataclasses.asdict(policy).items() if name != "layout"}


def policy_from_tree(tree: dict[str, Any], layout: PolicyLayout) -> Policy:
    def with_layers(node: Any) -> Any:
        if isinstance(node, list):
            return [with_layers(each) for each in node]
        if isinstance(node, dict):
            return Layer(**node) if "weight" in node else {name: with_layers(each) for name, each in node.items()}
        return node

    parts = with_layers(tree)
    parts["attention"] = [Attention(**each) for each in parts.get("attention", [])]
    parts["memory"] = parts.get("memory") and Gru(**parts["memory"])
    return Policy(layout, **parts)
