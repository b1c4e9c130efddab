"""What a benchmark reports, and how it takes turns with its reference."""

import os
import statistics
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    work: str
    ours: float
    unit: str
    reference: float | None = None
    reference_name: str = ""
    target: str = ""
    met: bool | None = None  # None where the figure only informs


def interleaved(*contenders: Callable[[], float], rounds: int = 7) -> list[float]:
    """Each contender's median. They take turns, so that the machine's noise falls on all alike."""
    samples = [[contender() for contender in contenders] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


@contextmanager
def one_core() -> Iterator[None]:
    """Pins this thread, and the threads and processes that it starts, to one core. Linux only."""
    assert sys.platform == "linux"
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
