"""FVector, FRotator and FTransform: mutable copies, with UnrealEnginePython's members and the engine's axes."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

VectorLike: TypeAlias = "FVector | Sequence[float] | NDArray[Any] | Mapping[str, float]"
RotatorLike: TypeAlias = "FRotator | Sequence[float] | NDArray[Any] | Mapping[str, float]"


def _is_number(value: object) -> bool:
    return type(value) in (float, int) or isinstance(value, Real) or getattr(value, "shape", None) == ()


class _Triple:
    __slots__ = ()
    __array_priority__ = -1  # Above numpy's numbers and below its arrays, so that `np.float32(2) * vector` is a vector.
    _FIELDS: ClassVar[tuple[str, str, str]]

    def __init__(self, *values: Any) -> None:
        raise NotImplementedError

    @classmethod
    def of(cls, value: Any) -> Self:
        """From three numbers in a sequence, an array or a dict. Unlike the constructor, it refuses a single number."""
        return cls(*cls._unpack(value))

    @classmethod
    def _unpack(cls, value: Any) -> tuple[float, float, float]:
        try:
            if type(value) is tuple or type(value) is cls:  # The usual cases, spared the checks.
                pass
            elif isinstance(value, str | bytes) or (isinstance(value, _Triple) and not isinstance(value, cls)):
                raise TypeError
            elif isinstance(value, Mapping):
                value = [value[name] for name in cls._FIELDS]
            elif hasattr(value, "shape") and math.prod(value.shape) == 3:  # A model's batch of one, too.
                value = np.asarray(value).reshape(3)
            first, second, third = value
            return float(first), float(second), float(third)
        except (TypeError, ValueError, KeyError):
            names = ", ".join(cls._FIELDS)
            raise TypeError(f"An {cls.__name__} is three numbers ({names}), and not {value!r:.80}.") from None

    def __iter__(self) -> Iterator[float]:
        first, second, third = self._FIELDS
        return iter((getattr(self, first), getattr(self, second), getattr(self, third)))

    def __len__(self) -> int:
        return 3

    def __getitem__(self, index: Any) -> Any:
        return self.to_dict()[index] if isinstance(index, str) else tuple(self)[index]

    def __setitem__(self, index: int, value: float) -> None:
        setattr(self, self._FIELDS[index], float(value))

    def __eq__(self, other: object) -> bool:
        is_row = isinstance(other, np.ndarray) and other.ndim == 1
        return (is_row or isinstance(other, type(self) | tuple | list)) and tuple(self) == tuple(other)  # type: ignore[arg-type]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value:g}' for name, value in self.to_dict().items())})"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(tuple(self), dtype)

    def to_dict(self) -> dict[str, float]:
        """As it is written in JSON."""
        return {name: float(getattr(self, name)) for name in self._FIELDS}

    __json__ = to_dict

    def _combine(self, other: Any, operation: Callable[[float, float], float]) -> Self:
        if len(shape := getattr(other, "shape", ())) > 1 and math.prod(shape) != 3:
            return NotImplemented  # Many vectors, which numpy takes.
        operands = [float(other)] * 3 if _is_number(other) else self._unpack(other)
        return type(self)(*map(operation, self, operands))

    def __add__(self, other: Any) -> Self:
        return self._combine(other, operator.add)

    def __sub__(self, other: Any) -> Self:
        return self._combine(other, operator.sub)

    def __rsub__(self, other: Any) -> Self:
        return self._combine(other, lambda ours, theirs: theirs - ours)

    def __rmul__(self, other: Any) -> Self:
        return self._combine(other, operator.mul)

    def __truediv__(self, other: Any) -> Self:
        return self._combine(other, operator.truediv)

    def __floordiv__(self, other: Any) -> Self:
        return self._combine(other, operator.floordiv)

    def __neg__(self) -> Self:
        return self.__rmul__(-1)

    __radd__ = __add__


class FVector(_Triple):
    """X is forward, Y right and Z up, in centimetres. A single number fills all three."""

    __slots__ = _FIELDS = ("x", "y", "z")
    x: float
    y: float
    z: float

    def __init__(self, *values: "float | VectorLike", **named: float) -> None:
        if len(values) == 1 and not named:
            values = values * 3 if _is_number(values[0]) else self._unpack(values[0])
        elif len(values) < 3:
            values += tuple(named.pop(name, 0) for name in self._FIELDS[len(values) :])
        if named:
            raise TypeError(f"An FVector takes x, y and z once each, so it cannot take {min(named)}=.")
        self.x, self.y, self.z = self._unpack(values)

    def __mul__(self, other: Any) -> "FVector":
        """By a number or a vector; by a rotator, it is rotated."""
        return other.rotate_vector(self) if isinstance(other, FRotator) else self.__rmul__(other)

    @classmethod
    def forward(cls) -> "FVector":
        return cls(1, 0, 0)

    @classmethod
    def right(cls) -> "FVector":
        return cls(0, 1, 0)

    @classmethod
    def up(cls) -> "FVector":
        return cls(0, 0, 1)

    def length(self) -> float:
        return math.hypot(self.x, self.y, self.z)

    def length_squared(self) -> float:
        return self.dot(self)

    size = length
    size_squared = length_squared

    def normalized(self) -> "FVector":
        """A vector that is next to zero stays as it is."""
        return self / self.length() if self.length_squared() > 1e-8 else FVector(self)

    def dot(self, other: VectorLike) -> float:
        x, y, z = self._unpack(other)
        return self.x * x + self.y * y + self.z * z

    def cross(self, other: VectorLike) -> "FVector":
        x, y, z = self._unpack(other)
        return FVector(self.y * z - self.z * y, self.z * x - self.x * z, self.x * y - self.y * x)

    def project_on_to(self, other: VectorLike) -> "FVector":
        other = FVector.of(other)
        return other * (self.dot(other) / other.length_squared())

    def project_on_to_normal(self, normal: VectorLike) -> "FVector":
        return FVector.of(normal) * self.dot(normal)

    def rotation(self) -> "FRotator":
        """The one that faces this way, with no roll."""
        pitch, yaw = math.atan2(self.z, math.hypot(self.x, self.y)), math.atan2(self.y, self.x)
        return FRotator(0, math.degrees(pitch), math.degrees(yaw))


class FRotator(_Triple):
    """In degrees. The order is roll, pitch, yaw, as on a Blueprint's pins, and not that of C++."""

    __slots__ = _FIELDS = ("roll", "pitch", "yaw")
    roll: float
    pitch: float
    yaw: float

    def __init__(self, roll: "float | RotatorLike" = 0, pitch: float = 0, yaw: float = 0) -> None:
        is_whole = not (_is_number(roll) or pitch or yaw)
        self.roll, self.pitch, self.yaw = self._unpack(roll if is_whole else (roll, pitch, yaw))

    def __mul__(self, other: Any) -> Any:
        """By a number, each angle is scaled. A vector is rotated. With a rotator, this one turns first."""
        if isinstance(other, FRotator):
            return FRotator.from_matrix(self.matrix() @ other.matrix())
        return self.rotate_vector(other) if isinstance(other, FVector) else self.__rmul__(other)

    @classmethod
    def _unpack(cls, value: Any) -> tuple[float, float, float]:
        """It also takes a quaternion."""
        if isinstance(value, Mapping) and value.keys() == set("xyzw"):
            value = cls.from_quaternion(**value)
        elif isinstance(value, tuple | list | np.ndarray) and getattr(value, "ndim", 1) == 1 and len(value) == 4:
            value = cls.from_quaternion(*value)
        return super()._unpack(value)

    def matrix(self) -> NDArray[np.float64]:
        """Its rows are the forward, right and up vectors, so `vector @ matrix` rotates."""
        angles = [math.radians(angle) for angle in self]
        (sin_roll, sin_pitch, sin_yaw), (cos_roll, cos_pitch, cos_yaw) = map(math.sin, angles), map(math.cos, angles)
        roll = np.array([[1, 0, 0], [0, cos_roll, -sin_roll], [0, sin_roll, cos_roll]])
        pitch = np.array([[cos_pitch, 0, sin_pitch], [0, 1, 0], [-sin_pitch, 0, cos_pitch]])
        yaw = np.array([[cos_yaw, sin_yaw, 0], [-sin_yaw, cos_yaw, 0], [0, 0, 1]])
        return roll @ pitch @ yaw

    @classmethod
    def from_matrix(cls, matrix: NDArray[np.float64]) -> "FRotator":
        forward, right, _ = matrix
        level = FVector(forward).rotation()
        _, level_right, level_up = level.matrix()
        return cls(math.degrees(math.atan2(-right @ level_up, right @ level_right)), level.pitch, level.yaw)

    def quaternion(self) -> tuple[float, float, float, float]:
        """X, Y, Z and W, as the engine has them."""
        halves = [math.radians(angle) / 2 for angle in self]
        (sr, sp, sy), (cr, cp, cy) = map(math.sin, halves), map(math.cos, halves)
        return (
            cr * sp * sy - sr * cp * cy,
            -cr * sp * cy - sr * cp * sy,
            cr * cp * sy - sr * sp * cy,
            cr * cp * cy + sr * sp * sy,
        )

    @classmethod
    def from_quaternion(cls, x: float, y: float, z: float, w: float) -> "FRotator":
        if not (size := math.hypot(x, y, z, w)) > 0:
            raise ValueError("A quaternion cannot be zero or NaN.")
        x, y, z, w = x / size, y / size, z / size, w / size
        axes, imaginary = np.eye(3), np.array([x, y, z])
        turned = 2 * np.cross(imaginary, axes)
        return cls.from_matrix(axes + w * turned + np.cross(imaginary, turned))

    def rotate_vector(self, vector: VectorLike) -> FVector:
        return FVector(np.array(FVector.of(vector)) @ self.matrix())

    def unrotate_vector(self, vector: VectorLike) -> FVector:
        return FVector(self.matrix() @ np.array(FVector.of(vector)))

    def get_vector(self) -> FVector:
        """The direction that it faces."""
        return FVector(self.matrix()[0])

    def get_euler(self) -> FVector:
        return FVector(*self)

    def normalized(self) -> "FRotator":
        """With each angle above -180, and up to 180."""
        return FRotator(*(180 - (180 - angle) % 360 for angle in self))

    def inversed(self) -> "FRotator":
        return FRotator.from_matrix(self.matrix().T)


