"""tfue eval: scores policies on fixed episodes, and fails on a regression."""

import argparse
import dataclasses
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

from rich.console import Console, RenderableType

from tfue.checkpoints.runs import find_snapshots
from tfue.errors import TfueError, UsageError
from tfue.evaluation.display import as_ranking, as_table, draw, draw_ranking
from tfue.evaluation.policies import RANDOM, LoadedPolicy, load_policy
from tfue.evaluation.report import SELF, Baseline, evaluate
from tfue.evaluation.round_robin import round_robin
from tfue.evaluation.suite import SCHEMA, Suite, load_suite
from tfue.outputs import replacing, require_replaceable
from tfue.settings import SettingError

_BASELINE = "baseline"
_MOST_ENTRANTS = 100
_PLOT_FORMATS = ("png", "svg", "pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "policies",
        nargs="+",
        type=_name_and_source,
        metavar="[NAME=]POLICY",
        help="a checkpoint, a run, a save folder, an .onnx, or `random`; those with one NAME are runs of one algorithm",
    )
    add(
        "--env",
        metavar="TARGET",
        help="the game (default: the sample world or built-in environment that the first policy trained on)",
    )
    add("--scenarios", type=Path, metavar="FILE.yaml", help="the game, the seeds, and each scenario's properties")
    add("--seeds", metavar="0,1,2", help="each gives its own series of episodes")
    add("--episodes", metavar="N", help=f"for each seed (default: {Suite.episodes})")
    add("--max-steps", metavar="N", help=f"where an episode is cut off (default: {Suite.max_steps})")
    add("--num-envs", metavar="N", help="arenas to play in at once")
    add("--sample", action="store_true", help="draw actions as in training, instead of taking the likeliest")
    add(
        "--group",
        metavar="NAME",
        help="score only this side: a team, or else a group of agents (default: each in turn)",
    )
    add(
        "--opponent",
        metavar="POLICY",
        help="plays the sides that are not being scored; `self` is the policy itself (default: random)",
    )
    add("--round-robin", action="store_true", help="play the policies against one another, and rank them")
    add(
        "--snapshots",
        action="store_true",
        help="a round robin in which each run stands for all its self-play snapshots",
    )
    add("--baseline", metavar="POLICY|FILE.json", help="exit with 1 if a policy's return is clearly below this")
    add("--tolerance", type=float, default=0, metavar="RETURN", help="how far below the baseline is still fine")
    add("--json", type=Path, metavar="FILE", help="write the report; - for standard output")
    add("--plot", type=Path, metavar="FILE.png", help=f"draw the report, as {', '.join(_PLOT_FORMATS)}")


def _name_and_source(written: str) -> tuple[str, str]:
    name, equals, source = written.partition("=")
    return (name, source) if equals and not Path(written).exists() else (written, written)


def run(options: argparse.Namespace) -> int:
    _check(options)
    suite = _suite(options)
    if options.round_robin or options.snapshots:
        tournament = round_robin(_entrants(options), suite)
        _show(tournament.as_json(), as_ranking(tournament), partial(draw_ranking, tournament), options)
        return 0
    policies: dict[str, list[LoadedPolicy]] = {}
    for name, source in options.policies:
        policies.setdefault(name, []).append(load_policy(source))

    baseline = None
    if options.baseline and options.baseline.lower().endswith(".json"):
        baseline = Baseline.read(Path(options.baseline))
    elif options.baseline:
        if _BASELINE in policies:
            raise UsageError(f"With --baseline, no other policy can be named {_BASELINE}.")
        policies[_BASELINE] = [load_policy(options.baseline)]

    opponent = options.opponent or (SELF if baseline and baseline.conditions.get("opponent") == SELF else RANDOM)
    report = evaluate(policies, suite, None if opponent == SELF else load_policy(opponent), baseline)
    compared = report.results
    if options.baseline and not baseline:
        own = [vars(each) for each in report.results if each.policy == _BASELINE]
        baseline = Baseline.of(report.env, report.conditions, own)
        compared = [each for each in report.results if each.policy != _BASELINE]
    if baseline:
        for result in compared:
            baseline.compare(result, options.tolerance)
    _show(report.as_json(), as_table(report), partial(draw, report), options)
    if worse := dict.fromkeys(each.policy for each in report.results if each.is_regression):
        raise TfueError(f"Regression: {', '.join(worse)} scored below the baseline.")
    return 0


def _entrants(options: argparse.Namespace) -> dict[str, LoadedPolicy]:
    if unused := [name for name in ("group", "opponent", "baseline", "tolerance") if getattr(options, name)]:
        raise UsageError(f"--{unused[0]} has no meaning in a round robin, where all play all on every side.")
    entries: list[tuple[str, str]] = []
    for name, source in options.policies:
        if not (options.snapshots and Path(source).is_dir()):
            entries.append((name, source))
            continue
        prefix = f"{name}/" if len(options.policies) > 1 else ""
        entries += [(prefix + each.stem, str(each)) for each in find_snapshots(Path(source))]
    if not 2 <= len(entries) <= _MOST_ENTRANTS:
        raise UsageError(f"A round robin takes from 2 to {_MOST_ENTRANTS} policies, not {len(entries)}.")
    if len(dict(entries)) < len(entries):
        raise UsageError("In a round robin, each policy needs a name of its own.")
    return {name: load_policy(source) for name, source in entries}


def _check(options: argparse.Namespace) -> None:
    if not options.tolerance >= 0:
        raise UsageError("--tolerance is a number from 0 up.")
    if options.plot and options.plot.suffix[1:].lower() not in _PLOT_FORMATS:
        raise UsageError(f"--plot must end in one of: {', '.join(_PLOT_FORMATS)}.")
    sources = (*(source for _, source in options.policies), options.opponent, options.baseline, options.scenarios)
    inputs = {Path(each).resolve() for each in sources if each}
    for output in filter(None, (options.json, options.plot)):
        if output.resolve() in inputs:
            raise UsageError(f"{output} is one of the inputs. Write to another file.")
        require_replaceable(output)


def _suite(options: argparse.Namespace) -> Suite:
    suite = load_suite(options.scenarios) if options.scenarios else Suite()
    given = {key: getattr(options, key) for key in ("env", "episodes", "max_steps", "num_envs")}
    given["seeds"] = options.seeds and options.seeds.split(",")
    try:
        overrides = SCHEMA({key: value for key, value in given.items() if value is not None}, "")
    except SettingError as error:
        raise UsageError(str(error)) from None
    has_rivals = options.opponent not in (None, SELF)
    suite = dataclasses.replace(
        suite, **overrides, group=options.group, is_sampled=options.sample, has_rivals=has_rivals
    )
    if len(suite.seeds) * suite.episodes < 2 or len(set(suite.seeds)) < len(suite.seeds):
        raise UsageError("An interval needs two episodes or more, and seeds that differ.")
    return suite


def _show(
    as_json: str, table: RenderableType, plot: Callable[[IO[bytes], str], None], options: argparse.Namespace
) -> None:
    if str(options.json) == "-":
        print(as_json)
    else:
        width = None if sys.stdout.isatty() else 10_000  # so that no row wraps in a file or a pipe
        Console(markup=False, highlight=False, emoji=False, width=width).print(table)
        if options.json:
            with replacing(options.json) as stream:
                stream.write(as_json.encode())
    if options.plot:
        with replacing(options.plot) as stream:
            plot(stream, options.plot.suffix[1:].lower())
