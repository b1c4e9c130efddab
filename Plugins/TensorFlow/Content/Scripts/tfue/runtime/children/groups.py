"""Ties a play's child processes to this one, so that they end with it however it ends, and whatever they are doing."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE
    _EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000

    class Membership:
        """The parent does the joining here."""

        def join(self) -> None:
            pass

    class _Group:
        """A job, whose processes the system ends when its last handle closes."""

        membership = Membership()

        def __init__(self) -> None:
            self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            limits = (ctypes.c_uint32 * 36)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, on 64 bits
            limits[4] = _KILL_ON_CLOSE  # LimitFlags
            _kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))

        def add(self, sentinel: int) -> None:
            _kernel.AssignProcessToJobObject(self._job, wintypes.HANDLE(sentinel))

        def end(self) -> None:
            _kernel.CloseHandle(self._job)

else:

    @dataclass(frozen=True)
    class Membership:
        """What a child needs to join. It can be pickled while that child is being spawned."""

        group: int
        lifeline: Connection

        def join(self) -> None:
            global _joined
            _joined = self
            with contextlib.suppress(OSError):
                os.setpgid(0, self.group)
            if self.lifeline.poll():  # The group was ended while this process started.
                os._exit(1)

    class _Group:
        """A process group. Its leader waits for the end of a pipe that only we can write to, then kills the group."""

        def __init__(self) -> None:
            lifeline, self.own_end = Pipe(duplex=False)
            self._leader = subprocess.Popen(
                ["/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"],
                stdin=lifeline.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            self.membership = Membership(self._leader.pid, lifeline)

        def add(self, sentinel: int) -> None:
            """The child does the joining here."""

        def end(self) -> None:
            self.own_end.close()
            with contextlib.suppress(OSError):
                os.killpg(self._leader.pid, signal.SIGKILL)
            self._leader.wait()


_group: _Group | None = None
_joined: Membership | None = None  # In a child, whose own children belong to the same group.
_changing = threading.RLock()


def membership() -> Membership:
    """For a child that is about to start."""
    return _joined or _current_group().membership


def add_started(sentinel: int) -> None:
    if not _joined:
        _current_group().add(sentinel)


def join_after_fork(membership: Membership, parents_group: int) -> None:
    if sys.platform != "win32":
        if _group:
            _group.own_end.close()
        if os.getpgrp() == parents_group:  # Otherwise `subprocess` was told where to put it.
            membership.join()


def end_group() -> None:
    """Kills every child so far, and their children."""
    global _group
    with _changing:
        group, _group = _group, None
    if group:
        group.end()


def _current_group() -> _Group:
    global _group
    with _changing:
        _group = _group or _Group()
        return _group
