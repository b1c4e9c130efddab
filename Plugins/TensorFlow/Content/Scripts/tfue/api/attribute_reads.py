"""Finds the attributes that a method reads from its object."""

import functools
from types import FunctionType

from tfue.api.fingerprints import Fingerprint, is_own_function, wrapped_by
from tfue.api.references import uses_of


class AttributeReads:
    """Those that it reads before it has surely set them, through the object's other methods and properties too."""

    def __init__(self, kind: type, method: FunctionType, variable: str) -> None:
        self.names: set[str] = set()
        self._kind = kind
        self._written: set[str] = set()
        self._follow(method, variable, is_certain=True)

    def _follow(self, method: FunctionType, variable: str, is_certain: bool) -> None:
        is_passed_on = False
        for use in uses_of(variable, method.__code__):
            if use.kind == "pass" or use.attribute == "__class__":
                is_passed_on = True
            elif use.kind == "read":
                self._read(use.attribute, is_certain and use.is_certain)
            elif is_certain and use.is_certain:
                self._written.add(use.attribute)
        if is_passed_on:  # Then any name in the code that the method can reach may be read.
            reached = Fingerprint(edits=None)
            reached.of_global(method)
            for name in sorted(reached.names_used):
                self._read(name, is_certain=False)

    def _read(self, name: str, is_certain: bool) -> None:
        if name in self.names or name in self._written:
            return
        self.names.add(name)
        for each in self._kind.__mro__:  # All of them, because of `super`.
            if method := _method_to_follow(vars(each).get(name)):
                self._follow(method, method.__code__.co_varnames[0], is_certain)


def _method_to_follow(member: object) -> FunctionType | None:
    """Not the plugin's methods: `callEvent` reads the component, but that does not change the loader's value."""
    method = member
    while inner := wrapped_by(method):
        method = inner
    if isinstance(member, staticmethod) or not isinstance(method, FunctionType) or not method.__code__.co_argcount:
        return None
    return method if is_own_function(method) or isinstance(member, property | functools.cached_property) else None
