"""The bytes and times that decide how many Ray workers one learner can use. See docs/reference/cluster-scaling.md."""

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
from tfue.training.collector import Collector, rollout_models
from tfue.training.config import Cluster, load_config
from tfue.training.rollouts import Rollout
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
        [(name, model)] = TfPpo(config, here, np.random.default_rng(0), {}).models.items()
        models, length = rollout_models(here.mapping, {name: model.policy()}), config.parameters["n_steps"]
        experience = here.collect(models, length, {}, 0)
        rollout = Rollout.joined(experience.rollouts[name])
        local, remote, update = interleaved(
            timed(lambda: here.collect(models, length, {}, 0)),
            timed(lambda: there.collect(models, length, {}, 0)),
            timed(lambda: model.learn(rollout, 1e-3)),
        )
    steps = rollout.rewards.size
    yield Figure(f"{world}: policy sent to a node", len(models[name]) / 1000, "KB")
    yield Figure(f"{world}: rollout sent back", len(pickle.dumps(experience)) / steps, "bytes/step")
    yield Figure(f"{world}: rollout of {steps} steps on Ray", remote, "ms", local, "without Ray")
    yield Figure(f"{world}: the learner alone", steps / update * 1000, "steps/s")


def measure(scale: float) -> Iterator[Figure]:
    with local_ray(1) as cluster, mock.patch.dict(os.environ, cluster.environment):
        for world in ("cartpole", "collector"):
            yield from measure_world(world, cluster.address)
