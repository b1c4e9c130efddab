"""Moves a game's exposed properties as training goes on: by the step count, or as the agents' returns rise."""

import bisect
from collections import deque
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from tfue.errors import TfueError
from tfue.rl.episodes import Episode
from tfue.rl.properties import Distribution, PropertySetting, Value, typical
from tfue.rl.settings import property_value
from tfue.settings import Reader, Section, SettingError, list_of, named, number, suggestion, text, whole


@dataclass(frozen=True)
class Schedule:
    steps: tuple[int, ...]  # ascending
    values: tuple[PropertySetting, ...]
    is_linear: bool = False

    def at(self, step: int) -> PropertySetting:
        """The first value holds before the first point, and the last after the last."""
        if self.is_linear:
            return float(np.interp(step, self.steps, [typical(each) for each in self.values]))
        return self.values[max(bisect.bisect_right(self.steps, step) - 1, 0)]

    def as_document(self) -> dict[str, Any]:
        points = dict(zip(self.steps, map(_as_document, self.values), strict=True))
        return {"linear" if self.is_linear else "stages": points}


@dataclass(frozen=True)
class Lessons:
    """A lesson ends once the mean return of its latest `min_episodes` episodes reaches its threshold."""

    values: tuple[PropertySetting, ...]
    thresholds: tuple[float, ...]  # for all but the last
    min_episodes: int = 100
    group: str | None = None  # whose returns count. None: the game has only one

    def as_document(self) -> dict[str, Any]:
        lessons = [{"value": _as_document(value)} for value in self.values]
        for lesson, threshold in zip(lessons, self.thresholds, strict=False):
            lesson["until_return"] = threshold
        return {"lessons": lessons, "min_episodes": self.min_episodes} | ({"group": self.group} if self.group else {})


Plan = Schedule | Lessons


class Curriculum:
    """Where each property's plan stands. `lessons` is the state that a checkpoint keeps."""

    def __init__(self, plans: Mapping[str, Plan], lessons: Mapping[str, int] | None = None) -> None:
        self._plans = plans
        self._by_return = {name: each for name, each in plans.items() if isinstance(each, Lessons)}
        self.lessons = {
            name: min((lessons or {}).get(name, 0), len(each.thresholds)) for name, each in self._by_return.items()
        }
        self._returns = {name: deque[float](maxlen=each.min_episodes) for name, each in self._by_return.items()}
        self._renewed: dict[str, set[Hashable]] = {}  # the agents whose episodes from an earlier lesson have ended

    def require_groups(self, groups: list[str]) -> None:
        for name, each in self._by_return.items():
            if each.group not in groups and (each.group or len(groups) > 1):
                advice = suggestion(each.group or "", groups)
                raise TfueError(f"`curriculum.{name}.group` must name the group whose returns count. {advice}")

    def properties_at(self, step: int) -> dict[str, PropertySetting]:
        return {
            name: each.at(step) if isinstance(each, Schedule) else each.values[self.lessons[name]]
            for name, each in self._plans.items()
        }

    def final_properties(self) -> dict[str, Value]:
        """Where the plans end, with a typical value for each that is drawn at random."""
        return {name: typical(each.values[-1]) for name, each in self._plans.items()}

    def unfinished_at(self, step: int) -> dict[str, Value]:
        """The typical value of each property that has not yet come to its final one."""
        final = self.final_properties()
        return {name: typical(each) for name, each in self.properties_at(step).items() if typical(each) != final[name]}

    def trials(self) -> list[dict[str, Value]]:
        """Every value that the plans reach, or the two ends of a range. Set first, they show any that is refused."""
        settings = [(name, setting) for name, each in self._plans.items() for setting in each.values]
        return [
            {name: value}
            for name, each in settings
            for value in (each.extremes if isinstance(each, Distribution) else [each])
        ]

    def record(self, episodes: Iterable[Episode]) -> list[str]:
        """Takes an iteration's episodes, and gives the properties that have moved on to their next lesson."""
        for episode in episodes:
            agent = episode.group, episode.row
            for name, each in self._by_return.items():
                if each.group not in (None, episode.group):
                    continue
                if name not in self._renewed or agent in self._renewed[name]:
                    self._returns[name].append(episode.total_reward)
                else:
                    self._renewed[name].add(agent)
        passed = [name for name in self._by_return if self._has_passed(name)]
        for name in passed:
            self.lessons[name] += 1
            self._returns[name].clear()
            self._renewed[name] = set()
        return passed

    def _has_passed(self, name: str) -> bool:
        each, returns, lesson = self._by_return[name], self._returns[name], self.lessons[name]
        return (
            lesson < len(each.thresholds)
            and len(returns) == each.min_episodes
            and fmean(returns) >= each.thresholds[lesson]
        )


