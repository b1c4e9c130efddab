"""The bootstrap's part in debugging: it finds debugpy, and tells the runtime how to use it."""

import json
from collections.abc import Sequence
from pathlib import Path

from tfue.errors import TfueError
from tfue.packages.interpreter import installed_versions
from tfue.packages.plan import Plan
from tfue.packages.report import Report
from tfue.packages.tools import tool_folder


def debugger_settings(
    project: Path, site_packages: Sequence[str | Path], port: int, waits: bool, report: Report
) -> str | None:
    """As JSON, for `runtime/debugging.py`. A play that is not to wait for a debugger goes on without debugpy."""
    folder = ""
    try:
        if "debugpy" not in installed_versions(site_packages):
            folder = str(tool_folder("debugpy", Plan(project), report, may_borrow=True))
    except TfueError as error:
        if waits:
            raise
        report.setback(f"No debugger can attach. {error}")
        return None
    return json.dumps({"port": port, "waits": waits, "folder": folder})
