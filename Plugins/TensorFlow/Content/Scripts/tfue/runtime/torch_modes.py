"""Keeps a stream's PyTorch modes to itself.

`with torch.no_grad():` around a `yield` sets a switch of the whole thread. Left on, it would reach the calls that run
before the stream's next turn, and two streams that end out of order would leave it on for good.
"""

import sys
from collections.abc import Callable, Coroutine, Generator
from typing import Any, NamedTuple

_DEVICES = ("cpu", "cuda")


class _Modes(NamedTuple):
    is_inference: bool
    has_gradients: bool
    autocasts: tuple[tuple[bool, Any], ...]  # for each device, whether it is on, and its type


class TorchModes:
    """Of one stream. It never imports PyTorch."""

    def __init__(self) -> None:
        self._own: _Modes | None = None  # While it is suspended, and they differ from the thread's.
        self._inference_guard: Any = None

    def run(self, step: Callable[..., Any], *arguments: Any) -> Any:
        """Runs the stream up to its next `yield` or `await`."""
        torch = sys.modules.get("torch")
        if not hasattr(torch, "get_autocast_dtype"):
            return step(*arguments)
        outside = _read(torch)
        self._resume(torch)
        try:
            return step(*arguments)
        finally:
            self._suspend(torch, outside)

    def _resume(self, torch: Any) -> None:
        if self._inference_guard:
            self._inference_guard.__exit__(None, None, None)  # It puts back what it found.
            self._inference_guard = None
        if self._own:
            _write(torch, self._own)

    def _suspend(self, torch: Any, outside: _Modes) -> None:
        own = _read(torch)
        self._own = own if own != outside else None
        if own.is_inference != outside.is_inference:  # Only a guard can set this one.
            self._inference_guard = torch.inference_mode(outside.is_inference)
            self._inference_guard.__enter__()
        if self._own:
            _write(torch, outside)

    def wrap(self, coroutine: Coroutine[Any, Any, Any]) -> "_Stepped":
        return _Stepped(self, coroutine)


class _Stepped:
    def __init__(self, modes: TorchModes, coroutine: Coroutine[Any, Any, Any]) -> None:
        self._modes, self._coroutine = modes, coroutine

    def __await__(self) -> Generator[Any, Any, Any]:
        resume: Callable[[Any], Any] = self._coroutine.send
        value = None
        while True:
            try:
                awaited = self._modes.run(resume, value)
            except StopIteration as stop:
                return stop.value
            try:
                resume, value = self._coroutine.send, (yield awaited)
            except BaseException as error:
                resume, value = self._coroutine.throw, error


def _read(torch: Any) -> _Modes:
    autocasts = tuple([(torch.is_autocast_enabled(each), torch.get_autocast_dtype(each)) for each in _DEVICES])
    return _Modes(torch.is_inference_mode_enabled(), torch.is_grad_enabled(), autocasts)


def _write(torch: Any, modes: _Modes) -> None:
    torch.set_grad_enabled(modes.has_gradients)
    for device, (is_enabled, dtype) in zip(_DEVICES, modes.autocasts, strict=True):
        torch.set_autocast_enabled(device, is_enabled)
        torch.set_autocast_dtype(device, dtype)
