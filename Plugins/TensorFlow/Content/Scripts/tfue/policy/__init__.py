"""A trained policy: its layout, its ONNX graph, its file, the actor that runs it, and whether it fits a game.

Rollouts, evaluation and export all go through this package. It loads neither TensorFlow nor PyTorch.
"""