class FTransform:
    """Scales, then rotates, then moves. As an array it is three rows: translation, rotation and scale."""

    __slots__ = ("rotation", "scale", "translation")

    def __init__(
        self,
        translation: "VectorLike | FTransform" = (0, 0, 0),
        rotation: RotatorLike = (0, 0, 0),
        scale: VectorLike = (1, 1, 1),
    ) -> None:
        parts: Any = translation if getattr(translation, "shape", None) == (3, 3) else (translation, rotation, scale)
        if isinstance(translation, Mapping) and "translation" in translation:
            parts = translation["translation"], translation.get("rotation", rotation), translation.get("scale3D", scale)
        elif isinstance(translation, FTransform):
            parts = np.array(translation)
        self.translation = FVector.of(parts[0])
        self.rotation = FRotator.of(parts[1])
        self.scale = FVector.of(parts[2])

    @property
    def quaternion(self) -> tuple[float, float, float, float]:
        return FRotator.of(self.rotation).quaternion()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FTransform) and np.array_equal(self, other)

    def __repr__(self) -> str:
        return f"FTransform({self.translation}, {self.rotation}, {self.scale})"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array([self.translation, self.rotation, self.scale], dtype)

    def to_dict(self) -> dict[str, dict[str, float]]:
        """As it is written in JSON, with the fields of the engine's struct."""
        return {
            "rotation": dict(zip("xyzw", self.quaternion, strict=True)),
            "translation": FVector.of(self.translation).to_dict(),
            "scale3D": FVector.of(self.scale).to_dict(),
        }

    __json__ = to_dict

    def transform_vector(self, vector: VectorLike) -> FVector:
        return self.rotation.rotate_vector(self.scale * FVector.of(vector))

    def transform_position(self, position: VectorLike) -> FVector:
        return self.transform_vector(position) + self.translation

    def transform_position_no_scale(self, position: VectorLike) -> FVector:
        return self.rotation.rotate_vector(position) + self.translation

    def inverse_transform_position(self, position: VectorLike) -> FVector:
        return self.rotation.unrotate_vector(FVector.of(position) - self.translation) / self.scale

    def __mul__(self, other: "FTransform | FRotator") -> "FTransform":
        """This one first, and then the other."""
        if isinstance(other, FRotator):
            other = FTransform(rotation=other)
        if not isinstance(other, FTransform):
            return NotImplemented
        rotation = FRotator.from_matrix(self.rotation.matrix() @ other.rotation.matrix())
        return FTransform(other.transform_position(self.translation), rotation, self.scale * other.scale)

    def inverse(self) -> "FTransform":
        """As in the engine, it is exact only if the scale is the same on each axis."""
        rotation = self.rotation.inversed()
        return FTransform(rotation.rotate_vector(-self.translation / self.scale), rotation, FVector(1) / self.scale)

    def get_relative_transform(self, other: "FTransform") -> "FTransform":
        """The one that gives this when it is multiplied by the other."""
        rotation = FRotator.from_matrix(self.rotation.matrix() @ other.rotation.matrix().T)
        return FTransform(other.inverse_transform_position(self.translation), rotation, self.scale / other.scale)
