"""Runs a class that was written for UnrealEnginePython, whose hooks and events go by other names."""

import inspect
from collections.abc import Callable
from typing import Any

from tfue.api.base import TFPluginAPI


def _is_engine_script(kind: type, has_hooks: bool) -> bool:
    """Otherwise a method named `tick` or `begin_play` may be a custom function, which a Blueprint calls."""
    own = [base for base in kind.__mro__ if base is not TFPluginAPI]
    methods = [each for base in own for each in vars(base).values() if inspect.isfunction(each)]
    names = {name for each in methods for name in each.__code__.co_names}
    if "uobject" in names and "tf_component" not in names:
        return True
    is_plain = not (has_hooks or issubclass(kind, TFPluginAPI) or "tf_component" in names)
    return is_plain and hasattr(kind, "begin_play")


def engine_hooks(api: Any, has_hooks: bool) -> dict[str, tuple[str, Callable[..., Any]]]:
    """Each of our hooks that the script has under the old name, with that name."""
    kind = type(api)
    found = [name for name in ("begin_play", "tick", "end_play") if callable(getattr(kind, name, None))]
    if not found or not _is_engine_script(kind, has_hooks):
        return {}

    def set_up() -> Any:
        _bind_events(api)
        return api.begin_play() if "begin_play" in found else None

    def stop() -> Any:
        return api.end_play(None) if getattr(api.tf_component, "has_ended", False) else None

    hooks: dict[str, tuple[str, Callable[..., Any]]] = {"onSetup": ("begin_play", set_up)}
    if "tick" in found:
        hooks["onTick"] = "tick", lambda seconds: api.tick(seconds)
    if "end_play" in found:
        hooks["onStopTraining"] = "end_play", stop
    return hooks


def _bind_events(api: Any) -> None:
    """`on_actor_hit` gets the owner's OnActorHit, unless the script binds events itself."""
    kind, scene = type(api), api.tf_component.scene
    methods = {
        name: each for name, each in inspect.getmembers(kind, inspect.isfunction) if not hasattr(TFPluginAPI, name)
    }
    handlers = {name.replace("_", ""): name for name in methods if name.startswith("on_")}
    if not handlers or any("bind_event" in each.__code__.co_names for each in methods.values()):
        return
    owner = scene.world and scene.component.get_owner()
    for event in owner.events() if owner else ():
        if name := handlers.get(event.lower()):
            owner.bind_event(event, getattr(api, name))
