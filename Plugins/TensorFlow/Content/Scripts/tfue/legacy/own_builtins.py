"""Builtins for an old script's modules alone."""

import builtins
from collections.abc import Callable
from typing import Any


def builtins_with(own_import: Callable[..., Any]) -> dict[str, Any]:
    return vars(builtins) | {"__import__": own_import, "open": _current_open}


def _current_open(*arguments: Any, **keywords: Any) -> Any:
    """The runtime replaces `open` while a script is ending, to notice a save."""
    return builtins.open(*arguments, **keywords)  # noqa: PTH123
