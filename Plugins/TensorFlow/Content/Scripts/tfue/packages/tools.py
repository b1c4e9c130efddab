"""Packages that the plugin itself needs now and then. They stay out of a project's environment, lock and game."""

import shutil
import sys
from pathlib import Path

from tfue.locations import user_folder
from tfue.packages.files import explaining, sole_installer
from tfue.packages.installer import Installer
from tfue.packages.interpreter import installed_versions
from tfue.packages.plan import Plan
from tfue.packages.report import Report
from tfue.packages.requirement import as_pins
from tfue.packages.target import this_machine
from tfue.packages.tested import known_good_versions


def tool_place(name: str) -> Path:
    """It exists once the tested version of that package is installed in it, with all that it needs."""
    version = known_good_versions(this_machine())[name]
    return user_folder().absolute() / "tools" / f"{name}-{version}-{this_machine()}"


def tool_folder(name: str, plan: Plan, report: Report, *, may_borrow: bool) -> Path:
    """A folder for `sys.path` that has the package. `plan` names the indexes to install it from.

    `may_borrow` lets that be the running Python's own site-packages, if it has the tested version.
    """
    tested = known_good_versions(this_machine())
    if may_borrow:
        for entry in sys.path:
            if entry.endswith("site-packages") and installed_versions([entry]).get(name) == tested[name]:
                return Path(entry)
    if not (folder := tool_place(name)).is_dir():
        with explaining(f"{name} cannot be installed"), sole_installer(report, "tools.lock"):
            if not folder.is_dir():  # Another process may have installed it meanwhile.
                report.progress(None, f"Installing {name} for the plugin's own use")
                installer = Installer(plan, report, this_machine())
                resolved = installer.resolve([name], as_pins(tested))
                draft = folder.with_name("unfinished")
                shutil.rmtree(draft, ignore_errors=True)
                installer.install(resolved, sys.executable, ["--target", str(draft)])
                draft.rename(folder)
    return folder
