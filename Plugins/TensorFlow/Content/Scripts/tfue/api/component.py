"""The Python side of the Unreal component, and which one a thread works for."""

import sys
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from enum import IntEnum
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from tfue.locations import project_at

if TYPE_CHECKING:
    from tfue.api.scene.client import SceneClient


class LogLevel(IntEnum):
    INFO = 0
    WARNING = 1
    ERROR = 2


class Component:
    """As it stands, the component of a script that is being debugged with no game. The runtime overrides it."""

    is_cancelled: Callable[[], bool] = staticmethod(lambda: False)
    """Whether the call that is running has been cancelled."""
    saving_children = 0
    """How many of its script's child processes are inside `tfue.saving`."""
    scene: "SceneClient | None" = None
    why_no_scene = ""

    def __init__(self) -> None:
        self.uobject: Any = SimpleNamespace()
        self.project = project_at(None)

    def send_event(self, name: str, data: bytes, flags: int, arrays: Sequence[NDArray[Any]] = ()) -> None:
        print(f"{name}: {data.decode()}")

    def send_progress(self, data: bytes) -> None:
        print(f"Progress: {data.decode()}")

    def log(self, level: LogLevel, text: str) -> None:
        print(text, file=sys.stdout if level == LogLevel.INFO else sys.stderr)

    def run_on_worker(self, callback: Callable[[], object]) -> None:
        callback()


owner: ContextVar[Component | None] = ContextVar("owner", default=None)
_fallback: Component | None = None


def current_component() -> Component:
    """The component whose script is running, or started this thread."""
    if component := owner.get() or _fallback:
        return component
    return set_fallback(Component())


def set_fallback(component: Component) -> Component:
    """Serves the threads that belong to no script."""
    global _fallback
    _fallback = component
    return component
