"""Finds a script's API object, its hooks in whichever spelling it uses, and its custom functions."""

import difflib
import functools
import inspect
import re
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, NoReturn

from tfue.api.base import TFPluginAPI
from tfue.api.batching import is_batched
from tfue.api.component import Component, LogLevel
from tfue.errors import TfueError
from tfue.runtime.arguments import Parameters
from tfue.runtime.engine_scripts import engine_hooks

INPUT_HOOKS = ("onJsonInput", "onTensorInput", "onFloatArrayInput", "onAudioInput", "onUtterance")
_OPTIONAL_HOOKS = ("onSetup", "onBeginTraining", "onStopTraining", "onTick")
HOOKS = (*_OPTIONAL_HOOKS, *INPUT_HOOKS, "onSaveModel", "onLoadModel")
SNAKE_CASE = {hook: re.sub("([A-Z])", r"_\1", hook).lower() for hook in HOOKS}

# Each with the count of arguments that it takes.
_NAMES_OF_2017 = {
    "onSetup": ("setup", 0),
    "onJsonInput": ("runJsonInput", 1),
    "onBeginTraining": ("train", 0),
    "onStopTraining": ("stop", 0),
}
_FLAG_SPELLINGS = {"shouldStop": ("should_stop", "shouldstop"), "shouldRetrain": ("should_retrain",)}

# How alike a name must be to count as a misspelling. A script may well lack an optional hook, so there it must be sure.
_SURELY_MISSPELT = 0.85
_PERHAPS_MISSPELT = 0.7


def find_factory(module: ModuleType) -> Callable[[], Any]:
    factory = getattr(module, "getApi", None) or getattr(module, "get_api", None)
    if not callable(factory):
        near = difflib.get_close_matches("getApi", [name for name in vars(module) if name[:1] != "_"], 1, 0.6)
        found = f", though it has {near[0]}" if near else ""
        raise TfueError(
            f"{module.__file__} has no getApi(){found}. End it with: def getApi(): return MyClass.getInstance()"
        )
    return factory


def create_api(module: ModuleType) -> Any:
    api = find_factory(module)()
    if api is None or isinstance(api, type):
        raise TfueError(f"getApi() in {module.__file__} returned {api}. It must return MyClass.getInstance().")
    return api


def attach_component(api: Any, component: Component) -> None:
    api.tf_component = component
    if not isinstance(api, TFPluginAPI) and not hasattr(api, "uobject"):
        api.uobject = component.uobject


def set_flag(api: Any, flag: str, value: bool) -> None:
    """In every spelling, since a subclass may have declared one itself."""
    for name in (flag, *_FLAG_SPELLINGS[flag]):
        if not callable(getattr(api, name, None)):
            setattr(api, name, value)


