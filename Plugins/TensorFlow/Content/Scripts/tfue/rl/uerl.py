"""The link to a game built with UE Reinforcement Learning's plugin: lines of text, and a socket for each arena."""

import re
import socket
import warnings
from collections.abc import Iterable
from time import perf_counter
from typing import BinaryIO

import numpy as np

from tfue.errors import TfueError
from tfue.rl.batch import ArrayCursor, state_size
from tfue.rl.layout import Array, Field, GameLayout, Group
from tfue.rl.link import KEEP_EPISODE, UNANSWERED, AutoReset, GameLink

_MAX_LINE = 64 << 20
_MAX_LINES_BEFORE_CONFIG = 100
_MAX_ARENAS = 4096
_MAX_VALUES = 1 << 24  # of all arenas' observations and actions

# A key ends the value before it, with or without a semicolon: UERL's own helpers write both `1;2;REW=` and `1,2REW=`.
_KEY = re.compile(r"(?<![A-Z_])([A-Z_]+)=")


class UerlLink(GameLink):
    takes_seeds = False

    def __init__(self, name: str, admin: socket.socket, timeout: float | None) -> None:
        super().__init__(name, timeout)
        self._admin = self._adopt(admin)
        self._autoreset: AutoReset = "same_step"
        self._stepped = self._to_reset = np.zeros(0, bool)
        self._has_started = False
        self._sent_at = 0.0

    def start(self, arenas: int | None) -> None:
        observation_size, action_size, count = self._read_config()
        used = min(arenas or count, count)
        fields = _box("obs", observation_size, np.inf), _box("actions", action_size, 1)
        group = Group("agent", ("agent",) * used, np.arange(used), fields[:1], fields[1:])
        self.layout = GameLayout((group,), used, {}, 0, 0.0)
        self.actions = [np.zeros((used, action_size), np.float32)]
        self.batches = [ArrayCursor(memoryview(bytearray(state_size([group])))).take_batch(group)]
        try:
            # The game waits for all of its sockets, and numbers them as they come.
            address = self._admin.getpeername()[:2]
            self._arenas = [self._adopt(socket.create_connection(address, self.timeout)) for _ in range(count)]
        except OSError as error:
            self._lose(error)
        self._replies = [each.makefile("rb") for each in self._arenas[:used]]

    def configure(self, autoreset: AutoReset, ticks: int, delta: float) -> None:
        if ticks or delta:
            raise TfueError(f"The game {self.name} speaks UERL's protocol, which has no ticks per step and no delta.")
        self._autoreset = autoreset

    def send_reset(self, seeds: Array) -> None:
        if (seeds >= 0).any():
            warnings.warn("UERL's protocol carries no seed, so this game's episodes will not repeat.", stacklevel=1)
        if not self._has_started and (seeds == KEEP_EPISODE).any():
            raise TfueError("Reset every arena first.")
        self._begin(np.zeros(len(seeds), bool), seeds != KEEP_EPISODE)

    def send_step(self) -> None:
        if not self._has_started and not self._obstacle:
            raise TfueError("Reset before the first step, and after an agent's error.")
        active = self.batches[0].active
        if len(faulty := np.flatnonzero(active & ~np.isfinite(self.actions[0]).all(axis=1))):
            raise TfueError(f"{self.layout.groups[0].who(faulty[0])}: its action has a NaN or an infinity.")
        self._begin(active.copy(), ~active & (self._autoreset != "disabled"))

    def receive(self) -> None:
        batch = self.batches[0]
        batch.rewards[:] = batch.terminated[:] = batch.truncated[:] = 0
        batch.clear_endings()
        self._has_started = False
        for row, fields in self._read_replies(self._stepped):
            self._store_observation(row, fields)
            batch.rewards[row] = self._numbers(row, fields, "REW", 1)[0]
            batch.truncated[row] = fields.get("TRUNC") == "1"
            batch.terminated[row] = self._numbers(row, fields, "DONE", 1)[0] and not batch.truncated[row]
        is_over = batch.terminated | batch.truncated
        batch.active[is_over] = False
        if is_over.any():
            batch.ended = np.flatnonzero(is_over)
            batch.final_observations = {"obs": batch.observations["obs"][is_over]}
            batch.metrics = [{} for _ in batch.ended]
        to_reset = self._to_reset | (is_over & (self._autoreset == "same_step"))
        self._send((row, "RESET") for row in np.flatnonzero(to_reset).tolist())
        for row, fields in self._read_replies(to_reset):
            self._store_observation(row, fields)
        batch.active[to_reset] = True
        self._has_started = True
        self.seconds_waited += perf_counter() - self._sent_at

    def close(self) -> None:
        for replies in getattr(self, "_replies", ()):
            replies.close()
        super().close()

    def _read_config(self) -> tuple[int, int, int]:
        with self._admin.makefile("rb") as greeting:
            lines = (self._read_line(greeting) for _ in range(_MAX_LINES_BEFORE_CONFIG))
            line = next((line for line in lines if line.startswith("CONFIG:")), None)
        if line is None:
            raise TfueError(f"The program {self.name} speaks neither tfue's protocol nor UERL's.")
        config = _fields(line)
        kind = config.get("ENV_TYPE", "RLBASE").upper()
        if kind not in ("SINGLE", "MULTI"):
            raise TfueError(
                f"The game {self.name} uses UERL's {kind} bridge, whose replies lag a step behind. "
                "Derive its bridge from USingleEnvBridge or UMultiEnvBridge."
            )
        texts = config.get("OBS", ""), config.get("ACT", ""), config.get("ENV_COUNT", "1") if kind == "MULTI" else "1"
        observed, acted, count = (int(text) if re.fullmatch(r"[0-9]{1,9}", text) else 0 for text in texts)
        if not (observed and acted and 0 < count <= _MAX_ARENAS and (observed + acted) * count <= _MAX_VALUES):
            raise TfueError(f"The game {self.name} announces sizes that cannot be used: {line[:200]}")
        return observed, acted, count

    def _begin(self, stepped: Array, to_reset: Array) -> None:
        if self._obstacle:
            self._refuse()
        self._stepped, self._to_reset, self._sent_at = stepped, to_reset, perf_counter()
        actions = self.actions[0].clip(-1, 1).tolist()
        # Fixed point, since a game may test its input with FString::IsNumeric, which knows no exponent.
        self._send(
            (row, ",".join(f"{value:.8f}" for value in actions[row])) for row in np.flatnonzero(stepped).tolist()
        )

    def _send(self, requests: Iterable[tuple[int, str]]) -> None:
        self._obstacle = UNANSWERED
        try:
            for row, text in requests:
                self._arenas[row].sendall(f"ACT={text}\n".encode())
        except OSError as error:
            self._lose(error)

    def _read_replies(self, rows: Array) -> list[tuple[int, dict[str, str]]]:
        """All are read before any is judged, so that a bad one leaves the sockets in step."""
        replies = [(row, _fields(self._read_line(self._replies[row]))) for row in np.flatnonzero(rows).tolist()]
        self._obstacle = ""
        return replies

    def _read_line(self, stream: BinaryIO) -> str:
        try:
            line = stream.readline(_MAX_LINE)
        except OSError as error:
            self._lose(error)
        if not line.endswith(b"\n"):
            self._lose(EOFError("it closed the connection, or did not end its line"))
        return line.decode("utf-8-sig", "replace").strip()

    def _store_observation(self, row: int, fields: dict[str, str]) -> None:
        observations = self.batches[0].observations["obs"]
        observations[row] = self._numbers(row, fields, "OBS", observations.shape[1])

    def _numbers(self, row: int, fields: dict[str, str], key: str, count: int) -> Array:
        who = self.layout.groups[0].who(row)
        if key not in fields:
            raise TfueError(f"{who}: its reply has no {key}=.")
        try:
            numbers = np.array(fields[key].replace(";", " ").replace(",", " ").split(), np.float32)
        except ValueError:
            raise TfueError(f"{who}: its {key} is not numbers: {fields[key][:100]}") from None
        if len(numbers) != count:
            raise TfueError(f"{who}: its {key} has {len(numbers)} values, but should have {count}.")
        if not np.isfinite(numbers).all():
            raise TfueError(f"{who}: its {key} has a NaN or an infinity.")
        return numbers

    def _adopt(self, connection: socket.socket) -> socket.socket:
        super()._adopt(connection).settimeout(self.timeout)  # A file over a socket notices only Python's own timeout.
        return connection


def _fields(line: str) -> dict[str, str]:
    pieces = _KEY.split(line)
    return {key: value.strip("; ") for key, value in zip(pieces[1::2], pieces[2::2], strict=True)}


def _box(name: str, size: int, bound: float) -> Field:
    high = np.full(size, bound, np.float32)
    return Field(name, "box", (size,), high.dtype, -high, high)
