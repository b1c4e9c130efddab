"""Makes a forked child behave as the child of a plain Python would."""

import os
import signal
import sys
import threading

from tfue.api.component import current_component, set_fallback
from tfue.runtime import output
from tfue.runtime.children import groups, relay


class _Fork(threading.local):
    """One thread's fork, from just before it until just after."""

    pipe: relay.PipeEnd
    membership: groups.Membership
    parents_group: int
    signal_mask: set[int | signal.Signals]


_fork = _Fork()


def follow_forks() -> None:
    if sys.platform == "win32":
        return

    def before() -> None:
        _fork.membership, _fork.parents_group = groups.membership(), os.getpgrp()
        _fork.pipe = relay.open_pipe(current_component())

    def in_child() -> None:
        groups.join_after_fork(_fork.membership, _fork.parents_group)
        relay.report_to_parent(_fork.pipe)
        set_fallback(current_component())
        output.drop_unfinished_lines()

    os.register_at_fork(before=before, after_in_parent=lambda: _fork.pipe.close(), after_in_child=in_child)


def keep_hosts_signal_handlers_from_forks() -> None:
    """Embedded, a child would answer a pool's SIGTERM as the game does, by asking a main loop that it lacks to quit."""
    if sys.platform == "win32":
        return

    def before() -> None:
        _fork.signal_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})  # It may come at once.

    def restore_mask() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, _fork.signal_mask)

    def in_child() -> None:
        for number in set(signal.Signals) - {signal.SIGKILL, signal.SIGSTOP}:
            if signal.getsignal(number) in (None, signal.SIG_DFL):  # All that Python knows of another's handler.
                signal.signal(number, signal.SIG_DFL)
        restore_mask()

    os.register_at_fork(before=before, after_in_parent=restore_mask, after_in_child=in_child)
