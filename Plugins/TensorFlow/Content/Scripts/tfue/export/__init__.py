"""A checkpoint as one .onnx file, which a game runs with no Python. docs/policy-format.md describes the file."""
