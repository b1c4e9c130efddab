"""tfue world: runs a sample world in the player, for a trainer to connect to or for a policy file to play."""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from tfue.errors import UsageError
from tfue.extras import require_onnx_runtime
from tfue.locations import player_program

_MOST_ARENAS = 100_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", metavar="NAME", help="cartpole, pendulum, collector, tag, hallway, soccer, vault, chimes or tictactoe"
    )
    parser.add_argument("--arenas", type=int, metavar="N", help="copies side by side (default 1; 20 with --policy)")
    parser.add_argument("--port", type=int, default=6025, metavar="N", help="default 6025; 0 takes a free one")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    add = parser.add_argument_group("in place of a trainer").add_argument
    add("--policy", type=Path, metavar="FILE.onnx", help="play an episode in each arena, and report the return")
    add("--seed", type=int, default=0, metavar="N", help="the episodes of `tfue eval --seeds N` (default 0)")
    add("--sample", action="store_true", help="draw actions as in training, instead of taking the likeliest")
    add("--watch", action="store_true", help="play on in real time, and pick up each new version of the file")
    add("--animation", type=Path, metavar="FILE.gif", help="save the first episode, as gif, png or webp")


def run(options: argparse.Namespace) -> int:
    if options.arenas is not None and not 1 <= options.arenas <= _MOST_ARENAS:
        raise UsageError(f"--arenas is a whole number from 1 to {_MOST_ARENAS}.")
    if options.policy and options.watch:
        if options.seed or options.animation:
            raise UsageError("--watch takes neither --seed nor --animation.")
        library, mode = str(require_onnx_runtime()), "sampled" if options.sample else "likeliest"
        return _become_player("watch", options.name, str(options.policy), library, mode, str(options.arenas or 1))
    if options.policy:
        return _play(options)
    if options.seed or options.sample or options.animation or options.watch:
        raise UsageError("--watch, --seed, --sample and --animation need --policy.")
    flags = [f"-TfueArenas={options.arenas or 1}", f"-TfuePort={options.port}", f"-TfueHost={options.host}"]
    return _become_player("world", options.name, *flags)


def _become_player(*arguments: str) -> int:
    command = [str(player_program()), *arguments]
    if sys.platform != "win32":
        os.execv(command[0], command)  # Whatever ends this command then ends the world too.
    return subprocess.call(command)


def _play(options: argparse.Namespace) -> int:
    # Serving a trainer needs none of these, nor their extra.
    from tfue.evaluation.playback import ANIMATION_FORMATS, play_in_player
    from tfue.evaluation.suite import Suite
    from tfue.rl import SAMPLE_WORLDS

    episodes = options.arenas or Suite.episodes
    if options.name not in SAMPLE_WORLDS:
        raise UsageError(f"No sample world is named '{options.name}'. There are: {', '.join(SAMPLE_WORLDS)}.")
    if options.seed < 0:
        raise UsageError("--seed is a whole number from 0 up.")
    if options.animation and options.animation.suffix[1:].lower() not in ANIMATION_FORMATS:
        raise UsageError(f"--animation must end in one of: {', '.join(ANIMATION_FORMATS)}.")

    seeds = Suite(seeds=[options.seed], episodes=episodes).episode_seeds()
    scores = play_in_player(options.name, options.policy, seeds, is_sampled=options.sample, animation=options.animation)
    for group, each in scores.items():
        means = {"return": each.returns, "length": each.lengths, **each.metrics}
        figures = ", ".join(f"{name} {fmean(values):.6g}" for name, values in means.items())
        print(f"{group}: {figures} (mean of {episodes} episode{'s' if episodes > 1 else ''})")
    return 0
