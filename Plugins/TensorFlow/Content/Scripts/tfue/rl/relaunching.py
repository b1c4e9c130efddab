"""The link to a launched game that is launched again when it crashes."""

import logging
from collections.abc import Callable
from typing import NoReturn

import numpy as np

from tfue.rl.batch import Batch
from tfue.rl.frame_link import FrameLink
from tfue.rl.launching import LaunchedGame
from tfue.rl.layout import Array, GameLayout
from tfue.rl.link import KEEP_EPISODE, KEEP_SEED, AutoReset, GameLostError

CRASHED = "crashed"  # the only metric of an episode that a crash has cut short

_STEPS_TO_RECOVER = 1000  # a game that lasts this long has its earlier crashes forgiven

_log = logging.getLogger(__name__)


class _CrashError(GameLostError):
    """As opposed to a connection that the caller has closed or interrupted."""


class RelaunchingLink(FrameLink):
    """The step that meets a crash truncates the open episodes, and the new process takes over with new ones."""

    def __init__(
        self, name: str, game: LaunchedGame, launch: Callable[[], LaunchedGame], timeout: float | None, relaunches: int
    ) -> None:
        super().__init__(name, game.wait_for_connection(timeout), timeout)
        self.last_words = game.last_words
        self._game, self._launch, self._relaunches = game, launch, relaunches
        self._crashes = self._steps = 0
        self._properties: dict[str, Array] = {}  # as they were set; NaN for a row that was not
        self._seeds: Array | None = None  # of the reset that is under way
        self._is_unstarted = False  # the process is new, and the caller has yet to hear of new episodes

    def start(self, arenas: int | None) -> None:
        super().start(arenas)
        self._wanted_arenas = arenas
        self._is_open = [np.zeros_like(batch.active) for batch in self.batches]
        self._rows = list(zip(self.layout.groups, self.batches, self._is_open, strict=True))

    def configure(self, autoreset: AutoReset, ticks: int, delta: float) -> None:
        super().configure(autoreset, ticks, delta)
        self._autoreset = autoreset

    def send_reset(self, seeds: Array) -> None:
        self._seeds = seeds
        if self._is_unstarted and not self._obstacle:
            return
        try:
            super().send_reset(seeds)
        except _CrashError as crash:
            self._relaunch(crash)

    def send_step(self) -> None:  # type: ignore[override]
        self._seeds = None
        self._steps += 1
        if self._is_unstarted and not self._obstacle:
            return
        try:
            self.send()
        except _CrashError as crash:
            self._relaunch(crash)

    def receive(self) -> None:
        while True:
            try:
                if self._is_unstarted:
                    self._start_episodes()
                else:
                    FrameLink.receive(self)
                break
            except _CrashError as crash:
                self._relaunch(crash)
        for group, batch, is_open in self._rows:
            if 0 not in batch.active.tobytes():  # The usual case, which has only microseconds to spend.
                is_open.fill(True)
                continue
            if batch.metrics:
                is_open[batch.ended] = False
            if self._seeds is not None:
                is_open &= self._seeds[group.arenas] == KEEP_EPISODE
            is_open |= batch.active

    def access_property(self, name: str, values: Array | None) -> Array:
        before = self._retried(lambda: FrameLink.access_property(self, name, values))
        if values is not None:
            self._properties[name] = np.where(np.isnan(values), self._properties.get(name, np.nan), values)
        return before

    def render(self, arena: int) -> Array:
        return self._retried(lambda: FrameLink.render(self, arena))

    def end_game(self) -> None:
        self.close()
        self._game.close()

    def _retried(self, request: Callable[[], Array]) -> Array:
        while True:
            try:
                return request()
            except _CrashError as crash:
                self._relaunch(crash)

    def _lose(self, cause: Exception) -> NoReturn:
        try:
            super()._lose(cause)
        except GameLostError as error:
            raise _CrashError(str(error)) from None

    def _relaunch(self, crash: GameLostError) -> None:
        if self._steps >= _STEPS_TO_RECOVER:
            self._crashes = 0
        self._steps = 0
        while (crashes := self._crashes + 1) <= self._relaunches:
            self._crashes = crashes
            _log.warning("%s\nLaunching it again (%d of %d).", crash, crashes, self._relaunches)
            try:
                return self._connect_again()
            except GameLostError as error:
                crash = error
        self.end_game()
        raise GameLostError(
            f"The game {self.name} keeps crashing: {crashes} times, with fewer than {_STEPS_TO_RECOVER} steps between "
            f"any two. {crash}"
        ) from None

    def _connect_again(self) -> None:
        self._game.close(is_lost=True)
        self._game = self._launch()
        self.last_words = self._game.last_words
        self.use(self._game.wait_for_connection(self.timeout))
        self._is_unstarted = True
        if _outline(self.ask_layout(self._wanted_arenas)) != _outline(self.layout):
            self.close()
            raise GameLostError(f"The game {self.name} was launched again, but now has other agents or fields.")
        for name, values in self._properties.items():
            FrameLink.access_property(self, name, values)

    def _start_episodes(self) -> None:
        before = [batch.copy() for batch in self.batches]
        seeds = np.full(self.layout.arenas, KEEP_SEED) if self._seeds is None else self._seeds
        FrameLink.send_reset(self, np.maximum(seeds, KEEP_SEED))
        super().receive()
        # A reset reports no endings, so the arenas that it was to leave alone get theirs from the next step.
        self._is_unstarted = bool((seeds == KEEP_EPISODE).any())
        if self._seeds is not None or not any(is_open.any() for is_open in self._is_open):
            return
        for batch, last, is_open in zip(self.batches, before, self._is_open, strict=True):
            _truncate(batch, last, is_open)
            if self._autoreset != "same_step":
                batch.active[:] = False
                for name, rows in last.observations.items():
                    batch.observations[name][:] = rows
        if self._autoreset != "same_step":
            self.waiting_arenas = self.waiting_arenas[:0]
        self._is_unstarted = self._autoreset == "next_step"
        self.expect_changes()


def _truncate(batch: Batch, last: Batch, is_open: Array) -> None:
    batch.truncated[:] = is_open
    batch.ended = np.flatnonzero(is_open)
    batch.final_observations = {name: rows[is_open] for name, rows in last.observations.items() if is_open.any()}
    batch.metrics = [{CRASHED: 1.0} for _ in batch.ended]


def _outline(layout: GameLayout) -> object:
    """All but the agents' names, which an engine may number differently in each run."""
    return [
        (
            group.name,
            group.arenas.tolist(),
            group.mask_size,
            [each.as_json() for each in group.observations + group.actions],
        )
        for group in layout.groups
    ]
