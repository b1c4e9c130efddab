"""The parts of `unreal_engine` and `upythread` that scripts use."""

import functools
import threading
from collections.abc import Callable
from typing import Any

from tfue.api.component import LogLevel, current_component


def log(message: object) -> None:
    current_component().log(LogLevel.INFO, str(message))


def log_warning(message: object) -> None:
    current_component().log(LogLevel.WARNING, str(message))


def log_error(message: object) -> None:
    current_component().log(LogLevel.ERROR, str(message))


def get_content_dir() -> str:
    """Ends in a slash, as scripts append to it directly."""
    project = current_component().project
    old_servers = project / "unreal" / "content"  # Where ml-remote-server's scripts have kept their files.
    is_old_server = old_servers.is_dir() and (project / "scripts").is_dir()
    return (old_servers if is_old_server else project / "Content").as_posix() + "/"


def run_on_gt(callback: Callable[..., object], *arguments: object) -> None:
    """Queues a call on the script's worker thread, where its hooks run. No Python runs on the game thread."""
    current_component().run_on_worker(functools.partial(callback, *arguments))


def run_on_bt(
    actionfunction: Callable[..., Any], functionArgs: object = None, callback: Callable[..., object] | None = None
) -> None:
    """Runs the action on a new thread, then the callback as `run_on_gt` would. A falsy value is not passed."""

    def work() -> None:
        result = actionfunction(*_unless_falsy(functionArgs))
        if callback:
            run_on_gt(callback, *_unless_falsy(result))

    threading.Thread(target=work, daemon=False).start()


def _unless_falsy(value: object) -> tuple[object, ...]:
    is_array = bool(getattr(value, "shape", ()))  # It has no truth value.
    return (value,) if is_array or value else ()
