"""Keras models on ONNX Runtime: `tfue.accelerate` and `tfue.export_onnx`."""

from tfue.errors import TfueError

try:
    from tfue.inference.accelerated import AcceleratedModel, accelerate
    from tfue.inference.conversion import export_onnx
except ModuleNotFoundError as error:
    raise TfueError(
        f"tfue.accelerate and tfue.export_onnx need the package {error.name}. "
        "Install tensorflow, tf2onnx and onnxruntime, or list them in upymodule.json."
    ) from error

__all__ = ["AcceleratedModel", "accelerate", "export_onnx"]
