"""One component's script, from its load to its end. Unless a method says otherwise, it runs on the worker."""

import asyncio
import contextlib
import contextvars
import gc
import os
import threading
import time
from collections.abc import Callable, Container
from types import FrameType, GeneratorType
from typing import Any, Protocol

from tfue import atomic_files
from tfue.api.component import LogLevel
from tfue.api.scene.errors import PlayEndedError
from tfue.errors import TfueError
from tfue.protocol.frames import CALL_MASK, FROM_MICROPHONE, Frame, Kind, encode
from tfue.protocol.link import Link
from tfue.protocol.pool import TensorPool
from tfue.protocol.tensors import decode_tensors
from tfue.runtime import inputs, rows
from tfue.runtime.assignment import needs_own_thread
from tfue.runtime.children import relay
from tfue.runtime.component import LinkedComponent
from tfue.runtime.errors import describe_error
from tfue.runtime.event_loops import has_event_loop
from tfue.runtime.hooks import Methods, attach_component, create_api, set_flag
from tfue.runtime.loading import LoadedScript
from tfue.runtime.opening import Opening
from tfue.runtime.output import encode_log, flush_output
from tfue.runtime.scheduling import JobQueue, start_thread
from tfue.runtime.signs_of_saving import is_in_save_function
from tfue.runtime.streams import STREAM_TYPES, Cancelled, Stream, run_to_end
from tfue.runtime.threads import ScriptThreads, current_call
from tfue.runtime.training import RunToEnd, Training

_ANSWER, _AUDIO = int(Kind.ANSWER), int(Kind.AUDIO_INPUT)
_TIME_FOR_CHILDRENS_NEWS = 0.25  # One may have begun to save, and its word of that still be in the pipe.
_LAST = 1 << 64  # Above every id.


class Siblings(Protocol):
    """What the components of one script share: see `Channel`."""

    link: Link
    pool: TensorPool | None
    lock: threading.Lock

    @property
    def cancelled(self) -> Container[int]: ...
    def load(self, opening: Opening) -> LoadedScript: ...
    def read_in_background(self) -> None: ...
    def on_loaded(self, script: "Script") -> None: ...
    def on_set_up(self, script: "Script", needs_own_thread: bool) -> None: ...
    def keep_on_one_thread(self, script: "Script", first_step: Callable[[None], None]) -> bool: ...
    def return_to_crowd(self, script: "Script") -> None: ...
    def on_finished(self, script: "Script") -> None: ...


