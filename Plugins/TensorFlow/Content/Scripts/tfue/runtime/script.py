"""One component's script, from its load to its end. The thread that reads its calls is its worker."""

import contextlib
import gc
import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tfue.api.component import LogLevel
from tfue.errors import TfueError
from tfue.locations import project_of, scripts_folder
from tfue.protocol.frames import Frame, Kind, ProtocolError, decode_text
from tfue.protocol.link import Link
from tfue.protocol.tensors import TensorPool, decode_tensors
from tfue.runtime import console, inputs, loading
from tfue.runtime.component import LinkedComponent, PlayEndedError, SessionComponent
from tfue.runtime.errors import describe_error
from tfue.runtime.hooks import create_api, find_hooks, set_flag
from tfue.runtime.output import encode_log
from tfue.runtime.threads import ScriptThreads
from tfue.runtime.training import Training

_ANSWER = int(Kind.ANSWER)
_NOT_INPUTS = frozenset(map(int, (Kind.TRAIN, Kind.STOP, Kind.END, Kind.WAKE)))
_LAST = 1 << 64  # Above every id.


@dataclass
class Opening:
    """What the host says in its Open frame."""

    module: str = ""
    play: str = ""  # Empty for the editor's console.
    tensorflow_mode: str = ""
    retrain: str = ""
    blocking: str = ""
    project: str = ""
    scripts: str = ""
    env: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, text: str) -> "Opening":
        opening = cls()
        for key, _, value in (entry.partition("=") for entry in text.split("\0")):
            if key == "env":
                opening.env.append(value)
            elif key in vars(opening):
                setattr(opening, key, value)
        return opening


@dataclass(frozen=True)
class Venue:
    """What a script shares with the others of its host."""

    session: str
    control: Link
    component: SessionComponent
    pool: TensorPool | None
    served_folder: Path | None
    """Set for a remote host, whose clients choose no folders and have no console."""


def served_script_folders(served: Path) -> list[Path]:
    """A project is searched as a game would search it, and a copy of ml-remote-server in its `scripts`."""
    if scripts_folder(served).is_dir():
        return loading.script_folders(served)
    return [served / loading.PACKAGE if (served / loading.PACKAGE).is_dir() else served]


