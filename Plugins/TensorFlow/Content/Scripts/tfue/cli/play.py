"""`tfue play`: BeginPlay, setup, training, each step in order, EndPlay."""

import argparse
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tfue.errors import TfueError, UsageError
from tfue.locations import script_location
from tfue.player import Component, Event, Player
from tfue.player.display import Display, JsonDisplay, ReadableDisplay
from tfue.player.steps import STEPS, Step
from tfue.runtime.loading import find_script

PLACEMENTS = ("auto", "embedded", "process", "own-process")


class _AppendStep(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, values: Any, _: Any = None
    ) -> None:
        options.steps = [*options.steps, (self.const, values)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", type=Path, metavar="SCRIPT.py")
    steps = parser.add_argument_group("steps", "They run after training, in order, each waiting for its answer.")
    for flag, kind in STEPS.items():
        steps.add_argument(
            flag,
            action=_AppendStep,
            const=kind,
            nargs=len(kind.operands),
            metavar=kind.operands,
            help=kind.help,
            dest="steps",
            default=[],
        )
    parser.add_argument("--no-train", action="store_true", help="clear ShouldTrainOnBeginPlay")
    parser.add_argument("--retrain", action="store_true", help="set ShouldRetrain")
    parser.add_argument(
        "--placement", default="auto", metavar="WHERE", help=f"where Python runs: {', '.join(PLACEMENTS)} or HOST:PORT"
    )
    parser.add_argument("--python", metavar="PATH", help="use this interpreter's environment as it is; install nothing")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each event")


def run(options: argparse.Namespace) -> int:
    address = re.fullmatch(r".+:(\d{1,5})", options.placement)
    if options.placement not in PLACEMENTS and not (address and int(address[1]) <= 65535):
        raise UsageError(f"--placement is {', '.join(PLACEMENTS)} or HOST:PORT, not {options.placement}.")
    steps = [kind.prepare(*operands) for kind, operands in options.steps]
    project, folder, module = script_location(options.script)
    with JsonDisplay() if options.json else ReadableDisplay() as display:
        if options.placement in PLACEMENTS:
            try:
                find_script(module, [folder])  # Now, so that a typing mistake does not cost an install.
            except TfueError as error:
                display.show(Event("OnError", str(error)))
                display.show(Event("Stats", "{}"))
                return 1
        python = options.python and (
            Path(options.python).absolute() if Path(options.python).exists() else options.python
        )
        with Player(project, scripts=folder, python=python) as player:
            component = Component(
                player,
                module.removesuffix(".py"),
                train=not options.no_train,
                retrain=options.retrain,
                placement=options.placement,
            )
            return _play(player, component, steps, display)


def _play(player: Player, component: Component, steps: Sequence[Step], display: Display) -> int:
    status = 0
    try:
        for event in _show_steps(player, component, steps, display):
            if event.kind == "OnError":
                status = 1
                # Later steps would only repeat it, and a component waits for a remote host for ever.
                if event.name in ("load", "player"):
                    break
    except KeyboardInterrupt:
        status = 130
    player.quit()
    for event in iter(player.next_event, None):
        display.show(event)
        status = status or int(event.kind == "OnError")
    return status


def _show_steps(player: Player, component: Component, steps: Sequence[Step], display: Display) -> Iterator[Event]:
    for step in [None, *steps]:
        if step:
            display.begin_step(step)
            step.send(component)
        component.ask_when_idle()
        while (event := player.next_event()) and event.kind != "Idle":
            display.show(event)
            yield event
