"""`tfue package`: a game that carries its scripts, its models and a Python."""

import argparse
from pathlib import Path
from typing import Any

from tfue.cli import PROJECT_HELP
from tfue.errors import TfueError, UsageError
from tfue.locations import project_at
from tfue.packages.files import explaining
from tfue.packages.report import Report
from tfue.shipping import build_rules
from tfue.shipping.choices import MODES, read_choices
from tfue.shipping.engine import HOST_PLATFORM, Engine, project_file
from tfue.shipping.game_module import BY_HAND, add_game_module, is_blueprint_only
from tfue.shipping.portable_python import TARGET_PLATFORMS
from tfue.shipping.staging import Staging

_ARCHIVE_FOLDERS = {"Win64": "Windows", "Linux": "Linux"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("project", nargs="?", type=Path, help=PROJECT_HELP)
    add("--platform", choices=TARGET_PLATFORMS, default=HOST_PLATFORM, help="default: this one")
    add(
        "--packages", choices=MODES, help="bundled (the default with scripts), installed on the first run, or no Python"
    )
    add("--python", type=Path, metavar="PATH", help="the Python to ship, for that platform; default: the engine's")
    add("--engine", type=Path, metavar="FOLDER", help="default: UE_ROOT, else the project's")
    add("--config", choices=("Shipping", "Development", "DebugGame"), default="Shipping")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--output", type=Path, metavar="FOLDER", help="default: Saved/Packaged in the project")
    where("--stage-into", type=Path, metavar="GAME", help="build nothing: only stage into a game that is packaged")
    where("--for-build", action="store_true", help="for the build rules: only prepare and list the files")


def run(options: argparse.Namespace) -> int:
    project, platform = project_at(options.project), options.platform
    if platform not in TARGET_PLATFORMS:
        raise UsageError(f"Choose a --platform: {' or '.join(TARGET_PLATFORMS)}.")
    if options.for_build and not (project / "Content").is_dir():
        return 0  # the empty project in which BuildPlugin compiles a plugin
    if options.for_build and build_rules.is_staged_by_command():
        build_rules.print_listing(project, None)
        return 0
    if options.stage_into and not _holds_game(options.stage_into, project):
        name = project_file(project).stem
        raise UsageError(f"{options.stage_into} is no packaged game. Name the folder that holds Engine and {name}.")
    given: dict[str, Any] = {"packages": options.packages} if options.packages else {}
    if options.python:
        given["python"] = {platform: str(options.python.absolute())}
    engine = _engine(options, project)
    # Before the build, which is long: most mistakes show here.
    staging = Staging(project, platform, read_choices(project, platform, given), engine, Report())
    if not options.stage_into:
        staging.load_models()
    if options.for_build:
        build_rules.print_listing(project, staging)
        return 0
    game = options.stage_into or _build(engine, project, options)
    if any(game.glob(f"Engine/Binaries/{platform}/UnrealGame*")) and is_blueprint_only(project):
        raise TfueError(
            f"{game} runs the engine's own program, which lacks the plugin's code, as the project is Blueprint-only. "
            f"{BY_HAND} Then package it again. Without --stage-into, this command does both."
        )
    with explaining("The game cannot be staged"):
        staging.copy_into(game)
    staging.load_models(game)
    print(f"The game is in {game}")
    return 0


def _holds_game(folder: Path, project: Path) -> bool:
    inner = folder / project_file(project).stem
    return inner.is_dir() and inner.resolve() != project


def _engine(options: argparse.Namespace, project: Path) -> Engine | None:
    try:
        return Engine.find(options.engine, project)
    except UsageError:
        if options.stage_into and not options.engine:
            return None
        raise


def _build(engine: Engine | None, project: Path, options: argparse.Namespace) -> Path:
    assert engine
    output = (options.output or project / "Saved" / "Packaged").absolute()
    descriptor = project_file(project)
    if is_blueprint_only(project):
        add_game_module(project, Report())
    arguments = ["BuildCookRun", f"-project={descriptor}", f"-platform={options.platform}"]
    arguments += [f"-clientconfig={options.config}", f"-archivedirectory={output}", "-nop4", "-utf8output"]
    arguments += ["-build", "-cook", "-stage", "-pak", "-package", "-archive", "-prereqs"]
    with build_rules.staging_nothing(project) as variables:
        engine.run_uat(arguments, variables)
    for game in (output / _ARCHIVE_FOLDERS[options.platform], output):
        if _holds_game(game, project):
            return game
    raise TfueError(f"BuildCookRun left no {descriptor.stem} in {output}. Name the game's folder with --stage-into.")
