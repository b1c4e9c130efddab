"""Makes environments, and removes the ones that nothing needs."""

import shutil
import subprocess
import sys
import threading
import venv
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from subprocess import DEVNULL

from tfue.atomic_files import save_bytes
from tfue.file_locks import try_lock
from tfue.packages.environments import IN_USE_HOOK, Environment, all_environments, base_interpreter, new_environment
from tfue.packages.folders import is_deleted
from tfue.packages.health import check_imports, path_problem
from tfue.packages.installer import Installer
from tfue.packages.plan import Plan
from tfue.packages.record import all_records
from tfue.packages.report import Report
from tfue.packages.requirement import name_in

# In the order in which `import tensorflow` needs them.
_SLOWEST_TO_COMPILE = (
    *(f"tensorflow/python/{each}" for each in ("framework", "ops", "data", "distribute", "tpu", "training")),
    *(f"tensorflow/{each}" for each in ("python/keras", "python/debug", "lite", "_api")),
    *(f"keras/src/{each}" for each in ("layers", "ops", "utils", "")),
)


def environment_with(resolved: list[str], origins: str, plan: Plan) -> Environment | None:
    """Projects share one if their versions, their origins and their choices between clashing packages are the same."""
    fitting = (_contents(resolved, origins), _contents(resolved, origins, plan))
    ready = filter(Environment.is_ready, all_environments())
    return next((each for each in ready if each.contents.read_bytes() in fitting), None)


def build(
    resolved: list[str], origins: str, installer: Installer, plan: Plan, report: Report, *, fresh: bool, trusted: bool
) -> Environment:
    """Always in a new folder, which an installer left over from a killed editor cannot be writing to.

    `fresh` downloads everything anew. `trusted` packages get only a short check, so that TensorFlow is imported once.
    """
    environment = new_environment()
    if problem := path_problem(environment.site_packages):
        report.warning(problem)
    report.progress(0.05, f"Installing {len(resolved)} packages into {environment.folder}")
    try:
        venv.create(environment.folder, symlinks=sys.platform != "win32")
        _mark_while_in_use(environment)
        options = ["--no-cache"] if fresh else []
        installer.install(resolved, environment.python, options)
        had_clashes = installer.settle_clashes(resolved, environment.python, environment.site_packages, options)
        report.progress(0.8, "Loading the packages for the first time")
        with _compiling_ahead(environment, goes_on=trusted):
            on_quiet = partial(report.progress, 0.9, "Still loading the packages")
            check_imports(environment.python, plan.profile, on_quiet, native_only=trusted)
        if replaced := environment_with(resolved, origins, plan):
            replaced.contents.unlink()
        save_bytes(environment.contents, _contents(resolved, origins, plan if had_clashes else None))
    except BaseException:
        shutil.rmtree(environment.folder, ignore_errors=True)
        raise
    return environment


def remove_unused() -> None:
    """Removes environments that no project points at and no process runs in, and what killed installs left."""
    wanted = set()
    for file, record in all_records().items():
        if is_deleted(Path(record.project)):
            file.unlink()
            for suffix in (".lock", ".failed"):
                file.with_suffix(suffix).unlink(missing_ok=True)
        else:
            wanted.add(record.environment)
    for environment in all_environments():
        if environment not in wanted and _release(environment):
            environment.contents.unlink(missing_ok=True)
            shutil.rmtree(environment.folder, ignore_errors=True)


@contextmanager
def _compiling_ahead(environment: Environment, *, goes_on: bool) -> Iterator[None]:
    """Over half of TensorFlow's first import is compiling, which another core does before the import gets there.

    If that import is to be the script's, the compiler `goes_on` after this block, and ends by itself within seconds.
    """
    folders = [environment.site_packages / each for each in _SLOWEST_TO_COMPILE]
    command: list[str | Path] = [sys.executable, "-I", "-S", "-m", "compileall", *folders]
    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    compiler = subprocess.Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, creationflags=flags)
    with ExitStack() as stop:
        stop.enter_context(compiler)
        stop.callback(compiler.kill)
        yield
        if goes_on:
            stop.pop_all()
            threading.Thread(target=compiler.wait, name="tfue-compile", daemon=True).start()


def _contents(resolved: list[str], origins: str, chooser: Plan | None = None) -> bytes:
    ranks = [f"# {[chooser.rank(name_in(line)) for line in resolved]}"] if chooser else []
    return "\n".join([f"# {base_interpreter()!a}", f"# {origins}", *ranks, *resolved, ""]).encode()


def _mark_while_in_use(environment: Environment) -> None:
    """Python runs a .pth file's import lines as it starts. On Windows the lock is that an open file stays."""
    environment.in_use.touch()
    hold = f"os.open({str(environment.in_use)!a}, os.O_RDONLY)"
    line = f"import os; {hold}" if sys.platform == "win32" else f"import fcntl, os; fcntl.flock({hold}, fcntl.LOCK_SH)"
    (environment.site_packages / IN_USE_HOOK).write_text(f"{line}\n", "ascii")


def _release(environment: Environment) -> bool:
    try:
        with environment.in_use.open("ab") as file:
            if not try_lock(file.fileno()):
                return False
        environment.in_use.unlink()
    except OSError:
        return False
    return True
