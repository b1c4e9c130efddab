"""Notices a change to anything but the weights that a model's answer may depend on."""

from collections.abc import Callable, Iterable
from functools import partial
from operator import call, getitem, is_not
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfue.inference.reachable import SCALARS, Reachable

HasChanged = Callable[[], bool]


class Attributes:
    """A snapshot of what is `Reachable`.

    `watch_tensor` gives a test for a tensor that may be written to in place. `last_assignment` gives a new object after
    each assignment to one of the framework's own layers, if the framework can tell.
    """

    def __init__(
        self,
        layers: Iterable[Any],
        is_layer: Callable[[Any], bool],
        roots: Iterable[Any] = (),
        watch_tensor: Callable[[Any], HasChanged | None] = lambda _: None,
        last_assignment: Callable[[], object] | None = None,
    ) -> None:
        found = Reachable(layers, roots, is_layer)
        self._entries, self._assigned = found.entries, found.assigned
        self._contents = [test for leaf in found.leaves if (test := _watch_contents(leaf) or watch_tensor(leaf))]
        noted = found.frameworks_tables if last_assignment else set()
        self._tests = [*_watch_tables(found, lambda table: id(table) not in noted), *self._contents]
        if last_assignment:
            self._tests.append(_only_after(last_assignment, _watch_tables(found, lambda table: id(table) in noted)))

    def may_have_changed(self) -> bool:
        """Runs before every prediction, so its loops are in C. Any new attribute counts, even `fit`'s history."""
        try:
            return any(map(call, self._tests))
        except LookupError:
            return True

    def differ_from(self, newer: "Attributes") -> bool:
        if self._entries.keys() != newer._entries.keys() or any(map(call, self._contents)):
            return True
        return any(not _are_same(entry.value, newer._entries[place].value) for place, entry in self._entries.items())

    def were_set_from_outside(self, newer: "Attributes") -> bool:
        """Whether an attribute with a number or a string has changed that the model's own call does not set."""
        return any(
            isinstance(old.value, SCALARS) and old.value is not None and not _are_same(old.value, new.value)
            for place, old in self._entries.items()
            if isinstance(old.key, str) and old.key not in self._assigned
            if place[0] != id(old.table)  # not a dict's item, which the call could set unseen
            if (new := newer._entries.get(place))
        )


def _watch_tables(found: Reachable, is_wanted: Callable[[Any], bool]) -> list[HasChanged]:
    entries = [entry for entry in found.entries.values() if is_wanted(entry.table)]
    tables = [entry.table for entry in entries]
    keys = [entry.key for entry in entries]
    values = [entry.value for entry in entries]
    sized = [table for table, _ in found.lengths if is_wanted(table)]
    lengths = [length for table, length in found.lengths if is_wanted(table)]

    def have_changed() -> bool:
        return list(map(len, sized)) != lengths or any(map(is_not, map(getitem, tables, keys), values))

    return [have_changed] if tables or sized else []


def _only_after(last_assignment: Callable[[], object], tests: list[HasChanged]) -> HasChanged:
    checked = None

    def have_changed() -> bool:
        nonlocal checked
        if (last := last_assignment()) is not checked:
            if any(map(call, tests)):
                return True
            checked = last
        return False

    return have_changed


def _are_same(old: Any, new: Any) -> bool:
    return old is new or (isinstance(old, SCALARS) and type(old) is type(new) and repr(old) == repr(new))


def _watch_contents(value: Any) -> HasChanged | None:
    if isinstance(value, set):
        return partial(frozenset(value).__ne__, value)
    if isinstance(value, np.ndarray):
        return partial(_array_has_changed, value, value.shape, value.tobytes())
    return None


def _array_has_changed(array: NDArray[Any], shape: tuple[int, ...], contents: bytes) -> bool:
    if array.shape != shape:
        return True
    if array.flags.c_contiguous and array.dtype.kind in "buif":
        return not contents.startswith(array.data)  # memcmp, with no copy
    return array.tobytes() != contents
