"""Turns a target into a connected game: a sample world, an environment in Python, an address or an executable."""

import os
import re
import shutil
import socket
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from types import EllipsisType
from typing import TypedDict

from tfue.errors import TfueError
from tfue.locations import player_program
from tfue.protocol.frames import MAGIC, ProtocolError
from tfue.protocol.handshake import Greeting
from tfue.protocol.token import find_token
from tfue.rl.frame_link import FrameLink
from tfue.rl.game import Game
from tfue.rl.launching import LaunchedGame
from tfue.rl.link import GameLink, NoGameError
from tfue.rl.python_link import PythonLink
from tfue.rl.relaunching import RelaunchingLink
from tfue.rl.uerl import UerlLink

SAMPLE_WORLDS = ("cartpole", "pendulum", "collector", "tag", "hallway", "soccer", "vault", "chimes", "tictactoe")
PYTHON_PREFIXES = ("gym:", "pettingzoo:")

Target = str | os.PathLike[str]

_ADDRESS = re.compile(r"\[?([^/\\]+?)\]?:([0-9]+)")
_BUILT_IN_PYTHON = re.compile(r"gym:[^:]+|pettingzoo:pettingzoo(\.[a-z]\w*)+")
_MOST_GAMES_UNASKED = 16
_MAX_ENTITIES = 32
_TIMEOUT = 60


class Options(TypedDict, total=False):
    """The keywords of `connect`."""

    games: int | None
    args: Sequence[str]
    graphics: bool | None
    timeout: float | None
    token: str | None
    ticks_per_step: int | None
    delta: float | None
    max_entities: int | None
    relaunches: int


def connect(
    target: Target,
    arenas: int | None = None,
    *,
    games: int | None = None,
    args: Sequence[str] = (),
    graphics: bool | None = None,
    timeout: float | EllipsisType | None = ...,
    token: str | None = None,
    ticks_per_step: int | None = None,
    delta: float | None = None,
    max_entities: int | None = None,
    relaunches: int = 0,
) -> Game:
    """Connects to a running game, or launches one.

    Args:
        target: a sample world's name, "gym:ID", "pettingzoo:MODULE", "HOST:PORT", or a game's executable.
        arenas: how many to use. By default, all that the game has.
        games: how many processes to launch. By default, as many as it takes to get `arenas`.
        args: the first arguments for a launched game, such as a map's name.
        graphics: whether a launched game renders, off screen. By default, if an agent has a camera.
        timeout: seconds for a launch, and for each reply. By default 60. None waits for ever.
        token: a running game's secret. By default TFUE_TOKEN, or this user's token file.
        ticks_per_step: in place of the game's own setting.
        delta: seconds of game time in a tick, in place of the game's own setting.
        max_entities: the longest that a Sequence may get in an environment in Python. By default 32.
        relaunches: how many times in a row a launched game that crashes or hangs is launched again.
    """
    target = os.fspath(target)
    is_python = target.startswith(PYTHON_PREFIXES)
    if timeout is ...:
        timeout = None if is_python else _TIMEOUT
    _check_options(arenas, games, args, timeout, ticks_per_step, delta, max_entities)
    if not isinstance(relaunches, Integral) or relaunches < 0:
        raise TfueError(f"`relaunches` must be a whole number from 0 up, not {relaunches!r}.")
    if is_python and (timeout or token):
        raise TfueError(f"`timeout` and `token` are for a game in another process, but {target} runs in Python.")
    if ((games or 1) > 1 or args) and (is_python or is_address(target)):
        what = "runs in Python" if is_python else "is an address"
        raise TfueError(f"`games` and `args` are for a game to launch, but {target} {what}.")
    if max_entities and not is_python:
        raise TfueError(f"`max_entities` is for an environment in Python. {target} declares its own lists.")
    with ExitStack() as cleanup:
        links: list[GameLink]
        if is_python:
            links = [PythonLink(target, bool(graphics), max_entities or _MAX_ENTITIES)]
            cleanup.callback(links[0].close)
            links[0].start(arenas)
        elif address := _ADDRESS.fullmatch(target):
            links = [_call(address[1], int(address[2]), arenas, timeout, find_token(token), cleanup)]
        else:
            if target in SAMPLE_WORLDS and graphics is None:
                graphics = True
            launcher = _Launcher(target, [*_command(target), *args], graphics, timeout, relaunches, cleanup)
            links = launcher.launch_enough(arenas, games)
        found = sum(link.layout.arenas for link in links)
        if arenas and found < arenas:
            raise TfueError(f"{arenas} arenas are wanted, but {target} offers only {found}.")
        game = Game(links, ticks_per_step, delta)
        game.close_with(cleanup.pop_all())
        return game


def is_address(target: Target) -> bool:
    return not os.fspath(target).startswith(PYTHON_PREFIXES) and bool(_ADDRESS.fullmatch(os.fspath(target)))


def is_built_in(target: str) -> bool:
    """Whether it names no program, host or module of the user's, so that a file from anyone may choose it."""
    return target in SAMPLE_WORLDS or bool(_BUILT_IN_PYTHON.fullmatch(target))


