"""A frame in which every agent of one policy decides: the core's batch, against one ONNX Runtime run for each."""

import dataclasses
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import dev
from benchmarks.figures import Figure, interleaved
from tfue.locations import onnx_runtime_library
from tfue.policy.file import build_file
from tfue.policy.fit import Period
from tfue.policy.graph_builder import GraphBuilder
from tfue.policy.layout import PolicyLayout
from tfue.policy.mapping import PolicyMapping, PolicySpec
from tfue.policy.metadata import TrainingInfo
from tfue.policy.network import Gru, Layer, Policy
from tfue.rl.layout import Field

_REFERENCE = "one ONNX Runtime run per agent"


def measure(scale: float, game: str = "PolicyBenchmark") -> Iterator[Figure]:
    batching, reference = dev.build(game), dev.build("PolicyBenchmark")
    library = str(onnx_runtime_library(sys.path))
    with tempfile.TemporaryDirectory() as scratch:
        policy = _mlp()
        (exported := Path(scratch, "exported.onnx")).write_bytes(_exported(policy))
        (remembering := Path(scratch, "memory.onnx")).write_bytes(_exported(_with_memory(policy)))
        (bare := Path(scratch, "bare.onnx")).write_bytes(_bare(policy))

        def timer(agents: int, mode: str, file: Path = exported) -> Callable[[], float]:
            frames = max(round((20_000 if mode == "each" else 200_000) / agents), 5)
            program, model = (reference, bare) if mode == "each" else (batching, file)
            return lambda: float(subprocess.check_output([program, library, model, str(agents), str(frames), mode]))

        modes = ("batched", "sampled", "off-thread", "each")
        crowd = round(1000 * scale)
        timers = [*(timer(crowd, mode) for mode in modes), timer(crowd, "batched", remembering)]
        batched, sampled, off_thread, each, with_memory = interleaved(*timers, rounds=5)
        for work, ours in (("likeliest", batched), ("sampled", sampled), ("off the game thread", off_thread)):
            is_met = ours < crowd and each >= 5 * ours
            yield Figure(
                f"{crowd:,} agents, {work}", ours, "µs", each, _REFERENCE, "5x, and under 1 µs an agent", is_met
            )
        yield Figure(
            f"{crowd:,} agents, with memory",
            with_memory,
            "µs",
            target="under 1 µs an agent",
            met=with_memory < crowd,
        )


def _mlp() -> Policy:
    """tf-ppo's default network: normalised, with two layers of 64."""
    random = np.random.default_rng(0)

    def box(name: str, size: int, bound: float) -> Field:
        high = np.full(size, bound, np.float32)
        return Field(name, "box", (size,), high.dtype, -high, high)

    def dense(outputs: int, activation: str = "") -> Layer:
        return Layer(random.standard_normal((64, outputs)) / 8, random.standard_normal(outputs) / 8, activation)

    layout = PolicyLayout((box("senses", 64, np.inf),), (box("move", 4, 1),), 0)
    hidden, spread = [dense(64, "tanh"), dense(64, "tanh")], Layer(np.zeros((64, 4)), np.zeros(4))
    return Policy(layout, [], hidden, dense(4), spread, mean=random.random(64), std=1 + random.random(64))


def _bare(policy: Policy) -> bytes:
    """The reference runs only the three layers: it does not normalise, bound or check."""
    graph = GraphBuilder()
    value = graph.input("obs", np.float32, (64,))
    for layer in policy.hidden:
        value = graph("Tanh", graph("Gemm", value, layer.weight, layer.bias))
    graph.output("actions", graph("Gemm", value, policy.head.weight, policy.head.bias), 4)
    return graph.model().SerializeToString()


def _with_memory(policy: Policy) -> Policy:
    """As `memory: {}` makes it: 64 units, which the first layer gets beside the 64 inputs."""
    random = np.random.default_rng(1)
    reset, keep, candidate, first = (
        Layer(random.standard_normal((128, 64)) / 11, np.zeros(64), activation)
        for activation in ("sigmoid", "sigmoid", "tanh", "tanh")
    )
    return dataclasses.replace(policy, hidden=[first, policy.hidden[1]], memory=Gru(reset, keep, candidate))


def _exported(policy: Policy) -> bytes:
    mapping = PolicyMapping([PolicySpec("agent", policy.layout, ["agent"])], Period(1, 1 / 60))
    return build_file(mapping, {"agent": policy}, TrainingInfo("tf-ppo"))
