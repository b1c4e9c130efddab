"""ONNX Runtime's sessions on the CPU and, through its WebGPU provider, on the GPU. Core/Onnx has the same rules."""

import functools
import os
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime

from tfue.errors import TfueError

Run = Callable[[list[str], dict[str, Any]], Any]  # as InferenceSession.run

DEVICES = ("cpu", "gpu", "auto")
LEAST_GPU_SECONDS = 100e-6  # Handing work to a GPU and waiting for it takes longer than this.
GPU_SHARE_TO_WIN = 0.8  # The GPU also has to draw the game, so a close call goes to the CPU.
_TOLERANCE = 0.01  # of an output's largest value
_MOST_TRIAL_RUNS, _TRIAL_SECONDS = 7, 1.0
_LEAST_MODEL = '<ir_version: 8, opset_import: ["" : 15]> least (float[1] x) => (float[1] y) { y = Relu(x) }'
_PROVIDER = "WebGpuExecutionProvider"

# The provider has one device for the whole process, and must not be registered while a session is being opened.
_gpu_lock, _opening_lock = threading.RLock(), threading.RLock()


def _renew_locks() -> None:
    global _gpu_lock, _opening_lock
    _gpu_lock, _opening_lock = threading.RLock(), threading.RLock()


if hasattr(os, "register_at_fork"):  # A thread that holds one does not exist in the child.
    os.register_at_fork(after_in_child=_renew_locks)


class NoGpuError(TfueError):
    pass


class Choice(NamedTuple):
    is_gpu: bool
    report: str
    """The device and the reason, in words that follow "runs on"."""


def find_gpu() -> Any:
    try:
        import onnxruntime_ep_webgpu
    except ImportError:
        raise NoGpuError("the GPU needs the package onnxruntime-ep-webgpu.") from None
    if not hasattr(onnxruntime, "register_execution_provider_library"):
        raise NoGpuError("the GPU needs onnxruntime 1.24.4 or later.")
    with _opening_lock:
        failure = _register(onnxruntime_ep_webgpu.get_library_path())
    for device in onnxruntime.get_ep_devices():  # A script may have registered the provider itself.
        if device.ep_name == _PROVIDER:
            return device
    raise NoGpuError(failure or "this machine has no GPU that WebGPU can use.")


@functools.cache
def _register(library: str) -> str:
    try:
        if all(device.ep_name != _PROVIDER for device in onnxruntime.get_ep_devices()):
            onnxruntime.register_execution_provider_library("tfue-webgpu", library)
    except Exception as error:  # ONNX Runtime's errors share no narrower class.
        return f"the WebGPU provider does not load: {error}"
    return ""


