"""One component's script, from its load to its end. Unless a method says otherwise, it runs on the worker."""

import asyncio
import contextlib
import contextvars
import gc
import threading
import time
from collections.abc import Callable, Container
from functools import partial
from types import FrameType, GeneratorType
from typing import Any, Protocol

from tfue import atomic_files
from tfue.errors import TfueError
from tfue.protocol.frames import CALL_MASK, Frame, Kind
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
from tfue.runtime.replies import Replies
from tfue.runtime.scheduling import JobQueue, start_thread
from tfue.runtime.signs_of_saving import is_in_save_function
from tfue.runtime.streams import STREAM_TYPES, Cancelled, Stream, run_to_end
from tfue.runtime.threads import ScriptThreads, current_call
from tfue.runtime.training import RunToEnd, Training

_CHILD_REPORT_DELAY = 0.25  # A child may have begun to save, and its report of that still be in the pipe.
_ABOVE_EVERY_ID = 1 << 64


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
        self.replies = Replies(self.link, self.pool, component, opening.module, siblings.cancelled)
        self._siblings = siblings
        self._cancelled = siblings.cancelled
        self._scope = contextlib.ExitStack()
        self._training = Training(self._perform)
        self._streams: dict[int, Stream] = {}
        self._running_call = 0  # The id of the call that the worker is in, if any.
        self._worker_thread = 0
        self._is_set_up = False
        self._is_ending = False
        self._awaits_streams = False  # It winds down when the last has ended.
        self._has_borrowed_thread = False  # It has left its crowd's worker, for a generator.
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
        self._training.stop(_ABOVE_EVERY_ID)
        self.cancel_streams()

    def cancel_streams(self) -> None:
        """Once it is ending."""
        for call_id in self._streams.copy().keys() - self.replies.unanswered_saves:
            self.interrupt(call_id)

    def interrupt(self, cancelled_call: int) -> None:
        if stream := self._streams.get(cancelled_call):
            self.post(stream.interrupt)

    @property
    def is_in_save_hook(self) -> bool:
        return bool(self.replies.unanswered_saves) or self._training.is_stopping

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
        return self.threads.frames(self._worker_thread if self._running_call or self._streams else 0)

    def _current_call(self) -> int:
        return current_call.get() or self._running_call

    def _is_current_call_cancelled(self) -> bool:
        call_id = self._current_call()
        if call_id in self._cancelled:
            return True
        is_in_call = bool(call_id & CALL_MASK)
        return self.component.has_ended and is_in_call and call_id not in self.replies.unanswered_saves

    # Setup.

    def open(self, call_id: int) -> None:
        with self.running(call_id):
            loaded = self._load(call_id)
            self._siblings.on_loaded(self)
            if loaded:
                self._perform(call_id, "onSetup", self._set_up)
        is_bound_to_thread = loaded and (self.threads.has_scope or needs_own_thread(self.methods.api, loaded.module))
        self._siblings.on_set_up(self, bool(is_bound_to_thread))

    def _load(self, call_id: int) -> LoadedScript | None:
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
            self.link.send(Kind.ERROR, call_id, b"load", encode_log(text))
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
        self._running_call, self._worker_thread = call.id, threading.get_ident()
        try:
            if self.methods.batched and inputs.method_name(call) in self.methods.batched:
                result = rows.call_alone(method, arguments, keywords)
            else:
                result = method(*arguments, **keywords)
        except BaseException as error:
            self.replies.send_failure(call.id, inputs.method_name(call), error)
        else:
            if type(result) in STREAM_TYPES:
                self._begin_stream(call, result)
            else:
                self.replies.send_result(call, result, self.jobs.worker)
        self._running_call = 0

    def decode(self, call: Frame) -> tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]] | None:
        """The method and its arguments, or None if the call has ended without it."""
        try:
            if not (self.load_failure or call.id in self._cancelled):
                return inputs.decode_call(self.methods, call, self.pool)
            decode_tensors(call.data, self.pool)  # Gives their leases back.
            if self.load_failure:
                raise TfueError(self.load_failure)
            raise Cancelled
        except BaseException as error:
            self.replies.send_failure(call.id, inputs.method_name(call), error)
            return None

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
            self.replies.send_failure(id, "onBeginTraining", error)

    def run_callbacks(self, call_id: int = 0, is_last_time: bool = False) -> None:
        with self.running(self.component.first_id):
            for callback in self.component.take_callbacks(is_last_time):
                self._perform(self.component.first_id, "run_on_gt", _without_answer(callback))
        if call_id:
            self.link.send(Kind.SKIPPED, call_id)

    def running(self, call_id: int) -> "_Running":
        return _Running(self, call_id)

    def _perform(self, call_id: int, hook: str, work: Callable[[RunToEnd], bytes | None]) -> None:
        """Any thread. Sends the work's answer, if it has one. The work is given a function that runs a stream out."""
        header = Frame(Kind.TRAIN, id=call_id or self.component.first_id)

        def run(value: Any) -> Any:
            return run_to_end(value, partial(self.replies.send_partial, header), lambda: call_id in self._cancelled)

        with self.threads.entered(header.id):
            try:
                if (text := work(run)) is not None:
                    self.link.send(Kind.ANSWER, header.id, text=text)
            except BaseException as error:
                self.replies.send_failure(header.id, hook, error)

    def _report_thread_error(self, error: BaseException) -> None:
        self.replies.send_failure(self.component.first_id, "a thread", error)

    # Streams.

    def _begin_stream(self, call: Frame, source: Any) -> None:
        id = call.id
        outlives_play = id in self.replies.unanswered_saves

        def is_cancelled() -> bool:
            return id in self._cancelled or (self._is_ending and not outlives_play and not atomic_files.is_saving())

        self._siblings.read_in_background()
        header = Frame(call.kind, call.flags, id, bytes(call.name))  # The rest may be large, or the reader's.
        send_partial = partial(self.replies.send_partial, header)
        stream = self._streams[id] = Stream(self, header, source, send_partial, is_cancelled)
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

    def end_stream(self, call: Frame, result: object, error: BaseException | None) -> None:
        if error:
            self.replies.send_failure(call.id, inputs.method_name(call), error)
        else:
            self.replies.send_result(call, result, self.jobs.worker)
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
            time.sleep(_CHILD_REPORT_DELAY)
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

    __slots__ = ("_call_id", "_script")

    def __init__(self, script: Script, call_id: int) -> None:
        self._script, self._call_id = script, call_id

    def __enter__(self) -> None:
        self._script._running_call, self._script._worker_thread = self._call_id, threading.get_ident()

    def __exit__(self, *_: object) -> None:
        self._script._running_call = 0


def _without_answer(callback: Callable[[], object]) -> Callable[[RunToEnd], None]:
    def work(run: RunToEnd) -> None:
        if asyncio.iscoroutine(result := callback()):
            run(result)

    return work
