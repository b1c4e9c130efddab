"""Reads a script's connection: on its worker for as long as that will do, and then on a thread of its own."""

import contextlib
import threading
from collections.abc import Callable

from tfue.protocol.frames import Frame, Kind, ProtocolError
from tfue.protocol.link import Link
from tfue.runtime.scheduling import hide_from_debugger, start_thread
from tfue.runtime.script import Script

NOT_INPUTS = frozenset(map(int, (Kind.OPEN, Kind.TRAIN, Kind.SAVE, Kind.BATCH, Kind.STOP, Kind.END, Kind.WAKE)))
CONNECTION_ENDED = (EOFError, OSError, ProtocolError)


class CallReader:
    """While there is one component and no stream, the worker reads, which spares each call a thread's wake-up."""

    def __init__(self, link: Link, route: Callable[[Frame], None], on_ended: Callable[[], None]) -> None:
        """`route` gets each frame that is not answered here. `on_ended` runs as the background reading ends."""
        self.is_in_background = False
        self._link = link
        self._route = route
        self._on_ended = on_ended
        self._lock = threading.Lock()
        self._reading = threading.Lock()

    def answer_inputs(self, script: Script | None) -> None:
        """On the worker, until a frame comes that is no input, or another thread is to read."""
        read, reading = self._link.reader.read, self._reading
        while True:
            with reading:
                if self.is_in_background:
                    return
                call = read()
                if call.kind in NOT_INPUTS or self.is_in_background or not script:
                    return self._route(call)
            script.answer(call)

    def move_to_background(self) -> None:
        """Any thread."""
        with self._lock:
            if self.is_in_background:
                return
            self.is_in_background = True
        start_thread(self._read, "reader")

    def _read(self) -> None:
        hide_from_debugger()
        with self._reading:  # The worker may be asleep in its last read.
            self._link.reader.leave_buffer()  # Its call may still point into that.
        with contextlib.suppress(*CONNECTION_ENDED):
            while True:
                self._route(self._link.reader.read())
        self._on_ended()