class Script:
    methods: Methods

    def __init__(self, siblings: Siblings, component: LinkedComponent, opening: Opening) -> None:
        self.component = component
        self.opening = opening
        self.jobs = JobQueue()
        self.link, self.pool = siblings.link, siblings.pool
        self.threads = ScriptThreads(component, self._report_thread_error, self._current_call)
        self.context = contextvars.Context()
        self.context.run(self.threads.claim_context)
        self.finished = threading.Event()
        self.load_failure = "The script is not loaded."
        self.is_replaced = False
        """A reload has given the component another."""
        self.saves: set[int] = set()
        """The calls of onSaveModel that have been accepted, and have not ended."""
        self._siblings = siblings
        self._cancelled = siblings.cancelled
        self._scope = contextlib.ExitStack()
        self._training = Training(self._perform)
        self._streams: dict[int, Stream] = {}
        self._running = self._worker_thread = 0
        self._is_set_up = self._is_ending = self._awaits_streams = self._has_borrowed_thread = False
        component.is_cancelled = self._is_current_call_cancelled

    # Any thread.

    def post(self, function: Callable[[Any], object], argument: Any = None) -> None:
        with self._siblings.lock:
            self.jobs.add((self.context, function, argument))

    def stop(self, request: int) -> None:
        self._training.stop(request)

    def end(self) -> None:
        """Stops its training and its streams. What else it has accepted goes on."""
        self._is_ending = True
        if not self.is_replaced:
            self.component.end()
        self._training.stop(_LAST)
        self.cancel_streams()

    def cancel_streams(self) -> None:
        """Once it is ending."""
        for call in self._streams.copy().keys() - self.saves:
            self.interrupt(call)

    def interrupt(self, cancelled_call: int) -> None:
        if stream := self._streams.get(cancelled_call):
            self.post(stream.interrupt)

    @property
    def is_in_save_hook(self) -> bool:
        return bool(self.saves) or self._training.is_stopping

    @property
    def is_saving_aside(self) -> bool:
        """Whether a save is under way outside the hooks, perhaps on a daemon thread, in a task or in a child."""
        if atomic_files.is_saving() or self.component.saving_children:
            return True
        return any(is_in_save_function(frame) for _, frame in self.frames())

    @property
    def has_streams(self) -> bool:
        return bool(self._streams)

    def frames(self) -> list[tuple[str, FrameType]]:
        """Where each of its threads is, by name. The worker comes first, if it may be working for this script."""
        return self.threads.frames(self._worker_thread if self._running or self._streams else 0)

    def describe(self, hook: str, error: BaseException) -> bytes:
        return encode_log(describe_error(f"{self.opening.module}, in {hook[:200]}", error))

    def send_error(self, call: int, hook: str, text: bytes) -> None:
        if self.component.has_finished or not self.link.send(Kind.ERROR, call, hook[:200].encode(), text):
            self.component.log(LogLevel.ERROR, text.decode())

    def _current_call(self) -> int:
        return current_call.get() or self._running

    def _is_current_call_cancelled(self) -> bool:
        call = self._current_call()
        is_unheard = self.component.has_ended and bool(call & CALL_MASK) and call not in self.saves
        return is_unheard or call in self._cancelled

    # Setup.

    def open(self, call: int) -> None:
        with self.running(call):
            loaded = self._load(call)
            self._siblings.on_loaded(self)
            if loaded:
                self._perform(call, "onSetup", self._set_up)
        is_bound = loaded and (self.threads.has_scope or needs_own_thread(self.methods.api, loaded.module))
        self._siblings.on_set_up(self, bool(is_bound))

    def _load(self, call: int) -> LoadedScript | None:
        try:
            self.component.scene.begin_script(self._current_call)
            loaded = self._siblings.load(self.opening)
            self.threads.scope = loaded.thread_scope
            self._scope.enter_context(loaded.thread_scope())
            api = create_api(loaded.module)
            attach_component(api, self.component)
            set_flag(api, "shouldRetrain", bool(self.opening.retrain))
            self.methods = Methods(api, loaded.module)
            if self.methods.batched and self.threads.has_scope:
                raise TfueError(
                    "@tfue.batched is not for TensorFlow 1 scripts, where each component has its own graph."
                )
        except BaseException as error:
            text = describe_error(f"Cannot load {self.opening.module or 'a script'}", error)
            self.load_failure = text.partition("\n")[0]
            self.link.send(Kind.ERROR, call, b"load", encode_log(text))
            return None
        self._training.attach(self.methods)
        self.load_failure = ""
        return loaded

    def _set_up(self, run: RunToEnd) -> bytes:
        try:
            result = self.methods.hooks["onSetup"]()
            run(result)
        finally:
            self._training.allow_stop_hook()
        if asyncio.iscoroutine(result):  # The tasks that it has started go on between calls.
            self.post_to_event_loop(lambda _: None)
        if self.methods.wants_ticks():
            self.component.scene.ticks.start()
        self._is_set_up = True
        return b""

    # Calls.

    def answer(self, call: Frame) -> None:
        """An input, a custom function, a save or a load."""
        if not (decoded := self.decode(call)):
            return
        method, arguments, keywords = decoded
        self._running, self._worker_thread = call.id, threading.get_ident()
        try:
            if self.methods.batched and inputs.method_name(call) in self.methods.batched:
                result = rows.call_alone(method, arguments, keywords)
            else:
                result = method(*arguments, **keywords)
        except BaseException as error:
            self._fail(call.id, inputs.method_name(call), error)
        else:
            if type(result) in STREAM_TYPES:
                self._begin_stream(call, result)
            else:
                self.conclude(call, result)
        self._running = 0

    def decode(self, call: Frame) -> tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]] | None:
        """The method and its arguments, or None if the call has ended without it."""
        try:
            if not (self.load_failure or call.id in self._cancelled):
                return inputs.decode_call(self.methods, call, self.pool)
            decode_tensors(call.data, self.pool)  # Gives their leases back.
            raise TfueError(self.load_failure) if self.load_failure else Cancelled
        except BaseException as error:
            self._fail(call.id, inputs.method_name(call), error)
            return None

    def conclude(self, call: Frame, result: object) -> None:
        kind, flags, id = call.kind, call.flags, call.id
        if self.link.is_inherited:  # A child of `os.fork` has come back from the hook.
            os._exit(0)
        try:
            if id in self._cancelled:
                raise Cancelled
            if result is None and (kind == _AUDIO or flags & FROM_MICROPHONE):
                self.link.send(Kind.SKIPPED, id)
            else:
                self._send_answer(encode(_ANSWER, id, b"", *inputs.encode_result(kind, flags, result, self.pool)))
            self.saves.discard(id)
        except BaseException as error:
            self._fail(id, inputs.method_name(call), error)

    def _send_answer(self, frame: bytes) -> None:
        """A crowd's answers leave together."""
        worker = self.jobs.worker
        if worker and worker.is_watched:
            self.link.hold(frame)
            if (
                worker.is_watched and worker.has_waiting_jobs
            ):  # Asked again, as the watchdog may just have gone to rest.
                return
            frame = b""
        self.link.write(frame)

    def train(self, call: Frame) -> None:
        only_if_wanted, id = call.flags, call.id
        try:
            if only_if_wanted and not (self._is_set_up and getattr(self.methods.api, "should_train_on_start", True)):
                self.link.send(Kind.SKIPPED, id)
            elif self.load_failure:
                raise TfueError(self.load_failure)
            else:
                with self.running(id):
                    self._training.begin(id, on_this_thread=bool(self.opening.blocking))
        except BaseException as error:
            self._fail(id, "onBeginTraining", error)

    def run_callbacks(self, call: int = 0, is_last_time: bool = False) -> None:
        with self.running(self.component.first_id):
            for callback in self.component.take_callbacks(is_last_time):
                self._perform(self.component.first_id, "run_on_gt", _without_answer(callback))
        if call:
            self.link.send(Kind.SKIPPED, call)

    def running(self, call: int) -> "_Running":
        return _Running(self, call)

    def _perform(self, call: int, hook: str, work: Callable[[RunToEnd], bytes | None]) -> None:
        """Any thread. Sends the work's answer, if it has one. The work is given a function that runs a stream out."""
        header = Frame(Kind.TRAIN, id=call or self.component.first_id)

        def run(value: Any) -> Any:
            return run_to_end(value, lambda each: self.send_partial(header, each), lambda: call in self._cancelled)

        with self.threads.entered(header.id):
            try:
                if (text := work(run)) is not None:
                    self.link.send(_ANSWER, header.id, text=text)
            except BaseException as error:
                self._fail(header.id, hook, error)

    def _fail(self, call: int, hook: str, error: BaseException) -> None:
        if self.link.is_inherited:
            os._exit(_exit_status(error))
        if isinstance(error, Cancelled):
            self.link.send(Kind.CANCELLED, call)
        elif isinstance(error, PlayEndedError) and self.component.has_ended:  # No fault, but it may have cost a save.
            self.component.log(LogLevel.WARNING, self.describe(hook, error).decode())
            self.link.send(Kind.SKIPPED, call)
        else:
            self.send_error(call, hook, self.describe(hook, error))
        self.saves.discard(call)

    def _report_thread_error(self, error: BaseException) -> None:
        self._fail(self.component.first_id, "a thread", error)

    # Streams.

    def _begin_stream(self, call: Frame, source: Any) -> None:
        id = call.id
        outlives_play = id in self.saves

        def is_cancelled() -> bool:
            return id in self._cancelled or (self._is_ending and not outlives_play and not atomic_files.is_saving())

        self._siblings.read_in_background()
        stream = self._streams[id] = Stream(
            self, Frame(call.kind, call.flags, id, bytes(call.name)), source, is_cancelled
        )
        if isinstance(source, GeneratorType) and self._siblings.keep_on_one_thread(self, stream.step):
            self._has_borrowed_thread = True
        else:
            stream.start()

    @property
    def has_waiting_jobs(self) -> bool:
        return bool(self.jobs.worker and self.jobs.worker.has_waiting_jobs)

    def post_to_event_loop(self, function: Callable[[asyncio.AbstractEventLoop], object]) -> None:
        self._siblings.read_in_background()
        with self._siblings.lock:
            assert self.jobs.worker
            self.jobs.worker.call_in_event_loop((self.context, function, None))

    def send_partial(self, call: Frame, value: object) -> None:
        if not self.component.has_ended:
            self.link.send(Kind.PARTIAL, call.id, b"", *inputs.encode_result(call.kind, call.flags, value, self.pool))

    def end_stream(self, call: Frame, result: object, error: BaseException | None) -> None:
        if error:
            self._fail(call.id, inputs.method_name(call), error)
        else:
            self.conclude(call, result)
        del self._streams[call.id]
        if self._has_borrowed_thread and not self._streams and not has_event_loop():
            self._has_borrowed_thread = False
            self._siblings.return_to_crowd(self)
        if self._awaits_streams and not self._streams:
            self.post(self.wind_down)

    # The end.

    def wind_down(self, _: object = None) -> None:
        """After its last call. The script has finished once its streams, its training and its threads have."""
        self.end()
        self._awaits_streams = bool(self._streams)
        if self._awaits_streams:
            return
        self.run_callbacks(is_last_time=not self.is_replaced)
        self._training.close()
        has_children = relay.has_children(self.component)
        if self._training.is_busy or self.threads.are_busy or self.is_saving_aside or has_children:
            self._siblings.read_in_background()  # So that the worker can be woken.
            start_thread(self._wait_for_threads, "ending")
        else:
            self._finish()

    def _wait_for_threads(self) -> None:
        self._training.join()
        if relay.has_children(self.component):
            time.sleep(_TIME_FOR_CHILDRENS_NEWS)
        while self.threads.are_busy or self.is_saving_aside:
            time.sleep(0.005)
        self.post(self._finish)

    def _finish(self, _: object = None) -> None:
        with contextlib.suppress(Exception):  # A script may have left TensorFlow 1's stacks in any state.
            self._scope.close()
        flush_output()
        # A file in a dead cycle loses what it has buffered, unless it has lived through a collection: only then
        # is its buffer finalised before its descriptor.
        gc.collect(1)
        self.load_failure = "The script has ended."
        if hasattr(self, "methods"):
            self.methods.hooks.clear()  # They refer back to it, which would keep the API object until a collection.
            del self.methods
        self._training.detach()
        if not self.is_replaced:
            self.component.scene.bindings.clear()
        self.threads.scope = contextlib.nullcontext
        self._siblings.on_finished(self)
        self.finished.set()


class _Running:
    """Marks this thread as the script's worker, busy with a call. A class, as it is entered at each `yield`."""

    __slots__ = ("_call", "_script")

    def __init__(self, script: Script, call: int) -> None:
        self._script, self._call = script, call

    def __enter__(self) -> None:
        self._script._running, self._script._worker_thread = self._call, threading.get_ident()

    def __exit__(self, *_: object) -> None:
        self._script._running = 0


def _without_answer(callback: Callable[[], object]) -> Callable[[RunToEnd], None]:
    def work(run: RunToEnd) -> None:
        if asyncio.iscoroutine(result := callback()):
            run(result)

    return work


def _exit_status(error: BaseException) -> int:
    code = error.code if isinstance(error, SystemExit) else 1
    return code if isinstance(code, int) else int(code is not None)
