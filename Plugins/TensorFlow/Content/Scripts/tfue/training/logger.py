"""What a run shows of itself: a progress bar, TensorBoard logs and a learning curve."""

import contextlib
import statistics
import time
from collections import defaultdict, deque
from pathlib import Path
from typing import Any, Self

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from tfue.errors import TfueError
from tfue.outputs import replacing
from tfue.policy.mapping import PolicyMapping
from tfue.rl.episodes import Episode, mean_metrics
from tfue.training.config import Config
from tfue.training.learner import Iteration
from tfue.training.messages import STANDARD_ERROR

_POINTS = 1000  # in the logs of a short run
_SECONDS_BETWEEN_POINTS = 30  # of a long one
_SECONDS_BETWEEN_LINES = 5  # where there is no terminal for a bar
_SECONDS_BETWEEN_PICTURES = 60

Curves = dict[str, list[tuple[int, float]]]


class RunLogger:
    def __init__(
        self,
        config: Config,
        mapping: PolicyMapping,
        run: Path,
        steps: int,
        last_step: int,
        curves: Curves,
        progress: dict[str, Any],
    ) -> None:
        """A resumed run passes the `curves` and the `progress` that it saved."""
        self.curves = defaultdict(list, curves)
        self._elo_curves: Curves = defaultdict(list, progress.get("elo_curves", {}))
        self.ratings = {side: points[-1][1] for side, points in self._elo_curves.items()}  # in self-play
        self._config, self._run = config, run
        self._has_several_groups = len({group for spec in mapping.specs for group in spec.groups}) > 1
        self._first_step = self._steps = self._logged_step = steps
        self._last_step = last_step
        self._recent: dict[str, deque[Episode]] = defaultdict(lambda: deque(maxlen=config.stats_window_size))
        for episode in map(Episode._make, progress.get("episodes", [])):
            self._recent[episode.group].append(episode)
        # After a restart the shortest episodes end first. Without the saved ones, wait until they are outnumbered.
        self._refilling = set(curves) - set(self._recent)
        self._measures: dict[str, float] = {}
        self._started = self._printed = self._drawn = self._logged = time.monotonic()

        logs = config.tensorboard_log / run.parent.name / run.name if config.tensorboard_log else run
        try:
            logs.mkdir(parents=True, exist_ok=True)
            self._events = RecordWriter((logs / f"events.out.tfevents.{time.time_ns()}").open("wb"))
        except OSError as error:
            raise TfueError(f"Cannot write logs in {logs}: {error.strerror}.") from None
        self._write(file_version="brain.Event:2")
        # Makes TensorBoard drop what a killed run had logged past its last checkpoint.
        self._write(step=steps + 1, session_log=SessionLog(status=SessionLog.START))

        self._console = Console(file=STANDARD_ERROR, markup=False, highlight=False, quiet=not config.verbose)
        columns = BarColumn(20), TextColumn("{task.description}", markup=False), TimeRemainingColumn()
        self._bar = Progress(*columns, console=self._console, transient=True, disable=not self._console.is_terminal)
        self._task = self._bar.add_task("", total=last_step, completed=steps)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()
        self.log()
        self._events.close()
        if self._config.total_timesteps:
            self._console.print(self._status(), soft_wrap=True)
        self._draw()

    def record(self, steps: int, iteration: Iteration, settings: dict[str, float]) -> None:
        """`settings` are what the schedules stood at, by their tags."""
        self._steps = steps
        self._measures |= iteration.measures | settings
        for episode in iteration.episodes:
            self._recent[episode.group].append(episode)
        is_due = steps - self._logged_step >= self._config.total_timesteps / _POINTS
        if is_due or time.monotonic() - self._logged > _SECONDS_BETWEEN_POINTS:
            self.log()
        self._bar.update(self._task, completed=steps, description=self._status())
        if not self._console.is_terminal and time.monotonic() - self._printed > _SECONDS_BETWEEN_LINES:
            self._printed = time.monotonic()
            self._console.print(self._status(), soft_wrap=True)
        if time.monotonic() - self._drawn > _SECONDS_BETWEEN_PICTURES:
            self._draw()

    def record_evaluation(self, returns: dict[str, float], is_best: bool) -> None:
        prefixes = {group: f"eval/{group}/" if len(returns) > 1 else "eval/" for group in returns}
        self._write_scalars({f"{prefixes[group]}mean_reward": mean for group, mean in returns.items()})
        verdict = ", the best so far" if is_best else ""
        self._console.print(
            f"Evaluated at {self._steps:,} steps: return {self._in_words(returns)}{verdict}", soft_wrap=True
        )

    def record_pretraining(self, losses: dict[str, float]) -> None:
        self._write_scalars(losses)
        seconds, self._started = time.monotonic() - self._started, time.monotonic()
        words = ", ".join(f"{each:.3g}" for each in losses.values())
        self._console.print(f"Cloned the demonstrations in {seconds:.0f} s, to a loss of {words}", soft_wrap=True)

    def progress(self) -> dict[str, Any]:
        """What a checkpoint keeps for it, beside the curves."""
        episodes = [episode for recent in self._recent.values() for episode in recent]
        return {"episodes": episodes} | ({"elo_curves": self._elo_curves} if self._elo_curves else {})

    def returns(self) -> dict[str, float]:
        """Each group's mean over its latest episodes."""
        return {name: statistics.fmean(each.total_reward for each in recent) for name, recent in self._recent.items()}

    def _draw(self) -> None:
        self._drawn = time.monotonic()
        panels = {"Mean return of the latest episodes": self.curves} | (
            {"Elo": self._elo_curves} if self._elo_curves else {}
        )
        figure, share = Figure(figsize=(7, 4 * len(panels))), 1 / len(panels)
        for index, (label, curves) in enumerate(panels.items()):
            bottom = 1 - share * (index + 1)
            _plot(
                figure.add_axes((0.13, bottom + 0.13 * share, 0.84, 0.78 * share), xlabel="Steps", ylabel=label), curves
            )
        figure.axes[0].set_title(f"{self._config.model} on {Path(self._config.env or '').name}", parse_math=False)
        # On Windows an open viewer keeps the file from being replaced, which is no reason to stop training.
        with contextlib.suppress(TfueError), replacing(self._run / "learning_curve.png") as stream:
            figure.savefig(stream, format="png")

    def _speed(self) -> float:
        return (self._steps - self._first_step) / max(time.monotonic() - self._started, 1e-3)

    def _in_words(self, returns: dict[str, float]) -> str:
        means = (
            f"{name} {mean:.4g}" if self._has_several_groups or len(returns) > 1 else f"{mean:.4g}"
            for name, mean in returns.items()
        )
        return ", ".join(means) or "-"

    def _status(self) -> str:
        steps = f"{self._steps:,}/{self._last_step:,} steps"
        ratings = ", ".join(
            f"{side} {elo:.0f}" if len(self.ratings) > 1 else f"{elo:.0f}" for side, elo in self.ratings.items()
        )
        elo = f"  Elo {ratings or '-'}" if self._config.self_play else ""
        return f"{steps}  return {self._in_words(self.returns())}{elo}  {self._speed():,.0f} steps/s"

    def log(self) -> None:
        """Adds the present step to the logs and the curves, once."""
        if self._steps == self._logged_step:
            return
        self._logged_step, self._logged = self._steps, time.monotonic()
        scalars = self._measures | {"time/fps": self._speed()}
        for group, mean in self.returns().items():
            if group in self._refilling and len(self._recent[group]) < self._config.stats_window_size:
                continue
            self.curves[group].append((self._steps, mean))
            recent, prefix = self._recent[group], f"rollout/{group}/" if self._has_several_groups else "rollout/"
            scalars[f"{prefix}ep_rew_mean"] = mean
            scalars[f"{prefix}ep_len_mean"] = statistics.fmean(each.length for each in recent)
            scalars |= {prefix + name: value for name, value in mean_metrics(recent).items()}
        for side, elo in self.ratings.items():
            self._elo_curves[side].append((self._steps, elo))
            scalars[f"self_play/{side}/elo" if len(self.ratings) > 1 else "self_play/elo"] = elo
        self._write_scalars(scalars)

    def _write_scalars(self, scalars: dict[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=float(value)) for tag, value in scalars.items()]
        self._write(step=self._steps, summary=Summary(value=values))
        if self._config.verbose > 1:
            self._console.print("  ".join(f"{tag} {value:.4g}" for tag, value in scalars.items()), soft_wrap=True)

    def _write(self, **fields: object) -> None:
        self._events.write(Event(wall_time=time.time(), **fields).SerializeToString())
        self._events.flush()


def _plot(axes: Axes, curves: Curves) -> None:
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.3)
    lines = [axes.plot(*zip(*points, strict=True), marker=".", markevery=[-1])[0] for points in curves.values()]
    if len(lines) > 1:
        for label in axes.legend(lines, list(curves)).get_texts():
            label.set_parse_math(False)
