"""Chooses actions with ONNX Runtime."""

import numpy as np
import onnxruntime

from tfue.rl.layout import Array
from tfue.training.layout import Layout, Observations

onnxruntime.disable_telemetry_events()


class Actor:
    """Runs a model from `acting_model`. With a generator it samples; without, it takes the likeliest actions."""

    def __init__(self, layout: Layout, model: bytes, random: np.random.Generator | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the game needs the other cores
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._layout = layout
        self._random = random

    def act(self, observations: Observations, masks: Array | None) -> tuple[Array, Array]:
        """(actions, draws), with a row for each agent."""
        inputs = {f"obs.{name}": values for name, values in observations.items()}
        inputs["noise"] = draw_noise(self._layout, len(next(iter(observations.values()))), self._random)
        if masks is not None:
            inputs["masks"] = masks
        actions, draws = self._session.run(["actions", "draws"], inputs)
        return actions, draws


def draw_noise(layout: Layout, rows: int, random: np.random.Generator | None) -> Array:
    if random is None:
        return np.zeros((rows, layout.output_size), np.float32)
    parts = (random.standard_normal((rows, layout.box_size)), random.gumbel(size=(rows, layout.exists.size)))
    return np.concatenate(parts, axis=1, dtype=np.float32)
