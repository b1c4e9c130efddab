"""Checks an interpreter that the user, or a packaged game, brings along with its own packages."""

import sys
from importlib.util import find_spec
from pathlib import Path

from tfue.errors import TfueError
from tfue.packages.interpreter import installed_versions
from tfue.packages.plan import ONNX_RUNTIME_BUILDS, RUNTIME_NEEDS, Plan
from tfue.packages.profiles import DEFAULT_PROFILE
from tfue.packages.report import Report
from tfue.packages.tested import TESTED_VERSIONS


def check_as_is(project: Path, report: Report) -> str:
    """Names what the running interpreter lacks, and returns the project's profile."""
    if missing := [name for name in RUNTIME_NEEDS if not find_spec(name)]:
        raise TfueError(f"Scripts cannot run: {_lacks(missing)}")
    try:
        plan = Plan(project)
    except TfueError as error:
        report.warning(str(error))
        return DEFAULT_PROFILE
    wanted = {each.name for each in plan.requirements if not each.marker}
    installed = set(installed_versions(sys.path))
    if installed.intersection(ONNX_RUNTIME_BUILDS):  # Adding the plain one would overwrite it.
        installed.add("onnxruntime")
    if missing := sorted(wanted - installed - set(RUNTIME_NEEDS)):
        report.warning(f"The manifests ask for more: {_lacks(missing)}")
    return plan.profile


def _lacks(names: list[str]) -> str:
    command = f'"{sys.executable}" -m pip install -c "{TESTED_VERSIONS}" {" ".join(names)}'
    return f"this Python lacks {', '.join(names)}. To add: {command}"
