"""Finds a script's API object, its hooks in whichever spelling it uses, and its custom functions."""

import inspect
import re
from collections.abc import Callable
from types import ModuleType
from typing import Any

from tfue.api.base import TFPluginAPI
from tfue.errors import TfueError
from tfue.protocol.values import is_array

HOOKS = (
    "onSetup",
    "onJsonInput",
    "onTensorInput",
    "onFloatArrayInput",
    "onAudioInput",
    "onBeginTraining",
    "onStopTraining",
    "onSaveModel",
    "onLoadModel",
)
SNAKE_CASE = {hook: re.sub("([A-Z])", r"_\1", hook).lower() for hook in HOOKS}

# The names of 2017, with the count of arguments that each takes.
_FIRST_NAMES = {
    "onSetup": ("setup", 0),
    "onJsonInput": ("runJsonInput", 1),
    "onBeginTraining": ("train", 0),
    "onStopTraining": ("stop", 0),
}
_FLAG_SPELLINGS = {"shouldStop": ("should_stop", "shouldstop"), "shouldRetrain": ("should_retrain",)}


def create_api(module: ModuleType) -> Any:
    factory = getattr(module, "getApi", None) or getattr(module, "get_api", None)
    if not callable(factory):
        raise TfueError(f"{module.__file__} has no getApi(). End it with: def getApi(): return MyClass.getInstance()")
    api = factory()
    if api is None or isinstance(api, type):
        raise TfueError(f"getApi() in {module.__file__} returned {api}. It must return MyClass.getInstance().")
    return api


def find_hooks(api: Any) -> dict[str, Callable[..., Any]]:
    """Each hook under its camelCase name. The object need not derive from TFPluginAPI."""
    own = {hook: name for hook in HOOKS if (name := _nearest_definition(api, (hook, SNAKE_CASE[hook])))}
    for name in own.values():
        _refuse_async(getattr(api, name), name)
    if not own:  # Otherwise a method named `train` or `stop` is the script's own business.
        own = {
            hook: name
            for hook, (name, count) in _FIRST_NAMES.items()
            if callable(method := getattr(type(api), name, None)) and _accepts(method, count + 1)
        }
        return {
            hook: _bound(api, getattr(type(api), own[hook])) if hook in own else _default(api, hook) for hook in HOOKS
        }
    return {hook: _late_bound(api, own[hook]) if hook in own else _default(api, hook) for hook in HOOKS}


def call_function(api: Any, name: str, argument: object) -> Any:
    """Only the script's own public methods can be called. One that takes no argument is not given an empty one."""
    kind = type(api)
    if not _is_method(kind, name):
        known = ", ".join(each for each in dir(kind) if _is_method(kind, each) and not hasattr(TFPluginAPI, each))
        raise TfueError(f'There is no public function "{name}". The script has: {known or "none"}.')
    function = getattr(api, name)
    _refuse_async(function, name)
    is_empty = not (is_array(argument) or argument)
    return function() if is_empty and not _accepts(function, 1) else function(argument)


def set_flag(api: Any, flag: str, value: bool) -> None:
    """In every spelling, since a subclass may have declared one itself."""
    for name in (flag, *_FLAG_SPELLINGS[flag]):
        if not callable(getattr(api, name, None)):
            setattr(api, name, value)


def _refuse_async(function: object, name: str) -> None:
    if inspect.iscoroutinefunction(function):
        raise TfueError(
            f"{name} is `async def`, so nothing would run it. Make it a plain `def` that calls asyncio.run."
        )


def _is_method(kind: type, name: str) -> bool:
    """Not a callable that the script merely holds, such as its model."""
    is_own = not name.startswith("_") and _nearest_definition(kind, (name,))
    return bool(is_own) and callable(getattr(kind, name)) and hasattr(inspect.getattr_static(kind, name), "__get__")


def _nearest_definition(owner: Any, names: tuple[str, ...]) -> str | None:
    classes = (owner if isinstance(owner, type) else type(owner)).__mro__
    places = [getattr(owner, "__dict__", {}), *(vars(each) for each in classes if each is not TFPluginAPI)]
    return next((name for place in places for name in names if name in place), None)


def _accepts(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    return True


def _bound(api: Any, function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: function(api, *arguments)


def _default(api: Any, hook: str) -> Callable[..., Any]:
    return _bound(api, getattr(TFPluginAPI, hook))


def _late_bound(api: Any, name: str) -> Callable[..., Any]:
    return lambda *arguments: getattr(api, name)(*arguments)
