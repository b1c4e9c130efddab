"""Which of Python's values stand for a JSON object, an array or binary data."""

import dataclasses
from collections.abc import Collection
from types import SimpleNamespace
from typing import Any

from tfue.errors import TfueError


class EncodingError(TfueError):
    """A value has no form that the game can be sent."""


class Attachment:
    """The base class of values that travel beside the JSON text, as bytes do."""

    __slots__ = ()


BINARY = (bytes, bytearray, memoryview, Attachment)


def is_container(value: object) -> bool:
    return isinstance(value, Collection) or fields_of(value) is not None


def fields_of(value: Any) -> dict[str, Any] | None:
    """The public attributes of a dataclass, a namespace, or an attrs or Pydantic object. None for anything else."""
    kind = type(value)
    if dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
        names += getattr(value, "__dict__", ())  # orjson, which encodes the small ones, takes these too.
    elif isinstance(value, SimpleNamespace):
        names = list(vars(value))
    elif hasattr(kind, "__attrs_attrs__"):
        names = [field.name for field in kind.__attrs_attrs__]
    elif hasattr(kind, "model_dump"):
        return dict(value.model_dump())
    else:
        return None
    return {name: getattr(value, name) for name in names if not name.startswith("_") and hasattr(value, name)}
