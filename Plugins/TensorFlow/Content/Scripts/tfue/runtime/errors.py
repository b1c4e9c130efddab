"""Words an exception for OnError: the script's own traceback, without the runtime's frames."""

import asyncio
import concurrent.futures
import contextlib
import importlib
import selectors
import threading
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType

from tfue.errors import TfueError
from tfue.legacy.advice import edit_for

_PACKAGE = Path(__file__).parents[1]
_PLUMBING = (
    *(str(_PACKAGE / folder) for folder in ("runtime", "protocol", "api", "legacy")),
    *(str(package.__path__[0]) for package in (asyncio, importlib, concurrent.futures)),
    selectors.__file__,
    threading.__file__,
    contextlib.__file__,
    "<frozen importlib",
)


def script_frames(stack: traceback.StackSummary) -> traceback.StackSummary:
    return traceback.StackSummary.from_list([frame for frame in stack if not frame.filename.startswith(_PLUMBING)])


def describe_stacks(threads: Iterable[tuple[str, FrameType]]) -> str:
    """Where each of these threads is that is in the script's code."""
    stacks = ((name, script_frames(traceback.extract_stack(frame))) for name, frame in threads)
    return "".join(f"\nThread {name}:\n{''.join(stack.format()).rstrip()}" for name, stack in stacks if stack)


def describe_error(where: str, error: BaseException) -> str:
    """The first line names the place and the cause, as a Blueprint may show no more than that."""
    report = traceback.TracebackException.from_exception(error)
    report.stack = script_frames(report.stack)
    if isinstance(error, TfueError):
        cause = str(error)
    elif isinstance(error, SystemExit):
        cause = f"the script called exit({error.code!r}), which does not end the game"
    else:
        first_line = str(report).strip().partition("\n")[0]
        cause = f"{type(error).__name__}: {first_line}"
    if edit := edit_for(error):
        cause = f"{cause.rstrip('.')}. {edit}"
    elif isinstance(error, ModuleNotFoundError):
        cause += ". If a package has it, add that to the project's upymodule.json, as `tfue pip install PACKAGE` does"
    details = "".join(report.format()).rstrip() if report.stack or isinstance(error, SyntaxError) else ""
    return f"{where}: {cause}\n{details}".rstrip()
