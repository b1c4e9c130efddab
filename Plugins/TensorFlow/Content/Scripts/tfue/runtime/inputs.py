"""Turns a call's frame into a method and its arguments, and what the method gives into a reply."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfue.api.binary import Attachments
from tfue.protocol.frames import (
    FROM_MICROPHONE,
    TAKES_VALUES,
    WANTS_TENSOR,
    WANTS_TENSOR_IF_ARRAY,
    Frame,
    Kind,
    ProtocolError,
    decode_text,
)
from tfue.protocol.pool import TensorPool
from tfue.protocol.tensors import decode_tensors, encode_tensors
from tfue.protocol.values import Attachment, is_array, to_array, to_json, to_text
from tfue.runtime.arguments import parse_json
from tfue.runtime.hooks import Methods
from tfue.runtime.signatures import describe_methods
from tfue.runtime.streams import STREAM_TYPES

HOOK_OF_KIND: Mapping[int, str] = {
    Kind.JSON_INPUT: "onJsonInput",
    Kind.TEXTURE_INPUT: "onJsonInput",
    Kind.TENSOR_INPUT: "onTensorInput",
    Kind.FLOAT_ARRAY_INPUT: "onFloatArrayInput",
    Kind.AUDIO_INPUT: "onAudioInput",
    Kind.UTTERANCE: "onUtterance",
    Kind.TICK: "onTick",
    Kind.SCENE_EVENT: "a bound event",
    Kind.OPEN: "onSetup",
    Kind.TRAIN: "onBeginTraining",
    Kind.SAVE: "onSaveModel",
    Kind.LOAD: "onLoadModel",
}

# Plain numbers, as looking up an enum's member is slow enough to show in a small call.
_JSON, _TENSOR, _FUNCTION = int(Kind.JSON_INPUT), int(Kind.TENSOR_INPUT), int(Kind.FUNCTION)
_NO_KEYWORDS: dict[str, Any] = {}


def method_name(call: Frame) -> str:
    return HOOK_OF_KIND.get(call.kind) or decode_text(call.name).partition("\0")[0]


def decode_call(
    methods: Methods, call: Frame, pool: TensorPool | None
) -> tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]:
    """The method, with its positional and its keyword arguments."""
    kind, flags, _, name, text, data = call
    if kind == _JSON:
        return methods.hooks["onJsonInput"], (parse_json(text),), _NO_KEYWORDS
    tensors = decode_tensors(data, pool)  # First, so that their leases go back whatever fails.
    arguments: tuple[Any, ...]
    if kind == _TENSOR:
        arguments = tuple(tensors)
    elif kind == _FUNCTION:
        function_name, *tensor_names = decode_text(name).split("\0", len(tensors))
        function, parameters = methods.function(function_name)
        named = dict(zip(tensor_names or [""], tensors, strict=False))
        return function, *parameters.read(text, named, is_json=bool(flags & TAKES_VALUES))
    elif kind in (Kind.TICK, Kind.SCENE_EVENT):
        return _run_for_scene, (methods, call, tensors), _NO_KEYWORDS
    elif kind == Kind.TEXTURE_INPUT:
        arguments = (_image_struct(*tensors),)
    elif kind == Kind.FLOAT_ARRAY_INPUT:
        arguments = (tensors[0] if "onFloatArrayInput" in methods.batched else tensors[0].tolist(),)
    elif kind in (Kind.AUDIO_INPUT, Kind.UTTERANCE):
        if flags & FROM_MICROPHONE and HOOK_OF_KIND[kind] == methods.unwanted_audio:
            return lambda: None, (), _NO_KEYWORDS
        arguments = (*tensors, int(decode_text(text)))
    elif kind in (Kind.SAVE, Kind.LOAD):
        arguments = (decode_text(name),)
    elif kind == Kind.DESCRIBE:
        return describe_methods, (methods,), _NO_KEYWORDS
    else:
        raise ProtocolError(f"There is no call of kind {kind}.")
    return methods.hooks[HOOK_OF_KIND[kind]], arguments, _NO_KEYWORDS


def _run_for_scene(methods: Methods, call: Frame, tensors: list[NDArray[Any]]) -> object:
    """No one gets the result, unless it is a stream, which has yet to run."""
    scene, text = methods.api.tf_component.scene, bytes(call.text)
    is_tick = call.kind == Kind.TICK
    result = scene.ticks.run(methods.hooks["onTick"], call.id, text, tensors) if is_tick else scene.bindings.run(text)
    return result if type(result) in STREAM_TYPES else None


def wants_tensor(flags: int, value: object) -> bool:
    if flags & WANTS_TENSOR_IF_ARRAY and not isinstance(value, Attachment):  # A sound would lose its rate.
        return is_array(value)
    return bool(flags & WANTS_TENSOR)


def wants_text(kind: int, flags: int) -> bool:
    """Whether a string goes back as it is, and not as JSON."""
    return kind == _FUNCTION and not flags & TAKES_VALUES


def encode_result(kind: int, flags: int, value: object, pool: TensorPool | None) -> tuple[bytes, bytes]:
    """The text and the data of the reply to a call of this kind and these flags."""
    if flags and wants_tensor(flags, value):
        return b"", encode_tensors([to_array(value)], pool)
    arrays = Attachments()
    text = to_text(value, arrays.add) if kind == _FUNCTION and wants_text(kind, flags) else to_json(value, arrays.add)
    return text, encode_tensors(arrays, pool, len(text)) if arrays else b""


def _image_struct(indices: NDArray[np.uint16], palette: NDArray[np.float32]) -> dict[str, Any]:
    # The list shares the palette's few floats, where `tolist` on floats would make one for every pixel.
    pixels = palette.astype(object).take(indices.ravel()).tolist()
    return {"pixels": pixels, "size": {"x": indices.shape[1], "y": indices.shape[0]}}
