"""`tfue verify`: builds the plugin with a real engine, runs its automation tests there, and keeps the build."""

import argparse
from pathlib import Path

from tfue.shipping.engine import Engine
from tfue.shipping.verification import verify


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--engine", type=Path, metavar="FOLDER", help="an installation of Unreal 5.4 or later; default: UE_ROOT")
    add("--output", type=Path, default=Path("dist"), metavar="FOLDER", help="for the archive; default: %(default)s")
    add("--gpu", action="store_true", help="render, so that render targets are tested too")


def run(options: argparse.Namespace) -> int:
    archive = verify(Engine.find(options.engine), options.output, renders=options.gpu)
    print(f"Wrote {archive}. Unpack it in a project's folder: the editor then needs no compiler.")
    return 0
