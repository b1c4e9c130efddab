"""Trains policies on a game: the config, the learners, and the files of a run."""

import os

# ONNX Runtime reads this when it loads. Without it, it reports to Microsoft even after disable_telemetry_events().
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