def with_graphics_for(render_mode: str | None, options: Options) -> Options:
    """An environment that is to render needs its game launched with graphics."""
    if render_mode not in (None, "rgb_array"):
        raise TfueError(f"`render_mode` is None or 'rgb_array', not {render_mode!r}.")
    return {"graphics": True, **options} if render_mode else options


def _check_options(
    arenas: int | None,
    games: int | None,
    args: Sequence[str],
    timeout: float | None,
    ticks_per_step: int | None,
    delta: float | None,
    max_entities: int | None,
) -> None:
    counts = {"arenas": arenas, "games": games, "ticks_per_step": ticks_per_step, "max_entities": max_entities}
    for name, count in counts.items():
        if count is not None and not (isinstance(count, Integral) and 0 < count <= 100_000):
            raise TfueError(f"`{name}` must be a whole number from 1 to 100000, not {count!r}.")
    for name, seconds in {"timeout": timeout, "delta": delta}.items():
        if seconds is not None and not 0 < seconds < 1e9:
            raise TfueError(f"`{name}` must be a number of seconds above 0, not {seconds!r}.")
    if isinstance(args, str):
        raise TfueError(f"`args` must be a list, such as [{args!r}].")
    if arenas and games and games > arenas:
        raise TfueError(f"{games} games are too many for {arenas} arenas.")


def _command(target: str) -> list[str]:
    if target in SAMPLE_WORLDS:
        return [str(player_program()), "world", target]
    path = Path(target).expanduser()
    if program := str(path.resolve()) if path.is_file() else shutil.which(target):
        return [program]
    raise TfueError(
        f"The target '{target}' is no sample world ({', '.join(SAMPLE_WORLDS)}), no HOST:PORT, and no file that exists."
        " Write gym:ID for a Gymnasium environment, and pettingzoo:MODULE for one of PettingZoo's."
    )


def _call(host: str, port: int, arenas: int | None, timeout: float | None, token: str, cleanup: ExitStack) -> GameLink:
    name = f"at {host}:{port}"
    if port > 65535:
        raise TfueError(f"No port has the number {port}.")
    greeting = Greeting(token)
    try:
        connection = cleanup.enter_context(socket.create_connection((host, port), timeout))
        # A UERL game greets unasked, and never reads this socket.
        connection.sendall(greeting.hello)
        first_byte = connection.recv(1, socket.MSG_PEEK)
    except OSError as error:
        raise NoGameError(
            f"No game answers {name}: {error.strerror or error}. Press Play in the editor, or start the game with "
            f"-TfuePort={port}."
        ) from None
    is_ours_or_closed = first_byte in (MAGIC[:1], b"")
    link = (FrameLink if is_ours_or_closed else UerlLink)(name, connection, timeout)
    cleanup.callback(link.close)
    if isinstance(link, FrameLink):
        try:
            greeting.complete(link.send, link.read_frame)
        except ProtocolError as error:
            raise TfueError(f"Cannot connect to the game {name}. {error}") from None
    link.start(arenas)
    return link


@dataclass
class _Launcher:
    name: str
    command: list[str]
    graphics: bool | None
    timeout: float | None
    relaunches: int
    cleanup: ExitStack

    def launch_enough(self, arenas: int | None, games: int | None) -> list[GameLink]:
        if games or not arenas:
            count = games or 1
            return self._launch([arenas and len(range(index, arenas, count)) for index in range(count)])
        links = self._launch([arenas])
        each = links[0].layout.arenas
        shares = [min(each, arenas - start) for start in range(each, arenas, each)]
        if len(shares) >= _MOST_GAMES_UNASKED:
            raise TfueError(
                f"{self.name} has {each} of the {arenas} arenas wanted, so it would run {len(shares) + 1} times at "
                f"once. Put more arenas in the level, or confirm with games={len(shares) + 1}."
            )
        return links + self._launch(shares)

    def _launch(self, shares: Sequence[int | None]) -> list[GameLink]:
        with ExitStack() as attempt:
            started = []
            for share in shares:
                started.append(self._start(share))
                attempt.callback(started[-1].close)
            links: list[GameLink] = []
            for game, share in zip(started, shares, strict=True):
                links.append(self._link_to(game, share, attempt))
                links[-1].start(share)
            if self.graphics is not None or not any(link.layout.needs_graphics for link in links):
                self.cleanup.push(attempt.pop_all())
                return links
        self.graphics = True
        return self._launch(shares)

    def _start(self, share: int | None) -> LaunchedGame:
        return LaunchedGame(self.name, self.command, share, bool(self.graphics))

    def _link_to(self, game: LaunchedGame, share: int | None, cleanup: ExitStack) -> FrameLink:
        if self.relaunches:
            relaunching = RelaunchingLink(self.name, game, lambda: self._start(share), self.timeout, self.relaunches)
            cleanup.callback(relaunching.end_game)
            return relaunching
        link = FrameLink(self.name, game.wait_for_connection(self.timeout), self.timeout)
        link.last_words = game.last_words
        return link
