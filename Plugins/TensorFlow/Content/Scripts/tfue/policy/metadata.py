"""What a policy file says about itself: the names of its inputs, its layouts, its training and its checksum."""

import dataclasses
import json
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import onnx

from tfue.policy.fit import Period
from tfue.policy.layout import PolicyLayout
from tfue.policy.mapping import PolicySpec

FORMATS = ("1", "2", "3")
FORMAT_KEY, _LAYOUT_KEY, _TRAINING_KEY, _CHECKSUM_KEY = "tfue.format", "tfue.layout", "tfue.training", "tfue.checksum"
_DIGITS = 8
_CHECKSUM_ENTRY = _CHECKSUM_KEY.encode() + bytes([0x12, _DIGITS])  # protobuf's tag and length of the value


@dataclass(frozen=True, eq=False)
class Signature:
    """The inputs and outputs of one policy in a file."""

    spec: PolicySpec
    prefix: str = ""  # before their names
    has_noise: bool = False
    state_size: int = 0

    @cached_property
    def observations(self) -> dict[str, str]:
        """The name of each field's input."""
        fields = self.spec.layout.observations
        return {field.name: self.prefix + ("obs" if len(fields) == 1 else f"obs.{field.name}") for field in fields}

    @staticmethod
    def from_json(tree: dict[str, Any]) -> "Signature":
        spec = PolicySpec(tree["name"], PolicyLayout.from_json(tree), tree["groups"], tree["agent"])
        return Signature(spec, tree["prefix"], tree["normals"] + tree["gumbels"] > 0, tree.get("state_size", 0))

    def as_json(self) -> dict[str, Any]:
        spec, layout = self.spec, self.spec.layout
        return {
            "name": spec.name,
            "prefix": self.prefix,
            "groups": spec.groups,
            "agent": spec.agent,
            **layout.as_json(),
            "normals": layout.box_size if self.has_noise else 0,
            "gumbels": layout.exists.size if self.has_noise else 0,
            "state_size": self.state_size,
        }


@dataclass(frozen=True)
class TrainingInfo:
    model: str
    steps: int = 0
    sharing: str = "per-group"
    env: str | None = None
    properties: dict[str, bool | float] = dataclasses.field(default_factory=dict)  # where the curriculum ends


@dataclass(frozen=True, eq=False)
class Description:
    signatures: list[Signature]
    period: Period
    training: TrainingInfo

    def as_metadata(self) -> dict[str, str]:
        # The oldest format that can say it all, so that older games play what they can and refuse the rest.
        is_newer = any(each.state_size or each.spec.layout.entity_lists for each in self.signatures)
        has_starts = any(each.spec.layout.has_starts for each in self.signatures)
        return {
            FORMAT_KEY: "3" if has_starts else "2" if is_newer else "1",
            _LAYOUT_KEY: json.dumps(self.period._asdict() | {"policies": [each.as_json() for each in self.signatures]}),
            _TRAINING_KEY: json.dumps(vars(self.training)),
        }

    @staticmethod
    def from_metadata(metadata: dict[str, str]) -> "Description":
        layout, training = json.loads(metadata[_LAYOUT_KEY]), TrainingInfo(**json.loads(metadata[_TRAINING_KEY]))
        signatures = [Signature.from_json(each) for each in layout["policies"]]
        return Description(signatures, Period(layout["ticks_per_step"], layout["delta"]), training)


def serialised(model: onnx.ModelProto, description: Description) -> bytes:
    """The whole file. Metadata is the last thing that protobuf writes, so the file ends with the checksum."""
    onnx.helper.set_model_props(model, description.as_metadata() | {_CHECKSUM_KEY: "0" * _DIGITS})
    summed = model.SerializeToString()[:-_DIGITS]
    return summed + _checksum(summed)


def fails_checksum(content: bytes) -> bool:
    summed = content[:-_DIGITS]
    return summed.endswith(_CHECKSUM_ENTRY) and not content.endswith(_checksum(summed))


def _checksum(summed: bytes) -> bytes:
    return b"%08x" % zlib.crc32(summed)
