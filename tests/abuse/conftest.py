"""Long and rough use."""

import pytest

from tests.contract.conftest import game, new_game

__all__ = ["game", "new_game"]


@pytest.fixture(params=["embedded", "process"])
def placement(request):
    return request.param


@pytest.fixture(autouse=True)
def no_watchdog(monkeypatch):
    """It reads stacks without the GIL, which can crash a script that is busy for as long as these are."""
    monkeypatch.setattr("tests.contract.game.watchdog_source", lambda *_: "")
