"""A checkpoint as one .onnx file, which a game runs with no Python. See docs/reference/policy-format.md."""
