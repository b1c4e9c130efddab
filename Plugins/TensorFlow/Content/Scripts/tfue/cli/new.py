"""`tfue new`: a script from a template, with completion and debugging set up. The editor's menu runs it."""

import argparse
from pathlib import Path

from tfue.cli import PROJECT_HELP
from tfue.errors import UsageError
from tfue.locations import project_at
from tfue.packages.environments import DEBUG_PORT
from tfue.packages.files import explaining
from tfue.packages.ide_environment import import_folders, make_ide_environment
from tfue.packages.record import last_working
from tfue.packages.report import Report
from tfue.scaffolding.templates import TEMPLATES, write_script
from tfue.scaffolding.vscode import set_up_vscode


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the script's module; default: after the template")
    parser.add_argument("--template", type=str.lower, choices=TEMPLATES, default=TEMPLATES[0], help="default: plain")
    parser.add_argument("--project", type=Path, help=PROJECT_HELP)
    parser.add_argument(
        "--setup-only", action="store_true", help="write no script: only set up completion and debugging"
    )


def run(options: argparse.Namespace) -> int:
    if options.setup_only and options.name:
        raise UsageError("--setup-only writes no script, so it takes no NAME.")
    project, script = project_at(options.project), None
    if not options.setup_only:
        with explaining("The script cannot be written"):
            script = write_script(project, options.name, options.template)
    with explaining(f"{script} is written, but completion is not set up" if script else "Completion is not set up"):
        record = last_working(project)
        environment = make_ide_environment(project, record.environment if record else None)
        set_up_vscode(project, environment.folder, import_folders(project), DEBUG_PORT, Report())
    print(f"For completion in VS Code or PyCharm, the project's interpreter is {environment.python}")
    if not record:
        print("It gains the project's packages at the first play, or with `tfue pip sync`.")
    if script:
        print(f"Wrote {script}. Set a TensorFlow component's Tensor Flow Module to {script.stem}, and play.")
    return 0
