"""A training run: where it starts, its loop, and when it saves."""

import dataclasses
import filecmp
import itertools
import math
import secrets
import shutil
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import yaml

from tfue.checkpoints import archive, runs
from tfue.checkpoints.checkpoint import Checkpoint, read_checkpoint, shipped_file
from tfue.errors import TfueError
from tfue.evaluation.suite import Suite
from tfue.outputs import replacing
from tfue.policy.file import build_file
from tfue.policy.metadata import TrainingInfo
from tfue.policy.probe import probe_steps
from tfue.rl import interruption
from tfue.rl.properties import typical
from tfue.rl.settings import idle_game_options
from tfue.training.collector import RolloutSource
from tfue.training.config import Config, Evaluation
from tfue.training.curriculum import Curriculum
from tfue.training.learner import DivergedError, Learner
from tfue.training.live_export import LiveExport
from tfue.training.logger import Curves, RunLogger
from tfue.training.messages import say
from tfue.training.saved_model import SavedModel
from tfue.training.self_play import OpponentPool
from tfue.training.startup import make_learner, open_source, warn_of_faint_pictures

_SECONDS_BETWEEN_CHECKPOINTS = 300  # without `checkpoint_freq`
_REPLAYS_KEPT = 2
_MOST_IDLE_STEPS = 20_000  # more than a game's own limit, whose error says more
_EVALUATION_SEED = 1_000_003  # not one of `tfue eval`'s, whose episodes would flatter the best checkpoint


@dataclass(frozen=True)
class TrainingResult:
    checkpoint: Path
    steps: int
    returns: dict[str, float]  # each group's mean over its latest episodes


def train(config: Config, *, resume: bool = False) -> TrainingResult:
    """Trains a new run in `config.save_dir`, or goes on with its latest. Saves on Ctrl-C and on a game's fault."""
    with ExitStack() as cleanup:
        folder = next(reversed(runs.runs_in(config.save_dir)), None) if resume else None
        saved = resumed = None
        if folder:
            cleanup.enter_context(runs.held(folder))
        if folder and (files := runs.checkpoints_in(folder)):
            saved = SavedModel.read(files[-1], config)
            resumed = saved.checkpoint
        elif config.previous_model:
            saved = SavedModel.read(runs.find_checkpoint(config.previous_model), config)
        if saved:
            _tell(config, f"Going on from {saved.file}, at {saved.steps:,} steps")
        elif resume:
            _tell(config, f"{folder or config.save_dir} has no checkpoint yet. Starting from the beginning")

        source, config = open_source(config, cleanup)
        for note in (*config.notes, *idle_game_options(config.env or "", config.game)):
            say(note)
        if resumed and resumed.env != config.env:
            say(f"This run was trained on {resumed.env}, and goes on with {config.env}.")
        checkpoint, steps = (saved.checkpoint, saved.steps) if saved else (None, 0)
        rate = config.learning_rate_schedule
        if rate and steps >= rate.steps[-1] and not rate.at(steps):
            say(f"`learning_rate` is 0 from step {rate.steps[-1]:,}, so a run from step {steps:,} learns nothing.")
        if saved and checkpoint:
            checkpoint.mapping.require_same(source.mapping, saved.file)
        progress = checkpoint.progress if checkpoint else {}
        curriculum = Curriculum(config.curriculum, progress.get("lessons"))
        curriculum.require_groups(list(dict.fromkeys(group for spec in source.mapping.specs for group in spec.groups)))
        seed = config.seed if config.seed is not None else resumed.seed if resumed else secrets.randbits(31)
        config = dataclasses.replace(config, seed=seed)
        pool = OpponentPool(source, config.self_play, steps, progress.get("pool")) if config.self_play else None
        live_export = LiveExport(config.export) if config.export else None
        learner = make_learner(
            config, pool or source, np.random.default_rng([seed, steps]), checkpoint.policies if checkpoint else None
        )
        if saved:
            saved.restore(learner)

        if not folder:
            folder = runs.new_run(config.save_dir)
            cleanup.enter_context(runs.held(folder))
        _tell(config, f"Training {config.model} on {config.env} with seed {seed}, in {folder}")
        _save_settings(config, learner, folder / (f"config_from_{steps}_steps.yaml" if resumed else "config.yaml"))
        return _Run(config, folder, source, learner, curriculum, steps, resumed, pool, live_export).to_the_end()


