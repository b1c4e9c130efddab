"""Evaluates policies into a report, and compares it with a baseline. See docs/reference/eval-command.md."""

import dataclasses
import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tfue.errors import TfueError, UsageError
from tfue.evaluation.intervals import Interval, difference_interval, mean_interval
from tfue.evaluation.playing import Scores, match_ups, properties_set, score_groups
from tfue.evaluation.policies import LoadedPolicy
from tfue.evaluation.suite import Suite
from tfue.rl import SAMPLE_WORLDS, Game, connect
from tfue.rl.episodes import SUCCESS, EpisodeTracker
from tfue.rl.layout import Array
from tfue.rl.settings import idle_game_options
from tfue.rl.targets import PYTHON_PREFIXES, is_built_in

FORMAT = 2
SELF = "self"  # in place of an opponent
_MOST_ARENAS_UNASKED = 64


@dataclass
class Result:
    policy: str
    scenario: str
    group: str
    runs: list[dict[str, Any]]  # the source, model and steps of each
    returns: list[list[float]]  # by run and episode
    interval: Interval
    seed_spread: float | None  # the standard deviation of the seeds' means
    run_spread: float | None
    length: float
    unfinished: int
    metrics: dict[str, Interval]
    change: Interval | None = None  # from the baseline
    is_regression: bool = False


@dataclass
class Report:
    env: str
    conditions: dict[str, Any]  # must be alike for two reports to be compared
    results: list[Result]

    def as_json(self) -> str:
        tree = {"format": FORMAT, **dataclasses.asdict(self)}
        for result in tree["results"]:
            result["metrics"] = {name: each._asdict() for name, each in result["metrics"].items()}
            result |= {name: result[name] and result[name]._asdict() for name in ("interval", "change")}
        return json.dumps(tree, indent=1)


@dataclass(frozen=True)
class Baseline:
    env: str
    conditions: dict[str, Any]
    returns: dict[str, dict[tuple[str, str], Array]]  # by policy, then by scenario and group

    @staticmethod
    def read(file: Path) -> "Baseline":
        try:
            tree = json.loads(file.read_bytes())
            if tree["format"] > FORMAT:
                raise TfueError(f"{file} has format {tree['format']}, and this tfue reads up to {FORMAT}.")
            conditions = dict(tree["conditions"])
            if tree["format"] == 1 and len({each["group"] for each in tree["results"]}) > 1:
                conditions["opponent"] = SELF  # there, a policy that was scored in several groups played them all
            return Baseline.of(tree["env"], conditions, tree["results"])
        except OSError as error:
            raise TfueError(f"Cannot read {file}: {error.strerror}.") from None
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise TfueError(f"{file} is not a report from `tfue eval --json` ({error}).") from None

    @staticmethod
    def of(env: str, conditions: dict[str, Any], results: list[dict[str, Any]]) -> "Baseline":
        baseline = Baseline(env, conditions, {})
        for each in results:
            returns = np.array(each["returns"], float)
            if returns.ndim != 2 or not np.isfinite(returns).all():  # nothing would ever be below a NaN
                raise ValueError("its returns are not lists of finite numbers")
            baseline.returns.setdefault(str(each["policy"]), {})[each["scenario"], each["group"]] = returns
        return baseline

    def require_comparable(self, report: Report, policies: Iterable[str]) -> None:
        # Another path or address may well be a later build of the same game.
        if self.env != report.env and is_built_in(self.env) and is_built_in(report.env):
            raise TfueError(f"The baseline was played on {self.env}, not {report.env}.")
        for key, value in report.conditions.items():
            if self.conditions.get(key) != value:
                raise TfueError(f"The baseline was played with {key} = {self.conditions.get(key)}, not {value}.")
        for policy in policies:
            if not self._returns_for(policy):
                raise TfueError(f"The baseline has no result for {policy}. It has: {', '.join(self.returns)}.")

    def compare(self, result: Result, tolerance: float) -> None:
        """A result regresses if it is, with 95% confidence, more than `tolerance` below the baseline's."""
        before = self._returns_for(result.policy).get((result.scenario, result.group))
        if before is None or before.shape[1] != len(result.returns[0]):
            raise TfueError(f"The baseline does not have the same episodes of the group {result.group}.")
        result.change = difference_interval(np.array(result.returns), before)
        result.is_regression = result.change.high < -tolerance

    def _returns_for(self, policy: str) -> dict[tuple[str, str], Array]:
        return next(iter(self.returns.values())) if len(self.returns) == 1 else self.returns.get(policy, {})


