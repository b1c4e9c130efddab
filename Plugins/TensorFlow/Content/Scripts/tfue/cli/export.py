"""tfue export: writes a trained policy as one .onnx file."""

import argparse
import sys
from pathlib import Path

from tfue.errors import TfueError, UsageError
from tfue.export.writing import export
from tfue.training.checkpoint import read_checkpoint
from tfue.training.runs import find_checkpoint


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SAVE_DIR|CHECKPOINT", help="of a folder, the newest checkpoint")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.onnx")


def run(options: argparse.Namespace) -> int:
    output: Path = options.output
    if output.suffix.lower() != ".onnx":
        raise UsageError("--output must end in .onnx.")
    file = find_checkpoint(options.source)
    checkpoint = read_checkpoint(file)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TfueError(f"Cannot make the folder {output.parent}: {error.strerror}.") from None
    description = export(checkpoint, output)

    print(f"Exported {checkpoint.model} at {checkpoint.steps:,} steps from {file}", file=sys.stderr)
    for network in description.networks:
        for what, text in network.role.layout.describe().items():
            if text:
                print(f"  {network.prefix}{what}: {text}", file=sys.stderr)
    if description.ticks_per_step:
        print(f"  decision period: {description.ticks_per_step} x {description.delta:.4g} s", file=sys.stderr)
    for name, value in description.training.properties.items():
        print(f"  the curriculum ended on: {name} = {value:g}", file=sys.stderr)
    print(output)
    return 0