class _Run:
    def __init__(
        self,
        config: Config,
        folder: Path,
        source: RolloutSource,
        learner: Learner,
        curriculum: Curriculum,
        steps: int,
        resumed: Checkpoint | None,
        pool: OpponentPool | None,
        live_export: LiveExport | None,
    ) -> None:
        self._config, self._folder, self._source, self._learner = config, folder, source, learner
        self._curriculum, self._pool, self._live_export = curriculum, pool, live_export
        self._is_resumed = bool(resumed)
        self._steps = self._evaluated_step = steps
        self._name = resumed.run if resumed else secrets.token_hex(8)
        self._first_step = resumed.first_step if resumed else steps
        self._last_step = self._first_step + config.total_timesteps
        curves, progress = (resumed.curves, resumed.progress) if resumed else ({}, {})
        self._logger = RunLogger(config, source.mapping, folder, steps, self._last_step, curves, progress)
        self._best_score: float | None = None  # until this process has evaluated
        self._has_iterated = False
        self._idle_steps = 0

    def to_the_end(self) -> TrainingResult:
        with interruption.deferred():
            try:
                with self._logger:
                    self._learn()
            except (KeyboardInterrupt, Exception) as error:  # an environment in Python may raise anything
                if self._steps > self._first_step and not isinstance(error, DivergedError):
                    self._publish(last := self._save())
                    say(f"Saved {last}. Go on with --resume.")
                    self._export()
                raise
            self._publish(final := self._save())
            self._export()
        for name, value in self._curriculum.unfinished_at(self._steps).items():
            say(f"The curriculum is unfinished: {name} has come only as far as {value:g}.")
        return TrainingResult(final, self._steps, self._logger.returns())

    def _learn(self) -> None:
        evaluation, frequency = self._config.evaluation, self._config.checkpoint_freq
        if not self._is_resumed and (losses := self._learner.pretrain()):
            self._logger.record_pretraining(losses)
            self._save()
            self._export()
        game_steps, saved_at = 0, time.monotonic()
        while self._steps < self._last_step:
            interruption.check()
            if self._pool and self._pool.is_snapshot_due:
                self._pool.add(self._learner.policies())
                self._save_snapshot()
            game_steps += self._iterate()
            if self._live_export and self._live_export.is_due:
                self._export()
            if evaluation and (
                self._steps // evaluation.every > self._evaluated_step // evaluation.every
                or self._steps >= self._last_step
            ):
                self._evaluate(evaluation)
            is_time_up = time.monotonic() - saved_at >= _SECONDS_BETWEEN_CHECKPOINTS
            is_checkpoint_due = game_steps >= frequency if frequency else is_time_up
            if is_checkpoint_due:
                self._logger.log()
                self._save()
                game_steps, saved_at = game_steps % (frequency or 1), time.monotonic()
        if self._pool:
            self._save_snapshot()

    def _iterate(self) -> int:
        """Gives the steps that the game took."""
        properties, schedule = self._curriculum.properties_at(self._steps), self._config.learning_rate_schedule
        iteration = self._learner.train_iteration(properties, typical(schedule.at(self._steps)) if schedule else None)
        self._idle_steps = 0 if iteration.steps else self._idle_steps + iteration.game_steps
        if self._idle_steps >= _MOST_IDLE_STEPS:
            raise TfueError(f"No agent that learns has finished a decision in {self._idle_steps:,} steps of the game.")
        self._steps += iteration.steps
        if self._pool:
            self._pool.steps, self._logger.ratings = self._steps, dict(sorted(self._pool.ratings.items()))
        if not self._has_iterated:
            self._has_iterated = True
            warn_of_faint_pictures(self._source, self._config)
        self._logger.record(
            self._steps, iteration, {f"curriculum/{name}": typical(each) for name, each in properties.items()}
        )
        for name in self._curriculum.record(iteration.episodes):
            _tell(
                self._config,
                f"At {self._steps:,} steps, {name} moves on to lesson {self._curriculum.lessons[name] + 1}",
            )
        return iteration.game_steps

    def _evaluate(self, evaluation: Evaluation) -> None:
        self._evaluated_step = self._steps
        suite = Suite(
            seeds=[_EVALUATION_SEED],
            episodes=evaluation.episodes,
            max_steps=evaluation.max_steps,
            has_rivals=bool(self._config.self_play),
        )
        best, properties = runs.best_file(self._folder), self._curriculum.final_properties()
        if self._best_score is None:
            self._best_score = -math.inf
            if best.exists():  # scored again, since the config or the game may have changed before the run resumed
                earlier = read_checkpoint(best).policy_file_content()
                self._best_score = fmean(self._source.evaluate(earlier, properties, suite).values())
        model = build_file(self._source.mapping, self._learner.policies(), TrainingInfo(self._config.model))
        returns = self._source.evaluate(model, properties, suite)
        score = fmean(returns.values())
        self._logger.record_evaluation(returns, is_best=score >= self._best_score)
        if score >= self._best_score:  # of equals, the one that has trained longer
            self._write(best, score=score)
            self._best_score = score

    def _save(self) -> Path:
        file = runs.checkpoint_file(self._folder, self._steps)
        if file.exists():
            return file
        # The buffer first: a checkpoint that exists has its buffer.
        if replay := self._learner.replay():
            with replacing(runs.replay_file(file)) as stream:
                archive.write_tree(stream, replay)
        self._write(file)
        kept = [runs.replay_file(each) for each in runs.checkpoints_in(self._folder)[-_REPLAYS_KEPT:]]
        for old in set(self._folder.glob("checkpoint_*_steps.replay")).difference(kept):
            old.unlink()
        return file

    def _write(self, file: Path, **progress: Any) -> None:
        progress |= self._logger.progress() | {"lessons": self._curriculum.lessons}
        if self._pool:
            progress["pool"] = self._pool.state()
        with replacing(file) as stream:
            self._checkpoint(self._learner.save(stream), self._logger.curves, progress).write(stream)

    def _save_snapshot(self) -> None:
        """A checkpoint of the policies alone, which outlives their place in the pool."""
        file = runs.snapshot_file(self._folder, self._steps)
        file.parent.mkdir(exist_ok=True)
        with replacing(file) as stream:
            self._checkpoint({}, {}, {"ratings": self._logger.ratings}).write(stream)

    def _export(self) -> None:
        if self._live_export:
            config, properties = self._config, self._curriculum.final_properties()
            training = TrainingInfo(config.model, self._steps, config.policies, config.env, properties)
            self._live_export.write(shipped_file(self._source.mapping, self._learner.policies(), training))

    def _checkpoint(self, learner: dict[str, Any], curves: Curves, progress: dict[str, Any]) -> Checkpoint:
        config, policies = self._config, self._learner.policies()
        assert config.env and config.seed is not None
        if unfinished := self._curriculum.unfinished_at(self._steps):
            progress = progress | {"unfinished_curriculum": unfinished}
        return Checkpoint(
            model=config.model,
            run=self._name,
            seed=config.seed,
            env=config.env,
            properties=self._curriculum.final_properties(),
            sharing=config.policies,
            first_step=self._first_step,
            steps=self._steps,
            curves=curves,
            mapping=self._source.mapping,
            policies=policies,
            answers={
                name: self._learner.likeliest_actions(name, probe_steps(each.layout, has_state=each.state_size > 0))
                for name, each in policies.items()
            },
            learner=learner,
            progress=progress,
        )

    def _publish(self, last: Path) -> None:
        """UE Reinforcement Learning leaves the latest model beside `save_dir`, and its configs look for it there."""
        save_dir = self._config.save_dir
        beside = Path(f"{save_dir.resolve()}.zip")
        try:
            copies = (each for run in runs.runs_in(save_dir) for each in runs.checkpoints_in(run))
            if beside.is_file() and not any(filecmp.cmp(beside, each, shallow=False) for each in copies):
                names = (save_dir / f"earlier_{number}.zip" for number in itertools.count(1))
                _copy(beside, kept := next(each for each in names if not each.exists()))
                _tell(self._config, f"{beside} was the only copy of its model, which is now {kept}")
            _copy(last, beside)
        except (TfueError, OSError) as error:
            say(f"{beside} is not this run's model. {error}")


def _copy(source: Path, destination: Path) -> None:
    with replacing(destination) as stream, source.open("rb") as content:
        shutil.copyfileobj(content, stream)


def _save_settings(config: Config, learner: Learner, file: Path) -> None:
    document = yaml.safe_dump(
        config.as_document(learner.settings()), sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    with replacing(file) as stream:
        stream.write(f"# The settings that this run used, with the defaults filled in.\n{document}".encode())


def _tell(config: Config, message: str) -> None:
    if config.verbose:
        say(message)
