from tests.contract.conftest import game, new_game

__all__ = ["game", "new_game"]
