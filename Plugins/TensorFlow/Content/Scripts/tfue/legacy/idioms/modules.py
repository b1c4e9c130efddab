"""The numpy and standard modules that an old module's `import` statements give it."""

import collections
import functools
import importlib
import importlib.machinery
import importlib.util
import inspect
import math
import pkgutil
import sys
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from tfue.api.component import current_component
from tfue.api.events import encode_event
from tfue.legacy.idioms.arguments import ADAPTERS

_ArgSpec = collections.namedtuple("_ArgSpec", "args varargs keywords defaults")
_CONTAINERS = """Callable Container Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView
    MutableMapping MutableSequence MutableSet Sequence Set Sized ValuesView"""


def _asfarray(a: Any, dtype: Any = float) -> Any:
    return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else float)


def _custom_event(event: str, data: object, use_json: bool) -> None:
    current_component().send_event(str(event), *encode_event(data, use_json))


def _all_named(successor: str, names: str) -> dict[str, object]:
    return dict.fromkeys(names.split(), successor)


# By module, each name that is gone. A text says where its successor is, as `pkgutil.resolve_name` takes it.
REMOVED: dict[str, dict[str, object]] = {
    "base64": {"decodestring": "base64:decodebytes", "encodestring": "base64:encodebytes"},
    "collections": {name: f"collections.abc:{name}" for name in _CONTAINERS.split()},
    "fractions": {"gcd": math.gcd},
    "inspect": {"getargspec": lambda function: _ArgSpec(*inspect.getfullargspec(function)[:4])},
    "numpy": {
        **{kind.__name__: kind for kind in (complex, float, int, object, str)},
        **_all_named("numpy:inf", "Inf Infinity PINF infty"),
        **_all_named("numpy:nan", "NAN NaN"),
        **_all_named("numpy:complex128", "cfloat complex_"),
        **{name: f"numpy.exceptions:{name}" for name in ("AxisError", "ComplexWarning", "RankWarning")},
        "NINF": -math.inf,
        "NZERO": -0.0,
        "PZERO": 0.0,
        "VisibleDeprecationWarning": "numpy.exceptions:VisibleDeprecationWarning",
        "alen": lambda a: len(np.atleast_1d(a)),
        "alltrue": np.all,
        "asfarray": _asfarray,
        "asscalar": lambda a: a.item(),
        "bool8": np.bool_,
        "cumproduct": np.cumprod,
        "float_": np.float64,
        "in1d": lambda ar1, *arguments, **options: np.isin(ar1, *arguments, **options).ravel(),
        "int0": np.intp,
        "longfloat": np.longdouble,
        "mat": np.asmatrix,
        "math": math,
        "msort": lambda a: np.sort(a, axis=0),
        "product": np.prod,
        "rank": np.ndim,
        "round_": np.round,
        "row_stack": np.vstack,
        "sometrue": np.any,
        "string_": np.bytes_,
        "trapz": "numpy:trapezoid",
        "uint0": np.uintp,
        "unicode": str,
        "unicode_": np.str_,
        "warnings": "warnings",
    },
    "time": {"clock": "time:perf_counter"},
    "unreal_engine": {"custom_event": _custom_event},
}


class _OldModule(ModuleType):
    """A real module, with its removed names and its functions' old leniency."""

    def __init__(self, real: ModuleType) -> None:
        super().__init__(real.__name__, real.__doc__)
        vars(self).update(_real=real, __spec__=real.__spec__)

    def __getattr__(self, name: str) -> Any:
        real, removed = self._real, REMOVED.get(self.__name__, {})
        if name == "__all__":
            usual = getattr(real, name, None) or [each for each in dir(real) if not each.startswith("_")]
            return [*usual, *(each for each in removed if each not in ("math", "warnings"))]
        if name in removed and name not in vars(real):
            successor = removed[name]
            found = pkgutil.resolve_name(successor) if isinstance(successor, str) else successor
        elif adapt := ADAPTERS.get(self.__name__, {}).get(name):
            found = _lenient(getattr(real, name), adapt)
        else:
            found = _as_it_was(getattr(real, name))
        vars(self)[name] = found
        return found

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._real, name, value)
        vars(self)[name] = value

    def __dir__(self) -> list[str]:
        return dir(self._real)

    def __reduce__(self) -> tuple[Callable[[str], ModuleType], tuple[str]]:
        """joblib pickles a lambda with the modules that it names."""
        return _old_module, (self.__name__,)


def with_old_names(usual_import: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps an `__import__`."""

    def import_with_old_names(
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        if name == "imp" and not level and sys.version_info >= (3, 12):
            return _imp()
        return _as_it_was(usual_import(name, globals, locals, fromlist, level))

    return import_with_old_names


def _as_it_was(value: Any) -> Any:
    name = value.__name__ if type(value) is ModuleType else ""
    return _old_module(name) if (name in REMOVED or name in ADAPTERS) and sys.modules.get(name) is value else value


@functools.cache
def _old_module(name: str) -> ModuleType:
    return _OldModule(importlib.import_module(name))


def _lenient(function: Callable[..., Any], adapt: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except (TypeError, ValueError) as refusal:
            try:
                return adapt(function, *arguments, **options)
            except (TypeError, ValueError):
                raise refusal from None  # It was wrong then too.

    return call


def _imp() -> ModuleType:
    """The two functions that scripts used it for."""

    def load_source(name: str, pathname: str) -> ModuleType:
        spec = importlib.util.spec_from_loader(name, loader := importlib.machinery.SourceFileLoader(name, pathname))
        assert spec
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        loader.exec_module(module)
        return module

    imp = ModuleType("imp")
    vars(imp).update(load_source=load_source, reload=importlib.reload)
    return imp
