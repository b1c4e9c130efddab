import pytest

from tests.policy.game import Game
from tests.training.conftest import own_folders, tfue, use_quiz, write_config  # noqa: F401


@pytest.fixture
def game(native, tmp_path):
    return Game(native("PolicyGame"), tmp_path)
