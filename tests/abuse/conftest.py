"""Long and rough use."""

import pytest

from tests.contract.conftest import game, new_game

__all__ = ["game", "new_game"]


@pytest.fixture(params=["embedded", "process"])
def placement(request):
    return request.param
