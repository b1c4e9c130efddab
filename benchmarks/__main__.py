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


def as_table(name: str, figures: list[Figure]) -> Table:
    table = Table("Work", "Ours", "Reference", "Ratio", "Target", "Met", title=name)
    for figure in figures:
        table.add_row(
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

    console = Console(markup=False, width=None if sys.stdout.isatty() else 200)
    for name in options.names or known:
        print(f"Measuring {name}", file=sys.stderr)
        figures = list(importlib.import_module(f"benchmarks.bench_{name}").measure(options.scale))
        if options.json:
            for figure in figures:
                print(json.dumps({"benchmark": name, **dataclasses.asdict(figure)}), flush=True)
        else:
            console.print(as_table(name, figures))


main()
