"""What a test leaves behind when the player goes silent: the stack of every Python thread."""

from pathlib import Path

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


def latest_stacks(project: Path) -> str:
    # Two dumps of each process, since the last may be half written.
    stacks = [
        f"{file.name}:\n" + "".join(file.read_text("utf-8", errors="replace").split("Timeout ")[-2:])
        for file in sorted(project.glob("stacks-of-*"))
    ]
    return "\n".join(stacks) or "There are no stacks: no script was imported to its end."
