"""Reads the files that a game records its episodes in. docs/reference/recordings.md has the format."""

import json
import mmap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tfue.errors import TfueError
from tfue.protocol.frames import HEADER, MAGIC, Kind
from tfue.rl.layout import Array, Field, Group

SUFFIX = ".tfuerec"

_FORMAT = b"tfue-recording-1"
_TERMINATED = 1


@dataclass(frozen=True, eq=False)
class RecordedEpisode:
    """One agent's T decisions."""

    observations: dict[str, Array]  # [T + 1, ...] by field
    masks: Array  # [T + 1, mask_size]
    actions: Array  # [T, action_size]
    rewards: Array  # [T], each up to the next decision
    is_terminated: bool  # else it is truncated
    metrics: dict[str, float]


class Recording:
    """A file that a game may still be writing, or have left off in."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unfinished = 0  # after `episodes`: how many had begun and not ended where the file ends
        with path.open("rb") as file:
            try:
                _, kind, _, name_size, _, text_size, _ = HEADER.unpack(file.read(HEADER.size).ljust(HEADER.size))
                if kind != Kind.LAYOUT or file.read(name_size) != _FORMAT:
                    raise ValueError
                self.layout: dict[str, Any] = json.loads(file.read(text_size))
                observations, actions = (
                    tuple(map(Field.from_json, self.layout[key])) for key in ("observations", "actions")
                )
                name = self.layout["name"]
                self.group = Group(name, (name,), np.zeros(1, int), observations, actions, self.layout["mask_size"])
            except (ValueError, LookupError, TypeError):
                raise TfueError(f"{path} is not a recording, or is cut short before its first episode.") from None
            self._start = file.tell()
        seen = [(f"field{index}", field.dtype, field.shape) for index, field in enumerate(observations)]
        seen.append(("mask", np.dtype(bool), (self.group.mask_size,)))
        self._first = np.dtype(seen)
        self._step = np.dtype([("action", np.float32, (self.group.action_size,)), ("reward", np.float32), *seen])

    def episodes(self) -> Iterator[RecordedEpisode]:
        """Those that have ended, in the order in which they did."""
        open_episodes: dict[int, list[bytes]] = {}
        for kind, flags, number, text, data in self._frames():
            if kind == Kind.RESET:
                open_episodes[number] = [data]
                continue
            if number not in open_episodes:
                raise TfueError(f"{self.path} is damaged: its episode {number} has no start.")
            if kind == Kind.STEP:
                open_episodes[number].append(data)
            if kind == Kind.ENDINGS or flags:
                first, *steps = open_episodes.pop(number)
                if steps:
                    yield self._episode(first, b"".join(steps), flags == _TERMINATED, text)
        self.unfinished = sum(len(parts) > 1 for parts in open_episodes.values())

    def _frames(self) -> Iterator[tuple[int, int, int, bytes, bytes]]:
        sizes = {Kind.RESET: self._first.itemsize, Kind.STEP: self._step.itemsize, Kind.ENDINGS: 0}
        with self.path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            place = self._start
            while (text := place + HEADER.size) <= len(content):
                magic, kind, flags, _, number, text_size, data_size = HEADER.unpack_from(content, place)
                if magic[:3] != MAGIC[:3] or sizes.get(kind) != data_size:
                    if not content[text:].strip(b"\0"):  # what a power cut can leave
                        return
                    raise TfueError(f"{self.path} is damaged at byte {place}.")
                data, place = text + text_size, text + text_size + data_size
                if place <= len(content):
                    yield kind, flags, number, content[text:data], content[data:place]

    def _episode(self, first: bytes, rest: bytes, is_terminated: bool, metrics: bytes) -> RecordedEpisode:
        start, steps = np.frombuffer(first, self._first), np.frombuffer(rest, self._step)
        *observed, masks = (np.concatenate([start[name], steps[name]]) for name in self._first.names or ())
        try:
            measures = json.loads(metrics or b"{}", parse_int=float)
        except ValueError:
            raise TfueError(f"{self.path} is damaged: an episode's metrics cannot be read.") from None
        observations = {field.name: rows for field, rows in zip(self.group.observations, observed, strict=True)}
        return RecordedEpisode(
            observations, masks, steps["action"].copy(), steps["reward"].copy(), is_terminated, measures
        )


def find_recordings(path: Path) -> list[Recording]:
    """A file, or those of a folder, oldest first."""
    return [Recording(each) for each in ([path] if path.is_file() else sorted(path.glob(f"*{SUFFIX}")))]
