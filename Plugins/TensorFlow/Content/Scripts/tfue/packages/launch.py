"""The bootstrap's work: tell the core which interpreter to start, and how.

Most plays find that nothing has changed, so whatever that path does not need is imported late.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from tfue.errors import TfueError
from tfue.locations import onnx_runtime_library
from tfue.packages.environments import DEBUGGER_VARIABLE, SHIPPED, is_packaged_game
from tfue.packages.profiles import PROFILES, variables_of
from tfue.packages.record import Record, last_working
from tfue.packages.report import CoreReport, Report


def main(arguments: list[str]) -> int:
    report = CoreReport()
    project = Path(arguments[arguments.index("--project") + 1]).resolve()
    variables = {}
    try:
        if (bundled := _bundled_profile()) or "--as-is" in arguments:
            finish_starting()
            from tfue.packages.as_is import check_as_is
            from tfue.packages.interpreter import shared_library

            profile = bundled or check_as_is(project, report)
            python, library = sys.executable, str(shared_library() or "")
            site_packages: Sequence[str | Path] = sys.path
        else:
            record = prepare(project, report)
            python, library, profile = str(record.environment.python), record.libpython, record.profile
            site_packages = [record.environment.site_packages]
            if record.models_checksum:  # A host starts Python anew when this changes, so no old model stays loaded.
                variables["TFUE_MODELS"] = str(record.models_checksum)
        variables |= variables_of(profile) | _debugger_variables(arguments, project, site_packages, report)
    except (TfueError, OSError) as error:
        report.send("error", error)
        return 1
    except KeyboardInterrupt:
        return 130
    if PROFILES[profile].wants_gpu:
        from tfue.packages.health import gpu_problem

        if problem := gpu_problem(profile):
            report.warning(problem)
    report.send("python", python)
    if library:
        report.send("libpython", library)
    if onnx_runtime := onnx_runtime_library(site_packages):
        report.send("onnxruntime", onnx_runtime)
    for name, value in variables.items():
        report.send("env", f"{name}={value}")
    return 0


def _debugger_variables(
    arguments: list[str], project: Path, site_packages: Sequence[str | Path], report: Report
) -> dict[str, str]:
    if "--debug" not in arguments or is_packaged_game():
        return {}
    finish_starting()
    from tfue.packages.debugger import debugger_settings

    port = int(arguments[arguments.index("--debug") + 1])
    settings = debugger_settings(project, site_packages, port, "--wait" in arguments, report)
    return {DEBUGGER_VARIABLE: settings} if settings else {}


def finish_starting() -> None:
    """The core starts Python without `site`, whose .pth files can take longer than finding that nothing has changed."""
    if "site" not in sys.modules:
        import site

        site.main()


def _bundled_profile() -> str | None:
    """The profile of a packaged game, if this is its Python and has the packages in it."""
    marker = Path(sys.prefix, SHIPPED)
    shipped = json.loads(marker.read_bytes()) if marker.exists() else {}
    return shipped["profile"] if shipped.get("packages") == "bundled" else None


def prepare(project: Path, report: Report) -> Record:
    """The project's environment, installed if need be. If that fails, the last one that worked, with a warning."""
    record = last_working(project)
    if record and record.is_current():
        return record
    finish_starting()
    from tfue.packages.models.fetching import ModelError
    from tfue.packages.sync import InstallError, installing, sync

    try:
        with installing(report):
            return sync(project, report)
    except ModelError as error:  # It concerns only the scripts that ask for that model.
        if not (record := last_working(project)):
            raise
        report.setback(str(error))
        return record
    except InstallError as error:
        if not (record := last_working(project)):
            raise
        report.setback(f"{error}\nUntil that is put right, scripts run with the packages that they had before.")
        return record
