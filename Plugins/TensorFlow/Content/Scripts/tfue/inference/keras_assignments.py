"""Notes each assignment to an attribute of a Keras layer, so that layers need comparing only after one."""

import functools
from collections.abc import Callable
from typing import Any

_last_assignment = object()  # A new object after each one. Unlike a count, it needs no lock.


def last_assignment() -> object:
    return _last_assignment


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
        try:
            assign(*arguments)
        finally:
            _last_assignment = object()

    return noted
