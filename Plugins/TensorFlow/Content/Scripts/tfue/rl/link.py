"""A connection to one game process, whatever protocol it speaks."""

import socket
import struct
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal, NoReturn

from tfue.errors import TfueError
from tfue.rl.batch import NO_ROWS, Batch
from tfue.rl.layout import Array, GameLayout

AutoReset = Literal["same_step", "next_step", "disabled"]

# In place of an arena's seed.
KEEP_SEED = -1  # reset it, going on with its random numbers
KEEP_EPISODE = -2  # do not reset it

UNANSWERED = "an earlier call was interrupted before its reply came. Connect again"


class GameLostError(TfueError):
    """The game has ended, or does not answer. The connection is closed."""


class NoGameError(GameLostError):
    """Nothing answers at an address."""


class GameLink(ABC):
    """Fill `actions`, send, receive, and read `batches`, which the next reply overwrites. Both are by group."""

    layout: GameLayout
    actions: list[Array]
    batches: list[Batch]
    takes_seeds = True
    waiting_arenas = NO_ROWS  # those whose episode goes on, or is due to start, with no agent to decide
    awaits_decisions = False  # a reply is held back, and time passes, until no arena is waiting

    def __init__(self, name: str, timeout: float | None) -> None:
        self.name = name
        self.timeout = timeout
        self.seconds_waited = 0.0
        self.last_words: Callable[[], str] = lambda: ""  # what a launched game has to say about its end
        self._sockets: list[socket.socket] = []
        self._obstacle = ""  # why no request can be sent now

    @abstractmethod
    def start(self, arenas: int | None) -> None:
        """Learns the layout of the first `arenas` arenas, or of all."""

    @abstractmethod
    def configure(self, autoreset: AutoReset, ticks: int, delta: float) -> None:
        """Applies to the steps that follow."""

    @abstractmethod
    def send_reset(self, seeds: Array) -> None: ...

    @abstractmethod
    def send_step(self) -> None: ...

    @abstractmethod
    def receive(self) -> None:
        """Waits for the reply to a reset or a step."""

    def access_property(self, name: str, values: Array | None) -> Array:
        """Writes the rows of `values` that are not NaN, and returns what was there before."""
        raise TfueError(f"The game {self.name} exposes no properties.")

    def render(self, arena: int) -> Array:
        raise TfueError(f"The game {self.name} cannot send pictures.")

    @property
    def engine_seconds(self) -> float:
        return self.seconds_waited

    def close(self) -> None:
        self._obstacle = "the connection is closed"
        for each in self._sockets:
            each.close()

    def _adopt(self, connection: socket.socket) -> socket.socket:
        self._sockets = [each for each in self._sockets if each.fileno() >= 0] + [connection]
        if connection.family != getattr(socket, "AF_UNIX", None):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if sys.platform == "win32" or self.timeout is None:
            connection.settimeout(self.timeout)
        else:
            # Python's own timeout would add a poll to every call.
            connection.settimeout(None)
            period = struct.pack("ll", *divmod(max(1, round(self.timeout * 1e6)), 1_000_000))
            for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
                connection.setsockopt(socket.SOL_SOCKET, option, period)
        return connection

    def _refuse(self) -> NoReturn:
        raise GameLostError(f"Cannot use the game {self.name}: {self._obstacle}.")

    def _lose(self, cause: Exception) -> NoReturn:
        self.close()
        if isinstance(cause, BlockingIOError | TimeoutError):
            message = f"did not answer within {self.timeout:g} s. If it is only slow, raise `timeout`."
        else:
            message = f"is gone: {getattr(cause, 'strerror', None) or cause}.{self.last_words()}"
        raise GameLostError(f"The game {self.name} {message}") from None
