"""tfue record: makes a Minari dataset from a game's recordings, which it can also have a game make."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from tfue.errors import TfueError, UsageError
from tfue.extras import require_onnx_runtime
from tfue.player_process import run_player
from tfue.rl.datasets import require_no_dataset, write_dataset
from tfue.rl.recordings import SUFFIX, Recording, find_recordings
from tfue.rl.targets import PYTHON_PREFIXES, SAMPLE_WORLDS, is_address

_EPISODES = 20
_MOST_EPISODES = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", help="a recording, a folder of them, a packaged game or a sample world")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="where the dataset goes")
    add("--episodes", type=int, metavar="N", help=f"how many to keep (default: all; {_EPISODES} of a sample world)")
    add("--group", metavar="NAME", help="the policy name to keep, if agents of several were recorded")
    add("--args", default="", metavar="TEXT", help="the first arguments for a packaged game, such as a map")
    add = parser.add_argument_group("for a sample world").add_argument
    add("--seed", type=int, metavar="N", help="default 0")
    add("--policy", type=Path, metavar="FILE.onnx", help="record this policy, in place of the world's own script")


def run(options: argparse.Namespace) -> int:
    target, is_world = Path(options.target).expanduser(), options.target in SAMPLE_WORLDS
    if options.episodes is not None and not 1 <= options.episodes <= _MOST_EPISODES:
        raise UsageError(f"--episodes is a whole number from 1 to {_MOST_EPISODES}.")
    if not is_world and (options.seed is not None or options.policy):
        raise UsageError("--seed and --policy are for a sample world.")
    if not 0 <= (options.seed or 0) < 2**63:
        raise UsageError("--seed is a whole number from 0 up.")
    require_no_dataset(options.output)

    if is_world:
        options.episodes = options.episodes or _EPISODES
        with tempfile.TemporaryDirectory() as scratch:
            _play_world(options, scratch)
            _convert(find_recordings(Path(scratch)), options)
    elif target.is_dir() or (target.is_file() and not _is_program(target)):
        _convert(_require_recordings(target, "Turn on Record on an agent whose Control is Game, and play."), options)
    elif target.is_file():
        # They stay, so that a failure here costs no play, and the next session adds to them.
        folder = (options.output / "recordings").resolve()
        _play_game([str(target.resolve()), *shlex.split(options.args, posix=os.name != "nt")], folder)
        _convert(_require_recordings(folder, "The game needs this plugin, and a level with an agent."), options)
    elif is_address(options.target) or options.target.startswith(PYTHON_PREFIXES):
        raise UsageError(
            "A running game records by itself: turn on Record on its agent, and give this command its Saved/Recordings "
            "folder. For an environment in Python, use Minari's own DataCollector."
        )
    else:
        raise UsageError(f"'{options.target}' is no file, no folder, and no sample world ({', '.join(SAMPLE_WORLDS)}).")
    return 0


def _is_program(file: Path) -> bool:
    return file.suffix.lower() != SUFFIX and os.access(file, os.X_OK)


def _require_recordings(path: Path, advice: str) -> list[Recording]:
    if not (recordings := find_recordings(path)):
        raise TfueError(f"There is no {SUFFIX} file in {path}. {advice}")
    return recordings


def _play_world(options: argparse.Namespace, folder: str) -> None:
    arguments = ["record", options.target, folder, options.episodes, options.seed or 0]
    if options.policy:
        arguments += [options.policy, require_onnx_runtime()]
    run_player(arguments)


def _play_game(command: list[str], folder: Path) -> None:
    print("Recording. Play, and quit the game when you are done.", flush=True)
    try:
        status = subprocess.call([*command, "-TfueRecord"], env=os.environ | {"TFUE_RECORDINGS": str(folder)})
    except KeyboardInterrupt:
        return
    if status:
        print(f"The game ended with status {status}. Its finished episodes are kept.", file=sys.stderr)


def _convert(recordings: list[Recording], options: argparse.Namespace) -> None:
    summary = write_dataset(recordings, options.output, options.group, options.episodes)
    if summary.unfinished:
        print(f"Left out {summary.unfinished} episode(s) that a recording ends in the middle of.", file=sys.stderr)
    print(
        f"Wrote {summary.episodes} episode(s) of '{summary.group}' to {options.output}: {summary.steps} steps, "
        f"with a mean return of {summary.mean_return:.6g}."
    )
