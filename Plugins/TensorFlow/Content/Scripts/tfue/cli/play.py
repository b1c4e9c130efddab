"""`tfue play`: BeginPlay, setup, training, each step in order, EndPlay."""

import argparse
import re
from pathlib import Path
from typing import Any

from tfue.errors import TfueError, UsageError
from tfue.locations import plugin_of_packaged_game, script_location
from tfue.packages.environments import DEBUG_PORT
from tfue.player import Component, Event, Player
from tfue.player.display import Display, JsonDisplay, ReadableDisplay
from tfue.player.output_folder import OutputFolder
from tfue.player.play import Play
from tfue.player.steps import STEPS
from tfue.runtime.loading import find_script
from tfue.runtime.scene_file import read_scene

PLACEMENTS = ("auto", "embedded", "process", "own-process")
MOST_COMPONENTS = 100_000


class _AppendStep(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, values: Any, _: Any = None
    ) -> None:
        options.steps = [*options.steps, (self.const, values)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", type=Path, metavar="SCRIPT.py")
    steps = parser.add_argument_group(
        "steps", "They run after training, in order. Each waits for its answer, but --send and --send-audio."
    )
    for flag, kind in STEPS.items():
        steps.add_argument(
            flag,
            action=_AppendStep,
            const=kind,
            nargs=len(kind.operands),
            metavar=kind.operands or None,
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
    parser.add_argument("--components", type=int, metavar="N", help="N components, which make each step in one frame")
    parser.add_argument(
        "--scene", metavar="FILE.json", help="actors for the script to reach; the first owns the component"
    )
    parser.add_argument("--allow-remote-scene", action="store_true", help="let a script at HOST:PORT reach the scene")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="save tensors, pictures, sounds and bytes there")
    parser.add_argument(
        "--watch", action="store_true", help="reload the script when it is saved; with no --wait, run the steps again"
    )
    parser.add_argument("--debug", action="store_true", help="wait for a debugger to attach through debugpy")
    parser.add_argument("--debug-port", type=int, metavar="N", help=f"the same, on a port other than {DEBUG_PORT}")
    audio = parser.add_argument_group("hearing and speaking")
    audio.add_argument(
        "--real-time", action="store_true", help="play --audio and the script's sounds at their own pace"
    )
    audio.add_argument("--interrupt", action="store_true", help="speech stops the speaker, and cancels onUtterance")
    audio.add_argument("--hold", type=float, metavar="SECONDS", help="the pause that ends an utterance (default: 0.6)")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each event")


def _debugging(options: argparse.Namespace) -> dict[str, Any]:
    """The player's settings."""
    if not options.debug and options.debug_port is None:
        return {}
    port = DEBUG_PORT if options.debug_port is None else options.debug_port
    if not 0 <= port <= 65535:
        raise UsageError(f"--debug-port is from 0 to 65535, not {port}.")
    if options.placement not in PLACEMENTS:
        raise UsageError("--debug is for scripts on this machine. On a remote host, call debugpy.listen in the script.")
    return {"debug": True, "debug_port": port, "debug_waits": True}


def _warn_of_unread_manifest(script: Path, project: Path, display: Display) -> None:
    folder = script.parent.resolve()
    if (folder / "upymodule.json").is_file() and folder != project and folder.parts[-2:] != ("Content", "Scripts"):
        text = (
            f"The upymodule.json beside the script is not read, as its project is {project}. "
            "Add its settings to that project's manifest, or move both files out of the project."
        )
        display.show(Event("Log", text, "warning"))


def _check(options: argparse.Namespace) -> None:
    address = re.fullmatch(r".+:(\d{1,5})", options.placement)
    if options.placement not in PLACEMENTS and not (address and int(address[1]) <= 65535):
        raise UsageError(f"--placement is {', '.join(PLACEMENTS)} or HOST:PORT, not {options.placement}.")
    if options.components is not None and not 0 < options.components <= MOST_COMPONENTS:
        raise UsageError(f"--components is from 1 to {MOST_COMPONENTS}, not {options.components}.")
    if not options.real_time and any(kind is STEPS["--wait-for-sound"] for kind, _ in options.steps):
        raise UsageError("--wait-for-sound needs --real-time.")
    if options.hold is not None and not 0.1 <= options.hold <= 10:
        raise UsageError(f"--hold is from 0.1 to 10 seconds, not {options.hold}.")


def run(options: argparse.Namespace) -> int:
    _check(options)
    debugging = _debugging(options)
    steps = [kind.prepare(*operands) for kind, operands in options.steps]
    scene = None if options.scene is None else read_scene(options.scene)
    project, folder, module = script_location(options.script)
    out = options.out and OutputFolder(options.out)
    display_class = JsonDisplay if options.json else ReadableDisplay
    with display_class(names_components=options.components is not None) as display:
        _warn_of_unread_manifest(options.script, project, display)
        if options.placement in PLACEMENTS:
            try:
                find_script(module, [folder])  # Now, so that a typing mistake does not cost an install.
            except TfueError as error:
                display.show(Event("OnError", str(error)))
                display.show(Event("Stats", "{}"))
                return 1
        python = options.python
        if python and Path(python).exists():  # Otherwise it is a name to look for on PATH.
            python = Path(python).absolute()
        settings: dict[str, Any] = {"watch": options.watch, **debugging}
        if not python and (plugin := plugin_of_packaged_game(project)):
            settings |= {"plugin": plugin, "packaged": True}
        with Player(project, scripts=folder, python=python, scene=scene, **settings) as player:
            with player.one_frame():
                components = [
                    Component(
                        player,
                        module.removesuffix(".py"),
                        train=not options.no_train,
                        retrain=options.retrain,
                        placement=options.placement,
                        real_time=options.real_time,
                        interrupts=options.interrupt,
                        hold=options.hold,
                        records=bool(out),
                        allow_remote_scene=options.allow_remote_scene,
                    )
                    for _ in range(options.components or 1)
                ]
            return Play(player, components, display, out, options.watch).run(steps)
