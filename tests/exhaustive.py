"""Chooses which of a test's combinations CI runs."""

import pytest


def usually(usual, among):
    """All as parameters. Those that are not `usual` run only with --exhaustive."""
    assert all(each in among for each in usual)
    return [each if each in usual else pytest.param(each, marks=pytest.mark.exhaustive) for each in among]
