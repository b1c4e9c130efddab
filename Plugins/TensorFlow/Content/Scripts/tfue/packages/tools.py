"""Packages that the plugin itself needs only now and then. They stay out of a project's environment, lock and game."""

import shutil
import sys
from pathlib import Path

from tfue.locations import user_folder
from tfue.packages.installer import Installer
from tfue.packages.interpreter import installed_versions
from tfue.packages.plan import Plan
from tfue.packages.report import Report
from tfue.packages.target import this_machine
from tfue.packages.tested import known_good_versions


def tool_folder(name: str, plan: Plan, report: Report) -> Path:
    """A folder for `sys.path` with that package and all that it needs. Call it inside `installing`.

    The running Python's own site-packages will do if it has the tested version. `plan` names the indexes.
    """
    tested = known_good_versions(this_machine())
    for own in (each for each in sys.path if each.endswith("site-packages")):
        if installed_versions([own]).get(name) == tested[name]:
            return Path(own)
    folder = user_folder().absolute() / "tools" / f"{name}-{tested[name]}-{this_machine()}"
    if not folder.is_dir():
        report.progress(None, f"Installing {name} for the plugin's own use")
        installer = Installer(plan, report, this_machine())
        resolved = installer.resolve([name], list(map("==".join, tested.items())))
        draft = folder.with_name("unfinished")
        shutil.rmtree(draft, ignore_errors=True)
        installer.install(resolved, sys.executable, ["--target", str(draft)])
        draft.rename(folder)
    return folder
