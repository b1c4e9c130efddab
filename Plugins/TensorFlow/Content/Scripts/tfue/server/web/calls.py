"""Turns a `sendInput` into a call, and the call's outcome into the acknowledgement."""

import base64
import itertools
import math
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from tfue.api.binary import Sound, with_attachments
from tfue.errors import TfueError
from tfue.protocol.frames import TAKES_VALUES, WANTS_TENSOR_IF_ARRAY, Bytes, Kind
from tfue.protocol.tensors import ELEMENT_TYPES, MAX_RANK, decode_tensors, encode_tensor, encode_tensors
from tfue.runtime.hooks import SNAKE_CASE
from tfue.runtime.inputs import HOOK_OF_KIND
from tfue.server.web.script import Call, Outcome


def _spellings(kind: Kind) -> tuple[str, str]:
    return HOOK_OF_KIND[kind], SNAKE_CASE[HOOK_OF_KIND[kind]]


_CALLS = (Kind.JSON_INPUT, Kind.TENSOR_INPUT, Kind.FLOAT_ARRAY_INPUT, Kind.TRAIN, Kind.SAVE, Kind.LOAD)
_KIND_OF_TARGET = {name: kind for kind in _CALLS for name in _spellings(kind)}
_KIND_OF_TARGET |= dict.fromkeys(["onStopTraining", "on_stop_training", "stopTraining"], Kind.STOP)
_KIND_OF_LISTENER = {name: kind for kind in (Kind.AUDIO_INPUT, Kind.UTTERANCE) for name in _spellings(kind)}
_TYPE_OF_NAME = {each.name: each for each in ELEMENT_TYPES}
_TENSOR_FIELDS = {"dtype", "shape", "data"}
_MOST_ATTACHMENTS = 10  # Socket.IO's own clients drop a message that has more.


def to_call(target: str, value: Any, tensors: Any = None) -> Call:
    kind = _KIND_OF_TARGET.get(target, Kind.FUNCTION)
    if tensors:
        return _call_with_named_tensors(kind, target, value, tensors)
    if target in _KIND_OF_LISTENER and isinstance(value, dict) and "data" in value:
        return _sound_call(target, value)
    if kind == Kind.JSON_INPUT:
        return Call(kind, text=_encode(value) if isinstance(value, str) else _to_json(value))
    if kind in (Kind.TRAIN, Kind.STOP):
        return Call(kind)
    if kind in (Kind.SAVE, Kind.LOAD):
        if not isinstance(value, str):
            raise TfueError(f"{target} takes the model's name, as a string.")
        return Call(kind, _encode(value))
    name = _encode(target) if kind == Kind.FUNCTION else b""
    tensor = _attached_tensor(value, "float32" if kind == Kind.FLOAT_ARRAY_INPUT else "uint8")
    if tensor is not None:
        return Call(kind, name, data=encode_tensor(tensor), flags=TAKES_VALUES | WANTS_TENSOR_IF_ARRAY)
    if kind == Kind.FUNCTION:
        return Call(kind, name, _to_json(value), flags=TAKES_VALUES)
    try:
        # A list keeps every digit, as it did in ml-remote-server.
        numbers = _as_tensor(value) if kind == Kind.TENSOR_INPUT else np.array(value, np.float64)
    except (TypeError, ValueError, OverflowError):
        numbers = None
    if numbers is None or not isinstance(value, list):
        raise TfueError(f"{target} takes an array of numbers, or a binary attachment.")
    return Call(kind, data=encode_tensor(numbers))


def _sound_call(target: str, sound: dict[str, Any]) -> Call:
    samples = _attached_tensor({key: each for key, each in sound.items() if key != "sampleRate"}, "float32")
    if samples is None or type(sound.get("sampleRate")) not in (int, float):
        raise TfueError(f'{target} takes {{"data": the samples as a binary attachment, "sampleRate": hertz}}.')
    checked = Sound(samples, sound["sampleRate"])
    frames = checked.array[:, 0] if checked.array.shape[1] == 1 else checked.array
    return Call(_KIND_OF_LISTENER[target], text=b"%d" % checked.rate, data=encode_tensor(frames))


def _as_tensor(value: Any) -> NDArray[Any]:
    floats = np.array(value, np.float32)
    if np.abs(floats).max(initial=0) >= 2**24 and (exact := np.array(value)).dtype.kind in "iu":
        return exact  # float32 would round such integers.
    return floats


