"""What a script and a component may rely on, whatever the placement. Every test here runs on each."""

import contextlib
import os

import pytest

from tests.contract.game import Game
from tests.server.servers import TOKEN, running


@pytest.fixture(params=["embedded", "process", "remote"])
def placement(request):
    return request.param


@pytest.fixture
def new_game(tmp_path, placement):
    """new_game(**settings) starts a player."""
    with contextlib.ExitStack() as players:

        def start(**settings):
            where = placement
            if placement == "remote":
                where = players.enter_context(running("host", tmp_path, "--grace", settings.get("grace", 5))).address
                settings["environment"] = os.environ | {"TFUE_TOKEN": TOKEN}
            game = Game(tmp_path, where, **settings)
            players.enter_context(game.player)
            return game

        yield start


@pytest.fixture
def game(new_game):
    return new_game()
