"""Locks that tell whether the process that was working on a file is still alive."""

import sys


def try_lock(descriptor: int) -> bool:
    """Takes an exclusive lock, which the system releases when the file closes or its process dies."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
