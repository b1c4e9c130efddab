"""TensorFlow for Unreal. Importing this package loads nothing beyond the standard library."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tfue.api.batching import batched as batched
    from tfue.api.binary import Picture as Picture
    from tfue.api.binary import Sound as Sound
    from tfue.api.binary import Tensor as Tensor
    from tfue.api.keeping import kept as kept
    from tfue.atomic_files import saving as saving
    from tfue.inference import accelerate as accelerate
    from tfue.inference import export_onnx as export_onnx
    from tfue.packages.models.model_path import model_path as model_path
    from tfue.runtime.standalone import load_script as load_script

__version__ = "0.1.0"

# ONNX Runtime reports to its maker unless this is set before it starts. Its own call to stop that comes too late.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_MODULE_OF_NAME = {
    "Picture": "tfue.api.binary",
    "Sound": "tfue.api.binary",
    "Tensor": "tfue.api.binary",
    "accelerate": "tfue.inference",
    "batched": "tfue.api.batching",
    "export_onnx": "tfue.inference",
    "kept": "tfue.api.keeping",
    "load_script": "tfue.runtime.standalone",
    "model_path": "tfue.packages.models.model_path",
    "saving": "tfue.atomic_files",
}


def __getattr__(name: str) -> Any:
    if name in _MODULE_OF_NAME:
        globals()[name] = getattr(importlib.import_module(_MODULE_OF_NAME[name]), name)  # The next use skips this.
        return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
