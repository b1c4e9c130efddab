"""The bytes and times that decide how many Ray workers one learner can use. docs/clusters.md does the sum."""

import os
import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from unittest import mock

import numpy as np

import dev
from benchmarks.figures import Figure, interleaved
from benchmarks.local_ray import local_ray
from tfue.rl import connect
from tfue.training.config import Cluster, load_config
from tfue.training.graph import acting_model
from tfue.training.rollouts import Collector, Rollout
from tfue.training.tfppo.learner import TfPpo


def timed(work: Callable[[], object]) -> Callable[[], float]:
    def milliseconds() -> float:
        started = time.perf_counter()
        work()
        return (time.perf_counter() - started) * 1000

    return milliseconds


def measure_world(world: str, address: str) -> Iterator[Figure]:
    from tfue.training.cluster.source import RaySource  # Ray reads its environment when it is imported

    config = load_config(dev.ROOT / "samples" / "configs" / f"{world}.yaml")
    with ExitStack() as cleanup:
        here = Collector(cleanup.enter_context(connect(world, config.num_envs)), config.policies)
        there = cleanup.enter_context(RaySource(config, Cluster(address)))
        [(role, student)] = TfPpo(config, here, np.random.default_rng(0)).students.items()
        models, length = {role: acting_model(student.policy())}, config.parameters["n_steps"]
        harvest = here.collect(models, length, {}, 0)
        rollout = Rollout.joined(harvest.rollouts[role])
        local, remote, update = interleaved(
            timed(lambda: here.collect(models, length, {}, 0)),
            timed(lambda: there.collect(models, length, {}, 0)),
            timed(lambda: student.learn(rollout)),
        )
    steps = rollout.rewards.size
    yield Figure(11, f"{world}: policy sent to a node", len(models[role]) / 1000, "KB")
    yield Figure(11, f"{world}: rollout sent back", len(pickle.dumps(harvest)) / steps, "bytes/step")
    yield Figure(11, f"{world}: rollout of {steps} steps on Ray", remote, "ms", local, "without Ray")
    yield Figure(11, f"{world}: the learner alone", steps / update * 1000, "steps/s")


def measure(scale: float) -> Iterator[Figure]:
    with local_ray(1) as cluster, mock.patch.dict(os.environ, cluster.environment):
        for world in ("cartpole", "collector"):
            yield from measure_world(world, cluster.address)
