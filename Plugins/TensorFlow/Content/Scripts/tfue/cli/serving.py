"""The arguments that `tfue host` and `tfue serve` share."""

import argparse
import os
from pathlib import Path

from tfue.errors import UsageError
from tfue.protocol.token import token_file
from tfue.server.runtimes import Launcher


def add_server_arguments(parser: argparse.ArgumentParser, port: int) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="FOLDER", help="a project, or a folder of scripts"
    )
    parser.add_argument("--port", type=int, default=port, metavar="N", help=f"default {port}; 0 takes a free one")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    parser.add_argument("--python", metavar="PATH", help="use this interpreter's environment as it is; install nothing")
    parser.add_argument(
        "--grace",
        type=float,
        default=5,
        metavar="SECONDS",
        help="how long an ended script may go on saving (default 5)",
    )


def launcher_for(options: argparse.Namespace) -> Launcher:
    if not options.folder.is_dir():
        raise UsageError(f"{options.folder} is not a folder. Name a project, or a folder of scripts.")
    if not 0 <= options.port <= 65535:
        raise UsageError(f"--port is from 0 to 65535, not {options.port}.")
    if not 0 <= options.grace <= 86400:
        raise UsageError(f"--grace is from 0 to 86400 seconds, not {options.grace}.")
    return Launcher(options.folder.resolve(), options.python, options.grace)


def token_place() -> str:
    return "TFUE_TOKEN" if os.environ.get("TFUE_TOKEN") else str(token_file())
