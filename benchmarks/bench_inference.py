"""One prediction through `tfue.accelerate`, against raw ONNX Runtime and TensorFlow's own paths."""

import io
import time
from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np
import onnxruntime
import tensorflow as tf
import tf2onnx.convert
import torch

import tfue
from benchmarks.figures import Figure, interleaved


def measure(scale: float) -> Iterator[Figure]:
    layers = keras.layers
    mlp = [keras.Input((64,)), layers.Dense(64, "relu"), layers.Dense(64, "relu"), layers.Dense(4, "softmax")]
    cnn = [
        keras.Input((28, 28, 1)),
        layers.Conv2D(32, 3, activation="relu"),
        layers.MaxPool2D(),
        layers.Conv2D(64, 3, activation="relu"),
        layers.MaxPool2D(),
        layers.Flatten(),
        layers.Dense(10, "softmax"),
    ]
    for name, stack in (("MLP", mlp), ("small CNN", cnn)):
        yield from _compare(name, keras.Sequential(stack), rows=max(round(scale), 1))
    yield from _compare_pytorch(rows=max(round(scale), 1))
    deep = [keras.Input((64,)), *(layers.Dense(64, "relu") for _ in range(30))]
    yield from _compare("MLP of 30 layers", keras.Sequential(deep), rows=max(round(scale), 1))


def _compare(name: str, model: Any, rows: int) -> Iterator[Figure]:
    x = np.random.default_rng(0).random((rows, *model.input_shape[1:]), dtype=np.float32)
    signature = [tf.TensorSpec(model.input_shape, name="x")]
    graph = tf.function(lambda x: model(x), input_signature=signature)
    concrete = graph.get_concrete_function()
    compiled = tf.function(lambda x: model(x), input_signature=signature, jit_compile=True)
    fast = tfue.accelerate(model)
    # The reference is converted and opened as a user would do it by hand, with every default.
    raw = onnxruntime.InferenceSession(tf2onnx.convert.from_function(graph, signature)[0].SerializeToString())

    bias = model.weights[-1].value
    ours, after_change, floor, predict, *tensorflow = interleaved(
        _timer(lambda: fast(x), 500),
        _timer(lambda: fast(x), 100, before=lambda: bias.assign_add(tf.fill(bias.shape, 1e-3))),
        _timer(lambda: raw.run(None, {"x": x}), 500),
        _timer(lambda: model.predict(x, verbose=0), 3),
        _timer(lambda: concrete(tf.constant(x)).numpy(), 100),
        _timer(lambda: compiled(x).numpy(), 100),
        _timer(lambda: model.predict_on_batch(x), 100),
    )
    work, best = f"A batch of {rows}, {name}", min(tensorflow)
    yield Figure(work, ours, "µs", floor, "raw ONNX Runtime", "at most 1.2x + 5 µs", ours <= 1.2 * floor + 5)
    yield Figure(work, ours, "µs", best, "TensorFlow's best path", "at least 2x faster", 2 * ours <= best)
    yield Figure(work, ours, "µs", predict, "model.predict")
    yield Figure(f"{work}, just after its weights changed", after_change, "µs", best, "TensorFlow's best path")


def _compare_pytorch(rows: int) -> Iterator[Figure]:
    nn = torch.nn
    module = nn.Sequential(
        nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 4), nn.Softmax(1)
    ).requires_grad_(False)
    x = np.random.default_rng(0).random((rows, 64), dtype=np.float32)
    fast, file = tfue.accelerate(module, x), io.BytesIO()
    torch.onnx.export(module, (torch.from_numpy(x),), file, input_names=["x"], dynamo=False)
    raw = onnxruntime.InferenceSession(file.getvalue())
    ours, floor, eager = interleaved(
        _timer(lambda: fast(x), 500),
        _timer(lambda: raw.run(None, {"x": x}), 500),
        _timer(lambda: module(torch.from_numpy(x)).numpy(), 500),
    )
    work = f"A batch of {rows}, PyTorch MLP"
    yield Figure(work, ours, "µs", floor, "raw ONNX Runtime", "at most 1.2x + 5 µs", ours <= 1.2 * floor + 5)
    yield Figure(work, ours, "µs", eager, "PyTorch's own call")


def _timer(call: Callable[[], object], count: int, before: Callable[[], object] = lambda: None) -> Callable[[], float]:
    def microseconds() -> float:
        time.sleep(0.1)  # lets the last contender's threads stop spinning
        call()
        times = []
        for _ in range(count):
            before()
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
        return float(np.median(times)) * 1e6

    return microseconds
