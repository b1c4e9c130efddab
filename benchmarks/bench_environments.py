"""A step through Gymnasium's interfaces, beside raw TCP and godot-rl's client. Linux only."""

import atexit
import contextlib
import functools
import importlib
import io
import math
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
import numpy as np

import dev
import tfue.rl
from benchmarks.figures import Figure, interleaved, one_core

Step = Callable[[], object]

GODOT_RL = "godot-rl==0.8.2"
SECONDS_A_TURN = 0.08


def works(scale: float) -> list[tuple[str, int, str]]:
    """The name of each work, its arenas, and what an agent observes."""
    arenas, floats, side = max(round(64 * scale), 2), max(round(8 * scale), 1), round(84 * math.sqrt(scale))
    return [
        (f"{arenas} arenas x 64 floats", arenas, "64"),
        (f"{floats} floats", 1, str(floats)),
        (f"{side}x{side}x3 camera", 1, f"camera{side}"),
    ]


class Contenders(contextlib.ExitStack):
    """Each method starts a game of this size, and returns a function that steps it once."""

    def __init__(self, arenas: int, observation: str, game: str) -> None:
        super().__init__()
        self.arenas, self.observation = arenas, observation
        self.game, self.references = str(dev.build(game)), str(dev.build("StepBenchmark"))
        self.actions = np.random.default_rng(0).uniform(-1, 1, (arenas, 2)).astype(np.float32)

    def ours(self, *, launched: bool) -> Step:
        target = self.game if launched else f"127.0.0.1:{self._port_of('game')}"
        args = self._arguments("game") if launched else []
        env: Any = tfue.rl.make(target, args=args) if self.arenas == 1 else tfue.rl.make_vec(target, args=args)
        self.callback(env.close)
        env.reset()
        action = self.actions[0] if self.arenas == 1 else self.actions
        return lambda: env.step(action)

    def raw(self) -> Step:
        connection = self.enter_context(socket.create_connection(("127.0.0.1", self._port_of("raw"))))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        size = int(self.observation.removeprefix("camera"))
        dtype, count = (np.float32, size) if self.observation.isdigit() else (np.uint8, size * size * 3)
        count *= self.arenas
        reply = bytearray(count * np.dtype(dtype).itemsize + 6 * self.arenas)

        def step() -> object:
            connection.sendall(self.actions.tobytes())
            connection.recv_into(reply, 0, socket.MSG_WAITALL)
            return np.frombuffer(reply, dtype, count)

        return step

    def godot(self) -> Step:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self._start("godot", str(port))
        with contextlib.redirect_stdout(io.StringIO()):
            env = godot_client()(port=port)
        # Its own `close` prints, and sleeps for a second.
        atexit.unregister(env._close)
        self.callback(env.connection.close)
        return lambda: env.step([self.actions])

    def _arguments(self, kind: str) -> list[str]:
        return [kind, str(self.arenas), self.observation]

    def _start(self, kind: str, *more: str) -> subprocess.Popen[bytes]:
        program = self.game if kind == "game" else self.references
        process = subprocess.Popen([program, *self._arguments(kind), *more], stdout=subprocess.PIPE)
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def _port_of(self, kind: str) -> int:
        output = self._start(kind).stdout
        assert output
        return int(output.readline())


def godot_client() -> Any:
    """Installed apart and without its dependencies, which would downgrade Gymnasium and Stable-Baselines3."""
    folder = dev.BUILD / GODOT_RL
    if not folder.is_dir():
        dev.run("uv", "pip", "install", "--quiet", "--no-deps", "--target", folder, GODOT_RL)
    sys.path.append(str(folder))
    return importlib.import_module("godot_rl.core.godot_env").GodotEnv


def rate(step: Step, arenas: int) -> float:
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < SECONDS_A_TURN:
        for _ in range(50):
            step()
        calls += 50
    return calls * arenas / elapsed


def compare(
    work: str, arenas: int, observation: str, *, is_judged: bool, game: str = "StepBenchmark"
) -> Iterator[Figure]:
    share = 0.5 if arenas > 1 else 0.7
    with Contenders(arenas, observation, game) as games:
        steps = [games.ours(launched=True), games.ours(launched=False), games.raw()]
        steps += [games.godot()] if arenas > 1 else []
        timers = [functools.partial(rate, step, arenas) for step in steps]
        launched, by_address, raw, *godot = interleaved(*timers, rounds=9)
    for way, ours in (("launched", launched), ("by address", by_address)):
        met = ours >= share * raw if is_judged else None
        yield Figure(f"{work}, {way}", ours, "steps/s", raw, "raw TCP", f"{share}x" * is_judged, met)
    for peer in godot:
        met = by_address >= 15 * peer if is_judged else None
        yield Figure(f"{work}, by address", by_address, "steps/s", peer, "godot-rl", "15x" * is_judged, met)


def beside_gymnasium(arenas: int) -> Iterator[Figure]:
    """A real world, whose episodes end often, through the interfaces that learners use."""
    actions = np.zeros(arenas, np.int64)
    with contextlib.ExitStack() as stack:
        envs: list[Any] = [gymnasium.make_vec("CartPole-v1", arenas, vectorization_mode="sync")]
        envs += [tfue.rl.make_vec("cartpole", arenas), tfue.rl.make_sb3("cartpole", arenas)]
        for env in envs:
            stack.callback(env.close)
            env.reset()
        timers = [functools.partial(rate, functools.partial(env.step, actions), arenas) for env in envs]
        theirs, *ours = interleaved(*timers)
    for interface, speed in zip(("make_vec", "make_sb3"), ours, strict=True):
        work = f"cartpole in {arenas} arenas through {interface}, pinned"
        yield Figure(work, speed, "steps/s", theirs, "Gymnasium's own, in process")


def measure(scale: float) -> Iterator[Figure]:
    for work, arenas, observation in works(scale):
        with one_core():
            yield from compare(f"{work}, pinned", arenas, observation, is_judged=True)
        yield from compare(f"{work}, unpinned", arenas, observation, is_judged=False)
    with one_core():
        yield from beside_gymnasium(round(64 * scale))
