"""Finds the subcommand, and turns errors into messages and exit statuses."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

import tfue
from tfue.errors import TfueError, UsageError
from tfue.extras import how_to_install

# Each is a module beside this one with add_arguments(parser) and run(options) -> exit status.
COMMANDS = {
    "new": "write a script from a template, and set up completion and debugging",
    "play": "run a script in the headless player, as the Unreal component would",
    "test": "run pytest with the project's packages and the modules that scripts import",
    "run": "run an ONNX model on files, with the code of the ONNX nodes",
    "host": "run scripts for games on other machines: the remote placement",
    "serve": "run scripts for Socket.IO clients, with a web console",
    "world": "run a sample world in the player, for a trainer or with an exported policy",
    "pip": "plan, install and list a project's Python packages",
    "models": "fetch and list the pretrained models that a project declares",
    "doctor": "show which Python and packages scripts use, and find what is wrong",
    "install": "put the plugin into a project or an engine",
    "package": "build a game that carries its scripts, models and Python",
    "release": "build the archive that users unpack into a project",
    "verify": "build and test the plugin with a real engine, and keep the build as an archive",
    "example": "put the MNIST example into a project",
    "record": "make a Minari dataset of demonstrations, from a game's recordings or a sample world",
    "train": "train a policy on a game, as a YAML config describes",
    "eval": "score policies on fixed episodes, and compare them",
    "export": "write a trained policy as an .onnx file that a game runs with no Python",
}

EXTRA_OF_MODULE = {
    **dict.fromkeys(
        ["filelock", "gymnasium", "matplotlib", "minari", "onnx", "onnxruntime", "pettingzoo", "yaml"], "envs"
    ),
    **dict.fromkeys(["tensorboard", "tensorflow"], "rl"),
    **dict.fromkeys(["stable_baselines3", "torch"], "sb3"),
    **dict.fromkeys(["aiohttp", "socketio"], "serve"),
    "ray": "ray",
}


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except TfueError as error:
        print(f"tfue: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except ModuleNotFoundError as error:
        if error.name not in EXTRA_OF_MODULE:
            raise
        print(f"tfue: this needs {error.name}. {how_to_install(EXTRA_OF_MODULE[error.name])}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:  # a full disk, a folder that may not be read
        print(f"tfue: {error}", file=sys.stderr)
        return 1


def _run(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="tfue", description="TensorFlow for Unreal")
    parser.add_argument("--version", action="version", version=f"tfue {tfue.__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported: some need extras, and some take seconds.
        if arguments and arguments[0] == name:
            command = importlib.import_module(f"tfue.cli.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    options = parser.parse_args(arguments)
    return options.run(options)
