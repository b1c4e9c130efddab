"""Turns a call's frame into a hook's arguments, and what the hook returns into the answer."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from tfue.errors import TfueError
from tfue.protocol.frames import (
    TAKES_VALUES,
    WANTS_TENSOR,
    WANTS_TENSOR_IF_ARRAY,
    Frame,
    Kind,
    ProtocolError,
    decode_text,
)
from tfue.protocol.tensors import TensorPool, decode_tensors, encode_tensor
from tfue.protocol.values import is_array, to_array, to_json, to_text
from tfue.runtime.hooks import call_function

Answer = tuple[bytes, bytes] | None
"""A frame's text and data, or None for a call that ends in no event."""

HOOK_OF_KIND: Mapping[int, str] = {
    Kind.JSON_INPUT: "onJsonInput",
    Kind.TEXTURE_INPUT: "onJsonInput",
    Kind.TENSOR_INPUT: "onTensorInput",
    Kind.FLOAT_ARRAY_INPUT: "onFloatArrayInput",
    Kind.AUDIO_INPUT: "onAudioInput",
    Kind.TRAIN: "onBeginTraining",
    Kind.SAVE: "onSaveModel",
    Kind.LOAD: "onLoadModel",
}

# Plain numbers, as looking up an enum's member is slow enough to show in a small call.
_JSON, _TENSOR = int(Kind.JSON_INPUT), int(Kind.TENSOR_INPUT)


def answer(api: Any, hooks: Mapping[str, Callable[..., Any]], frame: Frame, pool: TensorPool | None) -> Answer:
    kind, flags, _, name, text, data = frame
    if kind == _JSON:
        result = hooks["onJsonInput"](_parse_json(text))
    elif kind == _TENSOR:
        result = hooks["onTensorInput"](*decode_tensors(data, pool))
    elif kind == Kind.TEXTURE_INPUT:
        result = hooks["onJsonInput"](_image_struct(*decode_tensors(data, pool)))
    elif kind == Kind.FLOAT_ARRAY_INPUT:
        result = hooks["onFloatArrayInput"](decode_tensors(data, pool)[0].tolist())
    elif kind == Kind.AUDIO_INPUT:
        result = hooks["onAudioInput"](*decode_tensors(data, pool), int(decode_text(text)))
        if result is None:
            return None
    elif kind == Kind.FUNCTION and flags & TAKES_VALUES:
        result = call_function(api, decode_text(name), decode_tensors(data, pool)[0] if data else _parse_json(text))
    elif kind == Kind.FUNCTION:
        return to_text(call_function(api, decode_text(name), decode_text(text))), b""
    elif kind in (Kind.SAVE, Kind.LOAD):
        result = hooks[HOOK_OF_KIND[kind]](decode_text(name))
    else:
        raise ProtocolError(f"There is no call of kind {kind}.")
    wants_tensor = flags and (flags & WANTS_TENSOR or (flags & WANTS_TENSOR_IF_ARRAY and is_array(result)))
    return (b"", encode_tensor(to_array(result))) if wants_tensor else (to_json(result), b"")


def _parse_json(text: memoryview) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise TfueError(f"The input is not valid JSON: {error}. It starts: {decode_text(text[:80])!r}") from None


def _image_struct(indices: NDArray[np.uint16], palette: NDArray[np.float32]) -> dict[str, Any]:
    # The list shares the palette's few floats, where `tolist` on floats would make one for every pixel.
    pixels = palette.astype(object).take(indices.ravel()).tolist()
    return {"pixels": pixels, "size": {"x": indices.shape[1], "y": indices.shape[0]}}
