"""Finds pip and uv, and runs programs: never through a shell, and with each line passed on as it comes."""

import contextlib
import os
import queue
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from tfue.atomic_files import saving
from tfue.errors import TfueError
from tfue.locations import user_folder
from tfue.packages.report import Report
from tfue.packages.target import this_machine
from tfue.packages.tested import known_good_versions
from tfue.packages.variables import VARIABLE

_UV = "uv.exe" if sys.platform == "win32" else "uv"
_OLDEST_UV = (0, 14)
WANTED_UV = "uv>={}.{}".format(*_OLDEST_UV)
_QUIET_SECONDS = 5
_PASSWORD = re.compile(r"(?:(?<=http://)|(?<=https://))[^/\s]+@")

PIP_VARIABLES = {"PIP_USER": "0", "PIP_REQUIRE_VIRTUALENV": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


class Outcome(NamedTuple):
    status: int
    output: str


def run(
    command: Sequence[str | Path],
    variables: Mapping[str, str] | None = None,
    on_line: Callable[[str], None] = lambda line: None,
    on_quiet: Callable[[], None] = lambda: None,
    folder: Path | None = None,
) -> Outcome:
    """`on_quiet` is called whenever the program has said nothing for a while."""
    inherited = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")}
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=inherited | dict(variables or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    arrivals: queue.SimpleQueue[str | None] = queue.SimpleQueue()

    def read() -> None:
        assert process.stdout
        with process.stdout as stream:
            for line in stream:
                arrivals.put(without_passwords(line.rstrip()))
        arrivals.put(None)

    threading.Thread(target=read, daemon=True).start()
    lines: list[str] = []
    try:
        while True:
            try:
                if (line := arrivals.get(timeout=_QUIET_SECONDS)) is None:
                    return Outcome(process.wait(), "\n".join(lines))
                lines.append(line)
                on_line(line)
            except queue.Empty:
                on_quiet()
    finally:
        process.kill()
        process.wait()


def without_passwords(text: str) -> str:
    return _PASSWORD.sub("****@", text)


def holds_password(text: str) -> bool:
    """`${NAME}` in a password's place is none."""
    return any(not VARIABLE.fullmatch(login.rstrip(":@").split(":", 1)[-1]) for login in _PASSWORD.findall(text))


def pip_command(python: str | Path) -> list[str | Path]:
    """Runs pip on an interpreter that need not have it."""
    if find_spec("pip"):
        for_other_python: list[str | Path] = [] if python == sys.executable else ["--python", python]
        return [sys.executable, "-I", "-X", "utf8", "-m", "pip", *for_other_python]
    bundles = sysconfig.get_config_var("WHEEL_PKG_DIR") or Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")
    for wheel in Path(bundles).glob("pip-*.whl"):
        return [python, "-I", "-X", "utf8", wheel / "pip"]
    raise TfueError(
        f"{sys.executable} has no pip. Install it (on Debian: apt install python3-venv), or use another Python."
    )


def kept_uv() -> Path | None:
    """The one in the user's folder, where every environment finds it. A Python that has its own supplies it."""
    if _is_recent(_uv_place()):
        return _uv_place()
    beside_python = Path(sysconfig.get_path("scripts"), _UV)
    return _keep(beside_python) if _is_recent(beside_python) else None


def fetch_uv(report: Report, variables: dict[str, str]) -> Outcome:
    """The tested release, or any other where the index lacks it. If this succeeds, `kept_uv` finds it."""
    report.progress(None, "Fetching the installer, uv")
    with tempfile.TemporaryDirectory(dir=user_folder()) as scratch:
        command = [*pip_command(sys.executable), "install", "--only-binary=:all:", "--no-deps", "--no-compile"]
        for wanted in (f"uv=={known_good_versions(this_machine())['uv']}", WANTED_UV):
            outcome = run(
                [*command, "--target", scratch, wanted],
                PIP_VARIABLES | variables,
                on_quiet=lambda: report.progress(None, "Still fetching uv"),
            )
            if not outcome.status or "Retrying (" in outcome.output:  # Without a network, once is enough.
                break
        for program in filter(Path.is_file, Path(scratch).glob(f"*/{_UV}")):
            _keep(program)
    return outcome


def _is_recent(uv: Path) -> bool:
    if not uv.is_file():
        return False
    numbers = re.findall(r"\d+", run([uv, "--version"]).output)
    return tuple(map(int, numbers[:2])) >= _OLDEST_UV


def _keep(program: Path) -> Path:
    # On Windows, a link could not be deleted or replaced while the original runs.
    if sys.platform != "win32":
        with contextlib.suppress(OSError):  # another drive, or an older one is there
            _uv_place().hardlink_to(program)
            return _uv_place()
    with saving(_uv_place()) as partial:
        shutil.copy(program, partial)
    return _uv_place()


def _uv_place() -> Path:
    return user_folder().absolute() / _UV