class Methods:
    """What the game may call on one API object, which need not derive from TFPluginAPI."""

    def __init__(self, api: Any, module: ModuleType) -> None:
        self.api = api
        self._module = module
        self.hooks: dict[str, Callable[..., Any]] = {}
        """Each under its camelCase name."""
        self._parameters: dict[str, Parameters] = {}
        kind = type(api)
        self.hook_names = {hook: name for hook in HOOKS if (name := _nearest_definition(api, (hook, SNAKE_CASE[hook])))}
        for hook, name in self.hook_names.items():
            self.hooks[hook] = _late_bound(api, name)
        old_hooks = engine_hooks(api, has_hooks=bool(self.hook_names))
        if not self.hook_names and not old_hooks:  # Otherwise `train` or `stop` is the script's own business.
            for hook, (name, count) in _NAMES_OF_2017.items():
                if callable(method := getattr(kind, name, None)) and _accepts(method, count + 1):
                    self.hooks[hook], self.hook_names[hook] = _bound(api, method), name
        for hook, (name, function) in old_hooks.items():
            if hook not in self.hooks:
                self.hooks[hook], self.hook_names[hook] = function, name
        own = (name for each in kind.__mro__ if each not in (TFPluginAPI, object) for name in vars(each))
        self.functions = [name for name in dict.fromkeys(own) if _is_method(kind, name)]
        """Its public methods, hooks included, in the order of its source."""
        self.batched = self._find_batched()
        """The names of the batched custom functions and hooks, the latter in camelCase."""
        self._absent = {hook for hook in _OPTIONAL_HOOKS if hook not in self.hooks and not self._near_miss(hook)}
        self.unwanted_audio = self._find_unwanted_audio()
        """A microphone calls both audio hooks, and this is the one that the script does without, if any."""
        self.hooks |= {hook: self._missing_hook(hook) for hook in HOOKS if hook not in self.hooks}

    @property
    def has_async_calls(self) -> bool:
        """Whether any method that runs on the worker is `async def`."""
        elsewhere = {self.hook_names.get(hook) for hook in ("onBeginTraining", "onStopTraining")}
        methods = (getattr(type(self.api), name) for name in self.functions if name not in elsewhere)
        return any(inspect.iscoroutinefunction(each) or inspect.isasyncgenfunction(each) for each in methods)

    def wants_ticks(self) -> bool:
        """Logs a warning if it seems to, under a name that is no hook."""
        if "onTick" in self.hook_names:
            return True
        hint = "" if self.lacks("onTick") else self._near_miss("onTick")
        if {"tick", "begin_play"} <= {*self.functions}:
            hint = "it has tick and begin_play. Rename them to onTick and onSetup"
        if hint:
            self.api.tf_component.log(LogLevel.WARNING, f"The script gets no ticks, as it has no onTick, but {hint}.")
        return False

    def lacks(self, optional_hook: str) -> bool:
        """Whether calling it would do nothing."""
        return optional_hook in self._absent

    def function(self, name: str) -> tuple[Callable[..., Any], Parameters]:
        """Only the script's own public methods can be called."""
        if name not in self._parameters:
            if not _is_method(type(self.api), name):
                known = ", ".join(each for each in sorted(self.functions) if not hasattr(TFPluginAPI, each))
                raise TfueError(f'There is no public function "{name[:200]}". The script has: {known or "none"}.')
            self._parameters[name] = Parameters(getattr(self.api, name), name in self.batched)
        return getattr(self.api, name), self._parameters[name]

    def _find_unwanted_audio(self) -> str | None:
        if "onUtterance" not in self.hooks and not self._near_miss("onUtterance"):
            return "onUtterance"
        return None if "onAudioInput" in self.hooks else "onAudioInput"

    def _find_batched(self) -> frozenset[str]:
        names = {name for name in self.functions if is_batched(getattr(type(self.api), name))}
        hooks = {hook for hook, name in self.hook_names.items() if name in names}
        if others := hooks.difference(INPUT_HOOKS):
            raise TfueError(f"{min(others)} cannot be @tfue.batched. That is for inputs and custom functions.")
        return frozenset(names | hooks)

    def _missing_hook(self, hook: str) -> Callable[..., Any]:
        def refuse(*_: object) -> NoReturn:
            parameters = ", ".join(inspect.signature(getattr(TFPluginAPI, hook)).parameters)
            hint = self._near_miss(hook)
            raise TfueError(f"The script has no {hook}({parameters}){f', but {hint}' if hint else ''}.")

        return (lambda: None) if hook in self._absent else refuse

    def _near_miss(self, hook: str) -> str:
        kind, wanted = type(self.api), _loosely(hook)
        is_optional = hook in _OPTIONAL_HOOKS
        cutoff = _SURELY_MISSPELT if is_optional else _PERHAPS_MISSPELT
        for name in self.functions:
            spelt = _loosely(name)
            if name in self.hook_names.values() or (is_optional and not spelt.startswith("on")):
                continue
            if is_optional and (abs(len(spelt) - len(wanted)) > 3 or _is_called_within(kind, name)):
                continue
            if _likeliest_hook(spelt, cutoff) == wanted:
                return f"it has {name}. Rename that to {hook}"
        if any(_takes_self(vars(self._module).get(name)) for name in (hook, SNAKE_CASE[hook])):
            return "it has one outside its class. Indent that into the class"
        return ""


def _loosely(name: str) -> str:
    return name.replace("_", "").casefold().replace("onstart", "onbegin").replace("onend", "onstop")


@functools.lru_cache(4096)  # Each component of a crowd asks about the same names.
def _likeliest_hook(spelt: str, cutoff: float) -> str | None:
    matches = difflib.get_close_matches(spelt, map(_loosely, HOOKS), 1, cutoff)
    return matches[0] if matches else None


def _takes_self(function: object) -> bool:
    return inspect.isfunction(function) and function.__code__.co_varnames[:1] == ("self",)


def _is_called_within(kind: type, name: str) -> bool:
    members: Mapping[str, Any] = {key: value for each in kind.__mro__ for key, value in vars(each).items()}
    return any(name in each.__code__.co_names for each in members.values() if inspect.isfunction(each))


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


def _late_bound(api: Any, name: str) -> Callable[..., Any]:
    return lambda *arguments: getattr(api, name)(*arguments)
