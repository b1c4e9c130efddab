"""The CPU against the GPU, and what Auto chooses. On a machine with no GPU it measures nothing."""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import onnx

import dev
from benchmarks.bench_vision import resnet18
from benchmarks.figures import Figure, interleaved

_MLP = """<ir_version: 8, opset_import: ["" : 15]> mlp (float[N, 64] x) => (float[N, 64] y) {
    a = MatMul(x, w) b = Tanh(a) c = MatMul(b, w) y = Tanh(c) }"""


def measure(scale: float) -> Iterator[Figure]:
    dev.build()
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(resnet18(), resnet := Path(scratch, "resnet18.onnx"))
        mlp = onnx.parser.parse_model(_MLP)
        mlp.graph.initializer.append(onnx.numpy_helper.from_array(np.eye(64, dtype=np.float32), "w"))
        onnx.save(mlp, small := Path(scratch, "mlp.onnx"))
        picture = dev.ROOT / "samples/vision/pictures/clock.png"
        works = {"ResNet-18, from a picture to its label": [str(resnet), f"--input={picture}", "--fit=crop", "--top=5"]}
        for rows in (1, 1000, 100_000):
            np.save(file := Path(scratch, f"{rows}.npy"), np.random.default_rng(0).random((rows, 64), np.float32))
            works[f"A 64x64 MLP on {rows:,} rows"] = [str(small), f"--input={file}"]

        for work, arguments in works.items():
            command = [sys.executable, "-m", "tfue", "run", *arguments, "--json", "--repeat=30"]
            if subprocess.run([*command, "--device=gpu"], capture_output=True).returncode:
                return
            timers = (partial(_milliseconds, [*command, f"--device={each}"]) for each in ("cpu", "gpu", "auto"))
            cpu, gpu, auto = interleaved(*timers, rounds=max(round(5 * scale), 1))
            yield Figure(f"{work}, on the GPU", gpu, "ms", cpu, "one core")
            yield Figure(f"{work}, on Auto", auto, "ms", min(cpu, gpu), "the faster device")


def _milliseconds(command: list[str]) -> float:
    return 1000 * statistics.median(json.loads(subprocess.check_output(command))["seconds"])
