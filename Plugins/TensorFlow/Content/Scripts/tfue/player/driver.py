"""Starts the player and exchanges frames with it. player/play is the other side."""

import contextlib
import queue
import struct
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from numpy.typing import NDArray

from tfue.errors import TfueError
from tfue.locations import player_program, plugin_folder
from tfue.protocol.frames import Frame, FrameReader, Kind, decode_text, encode
from tfue.protocol.tensors import decode_tensors

_MOST_UNREAD_EVENTS = 100_000
_REPORT = struct.Struct("<QQ")  # the call, and the size of the name that follows; then the tensors


@dataclass(frozen=True)
class Event:
    kind: str
    """A Blueprint event's name, or Log, InstallProgress, Idle or Stats."""
    data: str = ""
    name: str = ""
    """The script's name for an OnEvent; the function, model or failed hook; a Log's level; an install's fraction."""
    component: int = 0
    call: int = 0
    tensor: NDArray[Any] | None = None
    attachments: list[NDArray[Any]] = field(default_factory=list)
    """The binary values that `data` refers to."""

    @property
    def is_lost_work(self) -> bool:
        """A call or a save has failed after EndPlay."""
        return self.kind == "Log" and self.call != 0


def encode_fields(fields: Mapping[str, object]) -> list[str]:
    return [f"{key}={value}" for key, value in fields.items() if value is not None]


class Player:
    """A running player. Use it in a `with` block, from one thread."""

    def __init__(
        self,
        project: Path,
        *,
        scripts: Path | None = None,
        python: str | Path | None = None,
        frame_rate: float = 60,
        command: Sequence[str | Path] = (),
        environment: Mapping[str, str] | None = None,
        scene: bytes | None = None,
        **settings: object,
    ) -> None:
        """`python` is used as it is; without it the project's packages are installed, over this interpreter.

        `command` replaces the player's own path. `scene` is from `read_scene`, and each play begins with it afresh.
        `settings` are those of player/play/PlayMode.cpp.
        """
        fields = {
            "plugin": plugin_folder(),
            "project": project.resolve(),
            "scripts": scripts and scripts.resolve(),
            "python": python,
            "engine_python": sys.executable,
            "as_is": python is not None,
            "frame_time": 1 / frame_rate,
            **settings,
        }
        self.process = subprocess.Popen(
            [*(command or [player_program()]), "play", *encode_fields(fields)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            # Ctrl-C is for us: we then end the play, and a save in progress can finish.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.components = 0
        self._events: queue.Queue[Event | None] = queue.Queue(_MOST_UNREAD_EVENTS)
        self._has_ended = False
        self._native_output = threading.Thread(target=self._read_native_output, daemon=True)
        self._native_output.start()
        threading.Thread(target=self._read_events, daemon=True).start()
        if scene:
            self.command("scene", text=scene.decode())

    def command(self, verb: str, component: int = 0, text: str = "", data: bytes = b"", flag: bool = False) -> None:
        """Takes effect in the player's next frame. If the player has died, `next_event` says so."""
        assert self.process.stdin
        frame = encode(Kind.PLAYER, component, verb.encode(), text.encode(errors="surrogateescape"), data, flag)
        with contextlib.suppress(OSError):
            self.process.stdin.write(frame)
            self.process.stdin.flush()

    @contextlib.contextmanager
    def one_frame(self) -> Iterator[None]:
        """The commands given within it take effect in the same frame."""
        self.command("hold")
        try:
            yield
        finally:
            self.command("release")

    def next_event(self, timeout: float | None = None) -> Event | None:
        """None once the player has ended."""
        if self._has_ended:
            return None
        try:
            event = self._events.get(timeout=timeout)
        except queue.Empty:
            raise TimeoutError(f"The player reported nothing for {timeout} s.") from None
        self._has_ended = event is None
        return event

    def quit(self) -> None:
        """EndPlay on every component, then the host's shutdown. The last event is Stats."""
        assert self.process.stdin
        with contextlib.suppress(OSError):
            self.process.stdin.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.quit()
        while self.next_event():
            pass

    def _read_events(self) -> None:
        stats = Event("Stats", "{}")
        assert self.process.stdout
        with self.process.stdout as pipe, contextlib.suppress(EOFError, TfueError):
            # Not readinto1, which can wait for more although it holds the end of a frame.
            reader = FrameReader(pipe.raw.readinto)  # type: ignore[attr-defined]
            while stats.data == "{}":
                event = _decode_event(reader.read())
                if event.kind == "Stats":
                    stats = event
                else:
                    self._events.put(event)
        status = self.process.wait()
        self._native_output.join(1)  # A process that a script started may hold the pipe open.
        if status != 0:
            self._events.put(Event("OnError", _describe_death(status), "player"))
        self._events.put(stats)
        self._events.put(None)

    def _read_native_output(self) -> None:
        assert self.process.stderr
        with self.process.stderr as pipe:
            while line := pipe.readline(64 << 10):
                self._events.put(Event("Log", line.decode(errors="replace").rstrip(), "info"))


def _decode_event(frame: Frame) -> Event:
    _, _, component, kind, text, data = frame
    call, name_size = _REPORT.unpack_from(data)
    name, tensors = data[_REPORT.size :][:name_size], decode_tensors(data[_REPORT.size + name_size :])
    tensor = tensors.pop() if tensors and not text else None
    return Event(decode_text(kind), decode_text(text), decode_text(name), component, call, tensor, tensors)


def _describe_death(status: int) -> str:
    how = f"died of signal {-status}" if status < 0 else f"ended with status {status:#x}"
    return f"The player {how}. A native crash in embedded Python does that; --placement process would survive it."
