"""Keras and PyTorch models on ONNX Runtime: `tfue.accelerate` and `tfue.export_onnx`."""

from tfue.inference.models import needing_packages

with needing_packages():
    from tfue.inference.accelerated import AcceleratedModel, accelerate
    from tfue.inference.conversion import export_onnx

__all__ = ["AcceleratedModel", "accelerate", "export_onnx"]
