"""The Windows lane. To join it, add a slow test here that takes `windows`; lane.py says what that offers."""

import pytest
from filelock import FileLock

import dev
from tests.windows import lane


@pytest.fixture
def windows():
    """The module `lane`, with Wine ready and the player built. Tests take turns, since they share one Wine."""
    with FileLock(dev.VENV / "windows.lock"):
        lane.prepare()
        lane.build("tfue-player")
        yield lane
