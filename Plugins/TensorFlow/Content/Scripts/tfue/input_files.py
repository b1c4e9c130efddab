"""The files that a command's options name."""

import contextlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from tfue.errors import UsageError


@contextlib.contextmanager
def reading(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, EOFError, MemoryError, SyntaxError, Image.DecompressionBombError) as error:
        raise UsageError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def read_rgba(path: str) -> NDArray[np.uint8]:
    with reading(path), Image.open(path) as file:
        ImageOps.exif_transpose(file, in_place=True)
        image: Image.Image = file
        if image.mode in ("F", "I"):
            raise ValueError("its pixels have 32 bits, and no known range. Save it with 8 or 16, or as .npy.")
        if image.mode.startswith("I;16"):  # Pillow's own conversion clips these.
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return np.asarray(image.convert("RGBA"))
