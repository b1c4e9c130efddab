"""Gives a custom function its arguments: one raw string, or values decoded from JSON and checked."""

import contextlib
import inspect
import sys
import typing
from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import Any

import orjson
from numpy.typing import NDArray

from tfue.errors import TfueError
from tfue.protocol.frames import Bytes, decode_text
from tfue.runtime.annotations import ArgumentError, admits_objects, convert_fields, match_names, resolve

Arguments = tuple[tuple[Any, ...], dict[str, Any]]

_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def parse_json(text: Bytes) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:  # It is not quoted, as errors reach the log.
        raise TfueError(f"The input is not valid JSON: {error}.") from None


class Parameters:
    """Of one bound method."""

    def __init__(self, function: Callable[..., Any], is_batched: bool) -> None:
        self.signature = _signature_of(function)
        every = self.signature.parameters.values()
        names = getattr(inspect.unwrap(function), "__globals__", {})
        named = [each for each in every if each.kind not in _VARIADIC]
        self.types = {each.name: resolve(each.annotation, names) for each in named}
        self.required = [each.name for each in named if each.default is Parameter.empty]
        self._first = next(iter(self.types), None)
        self._is_first_by_name = bool(named) and named[0].kind is Parameter.KEYWORD_ONLY
        self._takes_others = any(each.kind is Parameter.VAR_KEYWORD for each in every)
        self._takes_any_count = any(each.kind is Parameter.VAR_POSITIONAL for each in every)
        first_type = self.types[self._first] if self._first else Any
        can_stand_alone = self.required in ([], [self._first]) and (self._first or self._takes_any_count)
        if is_batched:  # There an annotation describes the stack, and only `list[str]` asks for the raw strings.
            self.types = dict.fromkeys(self.types, Any)
            self.takes_raw_text = bool(can_stand_alone) and typing.get_args(first_type) == (str,)
        else:
            self.takes_raw_text = bool(can_stand_alone) and _admits_raw_text(first_type)
        self._has_typed_options = any(each is not Any for each in list(self.types.values())[1:])
        is_alone = len(self.types) == 1 and not self._takes_others
        self._takes_one_object = is_alone and all(map(admits_objects, self.types.values()))

    def read(self, text: Bytes, tensors: Mapping[str, NDArray[Any]], is_json: bool) -> Arguments:
        """`is_json` says that even a plain parameter gets the value, as from Socket.IO. A tensor named "" is that."""
        if "" in tensors:
            return self._from_whole(tensors[""])
        if self.takes_raw_text and not (tensors or self._is_by_name(text) or (is_json and self._has_typed_options)):
            raw = parse_json(text) if is_json else decode_text(text)
            return ((), {self._first: raw}) if self._first and self._is_first_by_name else ((raw,), {})
        if not self.signature.parameters and not tensors and not (parse_json(text) if is_json else text):
            return (), {}
        return self._from_value(self._parse(text) if text else {}, tensors)

    def _is_by_name(self, text: Bytes) -> bool:
        """Whether a call of `f(text, other=1)` names its arguments. If not, the text is all for the first."""
        if len(self.types) < 2:
            return False
        try:
            value = orjson.loads(text)
        except orjson.JSONDecodeError:
            return False
        known = match_names(value, self.types) if isinstance(value, dict) else {}
        return bool(known) and (self._first in known.values() or not self.required or self._has_typed_options)

    def _parse(self, text: Bytes) -> Any:
        try:
            return orjson.loads(text)
        except orjson.JSONDecodeError as error:
            if len(self.types) == 1:  # Such as an enum's member, which no one would put in quotes.
                return decode_text(text)
            if not self.signature.parameters:
                raise ArgumentError("it takes no argument, but was given one.") from None
            raise ArgumentError(f"{self._how_to_call()}, but this is not valid JSON: {error}.") from None

    def _from_value(self, value: Any, tensors: Mapping[str, NDArray[Any]]) -> Arguments:
        if not isinstance(value, dict):
            if not tensors:
                return self._from_whole(value)
            raise ArgumentError(f"{self._how_to_call()}, since it is given tensors too.")
        if twice := value.keys() & tensors.keys():
            raise ArgumentError(f"the argument {min(twice)} is given both in the JSON and as a tensor.")
        if not self._takes_one_object or tensors or not (value or self.required):
            return self._by_name(value | dict(tensors))
        if len(value) == 1 and match_names(value, self.types):
            try:
                return self._by_name(value)
            except ArgumentError:
                with contextlib.suppress(ArgumentError):  # Its one field may have the parameter's name.
                    return self._from_whole(value)
                raise
        return self._from_whole(value)

    def _from_whole(self, value: Any) -> Arguments:
        """The one parameter's value or, for several, an array of theirs in order."""
        values = value if isinstance(value, list) and len(self.types) > 1 else [value]
        if not self.types and self._takes_any_count:
            return (value,), {}
        if len(values) > len(self.types):
            raise ArgumentError(f"it takes {len(self.types)} arguments, but was given {len(values)}.")
        return self._by_name(dict(zip(self.types, values, strict=False)))

    def _by_name(self, given: dict[str, Any]) -> Arguments:
        values = convert_fields(given, self.types, self.required, "the argument ", self._takes_others)
        return self._bound(values)

    def _bound(self, values: dict[str, Any]) -> Arguments:
        """By position where they can be, as a decorator's wrapper may take no keywords."""
        positional = []
        for parameter in self.signature.parameters.values():
            if parameter.kind > Parameter.POSITIONAL_OR_KEYWORD:
                break
            if parameter.name not in values and parameter.kind is not Parameter.POSITIONAL_ONLY:
                break
            positional.append(values.pop(parameter.name, parameter.default))
        return tuple(positional), values

    def _how_to_call(self) -> str:
        return f"it takes a JSON object with {', '.join(self.types) or 'its arguments'}"


def _signature_of(function: Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):  # Otherwise a name that is imported only for type checkers would raise.
        import annotationlib

        return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)
    return inspect.signature(function)


def _admits_raw_text(annotation: Any) -> bool:
    return annotation in (Any, object, str, str | None)
