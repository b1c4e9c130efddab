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
    """Names what the running interpreter lacks, fetches the models, and returns the project's profile."""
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
    if plan.models:
        _fetch_models(project, plan, report)
    return plan.profile


def _fetch_models(project: Path, plan: Plan, report: Report) -> None:
    from tfue.packages.models.lookup import is_ready

    try:
        if not all(is_ready(model, project) for model in plan.models.values()):
            from tfue.packages.models.fetching import fetch_models
            from tfue.packages.sync import installing

            with installing(report):
                fetch_models(project, plan, report)
    except TfueError as error:
        report.setback(str(error))


def _lacks(names: list[str]) -> str:
    command = f'"{sys.executable}" -m pip install -c "{TESTED_VERSIONS}" {" ".join(names)}'
    return f"this Python lacks {', '.join(names)}. To add: {command}"
