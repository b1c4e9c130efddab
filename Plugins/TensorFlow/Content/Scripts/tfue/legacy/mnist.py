"""`tensorflow.examples.tutorials.mnist.input_data`: MNIST's four IDX files, served in batches."""

import gzip
import math
import struct
import urllib.request
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from tfue.atomic_files import save_bytes
from tfue.errors import TfueError

DEFAULT_SOURCE_URL = "https://storage.googleapis.com/cvdf-datasets/mnist/"


class DataSet:
    def __init__(self, images: NDArray[Any], labels: NDArray[Any], seed: int | None) -> None:
        self.images, self.labels = images, labels
        self.num_examples = len(images)
        self.epochs_completed = 0
        self._random = np.random.default_rng(np.random.randint(2**31) if seed is None else seed)
        self._unused: NDArray[Any] | None = None  # the rows that this epoch has yet to serve

    def next_batch(self, batch_size: int, fake_data: bool = False, shuffle: bool = True) -> tuple[Any, Any]:
        """A batch that crosses the end of an epoch is filled from the next."""
        if not self.num_examples:
            raise TfueError("This part of the data set is empty.")
        order = self._random.permutation if shuffle else np.arange
        rows = order(self.num_examples) if self._unused is None else self._unused
        while len(rows) < batch_size:
            self.epochs_completed += 1
            rows = np.concatenate([rows, order(self.num_examples)])
        rows, self._unused = rows[:batch_size], rows[batch_size:]
        return self.images[rows], self.labels[rows]


class Datasets(NamedTuple):
    train: DataSet
    validation: DataSet
    test: DataSet


def read_data_sets(
    train_dir: str,
    fake_data: bool = False,
    one_hot: bool = False,
    dtype: Any = tf.float32,
    reshape: bool = True,
    validation_size: int = 5000,
    seed: int | None = None,
    source_url: str = DEFAULT_SOURCE_URL,
) -> Datasets:
    """Downloads the files that `train_dir` lacks."""
    if fake_data:
        raise TfueError("read_data_sets no longer has fake_data. Make arrays of zeros instead.")

    def read(part: str) -> tuple[NDArray[Any], NDArray[Any]]:
        images = _read_idx(Path(train_dir, f"{part}-images-idx3-ubyte.gz"), 3, source_url)
        labels = _read_idx(Path(train_dir, f"{part}-labels-idx1-ubyte.gz"), 1, source_url)
        images = images.reshape(len(images), -1) if reshape else images[..., None]
        if tf.as_dtype(dtype) == tf.float32:
            images = images * np.float32(1 / 255)
        return images, np.eye(10)[labels] if one_hot else labels

    images, labels = read("train")
    if not 0 <= validation_size <= len(images):
        raise TfueError(f"validation_size is {validation_size}, but there are {len(images)} training images.")
    return Datasets(
        DataSet(images[validation_size:], labels[validation_size:], seed),
        DataSet(images[:validation_size], labels[:validation_size], seed),
        DataSet(*read("t10k"), seed),
    )


def _read_idx(file: Path, rank: int, source_url: str) -> NDArray[Any]:
    if not file.exists():
        _download((source_url or DEFAULT_SOURCE_URL) + file.name, file)
    try:
        contents = gzip.decompress(file.read_bytes())
        magic, *shape = struct.unpack_from(f">{1 + rank}I", contents)
        values = np.frombuffer(contents, np.uint8, offset=4 + 4 * rank)
        if magic != 0x800 + rank or len(values) != math.prod(shape):
            raise ValueError("its header does not fit its contents")
    except (OSError, EOFError, ValueError, struct.error, zlib.error) as error:
        raise TfueError(f"{file} is not one of MNIST's files: {error}. Delete it to download it again.") from None
    return values.reshape(shape).copy()


def _download(url: str, file: Path) -> None:
    print(f"Downloading {url}")
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            save_bytes(file, response.read())
    except OSError as error:
        raise TfueError(f"Cannot download {url}: {error}. Put that file in {file.parent}.") from None
