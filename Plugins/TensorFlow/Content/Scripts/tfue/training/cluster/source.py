"""Collects rollouts from workers on a Ray cluster, and replaces those that are lost."""

import os
import socket
import sys
import time
from collections.abc import Mapping
from typing import Any, Self

import ray

import tfue
from tfue.errors import TfueError
from tfue.rl import GameLostError
from tfue.training import interruption
from tfue.training.cluster.parcel import Contents, Parcel
from tfue.training.cluster.worker import Setup, Worker
from tfue.training.config import Cluster, Config
from tfue.training.curriculum import Value
from tfue.training.roles import Cast
from tfue.training.rollouts import Harvest

_LEAST_SECONDS_FOR_STRAGGLERS = 10
_LOSSES_FOR_EACH_WORKER = 3  # with no rollout in between, before giving up
_SECONDS_BETWEEN_NOTICES = 60


class RaySource:
    """Only connects: it never starts Ray."""

    cast: Cast

    def __init__(self, config: Config, cluster: Cluster) -> None:
        self._cluster = cluster
        self._setup = Setup(config.num_envs, config.game, config.policies, config.every_stage())
        self._contents = Contents.of(config.env)
        self._idle: dict[int, Any] = {}  # actors, by the worker's number
        self._calls: dict[Any, tuple[int, Any]] = {}  # the number and the actor, by the call's reference
        self._losses = 0

    def __enter__(self) -> Self:
        _connect(self._cluster.address)
        try:
            self._count = self._cluster.workers or _room(self._cluster)
            self._parcel = Parcel.put(self._contents)
            for number in range(self._count):
                self._launch(number)
            casts: list[Cast] = []
            while not casts:
                casts = self._gather(list(self._calls))
            self.cast = casts[0]
        except BaseException:
            ray.shutdown()
            raise
        _say(f"{len(casts)} of {self._count} workers are playing on Ray")
        return self

    def __exit__(self, *_: object) -> None:
        ray.shutdown()

    def collect(self, models: Mapping[str, bytes], steps: int, properties: Mapping[str, Value], seed: int) -> Harvest:
        shared = ray.put(models)
        harvests: list[Harvest] = []
        while not harvests:
            # Takes in workers that have launched since. What a straggler has brought is from an old policy: drop it.
            for call in ray.wait(list(self._calls), num_returns=len(self._calls), timeout=0)[0] if self._calls else ():
                self._settle(call)
            if not self._idle:
                self._gather(list(self._calls))
            asked = {
                actor.collect.remote(shared, steps, properties, seed + number): (number, actor)
                for number, actor in sorted(self._idle.items())
            }
            self._calls |= asked
            self._idle.clear()
            harvests = self._gather(list(asked))
        self._losses = 0
        rollouts = {name: [each for harvest in harvests for each in harvest.rollouts[name]] for name in models}
        return Harvest(rollouts, [episode for harvest in harvests for episode in harvest.episodes])

    def _launch(self, number: int) -> None:
        cluster = self._cluster
        actor = _REMOTE.options(num_cpus=cluster.cpus, num_gpus=cluster.gpus, scheduling_strategy="SPREAD").remote()
        self._calls[actor.launch.remote(self._parcel, self._setup)] = number, actor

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
                _say(f"No worker has answered for {now - started:.0f} s. `ray status` shows if they wait for a node")
        if waiting:
            _say(f"Going on without {len(waiting)} workers that have not answered yet")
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
            _say(f"Lost worker {number}, and launching another: {(str(cause).strip() or repr(cause)).splitlines()[0]}")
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


def _say(message: str) -> None:
    print(message, file=sys.stderr)
