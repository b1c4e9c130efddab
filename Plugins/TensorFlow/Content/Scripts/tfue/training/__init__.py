"""Trains policies on a game: the config, the learners, and the files of a run."""
