"""What a script and a component may rely on, whatever the placement. Every test here runs on each."""

import contextlib

import pytest

from tests.contract.game import Game


@pytest.fixture(params=["embedded", "process"])
def placement(request):
    return request.param


@pytest.fixture
def new_game(tmp_path, placement):
    """new_game(**settings) starts a player."""
    with contextlib.ExitStack() as players:

        def start(**settings):
            game = Game(tmp_path, placement, **settings)
            players.enter_context(game.player)
            return game

        yield start


@pytest.fixture
def game(new_game):
    return new_game()