def evaluate(
    policies: dict[str, list[LoadedPolicy]],
    suite: Suite,
    opponent: LoadedPolicy | None,
    baseline: Baseline | None = None,
) -> Report:
    """Each policy is one or more training runs. What the suite leaves open is as the first was trained.

    Every policy meets the same opponent, or plays itself if that is None. A baseline that cannot be compared with
    the report is refused before anything is played.
    """
    loaded = [each for runs in policies.values() for each in runs]
    suite = resolved(suite, [*loaded, opponent] if opponent else loaded)
    assert suite.env
    conditions = {
        name: getattr(suite, name) for name in ("seeds", "episodes", "max_steps", "group", "is_sampled", "scenarios")
    }
    report = Report(suite.env, conditions | {"opponent": opponent.source if opponent else SELF}, [])
    if baseline:
        baseline.require_comparable(report, policies)

    with open_game(suite) as game:
        for each in loaded:  # find every misfit before the first episode
            match_ups(game, each, opponent, suite)
        try_scenarios(game, suite)
        for scenario, properties in suite.scenarios.items():
            with properties_set(game, properties):
                for policy, runs in policies.items():
                    report.results += _results(game, policy, scenario, runs, opponent, suite)
    return report


def resolved(suite: Suite, policies: list[LoadedPolicy]) -> Suite:
    """With what it leaves open as the first of the policies was trained: the game, its pace and its properties."""
    first = next((each for each in policies if each.description), policies[0])
    trained_on = first.training.env
    # A checkpoint may come from anyone, so it does not get to name a program, a host or a module.
    env = suite.env or (trained_on if is_built_in(trained_on or "") else None)
    if env is None:
        raise UsageError("Name the game with --env." + (f" It was trained on {trained_on}." if trained_on else ""))
    arenas = suite.num_envs or (
        min(len(suite.seeds) * suite.episodes, _MOST_ARENAS_UNASKED)
        if env in SAMPLE_WORLDS or env.startswith(PYTHON_PREFIXES)
        else None
    )
    options = suite.game
    if first.description and first.description.period.ticks_per_step and not env.startswith(PYTHON_PREFIXES):
        options = first.description.period._asdict() | options
    scenarios = suite.scenarios or {"default": first.training.properties}
    return dataclasses.replace(suite, env=env, num_envs=arenas, game=options, scenarios=scenarios)


def open_game(suite: Suite) -> Game:
    """That of a `resolved` suite."""
    assert suite.env
    for note in idle_game_options(suite.env, suite.game):
        print(note, file=sys.stderr)
    return connect(suite.env, suite.num_envs, **suite.game)


def try_scenarios(game: Game, suite: Suite) -> None:
    """Finds a misspelt property before the first episode. Check the policies' fit first: it may be the cause."""
    for properties in suite.scenarios.values():
        with properties_set(game, properties):
            pass


def _results(
    game: Game, policy: str, scenario: str, runs: list[LoadedPolicy], opponent: LoadedPolicy | None, suite: Suite
) -> list[Result]:
    played = [score_groups(EpisodeTracker(game), run, opponent, suite) for run in runs]
    return [
        _result(policy, scenario, group, runs, [each[group] for each in played], len(suite.seeds))
        for group in played[0]
    ]


def _result(
    policy: str, scenario: str, group: str, runs: list[LoadedPolicy], scores: list[Scores], seeds: int
) -> Result:
    def spread(means: list[float]) -> float | None:
        return float(np.std(means, ddof=1)) if len(means) > 1 else None

    def metric(name: str) -> Interval:
        rows = [each.metrics[name] for each in scores]
        is_whole = all(len(row) == returns.shape[1] for row in rows)
        return mean_interval(np.array(rows) if is_whole else np.concatenate(rows)[None])

    if any(SUCCESS in each.metrics for each in scores):
        for each in scores:
            each.count_failures()
    returns = np.array([each.returns for each in scores])
    by_seed = [part.mean() for part in np.array_split(returns, seeds, axis=1) if part.size]
    return Result(
        policy,
        scenario,
        group,
        runs=[{"source": run.source, "model": run.training.model, "steps": run.training.steps} for run in runs],
        returns=returns.tolist(),
        interval=mean_interval(returns),
        seed_spread=spread(by_seed),
        run_spread=spread(returns.mean(axis=1).tolist()),
        length=float(np.mean([each.lengths for each in scores])),
        unfinished=sum(each.unfinished for each in scores),
        metrics={name: metric(name) for name in sorted({name for each in scores for name in each.metrics})},
    )