class Script:
    def __init__(self, venue: Venue, link: Link) -> None:
        self.component = LinkedComponent(venue.control, link)
        self.finished = threading.Event()
        self._venue = venue
        self._link = link
        self._opening = Opening()
        self._threads = ScriptThreads(self.component, lambda error: self._fail(0, "a thread", error))
        self._training = Training(self._perform)
        self._api: Any = None
        self._hooks: Mapping[str, Callable[..., Any]] = {}
        self._load_failure = ""
        self._is_set_up = False
        self._cancelled: set[int] = set()

    @property
    def is_part_of_a_play(self) -> bool:
        return bool(self._opening.play)

    def run(self) -> None:
        """Returns when the play has ended, and all that the script had accepted is done."""
        try:
            with self._threads.entered(), contextlib.ExitStack() as scope:
                with contextlib.suppress(EOFError, OSError, ProtocolError):
                    self._open(self._link.reader.read(), scope)
                    self._serve()
                self.end()
                self._run_callbacks(is_last_time=True)
                self._training.close()
                self._threads.join()
        finally:
            # A file in a dead cycle loses what it has buffered, unless it has lived through a collection: only then
            # is its buffer finalised before its descriptor.
            gc.collect(1)
            self._api, self._hooks = None, {}
            self._threads.scope = contextlib.nullcontext

    def stop(self, request: int) -> None:
        self._training.stop(request)

    def end(self) -> None:
        self.component.end()
        self._training.stop(_LAST)

    def cancel(self, call: int) -> None:
        self._cancelled.add(call)

    def report_stacks(self, reason: str) -> None:
        # Not on the script's own link, which a flood may have filled.
        text = encode_log(reason + self._threads.stacks())
        self._venue.control.send(Kind.LOG, text=text, flags=LogLevel.WARNING)

    def _open(self, frame: Frame, scope: contextlib.ExitStack) -> None:
        call = frame[2]
        self._opening = Opening.parse(decode_text(frame[4]))
        try:
            loaded = self._load()
            self._threads.scope = loaded.thread_scope
            scope.enter_context(loaded.thread_scope())
            api = create_api(loaded.module)
            api.tf_component = self.component
            set_flag(api, "shouldRetrain", bool(self._opening.retrain))
            self._training.attach(api)
            self._api, self._hooks = api, find_hooks(api)
        except BaseException as error:
            text = describe_error(f"Cannot load {self._opening.module or 'a script'}", error)
            self._load_failure = text.partition("\n")[0]
            self._link.send(Kind.ERROR, call, b"load", encode_log(text))
            return
        self._perform(call, "onSetup", self._set_up)

    def _load(self) -> loading.LoadedScript:
        opening = self._opening
        if served := self._venue.served_folder:
            self._enter_project(project_of(served / "script.py"))
            folders = served_script_folders(served)
        else:
            self._enter_project(Path(opening.project))
            folders = loading.script_folders(Path(opening.project), Path(opening.scripts) if opening.scripts else None)
            for name, _, value in (variable.partition("=") for variable in opening.env):
                os.environ.setdefault(name, value)
            if not opening.play:
                loading.begin_play(None, folders)
                return loading.LoadedScript(console)
        loading.begin_play(f"{self._venue.session}/{opening.play}", folders)
        return loading.load(opening.module, folders, opening.tensorflow_mode)

    def _enter_project(self, project: Path) -> None:
        # The session's component serves exit handlers, and the threads on which tf.data calls a script.
        self.component.project = self._venue.component.project = project

    def _set_up(self) -> bytes:
        try:
            self._hooks["onSetup"]()
        finally:
            self._training.allow_hooks(self._hooks)
        self._is_set_up = True
        return b""

    def _serve(self) -> None:
        read, send, pool = self._link.reader.read, self._link.send, self._venue.pool
        while True:
            frame = read()
            kind, call = frame[0], frame[2]
            try:
                if kind in _NOT_INPUTS:
                    if kind == Kind.END:
                        return
                    self._direct(frame)
                elif self._load_failure or (self._cancelled and self._is_cancelled(call)):
                    decode_tensors(frame[5], pool)  # Gives their leases back.
                    raise TfueError(self._load_failure or "The call was cancelled.")
                elif answer := inputs.answer(self._api, self._hooks, frame, pool):
                    send(_ANSWER, call, b"", *answer)
                else:
                    send(Kind.SKIPPED, call)
            except BaseException as error:
                self._fail(call, inputs.HOOK_OF_KIND.get(kind) or decode_text(frame[3]), error)

    def _is_cancelled(self, call: int) -> bool:
        is_cancelled = call in self._cancelled
        self._cancelled -= {earlier for earlier in self._cancelled.copy() if earlier <= call}
        return is_cancelled

    def _direct(self, frame: Frame) -> None:
        kind, only_if_wanted, call = frame[:3]
        if kind == Kind.STOP:
            self.stop(call)
        elif kind == Kind.WAKE:
            self._run_callbacks()
            self._link.send(Kind.SKIPPED, call)
        elif only_if_wanted and not (self._is_set_up and getattr(self._api, "should_train_on_start", True)):
            self._link.send(Kind.SKIPPED, call)
        elif self._load_failure:
            raise TfueError(self._load_failure)
        else:
            self._training.begin(call, on_this_thread=bool(self._opening.blocking))

    def _run_callbacks(self, is_last_time: bool = False) -> None:
        for callback in self.component.take_callbacks(is_last_time):
            try:
                callback()
            except BaseException as error:
                self._fail(0, "run_on_gt", error)

    def _perform(self, call: int, hook: str, work: Callable[[], bytes | None]) -> None:
        with self._threads.entered():
            try:
                if (text := work()) is not None:
                    self._link.send(_ANSWER, call, text=text)
            except BaseException as error:
                self._fail(call, hook, error)

    def _fail(self, call: int, hook: str, error: BaseException) -> None:
        text = describe_error(f"{self._opening.module}, in {hook[:200]}", error)
        if isinstance(error, PlayEndedError) and self.component.has_ended:  # No fault, but it may have cost a save.
            self.component.log(LogLevel.WARNING, text)
            self._link.send(Kind.SKIPPED, call)
        elif not self._link.send(Kind.ERROR, call, hook[:200].encode(), encode_log(text)):
            self.component.log(LogLevel.ERROR, text)
