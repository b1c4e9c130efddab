"""From a picture to its label with ResNet-18, in the player and the nodes, against a script on ONNX Runtime."""

import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
from PIL import Image

import dev
from benchmarks.figures import Figure, interleaved
from tfue.locations import onnx_runtime_library

_REFERENCE = "Pillow, numpy and ONNX Runtime"
_ROUNDS = 5
_RUNS = 15
_SCRIPT = """
import json, sys, time
import numpy as np, onnxruntime
from PIL import Image, ImageOps

model, file, threads, runs = sys.argv[1:]
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = int(threads)
session = onnxruntime.InferenceSession(model, options)
picture = Image.open(file).convert("RGB")
mean, deviation = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
seconds = []
for _ in range(int(runs) + 1):
    start = time.perf_counter()
    levels = np.asarray(ImageOps.fit(picture, (224, 224), Image.Resampling.BILINEAR), np.float32) / 255
    [[logits]] = session.run(None, {"picture": ((levels - mean) / deviation).transpose(2, 0, 1)[None]})
    scores = np.exp(logits - logits.max())
    best = [{"index": int(index), "score": float(scores[index] / scores.sum())} for index in np.argsort(-scores)[:5]]
    seconds.append(time.perf_counter() - start)
print(json.dumps({"classes": best, "seconds": seconds[1:]}))
"""


def measure(scale: float) -> Iterator[Figure]:
    dev.build()
    game = [str(dev.build("unreal_vision")), str(onnx_runtime_library(sys.path))]
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(resnet18(), model := Path(scratch, "resnet18.onnx"))
        for width, height, threads in ((640, 480, 1), (1920, 1080, 1), (1920, 1080, 2)):
            size = round(width * math.sqrt(scale)), round(height * math.sqrt(scale))
            file = Path(scratch, "picture.jpg")
            Image.open(dev.ROOT / "samples/vision/pictures/traffic_light.png").resize(size).save(file)
            ours = [
                sys.executable,
                "-m",
                "tfue",
                "run",
                str(model),
                f"--input={file}",
                f"--threads={threads}",
                "--json",
            ]
            ours += ["--fit=crop", "--range=imagenet", "--softmax", "--device=cpu"]
            theirs = [sys.executable, "-c", _SCRIPT, str(model), str(file), str(threads)]
            nodes = [*game, *map(str, (model, *size, threads, _RUNS))]
            work = f"{size[0]}x{size[1]}, {threads} thread{'s' * (threads > 1)}"
            commands = ([*ours, f"--repeat={_RUNS}"], nodes, [*theirs, str(_RUNS)])
            player, unreal, script = interleaved(
                *(partial(_milliseconds_a_run, each) for each in commands), rounds=_ROUNDS
            )
            yield _figure(f"A picture to its label, {work}", player, script)
            yield _figure(f"Unreal: a texture to its label, {work}", unreal, script)
            whole = (partial(_milliseconds_in_all, each) for each in (ours, [*theirs, "0"]))
            yield _figure(f"The whole command, {work}", *interleaved(*whole, rounds=_ROUNDS))


def _figure(work: str, ours: float, reference: float) -> Figure:
    return Figure(work, ours, "ms", reference, _REFERENCE, "no slower", ours <= reference)


def _milliseconds_a_run(command: list[str]) -> float:
    return 1000 * statistics.median(json.loads(subprocess.check_output(command))["seconds"])


def _milliseconds_in_all(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return 1000 * (time.perf_counter() - start)


def resnet18() -> onnx.ModelProto:
    """With random weights, which take as long as trained ones, and with batch normalisation folded into them."""
    random, nodes, weights = np.random.default_rng(0), list[onnx.NodeProto](), list[onnx.TensorProto]()

    def add(operator: str, *inputs: str, **attributes: list[int]) -> str:
        nodes.append(onnx.helper.make_node(operator, inputs, [f"x{len(nodes)}"], None, None, None, None, **attributes))
        return nodes[-1].output[0]

    def weight(*shape: int) -> str:
        values = random.standard_normal(shape, np.float32) / np.float32(np.sqrt(np.prod(shape[1:])))
        weights.append(onnx.numpy_helper.from_array(values, f"w{len(weights)}"))
        return weights[-1].name

    def convolve(x: str, before: int, after: int, size: int, stride: int = 1) -> str:
        return add(
            "Conv", x, weight(after, before, size, size), weight(after), pads=[size // 2] * 4, strides=[stride] * 2
        )

    x = add("MaxPool", add("Relu", convolve("picture", 3, 64, 7, 2)), kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2])
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    for before, after in pairwise(widths):
        shortcut = x if before == after else convolve(x, before, after, 1, 2)
        x = add("Relu", convolve(x, before, after, 3, after // before))
        x = add("Relu", add("Add", convolve(x, after, after, 3), shortcut))
    x = add("Gemm", add("Flatten", add("GlobalAveragePool", x)), weight(512, 1000), weight(1000))
    picture = onnx.helper.make_tensor_value_info("picture", onnx.TensorProto.FLOAT, [1, 3, 224, 224])
    logits = onnx.helper.make_tensor_value_info(x, onnx.TensorProto.FLOAT, [1, 1000])
    graph = onnx.helper.make_graph(nodes, "resnet18", [picture], [logits], weights)
    return onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 15)])
