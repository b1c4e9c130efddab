"""One play of `tfue play`: setup and training, each step in order, EndPlay."""

import contextlib
import time
from collections.abc import Callable, Sequence

from tfue.player.component import Component
from tfue.player.display import Display
from tfue.player.driver import Event, Player
from tfue.player.output_folder import OutputFolder
from tfue.player.steps import Step

# Ctrl-C does not end a wait on Windows, nor anywhere if it comes just as the wait begins.
_LONGEST_WAIT = 0.2


class _CannotGoOnError(Exception):
    """Later steps would only repeat the error, and a component waits for a remote host for ever."""


class Play:
    def __init__(
        self, player: Player, components: Sequence[Component], display: Display, out: OutputFolder | None, watches: bool
    ) -> None:
        self._player = player
        self._components = components
        self._display = display
        self._out = out
        self._watches = watches
        self._status = 0
        self._reloads = 0

    def run(self, steps: Sequence[Step]) -> int:
        """Returns the exit status."""
        try:
            with contextlib.suppress(_CannotGoOnError):
                self._run_steps(steps)
                while self._watches and not any(step.seconds is not None for step in steps):
                    self._wait_for_reload()
                    self._run_steps(steps)
        except KeyboardInterrupt:
            self._status = 130
        self._player.quit()
        for event in iter(self._player.next_event, None):
            self._show(event)
        return self._status

    def _run_steps(self, steps: Sequence[Step]) -> None:
        self._reloads = 0
        self._on_every_component(Component.ask_when_idle)
        for step in steps:
            self._display.begin_step(step)
            if step.seconds is not None:
                self._let_frames_pass(step.seconds)
            else:
                usual = Component.ask_when_answered if step.waits else Component.ask_for_last_call
                self._on_every_component(step.send, step.ask or usual)
        self._on_every_component(Component.ask_when_idle)

    def _on_every_component(self, *actions: Callable[[Component], None]) -> None:
        """Each component does these in the same frame. The last action asks for an Idle event, which this awaits."""
        with self._player.one_frame():
            for component in self._components:
                for action in actions:
                    action(component)
        for _ in self._components:
            while not (event := self._next()) or event.kind != "Idle":
                pass

    def _let_frames_pass(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._next(left)

    def _wait_for_reload(self) -> None:
        self._display.show(Event("Log", "Save the script to run it again, or press Ctrl-C.", "info"))
        while self._reloads < len(self._components):
            self._next()

    def _next(self, seconds: float = _LONGEST_WAIT) -> Event | None:
        """None if no event comes soon."""
        try:
            event = self._player.next_event(min(seconds, _LONGEST_WAIT))
        except TimeoutError:
            return None
        if not event:
            raise _CannotGoOnError
        self._show(event)
        if event.kind == "OnSetupComplete" and not event.call:
            self._reloads += 1
        if event.kind == "OnError" and (event.name == "player" or (event.name == "load" and not self._watches)):
            raise _CannotGoOnError
        return event

    def _show(self, event: Event) -> None:
        if self._out and event.kind == "Recording":
            note = f"What the speaker played is in {self._out.save_recording(event)}"
            event = Event("Log", note, "info", event.component)
        self._display.show(event, self._out.save(event) if self._out else [])
        if event.kind == "OnError" or event.is_lost_work:
            self._status = self._status or 1
