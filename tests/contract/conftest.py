"""What a script and a component may rely on, whatever the placement. Every test here runs on each."""

import contextlib

import pytest

from tests.contract.game import Game
from tests.server.network import two_machines
from tests.server.servers import GAME_SETTINGS, running


@pytest.fixture(params=["embedded", "process", "remote", pytest.param("namespaces", marks=pytest.mark.slow)])
def placement(request):
    return request.param


@pytest.fixture
def new_game(tmp_path, placement):
    """new_game(**settings) starts a player, and a host for it if the placement needs one."""
    with contextlib.ExitStack() as players:

        def start(**settings):
            where, grace = placement, ("--grace", settings.get("grace", 5))
            if placement == "remote":
                where = players.enter_context(running("host", tmp_path, *grace)).address
                settings |= GAME_SETTINGS
            elif placement == "namespaces":
                network = players.enter_context(two_machines())
                where = players.enter_context(network.running_host(tmp_path, *grace)).address
                settings |= network.game_settings
            game = Game(tmp_path, where, **settings)
            players.enter_context(game.player)
            return game

        yield start


@pytest.fixture
def game(new_game):
    return new_game()
