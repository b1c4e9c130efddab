"""Describes a script's hooks and functions, from which the web console makes forms. See docs/reference/socketio.md."""

import inspect
import typing
from collections.abc import Collection, Mapping
from enum import Enum
from pathlib import PurePath
from typing import Any

import numpy as np

from tfue.api.base import TFPluginAPI
from tfue.api.binary import Picture, Tensor
from tfue.errors import TfueError
from tfue.protocol.values import to_json
from tfue.runtime.annotations import UNIONS, fields_of, is_record
from tfue.runtime.hooks import Methods

_SCALARS = {bool: "boolean", int: "integer", float: "number", str: "text"}
_BINARY = {Picture: "picture", Tensor: "tensor", np.ndarray: "tensor", bytes: "bytes"}


def describe_methods(methods: Methods) -> dict[str, Any]:
    hook_names = methods.hook_names
    functions = [name for name in methods.functions if not (hasattr(TFPluginAPI, name) or name in hook_names.values())]
    return {"hooks": list(hook_names), "functions": [_try_to_describe(methods, name) for name in functions]}


def _try_to_describe(methods: Methods, name: str) -> dict[str, Any]:
    try:
        return _describe_function(methods, name)
    except Exception:  # Annotations and decorators are the script's own code. A call of it will say what is wrong.
        argument = {"name": "argument", "required": False, "type": "text"}
        return {"name": name, "summary": "", "takesText": True, "parameters": [argument]}


def _describe_function(methods: Methods, name: str) -> dict[str, Any]:
    function, parameters = methods.function(name)
    types = parameters.types
    takes_text = parameters.takes_raw_text and len(types) < 2
    if takes_text:
        types = {next(iter(types), "argument"): str}
    return {
        "name": name,
        "summary": (inspect.getdoc(function) or "").partition("\n")[0],
        "takesText": takes_text,
        "parameters": _describe_fields(types, parameters.required, _defaults(parameters.signature), ()),
    }


def _defaults(signature: inspect.Signature) -> dict[str, Any]:
    return {name: each.default for name, each in signature.parameters.items() if each.default is not each.empty}


def _describe_fields(
    types: Mapping[str, Any], required: Collection[str], defaults: Mapping[str, Any], enclosing: tuple[type, ...]
) -> list[dict[str, Any]]:
    """`enclosing` has the records that these fields are inside."""
    fields = []
    for name, annotation in types.items():
        field = {"name": name, "required": name in required, **_describe_type(annotation, enclosing)}
        if name in defaults and (default := _json_text(defaults[name])):
            field["default"] = default
        fields.append(field)
    return fields


def _json_text(value: object) -> str | None:
    """As text, since JavaScript would round a large integer. None if the value has no JSON form."""
    try:
        text = to_json(value.name if isinstance(value, Enum) else value).decode()
    except TfueError:
        return None
    return text if text != "null" or value is None else None  # Infinity is written as null.


def _describe_type(annotation: Any, enclosing: tuple[type, ...]) -> dict[str, Any]:
    kind, parts = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if kind in UNIONS and len(parts) == 2 and type(None) in parts:
        (other,) = (part for part in parts if part is not type(None))
        return _describe_type(other, enclosing) | {"nullable": True}
    if kind is typing.Literal:
        return {"type": "choice", "choices": [text for part in parts if (text := _json_text(part))]}
    if isinstance(kind, type):
        if kind in _SCALARS:
            return {"type": _SCALARS[kind]}
        if kind in _BINARY and not enclosing:  # Only a whole argument can travel as a tensor.
            return {"type": _BINARY[kind]}
        if issubclass(kind, PurePath):
            return {"type": "text"}
        if issubclass(kind, Enum):
            return {"type": "choice", "choices": [_json_text(each) for each in kind]}
        if is_record(kind) and kind not in enclosing:
            defaults = {} if typing.is_typeddict(kind) else _defaults(inspect.signature(kind))
            return {"type": "record", "fields": _describe_fields(*fields_of(kind), defaults, (*enclosing, kind))}
    if annotation is Any:
        return {"type": "any"}
    return {"type": "json", "annotation": inspect.formatannotation(annotation)}
