"""Answers a Batch frame: the calls that a script's components have made of one batched method in one frame."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfue.protocol.frames import CALL_BITS, HEADER, Frame, Kind, split_frames
from tfue.protocol.tensors import decode_stacked_tensors, encode_tensors
from tfue.protocol.values import to_array, to_json
from tfue.runtime import inputs, rows
from tfue.runtime.arguments import Arguments
from tfue.runtime.script import Script


class _AlikeTensors(NamedTuple):
    first: Frame
    ids: list[int]
    stacked: NDArray[Any]


class _Group(NamedTuple):
    """Calls that can be stacked."""

    method: Callable[..., Any]
    calls: list[Frame]
    arguments: list[Arguments]


def answer_batch(frames: bytes, scripts: Mapping[int, Script], are_all_to_run: Callable[[list[int]], bool]) -> None:
    """`are_all_to_run(ids)` is true if none of these calls is cancelled, and no component failed to load."""
    if (alike := _read_alike_tensors(frames)) and are_all_to_run(alike.ids):
        script = scripts[alike.first.id >> CALL_BITS]
        hook = script.methods.hooks[inputs.HOOK_OF_KIND[alike.first.kind]]
        script.context.run(_answer, script, alike.first, alike.ids, partial(hook, alike.stacked), scripts)
        return
    for group in _group_by_form(split_frames(frames), scripts):
        first, ids = group.calls[0], [call.id for call in group.calls]
        script = scripts[first.id >> CALL_BITS]
        run = partial(rows.call_stacked, group.method, group.arguments)
        script.context.run(_answer, script, first, ids, run, scripts)


def _read_alike_tensors(frames: bytes) -> _AlikeTensors | None:
    """None unless the frames differ only in their ids and their numbers. It has no loop over the calls."""
    _, kind, flags, name_size, id, text_size, data_size = HEADER.unpack_from(frames)
    size = HEADER.size + data_size
    if kind not in (Kind.TENSOR_INPUT, Kind.FLOAT_ARRAY_INPUT) or name_size or text_size or len(frames) % size:
        return None
    table = np.frombuffer(frames, np.uint8).reshape(-1, size)
    headers = table[:, : HEADER.size].copy().view(np.uint64)  # The kind and flags, the id, and the sizes.
    if (headers[:, ::2] != headers[0, ::2]).any():
        return None
    stacked = decode_stacked_tensors(table[:, HEADER.size :])
    return None if stacked is None else _AlikeTensors(Frame(kind, flags, id), headers[:, 1].tolist(), stacked)


def _group_by_form(calls: Iterable[Frame], scripts: Mapping[int, Script]) -> list[_Group]:
    """So that a row of the wrong shape fails alone."""
    groups: list[_Group] = []
    newest: dict[Hashable, int] = {}
    last_group: dict[Script, int] = {}
    for call in calls:
        script = scripts[call.id >> CALL_BITS]
        if not (decoded := script.decode(call)):
            continue
        method, positional, keywords = decoded
        arguments = rows.as_rows(positional, keywords)
        form = call.kind, call.flags, rows.form_of(arguments)
        if newest.get(form, -1) < last_group.get(script, 0):  # A component's calls keep their order.
            newest[form] = len(groups)
            groups.append(_Group(method, [], []))
        index = last_group[script] = newest[form]
        groups[index].calls.append(call)
        groups[index].arguments.append(arguments)
    return groups


def _answer(
    script: Script, first: Frame, ids: list[int], run: Callable[[], Any], scripts: Mapping[int, Script]
) -> None:
    kind, flags = first.kind, first.flags
    try:
        with script.running(first.id):
            results = rows.split_rows(run(), len(ids))
        if at_once := _encode_at_once(results, kind, flags):
            text, arrays = at_once
            data = encode_tensors([np.array(ids, np.uint64), *arrays], script.pool, len(text))
            script.link.send(Kind.BATCH_ANSWER, text=text, data=data)
            return
    except BaseException as error:
        description = script.replies.describe(inputs.method_name(first), error)
        for id in ids:
            script.replies.send_error(id, inputs.method_name(first), description)
        return
    for id, result in zip(ids, results, strict=True):
        caller = scripts[id >> CALL_BITS]
        caller.replies.send_result(Frame(kind, flags, id, first.name), result, caller.jobs.worker)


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
