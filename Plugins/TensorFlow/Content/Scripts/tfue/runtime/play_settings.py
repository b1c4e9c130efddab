"""Undoes what a play's scripts set for the whole interpreter, so that the next play starts as the first did.

Installed packages stay loaded, and would not make their own settings again. So of logging, warnings, the environment
and exit handlers, only what a script's own code has set is undone.
"""

import atexit
import contextlib
import functools
import gc
import logging
import multiprocessing
import os
import socket
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Hashable, MutableSequence
from functools import partial
from pathlib import Path
from typing import Any

from tfue.api.engine import log_error
from tfue.runtime.script_source import ScriptLoader

Undo = Callable[[], object]
Change = tuple[Hashable, Undo]  # what is about to change, and how to put it back

# These make a setting on behalf of whoever called them, as `basicConfig` and `environ.update` do.
_PASS_THROUGH_MODULES = frozenset(("logging", "logging.config", "os", "collections.abc", "_collections_abc", __name__))

_undoing: dict[Hashable, Undo] = {}  # Only the first change of each thing is kept.
_exit_handlers: list[tuple[object, Undo]] = []  # each as it was registered, and with its arguments


def follow_settings() -> None:
    for name in ("addHandler", "removeHandler"):
        _follow(logging.Logger, name, _handler_changed)
    _follow(logging.Logger, "setLevel", _level_changed)
    _follow(logging.Logger, "addFilter", _filter_added)
    for name in ("__setitem__", "__delitem__"):
        _follow(type(os.environ), name, _variable_changed)
    for name in ("filterwarnings", "simplefilter"):
        _follow_warning_filters(name)
    _follow_exit_handlers()


def remember_settings() -> None:
    """At the start of a play. These belong to the application, so packages leave them alone."""
    undos: list[Undo] = [
        partial(multiprocessing.set_start_method, None, force=True),
        partial(sys.setrecursionlimit, sys.getrecursionlimit()),
        partial(sys.setswitchinterval, sys.getswitchinterval()),
        partial(socket.setdefaulttimeout, socket.getdefaulttimeout()),
        partial(logging.disable, logging.root.manager.disable),
        partial(_restore_root_logger, logging.root.handlers.copy(), logging.root.level),
        partial(setattr, sys, "argv", sys.argv.copy()),
        partial(setattr, sys, "excepthook", sys.excepthook),
        partial(setattr, threading, "excepthook", threading.excepthook),
        gc.enable,
        _reset_frameworks,
    ]
    with contextlib.suppress(OSError):  # It has been deleted.
        undos.append(partial(os.chdir, Path.cwd()))
    for undo in undos:
        _undoing.setdefault(undo, undo)


def has_exit_handlers() -> bool:
    return bool(_exit_handlers)


def run_exit_handlers() -> None:
    """The scripts' own. Left until the game's exit, the first play's would run last, and save over the others."""
    while _exit_handlers:
        try:
            _, run = _exit_handlers.pop()
            run()
        except SystemExit:
            pass
        except BaseException:
            log_error(f"A script's exit handler failed.\n{traceback.format_exc().rstrip()}")


def restore_settings() -> None:
    while _undoing:
        with contextlib.suppress(Exception):  # A folder may be gone, or a handler of the script's be broken.
            _, undo = _undoing.popitem()
            undo()


def _is_called_by_script() -> bool:
    frame: Any = sys._getframe()
    while frame and frame.f_globals.get("__name__") in _PASS_THROUGH_MODULES:
        frame = frame.f_back
    return bool(frame) and isinstance(frame.f_globals.get("__loader__"), ScriptLoader)


def _follow(owner: type, name: str, describe: Callable[..., Change]) -> None:
    method = getattr(owner, name)

    @functools.wraps(method)
    def followed(*arguments: Any, **keywords: Any) -> Any:
        if _is_called_by_script():
            _undoing.setdefault(*describe(*arguments, **keywords))
        return method(*arguments, **keywords)

    setattr(owner, name, followed)


# These three get the arguments of a logger's method, so their parameters have its names.


def _level_changed(logger: logging.Logger, level: object) -> Change:
    return logger, partial(logger.setLevel, logger.level)


def _filter_added(logger: logging.Logger, filter: Any) -> Change:
    return (logger, id(filter)), partial(logger.removeFilter, filter)


def _handler_changed(logger: logging.Logger, hdlr: logging.Handler) -> Change:
    def remove() -> None:
        if hdlr in logger.handlers:
            logger.removeHandler(hdlr)
            logger.propagate = logger.propagate or not logger.handlers
            hdlr.close()

    return (logger, hdlr), partial(logger.addHandler, hdlr) if hdlr in logger.handlers else remove


def _restore_root_logger(handlers: list[logging.Handler], level: int) -> None:
    """A package's call of `logging.warning` gives it a handler too, after which `basicConfig` does nothing."""
    logging.root.handlers = handlers
    logging.root.setLevel(level)
    for logger in list(logging.root.manager.loggerDict.values()):
        if isinstance(logger, logging.Logger):
            logger.disabled = False  # `dictConfig` disables all that it does not name.


def _variable_changed(variables: Any, name: Any, *_: object) -> Change:
    old = variables.get(name)
    undo = partial(variables.pop, name, None) if old is None else partial(variables.update, {name: old})
    return ("variable", name), undo


def _follow_warning_filters(name: str) -> None:
    add = getattr(warnings, name)

    @functools.wraps(add)
    def followed(*arguments: Any, **keywords: Any) -> None:
        before = list(warnings.filters)
        add(*arguments, **keywords)
        if _is_called_by_script():
            for added in (each for each in warnings.filters if each not in before):
                _undoing.setdefault(repr(added), partial(_remove_warning_filter, added))

    setattr(warnings, name, followed)


def _remove_warning_filter(added: Any) -> None:
    assert isinstance(warnings.filters, MutableSequence)
    warnings.filters.remove(added)


def _follow_exit_handlers() -> None:
    register, unregister = atexit.register, atexit.unregister

    def register_for_play(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if not _is_called_by_script():
            return register(function, *arguments, **keywords)
        _exit_handlers.append((function, partial(function, *arguments, **keywords)))
        return function

    def unregister_for_play(function: Any, /) -> None:
        _exit_handlers[:] = [(registered, run) for registered, run in _exit_handlers if registered != function]
        unregister(function)

    atexit.register, atexit.unregister = register_for_play, unregister_for_play


def _reset_frameworks() -> None:
    """The switches that change a model's results or names. No framework is imported for this."""
    resets: dict[str, Callable[[Any], object]] = {
        "keras": lambda keras: keras.utils.clear_session(free_memory=False),
        "tensorflow": lambda tf: tf.config.run_functions_eagerly(False),
        "tf_keras": lambda keras: keras.mixed_precision.set_global_policy(None),
        "torch": lambda torch: torch.set_default_dtype(torch.float32),
    }
    for name in resets.keys() & sys.modules.keys():
        with contextlib.suppress(AttributeError):  # It is still being imported.
            resets[name](sys.modules[name])
