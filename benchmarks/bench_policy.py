"""A frame in which every agent of one policy decides: the core's batch, against one ONNX Runtime run for each."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import dev
from benchmarks.figures import Figure, interleaved
from tfue.export.format import Description, Network, Training
from tfue.export.writing import build
from tfue.locations import onnx_runtime_library
from tfue.rl.layout import Field
from tfue.training.graph import Graph
from tfue.training.layout import Layout
from tfue.training.policy import Layer, Policy
from tfue.training.roles import Role

_REFERENCE = "one ONNX Runtime run per agent"


def measure(scale: float, game: str = "PolicyBenchmark") -> Iterator[Figure]:
    batching, reference = dev.build(game), dev.build("PolicyBenchmark")
    library = str(onnx_runtime_library(sys.path))
    with tempfile.TemporaryDirectory() as scratch:
        policy = _mlp()
        (exported := Path(scratch, "exported.onnx")).write_bytes(_exported(policy))
        (bare := Path(scratch, "bare.onnx")).write_bytes(_bare(policy))

        def timer(agents: int, mode: str) -> Callable[[], float]:
            frames = max(round((20_000 if mode == "each" else 200_000) / agents), 5)
            program, model = (reference, bare) if mode == "each" else (batching, exported)
            return lambda: float(subprocess.check_output([program, library, model, str(agents), str(frames), mode]))

        modes = ("batched", "sampled", "off-thread", "each")
        crowd = round(1000 * scale)
        batched, sampled, off_thread, each = interleaved(*(timer(crowd, mode) for mode in modes), rounds=5)
        for work, ours in (("likeliest", batched), ("sampled", sampled), ("off the game thread", off_thread)):
            is_met = ours < crowd and each >= 5 * ours
            yield Figure(
                12, f"{crowd:,} agents, {work}", ours, "µs", each, _REFERENCE, "5x, and under 1 µs an agent", is_met
            )


def _mlp() -> Policy:
    """tf-ppo's default network: normalised, with two layers of 64."""
    random = np.random.default_rng(0)

    def box(name: str, size: int, bound: float) -> Field:
        high = np.full(size, bound, np.float32)
        return Field(name, "box", (size,), high.dtype, -high, high)

    def dense(outputs: int, activation: str = "") -> Layer:
        return Layer(random.standard_normal((64, outputs)) / 8, random.standard_normal(outputs) / 8, activation)

    layout = Layout((box("senses", 64, np.inf),), (box("move", 4, 1),), 0)
    hidden, spread = [dense(64, "tanh"), dense(64, "tanh")], Layer(np.zeros((64, 4)), np.zeros(4))
    return Policy(layout, [], hidden, dense(4), spread, mean=random.random(64), std=1 + random.random(64))


def _bare(policy: Policy) -> bytes:
    """The reference runs only the three layers: it does not normalise, bound or check."""
    graph = Graph()
    value = graph.input("obs", np.float32, (64,))
    for layer in policy.hidden:
        value = graph("Tanh", graph("Gemm", value, layer.weight, layer.bias))
    graph.output("actions", graph("Gemm", value, policy.head.weight, policy.head.bias), 4)
    return graph.model().SerializeToString()


def _exported(policy: Policy) -> bytes:
    network = Network(Role("agent", policy.layout, ["agent"]), "", has_noise=True)
    return build(Description([network], 1, 1 / 60, Training("tf-ppo", 0, "per-group", None, {})), {"agent": policy})
