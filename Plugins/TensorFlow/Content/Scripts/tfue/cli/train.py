"""tfue train: trains a policy as a YAML config describes."""

import argparse
import dataclasses
from pathlib import Path

from tfue.errors import UsageError
from tfue.training.config import load_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", type=Path, metavar="CONFIG.yaml")
    parser.add_argument("--resume", action="store_true", help="go on with the latest run in the save folder")
    parser.add_argument("--save-dir", type=Path, metavar="FOLDER", help="in place of paths.save_dir")
    parser.add_argument("--seed", type=int, metavar="N", help="in place of seed")
    parser.add_argument("--ray", metavar="ADDRESS", help="in place of ray.address: play the game on this Ray cluster")


def run(options: argparse.Namespace) -> int:
    if not options.config.is_file():
        raise UsageError(f"There is no config file at {options.config}.")
    if (options.seed or 0) < 0:
        raise UsageError("--seed is a whole number from 0 up.")
    config = load_config(options.config, save_dir=options.save_dir, ray_address=options.ray)
    if options.seed is not None:
        config = dataclasses.replace(config, seed=options.seed)

    from tfue.training.trainer import train  # after the config, whose mistakes should not wait for imports

    print(train(config, resume=options.resume).checkpoint)
    return 0
