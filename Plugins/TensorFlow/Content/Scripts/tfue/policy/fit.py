"""Whether a policy fits an agent. Core/Policy/PolicyFile.cpp has the same rules, and one table tests both.

Each function gives the first difference as a clause, or an empty string if there is none.
"""

import math
from typing import NamedTuple

import numpy as np

from tfue.policy.layout import PolicyLayout, describe_fields
from tfue.rl.layout import Field


class Period(NamedTuple):
    """How often agents decide. Both are 0 for a game that has no fixed period."""

    ticks_per_step: int
    delta: float

    def __str__(self) -> str:
        return f"{self.ticks_per_step} x {self.delta:.4g} s"


def layout_difference(
    trained: PolicyLayout, present: PolicyLayout, trained_name: str = "the policy", present_name: str = "the game"
) -> str:
    aspects = [
        ("the observations are", describe_fields(trained.observations), describe_fields(present.observations)),
        ("the actions are", describe_fields(trained.actions), describe_fields(present.actions)),
    ]
    if aspects[1][1] == aspects[1][2]:
        aspects += [each for pair in zip(trained.actions, present.actions, strict=True) for each in _of_action(*pair)]
    aspects.append(("action masks are", "on" if trained.mask_size else "off", "on" if present.mask_size else "off"))
    for what, one, other in aspects:
        if one != other:
            return f"{what} {one} for {trained_name}, and {other} for {present_name}"
    return ""


def period_difference(trained: Period, present: Period) -> str:
    # Loose enough for a delta that has passed through a float.
    is_same = trained.ticks_per_step == present.ticks_per_step and math.isclose(
        trained.delta, present.delta, rel_tol=1e-5
    )
    if is_same or not trained.ticks_per_step:
        return ""
    return f"the decision period is {trained} for the policy, and {present} for the game"


def plain_model_difference(input_shape: list[int | str | None], present: PolicyLayout) -> str:
    """For a model that describes nothing but the shape of its input, in which a name or None is an open extent."""
    observed = sum(field.size for field in present.observations)
    takes = f"it takes obs {input_shape}"
    if len(input_shape) == 1 and observed > 1:
        return f"{takes}, which has no batch dimension"
    row = [extent for extent in input_shape[1:] if isinstance(extent, int)]
    is_row_fixed = len(row) == len(input_shape) - 1
    if is_row_fixed and math.prod(row) != observed:
        return f"{takes}, and the agent observes {observed} values"
    if is_row_fixed and len(present.observations) == 1:
        own = list(present.observations[0].shape)
        one, other = ([extent for extent in shape if extent != 1] for shape in (own, row))
        if one != other and len(one) > 1 and len(other) > 1:
            return f"{takes}, and the agent observes {own}, which is in another order"
    return "the agent has action masks, which this model would not obey" if present.mask_size else ""


def _of_action(trained: Field, present: Field) -> list[tuple[str, str, str]]:
    def bounds(field: Field, index: int) -> str:
        return " to ".join(np.format_float_positional(end.flat[index] + 0, trim="-") for end in (field.low, field.high))

    aspects = []
    if trained.inputs and present.inputs:
        aspects.append((f"action '{trained.name}' drives", ", ".join(trained.inputs), ", ".join(present.inputs)))
    if trained.kind == "box":
        differing = np.flatnonzero((trained.low != present.low) | (trained.high != present.high))
        if differing.size:
            index = int(differing[0])
            aspects.append(
                (f"the bounds of action '{trained.name}' are", bounds(trained, index), bounds(present, index))
            )
    return aspects
