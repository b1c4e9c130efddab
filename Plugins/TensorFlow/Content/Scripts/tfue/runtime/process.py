"""What the runtime changes about the interpreter as a whole."""

import atexit
import gc
import os
import sys
import weakref
from typing import NoReturn

from tfue.api.component import Component, current_component
from tfue.runtime import debugging, event_loops, loading, output, play_settings, threads
from tfue.runtime.children import ending, forking, relay, starting

# A call needs the GIL, and a training loop in pure Python keeps it for this long. Python's own is 5 ms.
SWITCH_INTERVAL = 0.0005

_components: weakref.WeakSet[Component] = weakref.WeakSet()  # of all plays


def prepare_process() -> None:
    sys.setswitchinterval(SWITCH_INTERVAL)
    sys.argv[:] = [""]  # Scripts and absl parse it.
    output.send_print_to_log()
    threads.follow_new_threads()
    event_loops.provide_event_loops()
    starting.follow_new_processes()
    play_settings.follow_settings()
    debugging.prepare_for_debuggers()
    loading.on_begin_play.append(_begin_component)


def _begin_component(is_first_of_play: bool) -> None:
    # Under `tfue serve` an edit begins a new play, while other clients' scripts go on with their workers and settings.
    if is_first_of_play and all(getattr(each, "has_ended", True) for each in _components):
        _end_play()
        play_settings.restore_settings()
        play_settings.remember_settings()
    _components.add(component := current_component())
    relay.register(component)


def _end_play() -> None:
    play_settings.run_exit_handlers()
    ending.end_children()


def protect_host_from_exit() -> None:
    """Embedded, `os._exit` would end the game. Make it end the hook instead, except in a forked child."""
    host, real_exit = os.getpid(), os._exit

    def guarded_exit(status: int) -> NoReturn:
        if os.getpid() != host:
            real_exit(status)
        raise SystemExit(status)

    os._exit = guarded_exit
    forking.keep_hosts_signal_handlers_from_forks()


def finish_process() -> None:
    """Python is never finalised, so do the part that users rely on: exit handlers run, and open files are closed."""
    _end_play()
    atexit._run_exitfuncs()
    loading.unload_scripts()
    gc.collect()