def _call_with_named_tensors(kind: Kind, target: str, value: Any, tensors: Any) -> Call:
    arrays = [_attached_tensor(each, "uint8") for each in tensors.values()] if isinstance(tensors, dict) else [None]
    if kind != Kind.FUNCTION or any(each is None for each in arrays):
        raise TfueError('"tensors" is for a custom function, and holds a tensor under the name of each parameter.')
    name, text = _encode("\0".join([target, *tensors])), _to_json(value or {})
    data = encode_tensors([each for each in arrays if each is not None])
    return Call(kind, name, text, data, TAKES_VALUES | WANTS_TENSOR_IF_ARRAY)


def is_raw_input(call: Call, value: Any) -> bool:
    """Whether it may be MachineLearningRemote's SendRawInput, which drops any reply but {"inputData": numbers}."""
    if call.kind == Kind.FLOAT_ARRAY_INPUT:
        return isinstance(value, list)
    return call.kind == Kind.FUNCTION and bool(value) and _is_numbers(value)


def to_reply(outcome: Outcome) -> object:
    if outcome.error:
        return {"error": outcome.error} | ({"cancelled": True} if outcome.is_cancelled else {})
    if outcome.text and outcome.data:
        return with_binary_data(outcome.text, outcome.data)
    if outcome.data:
        (tensor,) = decode_tensors(outcome.data)
        return {"dtype": tensor.dtype.name, "shape": tensor.shape, "data": tensor.tobytes()}
    return orjson.Fragment(outcome.text) if outcome.text else None


def to_wrapped_reply(outcome: Outcome) -> object:
    """In this form, a result that has an "error" of its own cannot be taken for a failure."""
    return to_reply(outcome) if outcome.error else {"result": to_reply(outcome)}


def with_binary_data(text: Bytes, data: Bytes) -> object:
    """Each placeholder of a binary value gains its bytes: as an attachment or, once there are too many, as text."""
    numbers = itertools.count()

    def add_bytes(placeholder: dict[str, Any], array: NDArray[Any]) -> object:
        if next(numbers) < _MOST_ATTACHMENTS:
            return placeholder | {"data": array.tobytes()}
        return placeholder | {"base64": base64.b64encode(array.tobytes()).decode()}

    return with_attachments(orjson.loads(text), decode_tensors(data), add_bytes)


def to_raw_reply(kind: int, outcome: Outcome) -> object:
    """The float hook's numbers are flattened. Of a custom function's results, only a flat list is wrapped."""
    if outcome.text and not outcome.data:
        result = orjson.loads(outcome.text)
        if kind == Kind.FLOAT_ARRAY_INPUT:
            result = [] if result is None else np.array(result, object).ravel().tolist()
        if _is_numbers(result):
            return {"inputData": result}
    return to_reply(outcome)


def _is_numbers(value: object) -> bool:
    """NaN has become None by now."""
    return isinstance(value, list) and set(map(type, value)) <= {int, float, type(None)}


def _encode(text: str) -> bytes:
    return text.encode(errors="replace")


def _to_json(value: object) -> bytes:
    try:
        return orjson.dumps(value, list)  # SIOJson sends a struct's byte array as an attachment.
    except orjson.JSONEncodeError as error:
        raise TfueError(f"The input cannot be passed on as JSON: {error}.") from None


def _attached_tensor(value: Any, usual_type: str) -> NDArray[Any] | None:
    fields = {"data": value} if isinstance(value, bytes) else value
    if not (isinstance(fields, dict) and isinstance(fields.get("data"), bytes)) or fields.keys() - _TENSOR_FIELDS:
        return None
    if (dtype := _TYPE_OF_NAME.get(str(fields.get("dtype", usual_type)))) is None:
        raise TfueError(f"A tensor's dtype is one of {', '.join(_TYPE_OF_NAME)}.")
    size = len(fields["data"])
    shape = fields.get("shape", [size // dtype.itemsize])
    if not _is_shape(shape):
        raise TfueError(f"A tensor's shape is an array of at most {MAX_RANK} whole numbers.")
    shape = list(map(int, shape))
    if (needed := math.prod(shape) * dtype.itemsize) != size:
        raise TfueError(f"A tensor of {dtype.name} with the shape {shape} has {needed} bytes, but {size} were sent.")
    try:
        return np.frombuffer(fields["data"], dtype).reshape(shape)
    except ValueError as error:  # It is empty, with sides that are too long.
        raise TfueError(f"A tensor cannot have the shape {shape}: {error}") from None


def _is_shape(shape: Any) -> bool:
    """Unreal sends every number as a double."""
    return (
        isinstance(shape, list)
        and len(shape) <= MAX_RANK
        and all(type(side) in (int, float) and 0 <= side < 1 << 31 and side % 1 == 0 for side in shape)
    )
