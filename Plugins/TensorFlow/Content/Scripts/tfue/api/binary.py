"""Values that travel beside a result's JSON, where a placeholder stands for each. See Core/Scripts/Attachments.h."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfue.errors import TfueError
from tfue.protocol.values import Attachment, to_array

_LOUDEST = 8  # A mix may clip. Beyond this the samples are on another scale, such as int16's.


class _BinaryArray(Attachment):
    __slots__ = ("array",)
    array: NDArray[Any]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.array, dtype) if copy else np.asarray(self.array, dtype)

    def __repr__(self) -> str:
        return f"tfue.{type(self).__name__}({self.array.dtype} of shape {list(self.array.shape)})"

    def placeholder(self, index: int) -> dict[str, object]:
        raise NotImplementedError


class Tensor(_BinaryArray):
    """An array of numbers that reaches the game in its own type and shape. Python's own floats become float32."""

    __slots__ = ()

    def __init__(self, array: object) -> None:
        self.array = to_array(array)

    def placeholder(self, index: int) -> dict[str, object]:
        return {"$tensor": index, "dtype": self.array.dtype.name, "shape": self.array.shape}


class Picture(_BinaryArray):
    """A Pillow image, or an array of height x width (grey), or of height x width x 1, 3 (RGB) or 4 (RGBA).

    Integers run from 0 to 255, and floats from 0 to 1. A boolean mask is black and white.
    """

    __slots__ = ()

    def __init__(self, array: Any) -> None:
        if hasattr(array, "getbands") and array.mode not in ("L", "RGB", "RGBA", "1", "F", "I", "I;16"):
            array = array.convert("RGBA")  # As an array, a palette image would give its indices.
        pixels = to_array(array)
        if pixels.ndim == 2:
            pixels = pixels[..., None]
        if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or not pixels.size:
            raise TfueError(
                f"A picture is height x width, or height x width x 1, 3 or 4, but this is {list(pixels.shape)}. "
                "Take one out of a batch, and move its channels last."
            )
        self.array = pixels if pixels.dtype == np.uint8 else _to_levels(pixels)

    def placeholder(self, index: int) -> dict[str, object]:
        height, width, channels = self.array.shape
        return {"$picture": index, "width": width, "height": height, "channels": channels}


class Sound(_BinaryArray):
    """Samples shaped [frames] or [frames, channels], at `rate` hertz. Floats run from -1 to 1; int16 is full scale."""

    __slots__ = ("rate",)
    MOST_CHANNELS = 8

    def __init__(self, samples: object, rate: int) -> None:
        if not (1000 <= rate <= 768_000 and rate % 1 == 0):  # As in Core/Audio/Pcm.h.
            raise TfueError(f"A sound's rate is a whole number of hertz from 1000 to 768000, not {rate}.")
        self.rate = int(rate)
        array = to_array(samples)
        if array.ndim == 1:
            array = array[:, None]
        if array.ndim != 2 or not 0 < array.shape[1] <= self.MOST_CHANNELS:
            raise TfueError(
                f"A sound is [frames] or [frames, channels], with up to {self.MOST_CHANNELS} channels, but this is "
                f"{list(array.shape)}. Take one out of a batch, or transpose it."
            )
        if array.dtype == np.int16:
            array = array / np.float32(32768)
        elif array.dtype.kind != "f":
            raise TfueError(f"A sound's samples are floats from -1 to 1, or int16, and not {array.dtype}.")
        elif (peak := np.abs(array[:: len(array) // 100 + 1]).max(initial=0)) > _LOUDEST:  # 100 of them show the scale.
            raise TfueError(f"A sound's floats run from -1 to 1, but this reaches {peak:g}. Scale it.")
        self.array = array.astype(np.float32, copy=False)

    def placeholder(self, index: int) -> dict[str, object]:
        frames, channels = self.array.shape
        return {"$sound": index, "sampleRate": self.rate, "frames": frames, "channels": channels}


def _to_levels(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    low, high = pixels.min(), pixels.max()
    if pixels.dtype.kind in "ui":
        if low >= 0 and high <= 255:
            return pixels.astype(np.uint8)
    elif low > -0.01 and high < 1.01:  # Filters overshoot a little.
        return (pixels.astype(np.float32).clip(0, 1) * 255 + 0.5).astype(np.uint8)
    raise TfueError(
        f"A picture's floats run from 0 to 1, and its integers from 0 to 255, but this {pixels.dtype} runs from "
        f"{low} to {high}. Scale or clip it."
    )


class Attachments(list[NDArray[Any]]):
    """The binary values of one message. Give `add` to `to_json` or `to_text`."""

    __slots__ = ()

    def add(self, value: Any) -> dict[str, object]:
        if isinstance(value, _BinaryArray):
            self.append(value.array)
            return value.placeholder(len(self) - 1)
        self.append(np.frombuffer(value.tobytes() if isinstance(value, memoryview) else value, np.uint8))
        return {"$bytes": len(self) - 1, "size": self[-1].size}


def _make_value(placeholder: dict[str, Any], array: NDArray[Any]) -> object:
    return _MAKERS[next(iter(placeholder))](array, placeholder)


def with_attachments(
    value: Any, arrays: list[NDArray[Any]], make: Callable[[dict[str, Any], NDArray[Any]], object] = _make_value
) -> Any:
    """Decoded JSON, with each placeholder replaced: by default, by the value that it stands for."""
    if not arrays:
        return value
    if isinstance(value, list):
        return [with_attachments(item, arrays, make) for item in value]
    if not isinstance(value, dict):
        return value
    key, index = next(iter(value.items()), (None, None))
    if _PLACEHOLDER_LENGTHS.get(key) == len(value) and type(index) is int and 0 <= index < len(arrays):
        return make(value, arrays[index])
    return {key: with_attachments(item, arrays, make) for key, item in value.items()}


_PLACEHOLDER_LENGTHS: dict[object, int] = {"$tensor": 3, "$picture": 4, "$sound": 4, "$bytes": 2}
_MAKERS: dict[object, Any] = {
    "$tensor": lambda array, _: Tensor(array),
    "$picture": lambda array, _: Picture(array),
    "$sound": lambda array, placeholder: Sound(array, placeholder.get("sampleRate", 0)),
    "$bytes": lambda array, _: array.tobytes(),
}
