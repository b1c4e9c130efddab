"""Schedules that move a game's exposed properties as training goes on."""

import bisect
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfue.training.settings import Section, SettingError, as_number, named, number, whole, wrong

Value = bool | float


@dataclass(frozen=True)
class Schedule:
    steps: tuple[int, ...]  # ascending
    values: tuple[Value, ...]
    is_linear: bool = False

    def at(self, step: int) -> Value:
        """The first value holds before the first point, and the last after the last."""
        if self.is_linear:
            return float(np.interp(step, self.steps, self.values))
        return self.values[max(bisect.bisect_right(self.steps, step) - 1, 0)]


def property_value(value: Any, key: str) -> Value:
    parsed = value if isinstance(value, bool) else as_number(value)
    if parsed is None:
        raise wrong(value, key, "a number, true or false")
    return parsed


_KINDS = Section({"linear": named(number()), "stages": named(property_value)})


def schedule(value: Any, key: str) -> Schedule:
    if not isinstance(value, dict):
        return Schedule((0,), (property_value(value, key),))
    kinds = _KINDS(value, key)
    if len(kinds) != 1 or not all(kinds.values()):
        raise SettingError(f"`{key}` needs either `linear` or `stages`, such as linear: {{0: 0.1, 50_000: 1}}.")
    [(kind, points)] = kinds.items()
    ordered = sorted((whole(0)(step, f"{key}.{kind}.{step}"), each) for step, each in points.items())
    steps, values = zip(*ordered, strict=True)
    return Schedule(steps, values, is_linear=kind == "linear")
