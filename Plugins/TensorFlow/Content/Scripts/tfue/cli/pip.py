"""`tfue pip`: a project's packages from the terminal."""

import argparse
import signal
import sys
from pathlib import Path

from tfue.cli import PROJECT_HELP
from tfue.locations import project_at
from tfue.packages.profiles import PROFILES
from tfue.packages.record import last_working
from tfue.packages.report import Report

_PIP_COMMANDS = {
    "install": "add packages to the project's manifest and install them; takes pip's options",
    "uninstall": "take packages out of the project's manifests",
    "list": "the installed packages",
    "freeze": "the same, as requirement lines",
    "show": "details of a package",
    "check": "whether the installed packages fit together",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--project", type=Path, help=PROJECT_HELP)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    plan = commands.add_parser("plan", help="print what the manifests ask for, one requirement a line")
    plan.add_argument("--resolved", action="store_true", help="print every package that this needs, with its version")
    sync = commands.add_parser("sync", help="install what the manifests ask for")
    sync.add_argument("--upgrade", action="store_true", help="take the newest versions, not the locked or tested ones")
    sync.add_argument("--rebuild", action="store_true", help="download and install everything anew")
    profile = commands.add_parser("profile", help="choose the machine-learning framework")
    profile.add_argument("name", choices=PROFILES)
    for command in (plan, sync, profile):
        command.add_argument("folder", nargs="?", type=Path, metavar="PROJECT", help=PROJECT_HELP)
        command.add_argument("--project", type=Path, default=argparse.SUPPRESS, help="the same")
    for name, summary in _PIP_COMMANDS.items():
        # With no prefix that a user could type, pip's options arrive as plain words.
        commands.add_parser(name, help=summary, prefix_chars="\0", add_help=False).add_argument("words", nargs="*")


def run(options: argparse.Namespace) -> int:
    ours = argparse.ArgumentParser("tfue pip", add_help=False, allow_abbrev=False)
    ours.add_argument("--project", type=Path)
    options, words = ours.parse_known_args(getattr(options, "words", []), options)
    named = getattr(options, "folder", None) or options.project
    if not named and options.command == "list" and words and Path(words[0]).exists():
        named, words = Path(words[0]), words[1:]
    project = project_at(named)
    is_plain_sync = options.command == "sync" and not (options.upgrade or options.rebuild)
    if is_plain_sync and (record := last_working(project)) and record.is_current():
        print(f"The packages are up to date: {record.environment.python}")
        return 0
    # These take longer to import than the above takes to run.
    from tfue.packages.commands import Packages, resolved_lines
    from tfue.packages.plan import Plan

    packages = Packages(project, Report())
    # As after Ctrl-C, the installer is then stopped and its half-made environment removed.
    earlier_handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        if options.command == "plan":
            print("\n".join(resolved_lines(project) if options.resolved else Plan(project).lines()))
        elif options.command == "sync":
            packages.sync(upgrade=options.upgrade, rebuild=options.rebuild)
        elif options.command == "profile":
            packages.set_profile(options.name)
        else:
            packages.run([options.command, *words])
    finally:
        signal.signal(signal.SIGTERM, earlier_handler)
    return 0
