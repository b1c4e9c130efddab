"""tfue export: writes a trained policy as one .onnx file."""

import argparse
import sys
from pathlib import Path

from tfue.checkpoints.checkpoint import read_checkpoint
from tfue.checkpoints.runs import best_file, find_checkpoint
from tfue.errors import TfueError, UsageError
from tfue.export.writing import export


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
    for signature in description.signatures:
        for what, text in signature.spec.layout.describe().items():
            if text:
                print(f"  {signature.prefix}{what}: {text}", file=sys.stderr)
        if signature.state_size:
            print(f"  {signature.prefix}state: {signature.state_size} floats for each agent", file=sys.stderr)
    if description.period.ticks_per_step:
        print(f"  decision period: {description.period}", file=sys.stderr)
    unfinished = checkpoint.progress.get("unfinished_curriculum", {})
    for name, value in description.training.properties.items():
        reached = f", but training came only as far as {unfinished[name]:g}" if name in unfinished else ""
        print(f"  the curriculum's final value: {name} = {value:g}{reached}", file=sys.stderr)
    if file != options.source and (best := best_file(file.parent)).exists():
        print(f"That is the newest checkpoint. The one that evaluated best is {best}", file=sys.stderr)
    print(output)
    return 0
