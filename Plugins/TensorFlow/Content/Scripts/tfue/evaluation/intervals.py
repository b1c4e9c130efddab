"""95% confidence intervals for returns, given as [training runs, episodes]. Every run plays the same episodes."""

import math
from typing import NamedTuple

import numpy as np

from tfue.rl.layout import Array

# Student's t at 97.5%, by degrees of freedom. It is nearly linear in their inverse.
_T = {np.inf: 1.960, 30: 2.042, 15: 2.131, 10: 2.228, 7: 2.365, 5: 2.571, 4: 2.776, 3: 3.182, 2: 4.303, 1: 12.706}


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def mean_interval(returns: Array) -> Interval:
    """Counts the luck of the episodes and, if there are several runs, that of training."""
    return _interval(float(returns.mean()), [returns.mean(axis=0), returns.mean(axis=1)])


def difference_interval(returns: Array, baseline: Array) -> Interval:
    """Episodes are paired, so what makes one of them hard for both cancels out."""
    differences = returns.mean(axis=0) - baseline.mean(axis=0)
    return _interval(float(differences.mean()), [differences, returns.mean(axis=1), baseline.mean(axis=1)])


def _interval(mean: float, samples: list[Array]) -> Interval:
    """Adds the samples' own intervals in quadrature. Welch's narrower one covers only 92% with three runs."""
    half_width = math.hypot(*(_half_width(each) for each in samples if len(each) > 1))
    return Interval(mean, mean - half_width, mean + half_width)


def _half_width(sample: Array) -> float:
    return _t(len(sample) - 1) * sample.std(ddof=1) / len(sample) ** 0.5


def _t(freedom: int) -> float:
    return float(np.interp(1 / freedom, [1 / each for each in _T], list(_T.values())))
