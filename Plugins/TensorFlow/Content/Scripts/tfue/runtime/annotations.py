"""Checks a decoded JSON value or a tensor against an annotation, and makes it that type.

Errors name the argument and the kind of value, and never quote it, as they reach the log.
"""

import dataclasses
import difflib
import inspect
import re
import sys
import types
import typing
from collections import abc
from collections.abc import Collection, Mapping
from enum import Enum
from pathlib import PurePath
from typing import Any

import numpy as np

from tfue.api.binary import Picture, Tensor
from tfue.errors import TfueError

_KINDS = {
    type(None): "null",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a string",
    list: "an array",
    dict: "an object",
    np.ndarray: "a tensor",
}
UNIONS = (typing.Union, types.UnionType)
_MAPPINGS = (dict, abc.Mapping, abc.MutableMapping)
_SEQUENCES: dict[object, type] = {
    **dict.fromkeys([list, abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable], list),
    **dict.fromkeys([set, abc.Set, abc.MutableSet], set),
    frozenset: frozenset,
    tuple: tuple,
}


class ArgumentError(TfueError):
    """A call's arguments do not fit the function."""

    wrong_kind_at = ""
    """The place of a value that is not even of the right kind, such as a string for a number."""


def resolve(annotation: Any, names: dict[str, Any]) -> Any:
    """The type that an annotation stands for. Any if there is none, or it names what only a type checker imports."""
    if annotation is inspect.Parameter.empty:
        return Any
    holder = types.SimpleNamespace(__annotations__={"value": annotation})
    try:
        return typing.get_type_hints(holder, names)["value"]
    except (NameError, AttributeError, SyntaxError, TypeError):
        return Any


def admits_objects(annotation: Any) -> bool:
    """Whether a JSON object can be a value of this type."""
    kind, parts = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if kind in UNIONS:
        return any(map(admits_objects, parts))
    return kind in (Any, object, *_MAPPINGS) or is_record(kind) or hasattr(kind, "model_validate")


def is_record(kind: Any) -> bool:
    return dataclasses.is_dataclass(kind) or typing.is_typeddict(kind) or hasattr(kind, "_fields")


def match_names(given: Collection[str], wanted: Collection[str]) -> dict[str, str]:
    """The wanted name for each given one that has one. A struct's `maxSpeed` or `bIsAlive` is Python's too."""
    loosely = {_plain_name(name): name for name in wanted}
    found = {key: key if key in wanted else loosely.get(_plain_name(key)) for key in given}
    return {key: name for key, name in found.items() if name and (key == name or name not in given)}


def _plain_name(name: str) -> str:
    return re.sub(r"^b(?=[A-Z])|[_ ]", "", name).casefold()


def convert_fields(
    given: dict[str, Any], wanted: Mapping[str, Any], required: Collection[str], prefix: str, takes_others: bool = False
) -> dict[str, Any]:
    """`prefix` goes before a field's name in an error."""
    names = {key: key for key in given} if given.keys() <= wanted.keys() else match_names(given, wanted)
    values = {}
    for key, value in given.items():
        name = names.get(key)
        if name in values:
            raise ArgumentError(f"{prefix}{name} is given twice.")
        if name:
            values[name] = convert(value, wanted[name], prefix + name)
        elif takes_others:
            values[key] = value
        else:
            near = difflib.get_close_matches(key[:100], wanted, 1)
            hint = f"Did you mean {near[0]}?" if near else f"It has: {', '.join(wanted) or 'none'}."
            raise ArgumentError(f"{prefix}{key[:100]} does not exist. {hint}")
    for name in required:
        if name not in values:
            raise ArgumentError(f"{prefix}{name} is missing.")
    return values


