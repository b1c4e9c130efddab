"""Answers a Batch frame: the calls that a script's components have made of one batched method in one frame."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfue.protocol.frames import CALL_BITS, HEADER, Call, Kind, split_frames
from tfue.protocol.tensors import decode_stacked_tensors, encode_tensors
from tfue.protocol.values import to_array, to_json
from tfue.runtime import inputs, rows
from tfue.runtime.arguments import Arguments
from tfue.runtime.script import Script


def answer_batch(frames: bytes, scripts: Mapping[int, Script], is_plain: Callable[[list[int]], bool]) -> None:
    """`is_plain(ids)` says whether all these calls are to run: none is cancelled, and no component failed to load."""
    if (alike := _read_alike_tensors(frames)) and is_plain(ids := alike[1].tolist()):
        first, _, stacked = alike
        script = scripts[ids[0] >> CALL_BITS]
        method = script.methods.hooks[inputs.HOOK_OF_KIND[first[0]]]
        script.context.run(_answer, script, first, ids, lambda: method(stacked), scripts)
        return
    for calls, arguments, method in _group_by_form(split_frames(frames), scripts):
        script, ids = scripts[calls[0][2] >> CALL_BITS], [call[2] for call in calls]
        script.context.run(_answer, script, calls[0], ids, _stacked_call(method, arguments), scripts)


def _stacked_call(method: Callable[..., Any], arguments: list[Arguments]) -> Callable[[], Any]:
    return lambda: rows.call_stacked(method, arguments)


def _read_alike_tensors(frames: bytes) -> tuple[Call, NDArray[np.uint64], NDArray[Any]] | None:
    """The first call, the ids and the stack, if the frames differ in nothing else. It has no loop over the calls."""
    _, kind, flags, name_size, id, text_size, data_size = HEADER.unpack_from(frames)
    size = HEADER.size + data_size
    if kind not in (Kind.TENSOR_INPUT, Kind.FLOAT_ARRAY_INPUT) or name_size or text_size or len(frames) % size:
        return None
    table = np.frombuffer(frames, np.uint8).reshape(-1, size)
    headers = table[:, : HEADER.size].copy().view(np.uint64)  # The kind and flags, the id, and the sizes.
    if (headers[:, ::2] != headers[0, ::2]).any():
        return None
    stacked = decode_stacked_tensors(table[:, HEADER.size :])
    return None if stacked is None else ((kind, flags, id, b"", b"", b""), headers[:, 1], stacked)


def _group_by_form(
    calls: Iterable[Call], scripts: Mapping[int, Script]
) -> list[tuple[list[Call], list[Arguments], Callable[..., Any]]]:
    """Calls that can be stacked, with their arguments and method. So a row of the wrong shape fails alone."""
    groups: list[tuple[list[Call], list[Arguments], Callable[..., Any]]] = []
    newest: dict[Hashable, int] = {}
    last_group: dict[Script, int] = {}
    for call in calls:
        script = scripts[call[2] >> CALL_BITS]
        if not (decoded := script.decode(call)):
            continue
        method, *given = decoded
        arguments = rows.as_rows(*given)  # type: ignore[arg-type]
        form = call[0], call[1], rows.form_of(arguments)
        if newest.get(form, -1) < last_group.get(script, 0):  # A component's calls keep their order.
            newest[form] = len(groups)
            groups.append(([], [], method))
        index = last_group[script] = newest[form]
        groups[index][0].append(call)
        groups[index][1].append(arguments)
    return groups


def _answer(script: Script, first: Call, ids: list[int], run: Callable[[], Any], scripts: Mapping[int, Script]) -> None:
    kind, flags = first[:2]
    try:
        with script.running(first[2]):
            results = rows.split_rows(run(), len(ids))
        if at_once := _encode_at_once(results, kind, flags):
            text, arrays = at_once
            data = encode_tensors([np.array(ids, np.uint64), *arrays], script.pool, len(text))
            script.link.send(Kind.BATCH_ANSWER, text=text, data=data)
            return
    except BaseException as error:
        description = script.describe(inputs.method_name(first), error)
        for id in ids:
            script.send_error(id, inputs.method_name(first), description)
        return
    for id, result in zip(ids, results, strict=True):
        scripts[id >> CALL_BITS].conclude((kind, flags, id, *first[3:]), result)


def _encode_at_once(results: Any, kind: int, flags: int) -> tuple[bytes, list[NDArray[Any]]] | None:
    """An array of numbers as one tensor, or as a line of JSON for each row."""
    if not (type(results) is np.ndarray and results.dtype.kind in "buif" and results.size):
        return None
    if inputs.wants_tensor(flags, results[0]):
        return b"", [to_array(results)]
    depth = results.ndim - 1
    if not depth and inputs.wants_text(kind, flags):  # A lone number is written by `str`.
        return None
    end, start = b"]" * depth, b"[" * depth
    return to_json(results)[1:-1].replace(end + b"," + start, end + b"\n" + start), []