_DISTRIBUTIONS = {"uniform": list_of(number()), "normal": list_of(number()), "choice": list_of(property_value)}


def _only_entry(section: dict[str, Any], key: str, kinds: Iterable[str]) -> tuple[Any, Any]:
    if len(section) != 1 or not all(section.values()):
        raise SettingError(f"`{key}` needs exactly one of these, and not empty: {', '.join(kinds)}.")
    return next(iter(section.items()))


def _setting(value: Any, key: str) -> PropertySetting:
    if not isinstance(value, dict):
        return property_value(value, key)
    kind, numbers = _only_entry(Section(_DISTRIBUTIONS)(value, key), key, _DISTRIBUTIONS)
    if kind == "uniform" and (len(numbers) != 2 or numbers[0] > numbers[1]):
        raise SettingError(f"`{key}.uniform` must be [lowest, highest], but is {numbers}.")
    if kind == "normal" and (len(numbers) != 2 or numbers[1] < 0):
        raise SettingError(f"`{key}.normal` must be [mean, deviation], but is {numbers}.")
    return Distribution(kind, tuple(numbers))


def _as_document(setting: PropertySetting) -> Any:
    return {setting.kind: list(setting.parameters)} if isinstance(setting, Distribution) else setting


def schedule_of(linear: Reader[float], stage: Reader[PropertySetting]) -> Reader[Schedule]:
    """Reads `linear` or `stages`, with these readers for the values of their points."""
    kinds = {"linear": named(linear), "stages": named(stage)}

    def read(value: Any, key: str) -> Schedule:
        kind, points = _only_entry(Section(kinds)(value, key), key, kinds)
        ordered = {whole(0)(step, f"{key}.{kind}.{step}"): each for step, each in points.items()}
        if len(ordered) < len(points):
            raise SettingError(f"`{key}.{kind}` has two points for one step.")
        steps = tuple(sorted(ordered))
        return Schedule(steps, tuple(ordered[step] for step in steps), is_linear=kind == "linear")

    return read


_LESSON = Section({"value": _setting, "until_return": number()}, required=["value"])
_LESSONS = Section({"lessons": list_of(_LESSON), "min_episodes": whole(1, 10**6), "group": text})
_PLAN_KINDS = ("linear", "stages", "lessons", *_DISTRIBUTIONS)


def plan(value: Any, key: str) -> Plan:
    """Reads one property's entry under `curriculum`."""
    if not isinstance(value, dict) or value.keys() & _DISTRIBUTIONS:
        return Schedule((0,), (_setting(value, key),))
    if "lessons" not in value:
        if not value.keys() & _PLAN_KINDS:
            raise SettingError(f"`{key}` needs a kind. {suggestion(str(next(iter(value), '')), _PLAN_KINDS)}")
        return schedule_of(number(), _setting)(value, key)
    section = _LESSONS(value, key)
    lessons = section.pop("lessons")
    if lessons and "until_return" in lessons[-1]:
        raise SettingError(f"The last of `{key}.lessons` lasts to the end of the run, so remove its `until_return`.")
    if not lessons or not all("until_return" in each for each in lessons[:-1]):
        raise SettingError(f"`{key}.lessons` must be a list in which every lesson but the last has `until_return`.")
    return Lessons(
        tuple(each["value"] for each in lessons), tuple(each["until_return"] for each in lessons[:-1]), **section
    )
