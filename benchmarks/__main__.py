"""Runs the benchmarks and prints each figure beside its reference and target."""

import argparse
import dataclasses
import importlib
import json
import sys
from pathlib import Path

from rich.console import Console
from rich.table import Table

from benchmarks.figures import Figure


def as_table(figures: list[Figure]) -> Table:
    table = Table("Row", "Work", "Ours", "Reference", "Ratio", "Target", "Met")
    for figure in figures:
        table.add_row(
            str(figure.row),
            figure.work,
            f"{figure.ours:,.4g} {figure.unit}" if figure.ours < 1000 else f"{figure.ours:,.0f} {figure.unit}",
            f"{figure.reference:,.1f} ({figure.reference_name})" if figure.reference else "",
            f"{figure.ours / figure.reference:.3g}" if figure.reference else "",
            figure.target,
            {True: "yes", False: "NO", None: ""}[figure.met],
        )
    return table


def main() -> None:
    known = sorted(file.stem.removeprefix("bench_") for file in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="dev.py bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)} (default: all)")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the size of the work")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each figure")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}")

    figures: list[Figure] = []
    for name in options.names or known:
        print(f"Measuring {name}", file=sys.stderr)
        figures += importlib.import_module(f"benchmarks.bench_{name}").measure(options.scale)
    figures.sort(key=lambda figure: figure.row)
    if options.json:
        for figure in figures:
            print(json.dumps(dataclasses.asdict(figure)))
    else:
        Console(markup=False, width=None if sys.stdout.isatty() else 200).print(as_table(figures))


main()
