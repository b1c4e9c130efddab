"""Made-up inputs that vary in sign, size and length, on which a conversion is checked."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfue.inference.signature import Arrays, Spec

_BATCH = 5
_OPEN_DIMENSION = 32  # stands in for a dimension of any size; enough for five poolings

Draw = Callable[[np.random.Generator, tuple[int, ...]], NDArray[Any]]

# A model may refuse any of these, as an embedding does a large index. That one is then left out.
_WHOLE_NUMBERS: list[Draw] = [
    lambda random, shape: random.integers(0, 2, shape),  # with ties, and zeros that mask
    lambda random, shape: random.integers(0, 8, shape),
    lambda random, shape: random.integers(-8, 8, shape),
    lambda random, shape: random.integers(0, 256, shape),
]
_FRACTIONS: list[Draw] = [
    lambda random, shape: random.uniform(0, 1.99, shape),
    lambda random, shape: random.normal(0, 1, shape),
    lambda random, shape: random.normal(0, 30, shape),
    lambda random, shape: random.normal(0, 0.1, shape),
    lambda random, shape: random.integers(-6, 7, shape) / 2,  # where rounding and comparisons have their edges
    *_WHOLE_NUMBERS[::3],
]


def made_up(specs: list[Spec]) -> Arrays:
    """Below 2, so that the values also serve as indices of an embedding."""
    random = np.random.default_rng(0)
    shapes = (_filled(spec.shape, _BATCH, _OPEN_DIMENSION) for spec in specs)
    return [_drawn(_FRACTIONS[0], random, shape, spec.dtype) for spec, shape in zip(specs, shapes, strict=True)]


def few_rows(arrays: Arrays, count: int) -> Arrays:
    has_batch = all(array.ndim for array in arrays) and len({len(array) for array in arrays}) == 1
    return [array[:count] for array in arrays] if has_batch else arrays


def other_values(example: Arrays) -> Iterator[Arrays]:
    """In the example's shapes. Floats and integers vary apart, so that a refusal of one does not hide the other."""
    random = np.random.default_rng(1)
    for kinds, draws in (("f", _FRACTIONS), ("ui", _WHOLE_NUMBERS), ("b", _WHOLE_NUMBERS[:1])):
        if any(array.dtype.kind in kinds for array in example):
            for draw in draws:
                yield [_drawn(draw, random, a.shape, a.dtype) if a.dtype.kind in kinds else a for a in example]


def other_shapes(specs: list[Spec], example: Arrays) -> Iterator[Arrays]:
    """The example's values, repeated or cut to other sizes in the dimensions that `specs` leave open."""
    if not all(array.size for array in example):
        return
    seen = [[array.shape for array in example]]
    for batch, length in ((1, None), (_BATCH, None), (2, 3), (3, _OPEN_DIMENSION + 13), (1, 1)):
        shapes = [
            _filled(spec.shape if length else (*spec.shape[:1], *array.shape[1:]), batch, length or 0)
            for spec, array in zip(specs, example, strict=True)
        ]
        if shapes not in seen:
            seen.append(shapes)
            yield list(map(_resized, example, shapes))


def nudged(arrays: Arrays) -> Arrays:
    """Each float moved by a few units in its last place."""
    random = np.random.default_rng(2)
    return [
        np.asarray(array * (1 + random.choice([-4, 4], array.shape) * np.finfo(array.dtype).eps), array.dtype)
        if array.dtype.kind == "f"
        else array
        for array in arrays
    ]


def _filled(shape: tuple[int | None, ...], batch: int, length: int) -> tuple[int, ...]:
    return tuple((length if axis else batch) if size is None else size for axis, size in enumerate(shape))


def _drawn(draw: Draw, random: np.random.Generator, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    values = np.asarray(draw(random, shape))
    if dtype.kind == "O":
        return values.astype(str).astype(object)
    return (values >= 1 if dtype.kind == "b" else values).astype(dtype)


def _resized(array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    for axis, size in enumerate(shape):
        array = array.take(np.arange(size), axis, mode="wrap")
    return array
