"""Shows a play's events: to a person, or as JSON lines to a program."""

import contextlib
import io
import json
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from tfue.player.driver import Event
from tfue.player.steps import Step

_LONGEST_SHOWN = 2000
_PICTURE_SIDE = 28
_BRAILLE_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
# A terminal would obey these in a script's text.
_CONTROL_CHARACTERS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)], "\ufffd")
_AUDIO_NEWS = {
    ("OnSpeechStarted", ""): "The microphone hears speech.",
    ("OnSpeechEnded", ""): "The speech has ended.",
    ("OnSpeakingStarted", ""): "The speaker starts.",
    ("OnSpeakingFinished", "false"): "The speaker has finished.",
    ("OnSpeakingFinished", "true"): "The speaker was interrupted.",
}


class Display(ABC):
    def __init__(self, names_components: bool) -> None:
        self._names_components = names_components

    @abstractmethod
    def show(self, event: Event, files: Sequence[Path] = ()) -> None:
        """`files` are those in which its binary values were saved."""

    @abstractmethod
    def begin_step(self, step: Step) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        sys.stdout.flush()


class JsonDisplay(Display):
    def show(self, event: Event, files: Sequence[Path] = ()) -> None:
        line: dict[str, object] = {
            "event": "Log" if event.kind == "InstallProgress" else event.kind,
            "data": event.data,
        }
        if event.kind == "OnEvent":
            line["name"] = event.name
        if self._names_components:
            line["component"] = event.component - 1 if event.component else None
        if files:
            line["files"] = list(map(str, files))
        if event.kind != "Idle":
            print(json.dumps(line), flush=True)

    def begin_step(self, step: Step) -> None:
        """Only events are printed."""


