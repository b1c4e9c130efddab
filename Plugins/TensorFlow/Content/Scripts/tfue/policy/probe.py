"""Fixed observations. A checkpoint holds the learner's own actions on them, and an export must give the same."""

import numpy as np

from tfue.policy.layout import PolicyLayout
from tfue.rl.layout import Array, Field

ROWS = 64
_STEPS_WITH_STATE = 4


def probe(layout: PolicyLayout, rows: int = ROWS) -> dict[str, Array]:
    """Part of the checkpoint's format, so it draws from RandomState, whose numbers NumPy never changes."""
    random = np.random.RandomState(0)
    return {field.name: _values(field, random.random_sample((rows, *field.shape))) for field in layout.observations}


def probe_steps(layout: PolicyLayout, *, has_state: bool) -> list[dict[str, Array]]:
    """The probe's rows as the first steps of an episode, so that they also test what a policy remembers."""
    rows, agents = probe(layout), ROWS // _STEPS_WITH_STATE if has_state else ROWS
    return [{name: each[start : start + agents] for name, each in rows.items()} for start in range(0, ROWS, agents)]


def _values(field: Field, fractions: Array) -> Array:
    if field.is_entity_list:
        is_present = fractions[..., :1] < 0.5
        return np.concatenate([is_present, is_present * (2 * fractions[..., 1:] - 1)], axis=-1, dtype=field.dtype)
    if field.kind != "box":
        return np.floor(fractions * np.reshape(field.choices or [2] * field.size, field.shape)).astype(field.dtype)
    # Huge bounds mean none, and would only saturate the network.
    low = np.where(field.low > -1e6, field.low, np.minimum(field.high, 1.0) - 2).astype(float)
    high = np.where(field.high < 1e6, field.high, np.maximum(low, -1.0) + 2).astype(float)
    return (low + fractions * (high - low)).astype(field.dtype)
