"""The connection that all the components of one script share. A frame's id holds the component's number."""

import contextvars
import gc
import threading
import time
from collections import OrderedDict
from collections.abc import Callable

from tfue.api.component import LogLevel
from tfue.protocol.frames import CALL_BITS, Frame, Kind, decode_text, split_frames
from tfue.protocol.link import Link
from tfue.runtime import inputs, loading, saves
from tfue.runtime.assignment import Assignment, declared_need
from tfue.runtime.batches import answer_batch
from tfue.runtime.call_reader import CONNECTION_ENDED, NOT_INPUTS, CallReader
from tfue.runtime.component import LinkedComponent
from tfue.runtime.errors import describe_error, describe_stacks
from tfue.runtime.opening import HostConnection, Opening
from tfue.runtime.output import encode_log
from tfue.runtime.reloading import Reloader
from tfue.runtime.scheduling import Job, Worker, start_thread
from tfue.runtime.script import Script
from tfue.runtime.shared_import import SharedImport

_ONLY_IF_BUSY = 1  # On Inspect.
_MOST_REMEMBERED_CANCELLATIONS = 32768  # Twice what can wait for one component.
_RELOAD_GRACE = 5  # seconds for the old code to stop, unless it is saving


class Components:
    """Those that run one version of the script."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.scripts: dict[int, Script] = {}
        self.batched: frozenset[str] = frozenset()
        self.has_load_failures = False


class Channel:
    """Hands each call to its component's script, and begins, replaces and ends those scripts."""

    def __init__(
        self, host: HostConnection, link: Link, reloader: Reloader, count_scripts: Callable[[int], None]
    ) -> None:
        """`count_scripts` is told 1 as a script of a play begins, and -1 as it finishes."""
        self.link = link
        self.pool = host.pool
        self.lock = threading.Lock()
        self.cancelled: OrderedDict[int, None] = OrderedDict()
        self._host = host
        self._reloader = reloader
        self._count_scripts = count_scripts
        self._first_worker = Worker(self.lock)
        self._current = Components(Assignment(self.lock, link.write, self._first_worker))
        self._components_of: dict[Script, Components] = {}  # Each script that has not finished.
        self._unassigned: set[Script] = set()
        self._left_over: set[Script] = set()  # They were ending already when the script was reloaded.
        self._winding_down: set[Script] = set()
        self._last_opened = -1
        self._early_signals: dict[int, list[Frame]] = {}
        self._is_closed = False
        self._has_opened_or_closed = threading.Event()
        self._has_finished = threading.Event()
        self._reader = CallReader(link, self._route, self._close)
        self._import = SharedImport(host, reloader, self)

    def run(self) -> None:
        """Becomes the first worker. Returns when the connection has ended, and all its scripts have finished."""
        try:
            self._serve_alone()
        except CONNECTION_ENDED:
            self._close()
        self._has_opened_or_closed.wait()  # Share may overtake the first Open, which the reader then gets.
        if self._last_opened >= 0:
            self._first_worker.run()
        self.wait()

    def wait(self) -> None:
        self._has_finished.wait()

    # Reading.

    def _serve_alone(self) -> None:
        while not self._reader.is_in_background:
            script = next(iter(self._current.scripts.values()), None)
            (script.context if script else contextvars.Context()).run(self._reader.answer_inputs, script)
            self._first_worker.run_waiting_jobs()

    def read_in_background(self) -> None:
        """Any thread."""
        self._reader.move_to_background()

    def _route(self, frame: Frame) -> None:
        kind, call = frame.kind, frame.copy()
        if kind == Kind.OPEN:
            return self._open(call)
        if kind == Kind.BATCH:
            return self._route_batch(bytes(call.data))
        if kind == Kind.END:  # It also comes as a signal, which may be later than this.
            self.signal(call)
        with self.lock:
            if script := self._current.scripts.get(call.id >> CALL_BITS):
                is_input = kind not in NOT_INPUTS
                script.jobs.add((script.context, script.answer, call) if is_input else self._job_for(script, call))

    def _job_for(self, script: Script, call: Frame) -> Job:
        kind, id = call.kind, call.id
        if kind == Kind.SAVE:
            script.replies.unanswered_saves.add(id)
            return script.context, script.answer, call
        if kind == Kind.TRAIN:
            return script.context, script.train, call
        if kind == Kind.END:
            self._winding_down.add(script)
            return script.context, script.wind_down, None
        if kind == Kind.STOP:
            return script.context, script.stop, id
        return script.context, script.run_callbacks, id  # Wake.

    def _route_batch(self, frames: bytes) -> None:
        method = inputs.method_name(next(split_frames(frames)))
        with self.lock:
            components, jobs = self._current, self._current.assignment.batch_jobs
            if jobs and method in components.batched and not (self._unassigned or self._left_over):
                return jobs.add((contextvars.Context(), self._answer_batch, (components, frames)))
        for call in split_frames(frames):  # Around a reload. Each is then a batch of one.
            self._route(call)

    def _answer_batch(self, job: tuple[Components, bytes]) -> None:
        components, frames = job

        def are_all_to_run(ids: list[int]) -> bool:
            return not components.has_load_failures and (not self.cancelled or self.cancelled.keys().isdisjoint(ids))

        answer_batch(frames, components.scripts, are_all_to_run)

    # A component's beginning.

    def _open(self, call: Frame) -> None:
        number, opening = call.id >> CALL_BITS, Opening.parse(decode_text(call.text))
        if self._last_opened >= 0 or opening.restart:
            self.read_in_background()
        play = f"{self._host.session}/{opening.play}"
        component = LinkedComponent(self._host.control, self.link, self.pool, number << CALL_BITS, play, opening.scene)
        component.project = self._host.project_for(opening)
        script = Script(self, component, opening)
        if opening.play:
            self._count_scripts(1)
        with self.lock:
            self._register(script, call.id)
            self._last_opened = number
            self._unassigned.add(script)
            signals = self._early_signals.pop(number, [])
        self._has_opened_or_closed.set()
        for signal in signals:
            self.signal(signal)
        if opening.restart:
            start_thread(lambda: self._assign_after_reload(script), "restart")
        else:
            self._assign(script)

    def _register(self, script: Script, open_call: int) -> None:
        self._current.scripts[open_call >> CALL_BITS] = script
        self._components_of[script] = self._current
        script.jobs.add((script.context, script.open, open_call))

    def _assign_after_reload(self, script: Script) -> None:
        self._reloader.reload_edited()
        self._assign(script)

    def _assign(self, script: Script) -> None:
        with self.lock:
            self._unassigned.discard(script)
            self._current.assignment.add(script)

    def load(self, opening: Opening) -> loading.LoadedScript:
        return self._import.load(opening)

    def on_loaded(self, script: Script) -> None:
        batched = frozenset() if script.load_failure else script.methods.batched
        shares_loop = not script.load_failure and script.methods.has_async_calls
        shares_loop = shares_loop and not (script.threads.has_scope or declared_need(script.methods.api))
        with self.lock:
            components = self._components_of[script]
            components.has_load_failures |= bool(script.load_failure)
            has_become_batched = components.assignment.note_loaded(script, bool(batched), shares_loop)
            if has_become_batched:
                components.batched = batched
        if has_become_batched:
            for kind, hook in inputs.HOOK_OF_KIND.items():
                if hook in batched:
                    self.link.send(Kind.BATCHED, flags=kind)
            for name in batched:
                self.link.send(Kind.BATCHED, name=name.encode(), flags=Kind.FUNCTION)

    def on_set_up(self, script: Script, needs_own_thread: bool) -> None:
        with self.lock:
            self._components_of[script].assignment.note_set_up(needs_own_thread)

    def keep_on_one_thread(self, script: Script, first_step: Callable[[None], None]) -> bool:
        """True if the script had to move for that. Its generator then starts on the new thread."""
        with self.lock:
            if has_moved := self._components_of[script].assignment.lend_thread(script):
                script.jobs.jobs.appendleft((script.context, first_step, None))
            return has_moved

    def return_to_crowd(self, script: Script) -> None:
        with self.lock:
            self._components_of[script].assignment.take_back_thread(script)

    # Signals, which overtake the calls.

    def signal(self, frame: Frame) -> None:
        kind, flags, id, _, text, data = frame
        if kind == Kind.SHARE:
            return self.read_in_background()
        with self.lock:
            if kind == Kind.CANCEL:
                self.cancelled[id] = None
                if len(self.cancelled) > _MOST_REMEMBERED_CANCELLATIONS:
                    self.cancelled.popitem(last=False)
            if (number := id >> CALL_BITS) > self._last_opened:
                return self._early_signals.setdefault(number, []).append(frame.copy())
            if not (script := self._current.scripts.get(number)):
                return
        if kind == Kind.STOP:
            script.stop(id)
        elif kind == Kind.END:
            self._end(script)
        elif kind == Kind.CANCEL:
            script.interrupt(id)
        elif kind == Kind.INSPECT:
            self._report_stacks(script, decode_text(text), only_if_busy=bool(flags & _ONLY_IF_BUSY))
        elif kind == Kind.SCENE_REPLY:
            script.component.on_reply(id, (flags, bytes(text), bytes(data)))

    def _report_stacks(self, script: Script, reason: str, only_if_busy: bool) -> None:
        frames = script.frames()
        if only_if_busy and script.has_streams and not describe_stacks(frames[:1]):
            return  # Its worker is free, and a coroutine may wait for as long as it likes.
        # Not on this connection, which a flood may have filled.
        self._host.control.send(Kind.LOG, text=encode_log(reason + describe_stacks(frames)), flags=LogLevel.WARNING)

    # Reloading.

    @property
    def has_failed_to_load(self) -> bool:
        return self._import.has_failed

    def reload(self) -> None:
        """Gives each component a new API object from the edited files, once its old one has finished."""
        with self.lock:
            running = [script for script in self._current.scripts.values() if script not in self._unassigned]
        try:
            if running:
                self._import.import_now(running[0].opening)
        except BaseException as error:
            return self.refuse_reload(error)
        self.read_in_background()
        if running:  # The worker may be asleep on the connection, where only the host can wake it.
            self.link.send(Kind.WAKE_REQUEST, running[0].component.first_id)
        with self.lock:
            old, self._current = self._current, Components(Assignment(self.lock, self.link.write))
            replaced = [script for number, script in old.scripts.items() if self._take_over(number, script)]
        for script in replaced:
            self._end(script)
            script.post(script.wind_down)
        start_thread(lambda: self._begin_after(replaced, self._current.assignment), "reload")

    def _take_over(self, number: int, script: Script) -> bool:
        """Whether it gets a successor. One that has yet to begin loads the new code, and one that has ended is left."""
        if script in self._unassigned or script.component.has_ended or script in self._winding_down:
            self._current.scripts[number] = script
            if script in self._unassigned:
                self._components_of[script] = self._current
            else:
                self._left_over.add(script)
            return False
        script.is_replaced = True
        self._winding_down.add(script)
        successor = Script(self, script.component, script.opening)
        self._register(successor, script.component.first_id)
        self._current.assignment.add(successor)
        return True

    def _begin_after(self, replaced: list[Script], assignment: Assignment) -> None:
        deadline = time.monotonic() + _RELOAD_GRACE
        for script in replaced:
            while not script.finished.wait(0.05) and (time.monotonic() < deadline or saves.is_saving(script)):
                pass
        gc.collect()  # Frees the old code's models, and closes its files.
        with self.lock:
            assignment.begin()

    def refuse_reload(self, error: BaseException) -> None:
        with self.lock:
            script = next(iter(self._current.scripts.values()), None)
        if script:
            text = describe_error(f"Cannot reload {script.opening.module}, so its old code goes on", error)
            script.replies.send_error(script.component.first_id, "reload", encode_log(text))

    # The end.

    def end_scripts(self) -> None:
        with self.lock:
            scripts = list(self._current.scripts.values())
        for script in scripts:
            self._end(script)

    def _end(self, script: Script) -> None:
        with saves.watching(script, read_waiting_calls=self.read_in_background):
            script.end()

    def _close(self) -> None:
        """The host has gone, or has no more use for the connection."""
        self._has_opened_or_closed.set()
        self.end_scripts()
        with self.lock:
            self._is_closed = True
            for script in set(self._current.scripts.values()) - self._winding_down:
                script.jobs.add(self._job_for(script, Frame(Kind.END)))
            if not self._components_of:
                self._has_finished.set()

    def on_finished(self, script: Script) -> None:
        number = script.component.first_id >> CALL_BITS
        with self.lock:
            components = self._components_of.pop(script)
            components.assignment.remove(script)
            self._winding_down.discard(script)
            self._left_over.discard(script)
            for each in (components, self._current):
                if each.scripts.get(number) is script:
                    del each.scripts[number]
            is_last = not self._components_of
        if is_last:
            self._import.forget()
        if not script.is_replaced:
            if script.opening.play:
                self._count_scripts(-1)
            script.component.has_finished = True  # From now the host drops what bears its number.
            self.link.send(Kind.FINISHED, script.component.first_id)
        if is_last and self._is_closed:
            self._has_finished.set()