class ReadableDisplay(Display):
    def __init__(self, names_components: bool) -> None:
        super().__init__(names_components)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        self._console = Console(highlight=False, markup=False, emoji=False)
        text = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
        self._bar = Progress(
            BarColumn(24), TimeElapsedColumn(), text, console=self._console, transient=True, expand=True
        )
        self._step: Step | None = None
        self._unawaited: dict[tuple[int, int], Step] = {}  # by component and call
        self._prefix = ""

    def __exit__(self, *_: object) -> None:
        self._hide_bar()

    def begin_step(self, step: Step) -> None:
        self._step = step

    def show(self, event: Event, files: Sequence[Path] = ()) -> None:
        self._prefix = f"[{event.component - 1}] " if self._names_components and event.component else ""
        self._show(event)
        for file in files:
            self._print("Saved", str(file), "dim")

    def _show(self, event: Event) -> None:
        if event.kind == "Idle":
            if self._step and not self._step.waits and event.call:
                self._unawaited[event.component, event.call] = self._step
        elif event.kind == "InstallProgress":
            self._progress(float(event.name) if event.name else None, event.data)
        elif event.kind == "OnTrainingProgress":
            metrics = json.loads(event.data)
            fraction = metrics.pop("progress", None)
            self._progress(fraction if isinstance(fraction, int | float) else None, f"Training  {_in_brief(metrics)}")
        elif event.kind == "Log":
            self._print("", event.data, {"warning": "yellow", "error": "red"}.get(event.name, "dim"))
        elif (event.kind, event.data) in _AUDIO_NEWS:
            self._print("", _AUDIO_NEWS[event.kind, event.data], "cyan")
        elif event.kind == "OnEvent":
            self._show_custom_event(event)
        else:
            self._hide_bar()
            self._show_outcome(event)

    def _show_outcome(self, event: Event) -> None:
        step = self._unawaited.get((event.component, event.call), self._step)
        label = _cut(step.label if step else event.kind, 60)
        if event.kind == "OnPartialResult":
            self._print(f"{label if step else 'Starting'} ...", _cut(event.data))
        elif event.kind == "OnCancelled":
            self._print(label, "was cancelled", "yellow")
        elif event.kind == "OnError":
            self._print("Error", event.data, "red")
        elif event.kind == "OnSetupComplete":
            self._print("Setup complete" if event.call else "Reloaded", "")
        elif event.kind == "OnTrainingComplete":
            summary = json.loads(event.data)
            if summary["elapsed"]:  # The event also fires for a script that has no training, as old Blueprints expect.
                self._print("Training complete", _in_brief(summary))
        elif event.kind == "Stats":
            if stats := json.loads(event.data):
                self._print(
                    f"{stats['frames']} frames.",
                    f"Time in the plugin: {stats['meanMs']:.3f} ms a frame; the longest frame spent "
                    f"{stats['longestMs']:.2f} ms there (most CPU: {stats['longestCpuMs']:.2f} ms). "
                    f"{stats['framesPerSecond']:.1f} frames a second.",
                )
        elif step and step.picture is not None:
            self._print_beside(step.picture, step.label, event.data)
        else:
            self._print(f"{label} ->", _cut(event.data))

    def _show_custom_event(self, event: Event) -> None:
        with contextlib.suppress(ValueError, TypeError, KeyError, AttributeError, ArithmeticError):
            data = json.loads(event.data)
            size = data.pop("size")
            grey = np.array(data.pop("pixels"), float).reshape(int(size["y"]), int(size["x"]))
            return self._print_beside((grey.clip(0, 1) * 255).astype(np.uint8), event.name, _in_brief(data))
        self._print(f"{event.name}:", _cut(event.data))

    def _print(self, label: str, text: str, style: str = "") -> None:
        line = Text.assemble(
            self._prefix, (_safe(label), "bold"), " " if label and text else "", _safe(text), style=style
        )
        self._console.print(line, soft_wrap=True)

    def _print_beside(self, picture: NDArray[np.uint8], label: str, text: str) -> None:
        if not self._console.file.isatty():  # A table would wrap the text, which a program may be searching.
            self._console.print(_as_braille(picture), soft_wrap=True)
            return self._print(f"{label} ->", _cut(text))
        heading = _safe(self._prefix + label)
        table = Table.grid(Column(no_wrap=True), Column(vertical="middle", overflow="fold"), padding=(0, 2))
        table.add_row(_as_braille(picture), Text.assemble((heading, "bold"), "\n", _safe(_cut(text))))
        self._console.print(table)

    def _progress(self, fraction: float | None, text: str) -> None:
        if not self._console.is_terminal:
            return self._print("" if fraction is None else f"{fraction:4.0%}", text)
        if not self._bar.task_ids:
            self._bar.add_task("", total=None)
            self._bar.start()
        total = None if fraction is None else 1
        self._bar.update(self._bar.task_ids[0], completed=fraction, total=total, description=_safe(text))

    def _hide_bar(self) -> None:
        for task in self._bar.task_ids:
            self._bar.remove_task(task)
            self._bar.stop()


def _safe(text: str) -> str:
    return text.translate(_CONTROL_CHARACTERS)


def _cut(text: str, length: int = _LONGEST_SHOWN) -> str:
    return text if len(text) <= length else f"{text[:length]}... ({len(text)} characters)"


def _in_brief(values: dict[str, Any]) -> str:
    return _cut(
        "  ".join(
            f"{key} {value:.4g}" if isinstance(value, float) else f"{key} {value}" for key, value in values.items()
        )
    )


def _as_braille(picture: NDArray[np.uint8]) -> str:
    height, width = picture.shape[:2]
    scale = min(1, _PICTURE_SIDE * 2 / width, _PICTURE_SIDE / height)
    image = Image.fromarray(picture).convert("L").resize((math.ceil(width * scale), math.ceil(height * scale)))
    dots = np.asarray(image) > 110
    dots = np.pad(dots, ((0, -dots.shape[0] % 4), (0, -dots.shape[1] % 2)))
    cells = np.einsum("yixj,ij->yx", dots.reshape(len(dots) // 4, 4, -1, 2), _BRAILLE_DOTS)
    return "\n".join("".join(chr(0x2800 + cell) for cell in row) for row in cells)
