"""What a script and a component may rely on, whatever the placement. Every test here runs on each."""

import contextlib

import pytest

from tests.contract.game import Game
from tests.server.network import two_machines
from tests.server.servers import GAME_SETTINGS, running

# The files in which a real network between two machines can differ from `remote` on loopback.
ACROSS_MACHINES = ("test_binary_values", "test_calls", "test_plays", "test_streams")


@pytest.fixture(params=["embedded", "process", "remote", pytest.param("namespaces", marks=pytest.mark.slow)])
def placement(request):
    if request.param == "namespaces" and request.path.stem not in ACROSS_MACHINES:
        pytest.skip("the remote placement covers it")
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
