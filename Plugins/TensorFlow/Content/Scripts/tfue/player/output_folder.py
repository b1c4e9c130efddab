"""`tfue play --out`: saves the binary values of results and events as files."""

import re
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from PIL import Image

from tfue.api.binary import Picture, Sound, Tensor, with_attachments
from tfue.atomic_files import saving
from tfue.errors import UsageError
from tfue.player.driver import Event

_SUFFIXES = {Tensor: ".npy", Picture: ".png", Sound: ".wav", bytes: ".bin"}
_LONGEST_LABEL = 60


class OutputFolder:
    """Files are numbered in the order of their arrival, after those of earlier runs."""

    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            numbers = [int(found[0]) for each in folder.iterdir() if (found := re.match(r"[0-9]{4,}", each.name))]
        except OSError as error:
            raise UsageError(f"Cannot use {folder} for --out: {error.strerror}.") from None
        self._folder = folder
        self._count = max(numbers, default=0)
        self._recordings: OutputFolder | None = None

    def save(self, event: Event) -> list[Path]:
        if not event.attachments:
            return []
        value = with_attachments(orjson.loads(event.data), event.attachments)
        return [self._save(each, path) for path, each in _binary_values(value, [event.name] if event.name else [])]

    def save_recording(self, event: Event) -> Path:
        """One stretch of the speaker's output, numbered in a folder of its own."""
        self._recordings = self._recordings or OutputFolder(self._folder / "speaker")
        return self._recordings._save(Sound(event.tensor, int(event.name)), [])

    def _save(self, value: Any, path: list[str]) -> Path:
        self._count += 1
        label = re.sub(r"[^\w-]+", "_", "-".join([f"{self._count:04}", *path]))[:_LONGEST_LABEL]  # The script chose it.
        file = self._folder / (label + _SUFFIXES[type(value)])
        with saving(file) as partial:
            _write(value, partial)
        return file


def _binary_values(value: Any, path: list[str]) -> Iterator[tuple[list[str], Any]]:
    if type(value) in _SUFFIXES:
        yield path, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _binary_values(item, [*path, str(key)])


def _write(value: Any, file: Path) -> None:
    if isinstance(value, Tensor):
        np.save(file, value.array)
    elif isinstance(value, Picture):
        Image.fromarray(value.array[..., 0] if value.array.shape[2] == 1 else value.array).save(file)
    elif isinstance(value, Sound):
        with wave.open(str(file), "wb") as sound:
            sound.setparams((value.array.shape[1], 2, value.rate, 0, "NONE", ""))
            levels = np.nan_to_num(value.array).clip(-1, 1) * 32768
            sound.writeframes(levels.round().clip(max=32767).astype(np.int16).tobytes())
    else:
        file.write_bytes(value)
