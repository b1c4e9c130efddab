"""`tfue release`: the archive that users unpack into a project."""

import argparse
from pathlib import Path

import tfue
from tfue.shipping.plugin import write_archive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    default = Path("dist", f"TensorFlow-{tfue.__version__}.zip")
    parser.add_argument("--output", type=Path, default=default, metavar="FILE.zip", help="default: %(default)s")


def run(options: argparse.Namespace) -> int:
    write_archive(options.output)
    print(f"Wrote {options.output}. Unpack it in a project's folder, beside the .uproject.")
    return 0
