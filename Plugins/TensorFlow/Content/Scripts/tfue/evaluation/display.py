"""A report as a table and as a picture."""

from typing import IO

from rich.console import Group
from rich.table import Table

from tfue.evaluation.intervals import Interval
from tfue.evaluation.report import Report, Result
from tfue.evaluation.round_robin import Tournament


def _number(value: float | None, sign: str = "") -> str:
    if value is None:
        return ""
    if abs(value) >= 1000:
        return f"{value:{sign},.0f}"
    return f"{value:{sign}.4g}" if abs(value) >= 1 else f"{value:{sign}.2g}"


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


def as_ranking(tournament: Tournament) -> Group:
    """Each policy's row has its score against every other, in the order of their ranks."""
    names = [each.policy for each in tournament.ranking]
    scores = {(each.policy, each.opponent): each.score for each in tournament.pairings}
    table = Table(
        "Rank", "Policy", "Elo", "Score", *(f"v {rank + 1}" for rank in range(len(names))), box=None, pad_edge=False
    )
    table.columns[1].overflow = "fold"
    for rank, each in enumerate(tournament.ranking):
        cells = [f"{scores[each.policy, other].mean:.0%}" if other != each.policy else "" for other in names]
        table.add_row(str(rank + 1), each.policy, f"{each.elo:.0f}", f"{each.score:.0%}", *cells)
    widest = max(each.high - each.mean for each in scores.values())
    return Group(table, f"A draw counts half. Each pair's 95% interval reaches at most {widest:.0%} to either side.")


def draw_ranking(tournament: Tournament, stream: IO[bytes], file_format: str) -> None:
    from matplotlib.figure import Figure

    ranking = tournament.ranking
    figure = Figure(figsize=(8, 1 + 0.35 * len(ranking)), layout="constrained")
    axes = figure.add_subplot(xlabel="Elo", ylim=(len(ranking) - 0.5, -0.5))
    axes.plot([each.elo for each in ranking], range(len(ranking)), "o")
    axes.set_yticks(range(len(ranking)), [each.policy for each in ranking], parse_math=False)
    axes.grid(alpha=0.3)
    figure.savefig(stream, format=file_format)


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
