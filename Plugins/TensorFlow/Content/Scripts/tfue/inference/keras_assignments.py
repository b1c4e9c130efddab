"""Notes each assignment to an attribute of a Keras layer, so that layers need comparing only after one."""

import functools
from collections.abc import Callable
from typing import Any

_last_assignment = object()  # A new object after each one. Unlike a count, it needs no lock.
_under_way: set[object] = set()  # Another thread can see an assignment's value before the assignment has returned.


def last_assignment() -> object:
    return object() if _under_way else _last_assignment


def note_assignments(layer: Any) -> None:
    """From now on, for every layer of the same release of Keras."""
    _note_on([kind for kind in type(layer).__mro__ if kind.__name__ == "Layer"][-1])


@functools.cache
def _note_on(base: type) -> None:
    for name in ("__setattr__", "__delattr__"):
        setattr(base, name, _noting(getattr(base, name)))


def _noting(assign: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(assign)
    def noted(*arguments: Any) -> None:
        global _last_assignment
        _under_way.add(this_assignment := object())
        try:
            assign(*arguments)
        finally:
            _last_assignment = this_assignment
            _under_way.discard(this_assignment)

    return noted
