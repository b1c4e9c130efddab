"""The numbers among a Python environment's public attributes, as exposed properties."""

import inspect
from numbers import Integral, Real
from typing import Any

from tfue.errors import TfueError


class AttributeProperties:
    """Of one unwrapped environment that has been reset, since some attributes exist only after that."""

    def __init__(self, env: Any, target: str) -> None:
        self._env, self._target = env, target
        public = {name: inspect.getattr_static(env, name, None) for name in dir(env) if name[0] != "_"}
        self.types: dict[str, Any] = {name: type(value) for name, value in public.items() if isinstance(value, Real)}
        self._assigned: dict[str, Any] = {}

    def get(self, name: str) -> Any:
        return getattr(self._env, name)

    def set(self, name: str, value: float) -> None:
        """A count stays an int. A fraction is not rounded, since `wind = 0` is an int too."""
        self._assigned[name] = self.types[name](value) if value.is_integer() else value
        setattr(self._env, name, self._assigned[name])

    def require_kept(self) -> None:
        """Setting it again would not do: the reset has already used the environment's own value."""
        for name, value in self._assigned.items():
            if self.get(name) != value:
                raise TfueError(
                    f"The property '{name}' was set to {value}, but {self._target} assigns it itself: after a reset it "
                    f"is {self.get(name)}. Set an attribute that the environment assigns only in `__init__`."
                )

    def blame_fractions(self, error: Exception) -> None:
        """Raises if the environment's error may come from a fraction in what was a whole number."""
        fractions = [
            f"'{name}' is {value:g}"
            for name, value in self._assigned.items()
            if issubclass(self.types[name], Integral) and not isinstance(value, Integral)
        ]
        if fractions:
            raise TfueError(
                f"{self._target} failed: {error}. It may need a whole number where {' or '.join(fractions)}. "
                "Give a count whole values, with `stages`, `lessons` or `choice`."
            ) from error
