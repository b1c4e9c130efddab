"""`tfue doctor`: which Python and packages a project's scripts use, and what is wrong with them."""

import argparse
import shutil
import subprocess
from pathlib import Path

from tfue.cli import PROJECT_HELP
from tfue.errors import UsageError
from tfue.locations import plugin_package, project_at
from tfue.packages.diagnosis import Diagnosis


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", type=Path, help=PROJECT_HELP)
    parser.add_argument("--python", metavar="PATH", help="examine that interpreter's own environment instead")
    parser.add_argument("--as-is", action="store_true", help="the same, for the interpreter that runs this command")


def run(options: argparse.Namespace) -> int:
    project = project_at(options.project)
    if options.python:
        if not (python := shutil.which(options.python)):
            raise UsageError(f"{options.python} is no program.")
        main = plugin_package() / "__main__.py"
        return subprocess.call([python, "-I", "-X", "utf8", main, "doctor", project, "--as-is"])
    problems = Diagnosis(project, as_is=options.as_is).problems
    print("".join(f"\nProblem: {each}" for each in problems) or "\nNo problems found.")
    return 1 if problems else 0
