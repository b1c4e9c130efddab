"""tfue eval: scores policies on fixed episodes, and fails on a regression."""

import argparse
import dataclasses
import sys
from pathlib import Path

from rich.console import Console

from tfue.errors import TfueError, UsageError
from tfue.evaluation.display import as_table, draw
from tfue.evaluation.policies import RANDOM, LoadedPolicy, load_policy
from tfue.evaluation.report import SELF, Baseline, Report, evaluate
from tfue.evaluation.suite import SCHEMA, Suite, load_suite
from tfue.outputs import replacing, require_replaceable
from tfue.settings import SettingError

_BASELINE = "baseline"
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
    add("--group", metavar="NAME", help="score only this group of agents (default: each in turn)")
    add(
        "--opponent",
        metavar="POLICY",
        help="plays the groups that are not being scored; `self` is the policy itself (default: random)",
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
    _show(report, options)
    if worse := dict.fromkeys(each.policy for each in report.results if each.is_regression):
        raise TfueError(f"Regression: {', '.join(worse)} scored below the baseline.")
    return 0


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
    suite = dataclasses.replace(suite, **overrides, group=options.group, is_sampled=options.sample)
    if len(suite.seeds) * suite.episodes < 2 or len(set(suite.seeds)) < len(suite.seeds):
        raise UsageError("An interval needs two episodes or more, and seeds that differ.")
    return suite


def _show(report: Report, options: argparse.Namespace) -> None:
    if str(options.json) == "-":
        print(report.as_json())
    else:
        width = None if sys.stdout.isatty() else 240
        Console(markup=False, highlight=False, emoji=False, width=width).print(as_table(report))
        if options.json:
            with replacing(options.json) as stream:
                stream.write(report.as_json().encode())
    if options.plot:
        with replacing(options.plot) as stream:
            draw(report, stream, options.plot.suffix[1:].lower())
