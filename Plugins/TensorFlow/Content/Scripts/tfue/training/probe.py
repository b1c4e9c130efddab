"""Fixed observations. A checkpoint holds the learner's own actions on them, and an export must give the same."""

import numpy as np

from tfue.rl.layout import Array, Field
from tfue.training.layout import Layout

ROWS = 64


def probe(layout: Layout, rows: int = ROWS) -> dict[str, Array]:
    """Part of the checkpoint's format, so it draws from RandomState, whose numbers NumPy never changes."""
    random = np.random.RandomState(0)
    return {field.name: _values(field, random.random_sample((rows, *field.shape))) for field in layout.observations}


def _values(field: Field, fractions: Array) -> Array:
    if field.kind != "box":
        return np.floor(fractions * np.reshape(field.choices or [2] * field.size, field.shape)).astype(field.dtype)
    # Huge bounds mean none, and would only saturate the network.
    low = np.where(field.low > -1e6, field.low, np.minimum(field.high, 1.0) - 2).astype(float)
    high = np.where(field.high < 1e6, field.high, np.maximum(low, -1.0) + 2).astype(float)
    return (low + fractions * (high - low)).astype(field.dtype)
