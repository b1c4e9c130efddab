"""What a test leaves behind when the player goes silent: the stack of every Python thread, and the processes that live."""

import contextlib
from pathlib import Path

import psutil

# The watchdog is a native thread, so it needs neither the GIL nor the link. A forked child would wait for it at exit.
_WATCHDOG = """

def _leave_stacks():
    import faulthandler
    faulthandler.dump_traceback_later({seconds}, repeat=True, file=open({prefix!r} + str(os.getpid()), "a"))
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=faulthandler.cancel_dump_traceback_later)

_leave_stacks()
"""


def watchdog_source(project: Path, patience: float) -> str:
    """For the end of a script. Its process then writes its stacks at least once during any wait of `patience`."""
    return _WATCHDOG.format(seconds=patience / 2, prefix=str(project / "stacks-of-"))


def describe_stall(project: Path, player: int) -> str:
    lines = []
    with contextlib.suppress(psutil.Error, OSError):
        for process in (root := psutil.Process(player), *root.children(recursive=True)):
            seconds = sum(process.cpu_times()[:2])
            lines.append(f"Process {process.pid}, {process.name()}: {seconds:.1f} s of CPU")
    for file in sorted(project.glob("stacks-of-*")):
        # The last dump may be half written.
        latest = "".join(file.read_text("utf-8", errors="replace").split("Timeout ")[-2:])
        lines.append(f"Stacks of process {file.name.rpartition('-')[2]}:\n{latest}")
    if not any(line.startswith("Stacks") for line in lines):
        lines.append("There are no stacks: no script was imported to its end.")
    return "\n".join(lines)
