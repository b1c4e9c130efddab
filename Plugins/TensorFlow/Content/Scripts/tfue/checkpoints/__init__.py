"""The files of a training run, which training writes and which evaluation and export read."""
