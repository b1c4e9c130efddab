"""TensorFlow for Unreal. Importing this package loads nothing beyond the standard library."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tfue.inference import accelerate as accelerate
    from tfue.inference import export_onnx as export_onnx

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    if name in ("accelerate", "export_onnx"):
        from tfue import inference

        return getattr(inference, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
