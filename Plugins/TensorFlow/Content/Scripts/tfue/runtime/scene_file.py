"""Reads the scene file of `tfue play --scene` and `load_script`. player/scene/Level.h takes what this gives."""

import difflib
import graphlib
import json
import math
import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import orjson

from tfue.errors import UsageError
from tfue.packages.files import decode_saved
from tfue.protocol.values import to_json

SceneSource = str | os.PathLike[str] | Mapping[str, Any]

MOST_ACTORS = 100_000
_MOST_BYTES = 64 << 20
_DEEPEST_VALUE = 64

# Those of player/scene/EngineClasses.cpp.
ACTOR_CLASSES = ("Actor", "Pawn", "Character", "StaticMeshActor")
COMPONENT_CLASSES = ("ActorComponent", "SceneComponent", "PrimitiveComponent", "SphereComponent", "StaticMeshComponent")
OTHER_CLASSES = (
    *("Object", "Class", "World", "TensorFlowComponent", "BlueprintFunctionLibrary"),
    *("GameplayStatics", "KismetSystemLibrary", "KismetMathLibrary"),
)

_AXES = {"location": "xyz", "rotation": ("roll", "pitch", "yaw"), "scale": "xyz", "velocity": "xyz"}
_SETTINGS = ("scale", "velocity", "radius", "mass", "speed", "tags", "properties")
_DECLARE = 'Declare a class of your own under "classes"'


class _Mistake(Exception):
    pass


