"""An engine object's Blueprint properties, functions and events."""

import contextlib
import difflib
import functools
import json
import shlex
from collections.abc import Callable, Hashable
from typing import Any

from tfue.api.scene.errors import DestroyedError, PlayEndedError, PropertyError, SceneError
from tfue.api.scene.handles import Handle

_PROPERTY, _FUNCTION, _EVENT = range(3)  # The core's numbers for the kinds of member.
_NOT_HERE = "If it is a method of UnrealEnginePython's, docs/reference/migration.md has its replacement."


class Reflected(Handle):
    __slots__ = ()

    def get_name(self) -> str:
        return self._name

    def is_valid(self) -> bool:
        """False once it has been destroyed or collected, or its play has ended."""
        try:
            self._client().ask("find", self)
        except (DestroyedError, PlayEndedError):
            return False
        return True

    # Properties.

    def get_property(self, name: str, index: int | None = None) -> Any:
        """`index` picks an element of an array."""
        client = self._client()
        watched = client.ticks.values([self._id], name) if client.ticks.is_inside else None
        value = watched[0] if watched else client.ask("get", self, name, refusal=PropertyError)
        return client.decode(value if index is None else value[index], keeps_dicts=self._is_own)

    def set_property(self, name: str, value: object) -> None:
        """Does not wait, so a failure is an OnError. Outside onTick, a write to the script's own component does."""
        client = self._client()
        client.ticks.forget_values([self._id], name)
        client.bindings.tags.pop(self._id, None)
        if self._is_own and not client.ticks.is_inside:
            client.ask("set", self, name, value, refusal=PropertyError)
        else:
            client.tell("set", self, name, value)

    def properties(self) -> list[str]:
        return self._members(_PROPERTY)

    def functions(self) -> list[str]:
        return self._members(_FUNCTION)

    def events(self) -> list[str]:
        return self._members(_EVENT)

    def has_property(self, name: str) -> bool:
        return name.lower() in map(str.lower, self.properties())

    def _members(self, wanted: int) -> list[str]:
        return [name for name, kind in self._client().ask("members", self).items() if kind == wanted]

    def _check_property(self, name: str) -> None:
        """Raises if there is none. It waits only once for each class."""
        client = self._client()
        if (form := (self._class_key(), name, "property")) not in client.play.proven:
            client.ask("get", self, name, refusal=PropertyError)
            client.play.proven.add(form)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Debuggers, copy and numpy probe for these.
            raise AttributeError(name)
        client = self._client()
        if (key := (self._class_key(), name)) not in client.play.functions:
            watched = client.ticks.values([self._id], name) if client.ticks.is_inside else None
            if (found := watched or self._ask_for_attribute(name)) != "function":
                return client.decode(found[0], keeps_dicts=self._is_own)
            client.play.functions.add(key)
        return functools.partial(self.call_function, name)

    def _ask_for_attribute(self, name: str) -> Any:
        try:
            return self._client().ask("attribute", self, name, refusal=PropertyError)
        except PropertyError as error:
            if not (name.islower() and "_" in name) or "Did you mean" in str(error):
                raise
            near = difflib.get_close_matches(name, dir(type(self)), 1, 0.85)
            hint = f"Did you mean {near[0]}?" if near else _NOT_HERE
            raise PropertyError(f"{error} {hint}") from None

    def __dir__(self) -> list[str]:
        """With the engine's properties, for a debugger to show."""
        names = [name for name in dir(type(self)) if not name.startswith("_")]
        with contextlib.suppress(SceneError):
            names += self.properties() if self._kind != "class" else []
        return names

    def __setattr__(self, name: str, value: object) -> None:
        if name in Handle.__slots__:
            object.__setattr__(self, name, value)
        else:
            self.set_property(name, value)

    # Functions.

    def call_function(self, name: str, /, *arguments: object, **keywords: object) -> Any:
        """Gives the return value. If there are out parameters, it gives a tuple of that, if any, and them.

        A function that gives nothing is waited for only the first time that it gets arguments of these types.
        """
        self._client().ticks.forget_object(self._id)
        self._client().bindings.tags.pop(self._id, None)
        return self._call(name, *arguments, **keywords)

    def _call(self, name: str, /, *arguments: object, **keywords: object) -> Any:
        return self._request_call("call", name, arguments, keywords)

    def _hold(self, name: str, *arguments: object) -> None:
        """Inside onTick, the game repeats the call in each frame until the next tick."""
        self._request_call("hold" if self._client().ticks.is_inside else "call", name, arguments, {})

    def _request_call(self, verb: str, name: str, arguments: tuple[object, ...], keywords: dict[str, object]) -> Any:
        client = self._client()
        types = (*map(_type_of, arguments), *((key, _type_of(value)) for key, value in keywords.items()))
        outputs = client.ask_until_proven((self._class_key(), name, types), verb, self, name, arguments, keywords)
        if not outputs:
            return None
        return client.decode(outputs[0]) if isinstance(outputs, list) else tuple(client.decode(outputs["all"]))

    def call(self, command: str) -> None:
        """Calls a function with arguments in one string, as in `call("Heal 25 potion")`."""
        if not (words := shlex.split(command)):
            raise SceneError("call takes a function's name and its arguments, and got an empty string.")
        self.call_function(words[0], *map(_parse_word, words[1:]))

    # Events.

    def bind_event(self, name: str, callback: Callable[..., object]) -> None:
        """The callback gets the event's arguments. It runs on the script's worker, a little after the event."""
        self._client().bindings.bind(self, name, callback)

    def unbind_event(self, name: str, callback: Callable[..., object] | None = None) -> None:
        """Without a callback, all of this script's."""
        self._client().bindings.unbind(self, name, callback)


def _type_of(argument: object) -> Hashable:
    return argument._class_key() if isinstance(argument, Handle) else type(argument).__name__


def _parse_word(word: str) -> object:
    with contextlib.suppress(ValueError):
        return json.loads(word.lower() if word in ("True", "False") else word)
    return word
