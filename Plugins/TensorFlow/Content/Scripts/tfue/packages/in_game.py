"""upypip's calls, for scripts and the editor's console. They keep the old plugin's names."""

import builtins
import importlib
import re
import shlex
import site
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from tfue.api import engine
from tfue.api.component import current_component
from tfue.errors import TfueError
from tfue.packages.commands import Packages, run_read_only_pip, versions_in
from tfue.packages.environments import Environment
from tfue.packages.interpreter import installed_versions
from tfue.packages.record import last_working
from tfue.packages.report import Report
from tfue.packages.requirement import canonical_name

__all__ = ["action", "install", "isInstalled", "list", "listDict", "pipModuleAction", "uninstall", "uninstallAll"]

_latest: threading.Thread | None = None
_starting = threading.Lock()


def install(module: str) -> None:
    """Returns at once. Takes what `pip install` takes: several names, versions and options."""
    action(f"install {module}")


def uninstall(module: str) -> None:
    action(f"uninstall {module}")


def uninstallAll() -> None:
    """Removes what the project asks for. The plugins' packages stay."""
    _start(lambda log: _change(Packages.uninstall_all, log), _Log())


def list() -> None:
    action("list")


def action(command: str) -> None:
    """Any pip command line. Returns at once; the output goes to the log."""
    _start(lambda log: _run(command, log), _Log())


def pipModuleAction(command: str, args: str | None = None, verbose: bool = True) -> str:
    """The same, but waits, and returns the output."""
    log = _Log(verbose)
    _start(lambda log: _run(f"{command} {args or ''}", log), log).join()
    return "".join(f"{line}\n" for line in log.lines)


def listDict(verbose: bool = True) -> dict[str, str]:
    versions = versions_in(_folders())
    if verbose:
        engine.log(versions)
    return versions


def isInstalled(module: str, desiredVersion: str | None = None) -> bool:
    """Whether the package is there, at this version or a later one."""
    version = installed_versions(_folders()).get(canonical_name(module))
    return version is not None and _release(version) >= _release(str(desiredVersion or ""))


class _Log(Report):
    def __init__(self, verbose: bool = True) -> None:
        self._verbose = verbose
        self.lines: builtins.list[str] = []

    def log(self, text: str) -> None:
        self.lines.append(text)
        if self._verbose:
            engine.log(text)

    def warning(self, text: str) -> None:
        self.lines.append(f"WARNING: {text}")
        engine.log_warning(text)

    def error(self, text: str) -> None:
        self.lines.append(f"ERROR: {text}")
        engine.log_error(text)


def _start(work: Callable[[_Log], None], log: _Log) -> threading.Thread:
    """A thread for each command, which makes its log the calling script's. They run in the order given."""
    global _latest
    with _starting:
        thread = _latest = threading.Thread(target=_attempt, args=(work, log, _latest), name="upypip", daemon=True)
        thread.start()
    return thread


def _attempt(work: Callable[[_Log], None], log: _Log, earlier: threading.Thread | None) -> None:
    if earlier:
        earlier.join()
    try:
        work(log)
    except TfueError as error:
        log.error(f"upypip: {error}")


def _run(command: str, log: _Log) -> None:
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""  # Windows paths have backslashes
    try:
        arguments = [*words]
    except ValueError:
        raise TfueError(f"a quotation mark is not closed in: {command}") from None
    if {"install", "uninstall"}.intersection(arguments):
        _change(lambda packages: packages.run(arguments), log)
    else:
        environment = _environment()
        run_read_only_pip(environment.python if environment else sys.executable, _folders(), arguments, log)


def _change(change: Callable[[Packages], None], log: _Log) -> None:
    if not _environment():
        raise TfueError(f"{sys.executable} is used as it is, so nothing is installed into it or removed from it.")
    change(Packages(_project(), log))
    _show_new_packages(log)


def _project() -> Path:
    return current_component().project.resolve()


def _environment() -> Environment | None:
    """The project's newest. None if this process does not run in an environment of ours."""
    running = Environment(Path(sys.prefix))
    if not running.in_use.exists():
        return None
    record = last_working(_project())
    return record.environment if record else running


def _folders() -> builtins.list[str]:
    environment = _environment()
    return [str(environment.site_packages)] if environment else sys.path


def _show_new_packages(log: _Log) -> None:
    """Packages that were only added can be imported at once. Any other change needs a new process."""
    environment = _environment()
    if not environment or str(environment.site_packages) in sys.path:
        return
    loaded = installed_versions(each for each in sys.path if each.endswith("site-packages"))
    if loaded.items() <= installed_versions([environment.site_packages]).items():
        site.addsitedir(str(environment.site_packages))
        importlib.invalidate_caches()
    else:
        log.log("The changed packages take effect at the next play.")


def _release(version: str) -> builtins.list[int]:
    """The leading numbers, without zeros at the end. "latest" has none, so any version will do."""
    numbers = re.match(r"[\d.]*", version.lstrip("v>= "))
    return [int(part) for part in re.sub(r"(\.0*)+$", "", numbers[0] if numbers else "").split(".") if part]