def read_scene(source: SceneSource) -> bytes:
    """The scene of a file or a dict, checked and completed, as JSON. Raises UsageError, naming the place."""
    name = "the scene" if isinstance(source, Mapping) else os.fspath(source)
    try:
        if not isinstance(source, Mapping) and Path(source).stat().st_size > _MOST_BYTES:
            raise _Mistake(f"it is over {_MOST_BYTES >> 20} MiB")
        content = to_json(source) if isinstance(source, Mapping) else Path(source).read_bytes()
        scene = json.loads(decode_saved(content), object_pairs_hook=_without_repeats)
        return orjson.dumps(_Reader().scene(scene))
    except (OSError, ValueError, RecursionError, orjson.JSONEncodeError, _Mistake) as error:
        cause = str(getattr(error, "strerror", None) or error)
        if isinstance(error, json.JSONDecodeError):
            cause += ". JSON has no comments, and no comma after a last item"
        raise UsageError(f"Cannot read {name}: {cause}{'' if cause.endswith('?') else '.'}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _refuse_repeats([key for key, _ in pairs], "an object has the key")
    return dict(pairs)


def _refuse_repeats(names: list[str], what: str) -> None:
    seen = set()
    for name in names:
        if name.lower() in seen:
            raise _Mistake(f'{what} "{name}" twice')
        seen.add(name.lower())


def _typed(value: Any, kind: type, where: str) -> Any:
    if not isinstance(value, kind) or value == "":
        wanted = {"dict": "an object", "list": "a list", "str": "a name"}[kind.__name__]
        raise _Mistake(f"{where} must be {wanted}, not {json.dumps(value):.60}")
    return value


def _one_of(name: Any, known: Collection[str], where: str, advice: str = "") -> str:
    """As `known` spells it. `advice` is for a name that is like none of them."""
    spellings = {each.lower(): each for each in known}
    if (lower := _typed(name, str, where).lower()) not in spellings:
        near = difflib.get_close_matches(lower, spellings, 1)
        advice = advice or f"It can be: {', '.join(list(known)[:20])}"
        hint = f"Did you mean {spellings[near[0]]}?" if near else advice
        raise _Mistake(f'{where} cannot be "{name:.60}". {hint}')
    return spellings[lower]


def _fields(value: Any, known: Collection[str], where: str) -> dict[str, Any]:
    fields = {key: each for key, each in _typed(value, dict, where).items() if not key.startswith(("_", "$schema"))}
    return {_one_of(key, known, f"a key of {where}"): each for key, each in fields.items()}


def _number(value: Any, where: str, least: float = -math.inf) -> float:
    if type(value) not in (int, float) or not (least <= value and abs(value) < 1e15):
        limit = f" of at least {least:g}" if least > -math.inf else ""
        raise _Mistake(f"{where} must be a number{limit}, not {json.dumps(value):.60}")
    return value


def _triple(value: Any, axes: Collection[str], where: str, least: float = -math.inf) -> list[float]:
    if isinstance(value, dict) and len(fields := _fields(value, list(axes), where)) == 3:
        value = [fields[axis] for axis in axes]
    if not isinstance(value, list) or len(value) != 3:
        raise _Mistake(f"{where} must be three numbers ({', '.join(axes)}), not {json.dumps(value):.60}")
    return [_number(each, where, least) for each in value]


def _items(fields: dict[str, Any], key: str, where: str) -> Iterator[tuple[Any, str]]:
    for index, each in enumerate(_typed(fields.get(key, []), list, f"{where}{key}")):
        yield each, f"{where}{key}[{index}]"


def _kind_of(value: Any) -> type:
    if value is None or (isinstance(value, dict) and "$actor" in value):
        return object
    return float if type(value) is int else type(value)


def _parents_first(classes: dict[str, Any]) -> list[str]:
    spellings, graph = {name.lower(): name for name in classes}, {}
    for name, fields in classes.items():
        parents = [each for key, each in _typed(fields, dict, f"classes.{name}").items() if key.lower() == "parent"]
        graph[name] = [spellings[parent] for each in parents if (parent := str(each).lower()) in spellings]
    try:
        return list(graphlib.TopologicalSorter(graph).static_order())
    except graphlib.CycleError as error:
        raise _Mistake(f"the class {error.args[1][0]} is its own ancestor") from None


class _Reader:
    def __init__(self) -> None:
        self._actor_classes = list(ACTOR_CLASSES)
        self._component_classes = list(COMPONENT_CLASSES)
        self._events: dict[str, list[str]] = {}
        self._properties: dict[str, dict[str, Any]] = {}
        self._references: list[tuple[dict[str, Any], str]] = []

    def scene(self, value: Any) -> dict[str, Any]:
        fields = _fields(value, ("actors", "classes", "bounds"), "the scene")
        declared = _typed(fields.get("classes", {}), dict, "classes")
        _refuse_repeats([*ACTOR_CLASSES, *COMPONENT_CLASSES, *OTHER_CLASSES, *declared], "there is a class named")
        scene: dict[str, Any] = {"classes": [self._class(name, declared[name]) for name in _parents_first(declared)]}
        if len(actors := list(_items(fields, "actors", ""))) > MOST_ACTORS:
            raise _Mistake(f"it has {len(actors)} actors, and the limit is {MOST_ACTORS}")
        scene["actors"] = [self._actor(each, where, index) for index, (each, where) in enumerate(actors)]
        names = [actor["name"] for actor in scene["actors"]]
        _refuse_repeats(names, "there is an actor named")
        spellings = {name.lower(): name for name in names}
        for reference, where in self._references:
            name = _typed(reference["$actor"], str, where)
            reference["$actor"] = spellings.get(name.lower()) or _one_of(name, names, f"the actor in {where}")
        if "bounds" in fields:
            scene["bounds"] = _triple(fields["bounds"], "xyz", "bounds", 0)
        return scene

    def _class(self, name: str, value: Any) -> dict[str, Any]:
        where = f"classes.{_typed(name, str, 'a key of classes')}"
        fields = _fields(value, ("parent", "functions", "events", *_SETTINGS), where)
        known = [*self._actor_classes, *self._component_classes]
        parent = _one_of(fields.get("parent", "Actor"), known, f"{where}.parent", _DECLARE)
        (self._actor_classes if parent in self._actor_classes else self._component_classes).append(name)
        events = [_typed(each, str, place) for each, place in _items(fields, "events", f"{where}.")]
        self._events[name] = [*self._events.get(parent, []), *events]
        functions = {
            key: self._function(each, self._events[name], f"{where}.functions.{key}")
            for key, each in _typed(fields.get("functions", {}), dict, f"{where}.functions").items()
        }
        settings = self._settings(fields, parent, where)
        own = {key.lower(): each for key, each in settings["properties"].items()}
        self._properties[name] = self._properties.get(parent, {}) | own
        return {"name": name, "parent": parent, "events": events, "functions": functions} | settings

    def _function(self, value: Any, events: list[str], where: str) -> dict[str, Any]:
        fields = _fields(value, ("parameters", "returns", "out", "fires"), where)
        outputs = [
            *([fields["returns"]] if "returns" in fields else []),
            *_typed(fields.get("out", []), list, f"{where}.out"),
        ]
        return {
            "parameters": self._value(
                _typed(fields.get("parameters", {}), dict, f"{where}.parameters"), where, may_refer=False
            ),
            "outputs": self._value(outputs, where, may_refer=False),
            "returns": "returns" in fields,
            "fires": _one_of(fields["fires"], events, f"{where}.fires", "Add it to the class's events")
            if "fires" in fields
            else "",
        }

    def _actor(self, value: Any, where: str, index: int) -> dict[str, Any]:
        fields = _fields(value, ("name", "class", "location", "rotation", "components", *_SETTINGS), where)
        kind = _one_of(
            fields.get("class", "Actor" if index else "Pawn"), self._actor_classes, f"{where}.class", _DECLARE
        )
        components = [self._component(each, place) for each, place in _items(fields, "components", f"{where}.")]
        name = _typed(fields.get("name", f"{kind}{index}"), str, f"{where}.name")
        return {"name": name, "class": kind, "components": components} | self._settings(fields, kind, where)

    def _component(self, value: Any, where: str) -> dict[str, Any]:
        fields = _fields(value, ("name", "class", "properties"), where)
        kind = _one_of(fields.get("class", "ActorComponent"), self._component_classes, f"{where}.class", _DECLARE)
        name = _typed(fields.get("name", kind), str, f"{where}.name")
        return {"name": name, "class": kind} | self._settings(fields, kind, where)

    def _settings(self, fields: dict[str, Any], kind: str, where: str) -> dict[str, Any]:
        settings: dict[str, Any] = {
            key: _triple(fields[key], axes, f"{where}.{key}") for key, axes in _AXES.items() if key in fields
        }
        for key, least in (("radius", 0), ("speed", 0), ("mass", 0.001)):
            if key in fields:
                settings[key] = _number(fields[key], f"{where}.{key}", least)
        place = f"{where}.properties"
        settings["properties"] = self._value(_typed(fields.get("properties", {}), dict, place), place, may_refer=True)
        for key, each in settings["properties"].items():
            if _kind_of(each) != _kind_of(inherited := self._properties.get(kind, {}).get(key.lower(), each)):
                raise _Mistake(
                    f"{place}.{key} must be of the type that {kind} gives it, as in {json.dumps(inherited):.60}"
                )
        if "tags" in fields:
            settings["properties"]["Tags"] = [_typed(tag, str, at) for tag, at in _items(fields, "tags", f"{where}.")]
        return settings

    def _value(self, value: Any, where: str, may_refer: bool, depth: int = 0) -> Any:
        if depth > _DEEPEST_VALUE:
            raise _Mistake(f"{where:.80} is nested over {_DEEPEST_VALUE} deep")
        if isinstance(value, float) and not math.isfinite(value):
            raise _Mistake(f"{where} cannot be {value}")
        if isinstance(value, dict) and may_refer and depth and list(value) == ["$actor"]:
            self._references.append((value, where))
        elif isinstance(value, dict | list):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                if str(key).startswith("$"):
                    raise _Mistake(f'{where} has the key "{key}". Only a property can be {{"$actor": NAME}}')
                self._value(each, f"{where}.{key}", may_refer, depth + 1)
        return value
