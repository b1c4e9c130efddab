"""`tfue install`: puts the plugin into a project or an engine."""

import argparse
from pathlib import Path

from tfue.packages.report import Report
from tfue.shipping.plugin import install_plugin


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "destination", type=Path, metavar="PROJECT", help="a project's folder or .uproject, or an engine"
    )


def run(options: argparse.Namespace) -> int:
    install_plugin(options.destination.resolve(), Report())
    return 0
