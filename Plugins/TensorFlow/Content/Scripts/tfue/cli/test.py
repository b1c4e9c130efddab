"""`tfue test`: the user's pytest, with the project's packages and the modules that scripts import."""

import argparse
import json
import os
import subprocess
from pathlib import Path

from tfue.cli import PROJECT_HELP
from tfue.locations import player_variables, project_at
from tfue.packages.ide_environment import import_folders
from tfue.packages.interpreter import installed_versions
from tfue.packages.launch import prepare
from tfue.packages.plan import Plan
from tfue.packages.profiles import variables_of
from tfue.packages.report import StderrReport
from tfue.packages.tools import tool_folder

_START = """
import json, sys
before, after = json.loads(sys.argv.pop(1))
sys.path[:] = [*before, *sys.path, *after]
import pytest
sys.exit(pytest.main())
"""
_GENERATED_FOLDERS = ("Binaries", "DerivedDataCache", "Intermediate", "Saved")  # A staged Python is full of tests.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.prefix_chars = "\0"  # With no prefix that a user could type, pytest's options arrive as plain words.
    parser.add_argument("words", nargs="*")


def run(options: argparse.Namespace) -> int:
    parser = argparse.ArgumentParser(
        "tfue test", usage="tfue test [--project PROJECT] [pytest's arguments]", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("--project", type=Path, help=f"run there; {PROJECT_HELP}")
    ours, words = parser.parse_known_args(options.words)
    project, report = project_at(ours.project), StderrReport()
    record = prepare(project, report)
    tools = []
    if "pytest" not in installed_versions([record.environment.site_packages]):
        tools.append(str(tool_folder("pytest", Plan(project), report, may_borrow=False)))
    paths = json.dumps([[str(folder) for folder in import_folders(project)], tools])
    ignored = [f"--ignore={project / name}" for name in _GENERATED_FOLDERS]
    command = [str(record.environment.python), "-I", "-X", "utf8", "-c", _START, paths, *ignored, *words]
    variables = variables_of(record.profile) | player_variables() | dict(os.environ)
    with subprocess.Popen(command, cwd=project if ours.project else None, env=variables) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:  # pytest gets it too, and has a summary to print, or a pdb session to go on with.
                continue