def convert(value: Any, annotation: Any, where: str) -> Any:
    if type(value) is annotation or annotation in (Any, object) or isinstance(annotation, typing.TypeVar):
        return value
    kind, parts = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if kind in UNIONS:
        return _convert_union(value, parts, where)
    if kind is typing.Literal:
        return _choose(value, [(each, each) for each in parts], where)
    if hasattr(kind, "__supertype__") or hasattr(kind, "__value__"):  # A NewType, or a `type` statement.
        meant = getattr(kind, "__supertype__", None) or kind.__value__
        return convert(value, meant[parts] if parts else meant, where)
    if kind in _SEQUENCES:
        return _convert_sequence(value, _SEQUENCES[kind], parts, where)
    if kind in _MAPPINGS:
        key_type, item_type = parts or (Any, Any)
        return _convert_mapping(value, key_type, item_type, where)
    if kind is np.ndarray:
        return _convert_array(value, _element_type(parts), where)
    if kind in _KINDS:
        return _convert_scalar(value, kind, where)
    return _convert_to_class(value, kind, where)


def _wrong_kind(value: object, expected: str, where: str) -> ArgumentError:
    found = "a fraction" if type(value) is float and value % 1 else _KINDS[type(value)]
    error = ArgumentError(f"{where} must be {expected}, but it is {found}.")
    error.wrong_kind_at = where
    return error


def _convert_scalar(value: Any, kind: type, where: str) -> Any:
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value.item()
    is_whole = type(value) is float and value.is_integer() and abs(value) <= 2**53  # A larger one was rounded.
    if type(value) is kind or (kind is float and type(value) is int) or (kind is int and is_whole):
        return value if value is None else kind(value)
    if kind is int and type(value) is float and value.is_integer():
        raise ArgumentError(f"{where} is too large. A whole number must fit in 64 bits, with no point or exponent.")
    raise _wrong_kind(value, _KINDS[kind], where)


def _convert_union(value: Any, choices: tuple[Any, ...], where: str) -> Any:
    if type(value) in choices:
        return value
    errors = []
    for choice in choices:
        try:
            return convert(value, choice, where)
        except ArgumentError as error:
            errors.append(error)
    if nearest := next((error for error in errors if error.wrong_kind_at != where), None):
        raise nearest
    raise _wrong_kind(value, " or ".join(_KINDS.get(each) or _name_of(each) for each in choices), where)


def _name_of(annotation: Any) -> str:
    return annotation.__name__ if isinstance(annotation, type) else str(annotation)


def _choose(value: Any, choices: list[tuple[Any, Any]], where: str) -> Any:
    """`choices` pairs what may be given with what it means."""
    for given, meant in choices:
        if type(given) is type(value) and given == value:
            return meant
    raise ArgumentError(f"{where} must be one of {', '.join(dict.fromkeys(repr(given) for given, _ in choices))}.")


def _convert_sequence(value: Any, make: type, parts: tuple[Any, ...], where: str) -> Any:
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(items, list):
        raise _wrong_kind(value, "an array", where)
    if make is tuple and parts and parts[-1] is not ...:
        if len(items) != len(parts):
            raise ArgumentError(f"{where} must have {len(parts)} items, but it has {len(items)}.")
    elif not parts or set(map(type, items)) <= {parts[0]}:
        return make(items)
    else:
        parts = parts[:1] * len(items)
    return make(convert(item, parts[index], f"{where}[{index}]") for index, item in enumerate(items))


def _convert_mapping(value: Any, key_type: Any, item_type: Any, where: str) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise _wrong_kind(value, "an object", where)
    keys = (int(key) if key_type is int and re.fullmatch(r"-?[0-9]{1,19}", key) else key for key in value)
    return {
        convert(key, key_type, f"a key of {where}"): convert(item, item_type, f"an entry of {where}")
        for key, item in zip(keys, value.values(), strict=True)
    }


def _element_type(array_parameters: tuple[Any, ...]) -> Any:
    """`NDArray[np.float32]` is `np.ndarray[shape, np.dtype[np.float32]]`. Any other form leaves the type open."""
    dtype_parameters = typing.get_args(array_parameters[1]) if len(array_parameters) > 1 else ()
    return dtype_parameters[0] if dtype_parameters else Any


