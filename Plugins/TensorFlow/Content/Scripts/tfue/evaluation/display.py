"""A report as a table and as a picture."""

from typing import IO

from rich.table import Table

from tfue.evaluation.intervals import Interval
from tfue.evaluation.report import Report, Result


def _number(value: float | None, sign: str = "") -> str:
    if value is None:
        return ""
    form = ",.0f" if abs(value) >= 1000 else ".4g" if abs(value) >= 1 else ".2g"
    return format(value, sign + form)


def _interval(interval: Interval | None, sign: str = "") -> str:
    return f"{_number(interval.mean, sign)} +/- {_number(interval.high - interval.mean)}" if interval else ""


def _cells(result: Result, metrics: list[str]) -> dict[str, str]:
    return {
        "Scenario": result.scenario,
        "Group": result.group,
        "Policy": result.policy,
        "Model": ", ".join(dict.fromkeys(run["model"] for run in result.runs)),
        "Return (95%)": _interval(result.interval),
        "Seed spread": _number(result.seed_spread),
        "Run spread": _number(result.run_spread),
        "Length": _number(result.length),
        "Unfinished": str(result.unfinished or ""),
        **{name: _interval(result.metrics.get(name)) for name in metrics},
        "Against baseline": _interval(result.change, "+") + (" REGRESSION" if result.is_regression else ""),
    }


def as_table(report: Report) -> Table:
    """Leaves out columns that say nothing."""
    metrics = sorted({name for result in report.results for name in result.metrics})
    rows = [_cells(result, metrics) for result in report.results]
    alike = {name for name in ("Scenario", "Group") if len({row[name] for row in rows}) == 1}
    columns = [name for name in rows[0] if name not in alike and any(row[name] for row in rows)]
    table = Table(box=None, pad_edge=False)
    for name in columns:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*(row[name] for name in columns))
    return table


def draw(report: Report, stream: IO[bytes], file_format: str) -> None:
    """A panel for each scenario and group: every episode's return, and each policy's mean with its interval."""
    from matplotlib.figure import Figure

    panels: dict[str, list[Result]] = {}
    for result in report.results:
        panels.setdefault(f"{result.scenario}: {result.group}", []).append(result)
    figure = Figure(figsize=(8, 0.4 + 0.8 * len(panels) + 0.35 * len(report.results)), layout="constrained")
    for axes, (title, results) in zip(figure.subplots(len(panels), squeeze=False)[:, 0], panels.items(), strict=True):
        for row, result in enumerate(results):
            returns = [each for run in result.returns for each in run]
            axes.plot(returns, [row] * len(returns), "|", color="gray", alpha=0.4, markersize=12)
            mean, _, high = result.interval
            axes.errorbar(mean, row, xerr=high - mean, fmt="o", capsize=4, color="C3" if result.is_regression else "C0")
        axes.set_yticks(range(len(results)), [result.policy for result in results], parse_math=False)
        axes.set_ylim(len(results) - 0.5, -0.5)
        axes.set_title(title, loc="left", parse_math=False)
    axes.set_xlabel("Return: each episode, and the mean with its 95% interval")
    figure.savefig(stream, format=file_format)
