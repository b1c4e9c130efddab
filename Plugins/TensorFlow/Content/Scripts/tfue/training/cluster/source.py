"""Collects rollouts from workers on a Ray cluster, and replaces those that are lost."""

import os
import socket
import time
from collections.abc import Callable, Mapping
from typing import Any, Self

import ray

import tfue
from tfue.errors import TfueError
from tfue.evaluation.suite import Suite
from tfue.policy.mapping import PolicyMapping
from tfue.rl import GameLostError, interruption
from tfue.rl.properties import PropertySetting, Value
from tfue.rl.targets import PYTHON_PREFIXES
from tfue.training.cluster.game_archive import GameArchive, GameFiles
from tfue.training.cluster.worker import Setup, Worker
from tfue.training.config import Cluster, Config
from tfue.training.curriculum import Curriculum
from tfue.training.matchmaking import Opposition
from tfue.training.messages import say
from tfue.training.rollouts import Experience

_LEAST_SECONDS_FOR_STRAGGLERS = 10
_LOSSES_FOR_EACH_WORKER = 3  # with no rollout in between, before giving up
_SECONDS_BETWEEN_NOTICES = 60


class RaySource:
    """Only connects: it never starts Ray."""

    mapping: PolicyMapping
    arenas: int  # of each worker

    def __init__(self, config: Config, cluster: Cluster) -> None:
        self._cluster = cluster
        env, trials = config.env or "A running game", Curriculum(config.curriculum).trials()
        self._setup = Setup(
            env,
            config.num_envs,
            config.game,
            config.policies,
            trials,
            config.frame_stack,
            config.gamma,
            config.board_gamma,
            bool(config.self_play),
        )
        self._files = None if env.startswith(PYTHON_PREFIXES) else GameFiles.of(env)
        self._idle: dict[int, Any] = {}  # actors, by the worker's number
        self._calls: dict[Any, tuple[int, Any]] = {}  # the number and the actor, by the call's reference
        self._losses = 0

    def __enter__(self) -> Self:
        _connect(self._cluster.address)
        try:
            self._count = self._cluster.workers or _room(self._cluster)
            self._archive = self._files and GameArchive.put(self._files)
            for number in range(self._count):
                self._launch(number)
            launched: list[tuple[PolicyMapping, int]] = []
            while not launched:
                launched = self._gather(list(self._calls))
            self.mapping, self.arenas = launched[0]
        except BaseException:
            ray.shutdown()
            raise
        say(f"{len(launched)} of {self._count} workers are playing on Ray")
        return self

    def __exit__(self, *_: object) -> None:
        ray.shutdown()

    def collect(
        self,
        models: Mapping[str, bytes],
        steps: int,
        properties: Mapping[str, PropertySetting],
        seed: int,
        opposition: Opposition | None = None,
    ) -> Experience:
        shared, rivals = ray.put(models), opposition and ray.put(opposition)
        parts: list[Experience] = self._ask(
            lambda number, actor: actor.collect.remote(number, shared, steps, properties, seed, rivals)
        )
        rollouts = {name: [each for part in parts for each in part.rollouts[name]] for name in models}
        episodes = [each for part in parts for each in part.episodes]
        return Experience(rollouts, episodes, [each for part in parts for each in part.matches])

    def evaluate(self, model: bytes, properties: Mapping[str, Value], suite: Suite) -> dict[str, float]:
        return self._ask(lambda _, actor: actor.evaluate.remote(model, properties, suite), workers=1)[0]

    def _ask(self, call: Callable[[int, Any], Any], workers: int | None = None) -> list[Any]:
        """Makes a call on each worker that is ready, or on so many of them, until at least one has answered."""
        results: list[Any] = []
        while not results:
            # Takes in workers that have launched since. What a straggler has brought is from an old policy: drop it.
            for done in ray.wait(list(self._calls), num_returns=len(self._calls), timeout=0)[0] if self._calls else ():
                self._settle(done)
            if not self._idle:
                self._gather(list(self._calls))
            chosen = [(number, self._idle.pop(number)) for number in sorted(self._idle)[:workers]]
            asked = {call(number, actor): (number, actor) for number, actor in chosen}
            self._calls |= asked
            results = self._gather(list(asked))
        self._losses = 0
        return results

    def _launch(self, number: int) -> None:
        cluster = self._cluster
        actor = _REMOTE.options(num_cpus=cluster.cpus, num_gpus=cluster.gpus, scheduling_strategy="SPREAD").remote()
        self._calls[actor.launch.remote(self._archive, self._setup)] = number, actor

    def _gather(self, calls: list[Any]) -> list[Any]:
        """The results, in order. After the first, the rest get twice as long again, so that no node holds all up."""
        started = noticed = time.monotonic()
        deadline, waiting = float("inf"), calls
        results: dict[Any, Any] = {}
        while waiting and time.monotonic() < deadline:
            interruption.check()
            done, waiting = ray.wait(waiting, num_returns=len(waiting), timeout=0.25)
            results |= {call: result for call in done if (result := self._settle(call)) is not None}
            now = time.monotonic()
            if results:
                deadline = min(deadline, now + max(2 * (now - started), _LEAST_SECONDS_FOR_STRAGGLERS))
            elif now - noticed > _SECONDS_BETWEEN_NOTICES:
                noticed = now
                say(f"No worker has answered for {now - started:.0f} s. `ray status` shows if they wait for a node")
        if waiting:
            say(f"Going on without {len(waiting)} workers that have not answered yet")
        return [results[call] for call in calls if call in results]

    def _settle(self, call: Any) -> Any:
        """A finished call's result, or None if its worker was lost."""
        number, actor = self._calls.pop(call)
        try:
            result = ray.get(call)
        except ray.exceptions.RayError as error:
            cause = error.cause if isinstance(error, ray.exceptions.RayTaskError) else error
            if isinstance(cause, TfueError) and not isinstance(cause, GameLostError):
                raise TfueError(f"On worker {number}: {cause}") from None
            self._losses += 1
            if self._losses >= _LOSSES_FOR_EACH_WORKER * self._count:
                raise GameLostError(f"The workers keep failing. The last said: {cause}") from None
            say(f"Lost worker {number}, and launching another: {(str(cause).strip() or repr(cause)).splitlines()[0]}")
            ray.kill(actor)
            self._launch(number)
            return None
        self._idle[number] = actor
        return result


_REMOTE = ray.remote(Worker)


def _connect(address: str) -> None:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    host, _, port = address.rpartition(":")
    if address != "auto" and (not host or "/" in host or not port.isdigit()):
        raise TfueError(
            f"A Ray address is HOST:PORT, as `ray start --head` prints it, or auto. It cannot be {address}."
        )
    try:
        if address != "auto":  # Ray itself would retry for minutes
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        # The nodes get this very tfue, so they cannot run another version.
        ray.init(address, runtime_env={"py_modules": [tfue]}, logging_level="ERROR", log_to_driver=False)
    except (OSError, OverflowError, RuntimeError, ray.exceptions.RayError) as error:
        raise TfueError(f"Cannot join a Ray cluster at {address}: {error}") from None


def _room(cluster: Cluster) -> int:
    """How many workers the living nodes can hold."""
    needs = {name: amount for name, amount in {"CPU": cluster.cpus, "GPU": cluster.gpus}.items() if amount}
    nodes = (node["Resources"] for node in ray.nodes() if node["Alive"])
    room = sum(min((int(node.get(name, 0) / amount) for name, amount in needs.items()), default=1) for node in nodes)
    if not room:
        raise TfueError(f"No node of the Ray cluster has room for a worker, which needs {needs}.")
    return room
