"""What writing and reading a policy file agree on: its names, its metadata and its checksum."""

import dataclasses
import json
import zlib
from dataclasses import dataclass
from typing import Any

import onnx

from tfue.training.checkpoint import Checkpoint
from tfue.training.curriculum import Value
from tfue.training.layout import Layout
from tfue.training.roles import Cast, Role

FORMAT = 1
FORMAT_KEY, _LAYOUT_KEY, _TRAINING_KEY, _CHECKSUM_KEY = "tfue.format", "tfue.layout", "tfue.training", "tfue.checksum"
_DIGITS = 8
_CHECKSUM_ENTRY = _CHECKSUM_KEY.encode() + bytes([0x12, _DIGITS])  # protobuf's tag and length of the value


@dataclass(frozen=True, eq=False)
class Network:
    """One policy of the file."""

    role: Role
    prefix: str
    has_noise: bool

    @property
    def observations(self) -> dict[str, str]:
        """Each field's input."""
        fields = self.role.layout.observations
        return {field.name: self.prefix + ("obs" if len(fields) == 1 else f"obs.{field.name}") for field in fields}


@dataclass(frozen=True)
class Training:
    model: str
    steps: int = 0
    sharing: str = "per-group"
    env: str | None = None
    properties: dict[str, Value] = dataclasses.field(default_factory=dict)  # where the curriculum ends

    @staticmethod
    def of(checkpoint: Checkpoint) -> "Training":
        return Training(checkpoint.model, checkpoint.steps, checkpoint.sharing, checkpoint.env, checkpoint.properties)


@dataclass(frozen=True, eq=False)
class Description:
    networks: list[Network]
    ticks_per_step: int
    delta: float
    training: Training

    @property
    def cast(self) -> Cast:
        return Cast([network.role for network in self.networks], self.ticks_per_step, self.delta)

    def as_metadata(self) -> dict[str, str]:
        policies = [_network_tree(network) for network in self.networks]
        layout = {"ticks_per_step": self.ticks_per_step, "delta": self.delta, "policies": policies}
        return {
            FORMAT_KEY: str(FORMAT),
            _LAYOUT_KEY: json.dumps(layout),
            _TRAINING_KEY: json.dumps(vars(self.training)),
        }

    @staticmethod
    def from_metadata(metadata: dict[str, str]) -> "Description":
        layout, training = json.loads(metadata[_LAYOUT_KEY]), Training(**json.loads(metadata[_TRAINING_KEY]))
        return Description(list(map(_network, layout["policies"])), layout["ticks_per_step"], layout["delta"], training)


def sealed(model: onnx.ModelProto, description: Description) -> bytes:
    """The whole file. Metadata is the last thing that protobuf writes, so the file ends with the checksum."""
    onnx.helper.set_model_props(model, description.as_metadata() | {_CHECKSUM_KEY: "0" * _DIGITS})
    summed = model.SerializeToString()[:-_DIGITS]
    return summed + _checksum(summed)


def fails_checksum(content: bytes) -> bool:
    summed = content[:-_DIGITS]
    return summed.endswith(_CHECKSUM_ENTRY) and not content.endswith(_checksum(summed))


def _checksum(summed: bytes) -> bytes:
    return b"%08x" % zlib.crc32(summed)


def _network_tree(network: Network) -> dict[str, Any]:
    role, layout = network.role, network.role.layout
    return {
        "name": role.name,
        "prefix": network.prefix,
        "groups": role.groups,
        "agent": role.agent,
        **layout.as_json(),
        "normals": layout.box_size if network.has_noise else 0,
        "gumbels": layout.exists.size if network.has_noise else 0,
    }


def _network(tree: dict[str, Any]) -> Network:
    role = Role(tree["name"], Layout.from_json(tree), tree["groups"], tree["agent"])
    return Network(role, tree["prefix"], tree["normals"] + tree["gumbels"] > 0)
