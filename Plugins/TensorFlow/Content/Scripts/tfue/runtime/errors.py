"""Words an exception for OnError: the script's own traceback, without the runtime's frames."""

import concurrent.futures
import contextlib
import importlib
import threading
import traceback
from pathlib import Path

from tfue.errors import TfueError

_PACKAGE = Path(__file__).parents[1]
_PLUMBING = (
    *(str(_PACKAGE / folder) for folder in ("runtime", "protocol", "api", "legacy")),
    *(str(package.__path__[0]) for package in (importlib, concurrent.futures)),
    threading.__file__,
    contextlib.__file__,
    "<frozen importlib",
)


def script_frames(stack: traceback.StackSummary) -> traceback.StackSummary:
    return traceback.StackSummary.from_list([frame for frame in stack if not frame.filename.startswith(_PLUMBING)])


def describe_error(where: str, error: BaseException) -> str:
    """The first line names the place and the cause, as a Blueprint may show no more than that."""
    report = traceback.TracebackException.from_exception(error)
    report.stack = script_frames(report.stack)
    if isinstance(error, TfueError):
        cause = str(error)
    elif isinstance(error, SystemExit):
        cause = f"the script called exit({error.code!r}), which does not end the game"
    else:
        cause = f"{type(error).__name__}: {str(report).strip().partition(chr(10))[0]}"
    if isinstance(error, ModuleNotFoundError):
        cause += ". If it is a package, add it to the project's upymodule.json"
    details = "".join(report.format()).rstrip() if report.stack or isinstance(error, SyntaxError) else ""
    return f"{where}: {cause}\n{details}".rstrip()
