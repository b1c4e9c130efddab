"""The engine's structs in Python. They travel as JSON objects, and the well-known ones are told by their fields."""

from typing import TYPE_CHECKING, Any

from tfue.api.scene.geometry import FRotator, FTransform, FVector

if TYPE_CHECKING:
    from tfue.api.scene.objects import UObject

_VECTOR, _ROTATOR = {"x", "y", "z"}, {"roll", "pitch", "yaw"}
_TRANSFORM = {"rotation", "translation", "scale3D"}
_HIT = {"time", "distance", "location", "impactPoint", "normal", "impactNormal", "bBlockingHit", "boneName"}


class Struct(dict[str, Any]):
    """A copy of a struct or a map. Its fields are also attributes, in any case."""

    def _key_for(self, name: str) -> str | None:
        return name if name in self else next((key for key in self if key.lower() == name.lower()), None)

    def __getattr__(self, name: str) -> Any:
        if (key := self._key_for(name)) is None:
            raise AttributeError(f"The struct has no field named {name}. It has: {', '.join(self)}.")
        return self[key]

    def __setattr__(self, name: str, value: object) -> None:
        self[self._key_for(name) or name] = value


class FHitResult:
    """What a trace or a sweep has hit. `time` is how far along it that was, from 0 to 1."""

    __slots__ = ("_fields",)
    location: FVector
    normal: FVector
    impact_point: FVector
    impact_normal: FVector
    distance: float
    time: float
    bone_name: str
    component: "UObject | None"

    def __init__(self, fields: dict[str, Any] | None = None) -> None:
        vectors = {name: FVector() for name in ("location", "impactPoint", "normal", "impactNormal")}
        nothing = {"time": 1.0, "distance": 0.0, "bBlockingHit": False, "boneName": "None", "component": None}
        self._fields = Struct(vectors | nothing | (fields or {}))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._fields, name.replace("_", ""))

    @property
    def blocking_hit(self) -> bool:
        return self._fields["bBlockingHit"]

    @property
    def actor(self) -> "UObject | None":
        return self.component and self.component.get_owner()

    def __repr__(self) -> str:
        return f"FHitResult(actor={self.actor}, location={self.location}, distance={self.distance:g})"

    def to_dict(self) -> dict[str, Any]:
        """With the fields of the engine's struct."""
        return {key: each.to_dict() if isinstance(each, FVector) else each for key, each in self._fields.items()}

    def __json__(self) -> dict[str, Any]:
        return self.to_dict() | {"actor": self.actor}


def from_fields(fields: dict[str, Any]) -> Any:
    """The value that a decoded JSON object stands for."""
    keys = fields.keys()
    if keys in (_VECTOR, _ROTATOR) and all(type(each) in (int, float) for each in fields.values()):
        return (FVector if "x" in keys else FRotator).of(fields)
    if keys == _TRANSFORM and isinstance(quaternion := fields["rotation"], dict) and quaternion.keys() == set("xyzw"):
        return FTransform(fields) if any(quaternion.values()) else Struct(fields)
    return FHitResult(fields) if keys >= _HIT else Struct(fields)
