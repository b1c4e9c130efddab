"""The bootstrap's work: tell the core which interpreter to start, and how."""

import sys
from pathlib import Path

from tfue.errors import TfueError
from tfue.packages.as_is import check_as_is
from tfue.packages.interpreter import shared_library
from tfue.packages.profiles import variables_of
from tfue.packages.report import CoreReport


def main(arguments: list[str]) -> int:
    report = CoreReport()
    try:
        profile = check_as_is(Path(arguments[arguments.index("--project") + 1]).resolve(), report)
    except TfueError as error:
        report.send("error", error)
        return 1
    report.send("python", sys.executable)
    if library := shared_library():
        report.send("libpython", library)
    for name, value in variables_of(profile).items():
        report.send("env", f"{name}={value}")
    return 0