def _convert_array(value: Any, element: Any, where: str) -> Any:
    if not isinstance(value, list | np.ndarray):
        raise _wrong_kind(value, "a tensor, or an array of numbers", where)
    try:
        array = np.asarray(value)
    except ValueError:
        raise ArgumentError(f"{where} must be rectangular, but its rows differ in length.") from None
    if array.dtype.kind not in "buif":
        raise ArgumentError(f"{where} must hold only numbers.")
    if element not in np.sctypeDict.values():  # Any, or a family such as np.floating.
        return array
    is_read_as_floats = isinstance(value, list) and array.dtype.kind == "f" and np.dtype(element).kind in "iu"
    if is_read_as_floats and np.abs(array).max(initial=0) >= 2**53:
        raise ArgumentError(f"{where} mixes floats with integers that are too large for them.")
    with np.errstate(all="ignore"):
        cast = array.astype(element, copy=False)
    if cast is array:
        return array
    if cast.dtype.kind == "f":  # A float may be rounded, but must not overflow.
        fits = np.array_equal(np.isfinite(cast), np.isfinite(array))
    else:
        fits = np.array_equal(cast, array)
    if not fits:
        raise ArgumentError(f"{where} holds numbers that {cast.dtype} cannot.")
    return cast


def _convert_to_class(value: Any, kind: Any, where: str) -> Any:
    if kind in (Tensor, Picture):
        return kind(_convert_array(value, Any, where))
    if kind is bytes:
        return value.encode() if isinstance(value, str) else _convert_array(value, np.uint8, where).tobytes()
    if isinstance(kind, type) and issubclass(kind, PurePath):
        return kind(_convert_scalar(value, str, where))
    if isinstance(kind, type) and issubclass(kind, Enum):
        names = match_names([value], kind.__members__) if isinstance(value, str) else {}
        choices = [*((each.value, each) for each in kind), *kind.__members__.items()]
        return _choose(value, choices + [(given, kind[name]) for given, name in names.items()], where)
    if hasattr(kind, "model_validate"):  # Pydantic, whose own message would quote the value.
        try:
            return kind.model_validate(value)
        except ValueError as error:
            first = error.errors()[0]  # type: ignore[attr-defined]
            raise ArgumentError(f"{'.'.join(map(str, [where, *first['loc']]))} is wrong: {first['msg']}.") from None
    if is_record(kind):
        return _convert_record(value, kind, where)
    raise ArgumentError(
        f"{where} is annotated as {_name_of(kind)}, which cannot be made from JSON. Use a number, a string, an enum, "
        "a list, a dict, a dataclass or numpy's ndarray."
    )


def _convert_record(value: Any, kind: Any, where: str) -> Any:
    wanted, required = fields_of(kind)
    if isinstance(value, list) and hasattr(kind, "_fields") and len(value) <= len(wanted):
        value = dict(zip(wanted, value, strict=False))
    if not isinstance(value, dict):
        raise _wrong_kind(value, f"an object with {', '.join(wanted)}", where)
    return kind(**convert_fields(value, wanted, required, f"{where}."))


def fields_of(kind: Any) -> tuple[dict[str, Any], Collection[str]]:
    """Their types, and those that have no default. Remembered on the class, which goes when its play ends."""
    if "_tfue_fields" not in vars(kind):
        names = vars(sys.modules.get(kind.__module__, types)) | {kind.__name__: kind}
        if typing.is_typeddict(kind):
            annotations, required = kind.__annotations__, kind.__required_keys__
        else:
            parameters = inspect.signature(kind).parameters.values()
            annotations = {each.name: each.annotation for each in parameters}
            required = [each.name for each in parameters if each.default is each.empty]
        kind._tfue_fields = {name: resolve(each, names) for name, each in annotations.items()}, required
    return kind._tfue_fields
