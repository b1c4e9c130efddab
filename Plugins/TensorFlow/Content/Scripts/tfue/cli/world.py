"""tfue world: runs a sample world in the player, where it waits for a trainer as a game would."""

import argparse
import os
import subprocess
import sys

from tfue.locations import player_program


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="cartpole, pendulum, collector or tag")
    parser.add_argument("--arenas", type=int, default=1, metavar="N", help="how many copies run side by side")
    parser.add_argument("--port", type=int, default=6025, metavar="N", help="default 6025; 0 takes a free one")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")


def run(options: argparse.Namespace) -> int:
    flags = [f"-TfueArenas={options.arenas}", f"-TfuePort={options.port}", f"-TfueHost={options.host}"]
    command = [str(player_program()), "world", options.name, *flags]
    if sys.platform != "win32":
        os.execv(command[0], command)  # Whatever ends this command then ends the world too.
    return subprocess.call(command)