def _options(threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # failures are raised as well as logged
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # between calls, the cores are the game's
    return options


def open_session(contents: bytes, threads: int = 1) -> Any:
    with _opening_lock:
        return onnxruntime.InferenceSession(contents, _options(threads), providers=["CPUExecutionProvider"])


class GpuSession:
    """Raises NoGpuError. Operators that the provider lacks run on the CPU."""

    def __init__(self, contents: bytes, threads: int = 1) -> None:
        options = _options(threads)
        options.add_provider_for_devices([find_gpu()], {})
        try:
            with _gpu_lock:
                # Left to itself, ONNX Runtime would go over to the CPU, and only print that.
                self._session = onnxruntime.InferenceSession(contents, options, enable_fallback=False)
        except Exception as error:
            raise NoGpuError(f"it fails on the GPU: {error}") from None

    def run(self, names: list[str], feed: dict[str, Any]) -> Any:
        with _gpu_lock:
            return self._session.run(names, feed)

    def __del__(self) -> None:
        with _gpu_lock:
            self._session = None


class DeviceChooser:
    """Runs one model on the device that was asked for. Which is faster depends on the inputs' size, so "auto" tries
    both on the first inputs of each size, within a factor of four.
    """

    def __init__(self, device: str, threads: int, on_choice: Callable[[str], None]) -> None:
        if device not in DEVICES:
            raise TfueError(f"The device is one of {', '.join(DEVICES)}, and not {device!r}.")
        self._device, self._threads, self._on_choice = device, threads, on_choice
        self._is_gpu_faster: dict[int, bool] = {}
        self._lock = threading.Lock()
        self.report = "" if device == "auto" else f"the {device.upper()}, as asked."
        if device == "gpu":
            try:
                GpuSession(onnx.parser.parse_model(_LEAST_MODEL).SerializeToString())
            except NoGpuError as error:
                raise TfueError(f'It cannot run on the GPU: {error} Choose "auto" to fall back to the CPU.') from None

    def open(self, contents: bytes, *, is_final: bool = True) -> Run:
        """With "auto", a session that is not final stays on the CPU, as it will soon be replaced."""
        if self._device == "gpu":
            return GpuSession(contents, self._threads).run
        on_cpu: Run = open_session(contents, self._threads).run
        if self._device == "cpu" or not is_final:
            return on_cpu
        open_gpu = functools.cache(lambda: GpuSession(contents, self._threads).run)

        def run(names: list[str], feed: dict[str, Any]) -> Any:
            size = (sum([array.size for array in feed.values()]).bit_length() + 1) // 2
            if self._is_gpu_faster.get(size):
                try:
                    return open_gpu()(names, feed)
                except Exception as error:
                    outputs = on_cpu(names, feed)  # If this raises too, the fault is the inputs'.
                    self._choose(size, Choice(False, f"the CPU: it has failed on the GPU: {error}"))
                    return outputs
            outputs = on_cpu(names, feed)
            if size not in self._is_gpu_faster and self._lock.acquire(blocking=False):
                try:
                    self._choose(size, try_devices(on_cpu, open_gpu, names, feed))
                finally:
                    self._lock.release()
                if not any(self._is_gpu_faster.values()):
                    open_gpu.cache_clear()  # frees the GPU's copy of the weights
            return outputs

        return run

    def _choose(self, size: int, choice: Choice) -> None:
        self._is_gpu_faster[size] = choice.is_gpu
        if choice.report != self.report:
            self.report = choice.report
            self._on_choice(choice.report)


def try_devices(on_cpu: Run, open_gpu: Callable[[], Run], names: list[str], feed: dict[str, Any]) -> Choice:
    """The GPU is chosen if it gives the CPU's outputs, and clearly sooner."""
    try:
        find_gpu()
        expected, cpu_seconds = _time_runs(on_cpu, names, feed)
        cpu_time = f"{1000 * cpu_seconds:.3g} ms"
        if cpu_seconds < LEAST_GPU_SECONDS:
            return Choice(False, f"the CPU: {cpu_time} a run, which is too short to gain from a GPU.")
        outputs, gpu_seconds = _time_runs(open_gpu(), names, feed)
    except NoGpuError as error:
        return Choice(False, f"the CPU: {error}")
    except Exception as error:
        return Choice(False, f"the CPU: it fails on the GPU: {error}")
    if not all(map(_agree, expected, outputs)):
        return Choice(False, "the CPU: the GPU gives other outputs.")
    gpu_time = f"{1000 * gpu_seconds:.3g} ms"
    if gpu_seconds > GPU_SHARE_TO_WIN * cpu_seconds:
        return Choice(False, f"the CPU: {cpu_time} a run, against {gpu_time} on the GPU.")
    return Choice(True, f"the GPU: {gpu_time} a run, against {cpu_time} on the CPU.")


def _time_runs(run: Run, names: list[str], feed: dict[str, Any]) -> tuple[Any, float]:
    outputs = run(names, feed)  # Not timed: it allocates, and on a GPU it compiles the shaders.
    times: list[float] = []
    while len(times) < _MOST_TRIAL_RUNS and sum(times) < _TRIAL_SECONDS:
        start = time.perf_counter()
        run(names, feed)
        times.append(time.perf_counter() - start)
    return outputs, min(times)


def _agree(expected: Any, output: Any) -> bool:
    if expected.shape != output.shape or expected.dtype.kind != "f":
        return np.array_equal(expected, output)
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    return np.allclose(output, expected, rtol=0, atol=_TOLERANCE * float(largest), equal_nan=True)
