"""A training run: where it starts, its loop, and when it saves."""

import secrets
import shutil
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tfue.errors import TfueError
from tfue.training import archive, interruption, runs
from tfue.training.checkpoint import Checkpoint, foreign_steps, read_checkpoint
from tfue.training.config import Config
from tfue.training.journal import Curves, Journal
from tfue.training.learner import OTHER_NETWORK, DivergedError, Learner
from tfue.training.policy import Policy
from tfue.training.probe import probe
from tfue.training.roles import Cast
from tfue.training.startup import open_game

_SECONDS_BETWEEN_CHECKPOINTS = 300  # without `checkpoint_freq`
_REPLAYS_KEPT = 2


@dataclass(frozen=True)
class Outcome:
    checkpoint: Path
    steps: int
    returns: dict[str, float]  # each group's mean over its latest episodes


@dataclass(frozen=True)
class Origin:
    """A saved model to go on from."""

    file: Path
    steps: int
    checkpoint: Checkpoint | None  # None if Stable-Baselines3 saved it alone

    @staticmethod
    def at(file: Path, config: Config) -> "Origin":
        steps = foreign_steps(file)
        checkpoint = read_checkpoint(file) if steps is None else None
        if checkpoint.model != config.model if checkpoint else config.model == "tf-ppo":
            learner = checkpoint.model if checkpoint else "Stable-Baselines3"
            raise TfueError(f"{file} was trained with {learner}, but the config has `model: {config.model}`.")
        return Origin(file, checkpoint.steps if checkpoint else steps or 0, checkpoint)

    def restore(self, learner: Learner) -> None:
        replay = None
        if runs.replay_file(self.file).exists():
            with archive.opened(runs.replay_file(self.file)) as opened:
                replay = archive.read_tree(opened)
        elif learner.replay() is not None:
            print(f"{self.file} has no replay buffer beside it. Starting with an empty one.", file=sys.stderr)
        try:
            if self.checkpoint and _activations(self.checkpoint.policies) != _activations(learner.policies()):
                raise TfueError(OTHER_NETWORK)
            learner.restore(self.file, self.checkpoint.learner if self.checkpoint else {}, self.steps, replay)
        except TfueError as error:
            raise TfueError(f"Cannot go on from {self.file}: {error}.") from None


def _activations(policies: dict[str, Policy]) -> dict[str, list[str]]:
    """Weights of the right shape would load under another activation, and mean something else."""
    return {name: [layer.activation for layer in policy.hidden] for name, policy in policies.items()}


def train(config: Config, *, resume: bool = False) -> Outcome:
    """Trains a new run in `config.save_dir`, or goes on with its latest. Saves on Ctrl-C and on a game's fault."""
    with ExitStack() as cleanup:
        folder = next(reversed(runs.runs_in(config.save_dir)), None) if resume else None
        origin = resumed = None
        if folder:
            cleanup.enter_context(runs.held(folder))
        if folder and (saved := runs.checkpoints_in(folder)):
            origin = Origin.at(saved[-1], config)
            resumed = origin.checkpoint
        elif config.previous_model:
            origin = Origin.at(runs.find_checkpoint(config.previous_model), config)
        if origin:
            _tell(config, f"Going on from {origin.file}, at {origin.steps:,} steps")
        elif resume:
            _tell(config, f"{folder or config.save_dir} has no checkpoint yet. Starting from the beginning")

        cast, make_learner = open_game(config, cleanup)
        if origin and origin.checkpoint:
            origin.checkpoint.cast.require_fit(cast, origin.file)
        steps = origin.steps if origin else 0
        seed = config.seed if config.seed is not None else resumed.seed if resumed else secrets.randbits(31)
        learner = make_learner(np.random.default_rng([seed, steps]))
        if origin:
            origin.restore(learner)

        if not folder:
            folder = runs.new_run(config.save_dir)
            cleanup.enter_context(runs.held(folder))
        _tell(config, f"Training {config.model} on {config.env} with seed {seed}, in {folder}")
        return _Run(config, folder, cast, learner, seed, steps, resumed).to_the_end()


class _Run:
    def __init__(
        self,
        config: Config,
        folder: Path,
        cast: Cast,
        learner: Learner,
        seed: int,
        steps: int,
        resumed: Checkpoint | None,
    ) -> None:
        self._config, self._folder, self._cast, self._learner, self._seed = config, folder, cast, learner, seed
        self._steps = steps
        self._name = resumed.run if resumed else secrets.token_hex(8)
        self._first_step = resumed.first_step if resumed else steps
        self._last_step = self._first_step + config.total_timesteps
        self._journal = Journal(config, cast, folder, steps, self._last_step, resumed.curves if resumed else Curves())

    def to_the_end(self) -> Outcome:
        with interruption.deferred():
            try:
                with self._journal:
                    self._learn()
            except (KeyboardInterrupt, TfueError, OSError) as error:
                if self._steps > self._first_step and not isinstance(error, DivergedError):
                    print(f"Saved {self._save()}. Go on with --resume.", file=sys.stderr)
                raise
            final = self._save()
            self._publish(final)
        return Outcome(final, self._steps, self._journal.returns())

    def _learn(self) -> None:
        frequency, game_steps, saved_at = self._config.checkpoint_freq, 0, time.monotonic()
        while self._steps < self._last_step:
            interruption.check()
            advance = self._learner.advance(self._config.properties_at(self._steps))
            self._steps += advance.steps
            self._journal.record(self._steps, advance)
            game_steps += advance.game_steps
            if game_steps >= frequency if frequency else time.monotonic() - saved_at >= _SECONDS_BETWEEN_CHECKPOINTS:
                self._journal.log()
                self._save()
                game_steps, saved_at = game_steps % (frequency or 1), time.monotonic()

    def _save(self) -> Path:
        file = runs.checkpoint_file(self._folder, self._steps)
        if file.exists():
            return file
        # The buffer first: a checkpoint that exists has its buffer.
        if replay := self._learner.replay():
            with archive.replacing(runs.replay_file(file)) as stream:
                archive.write_tree(stream, replay)
        with archive.replacing(file) as stream:
            Checkpoint(
                model=self._config.model,
                run=self._name,
                seed=self._seed,
                env=self._config.env,
                properties={name: each.values[-1] for name, each in self._config.curriculum.items()},
                sharing=self._config.policies,
                first_step=self._first_step,
                steps=self._steps,
                curves=self._journal.curves,
                cast=self._cast,
                policies=self._learner.policies(),
                answers={
                    role.name: self._learner.likeliest_actions(role.name, probe(role.layout))
                    for role in self._cast.roles
                },
                learner=self._learner.save(stream),
            ).write(stream)
        kept = [runs.replay_file(each) for each in runs.checkpoints_in(self._folder)[-_REPLAYS_KEPT:]]
        for old in set(self._folder.glob("checkpoint_*_steps.replay")).difference(kept):
            old.unlink()
        return file

    def _publish(self, final: Path) -> None:
        """UE Reinforcement Learning leaves the final model beside `save_dir`, and its configs look for it there."""
        beside = Path(f"{self._config.save_dir.resolve()}.zip")
        try:
            if beside.exists() and read_checkpoint(beside).run != self._name:
                _tell(self._config, f"{beside} is an earlier run's model, and stays as it is")
                return
            with archive.replacing(beside) as stream, final.open("rb") as source:
                shutil.copyfileobj(source, stream)
        except TfueError:
            _tell(self._config, f"{beside} stays as it is")


def _tell(config: Config, message: str) -> None:
    if config.verbose:
        print(message, file=sys.stderr)
