"""Importing TensorFlow takes seconds, so the tests share one player for each placement."""

import contextlib
import functools
import json
import shutil
import textwrap
from pathlib import Path

import pytest

from tests.contract.game import HEADER, Game


class SharedGame(Game):
    def __init__(self, project, placement):
        super().__init__(project, placement)
        self.live = []
        for folder in ("scripts", "tf115"):
            shutil.copytree(Path(__file__).parent / folder, self.scripts, dirs_exist_ok=True)

    def begin(self, module="script", **options):
        self.live.append(super().begin(module, **options))
        return self.live[-1]

    def play(self, module, **options):
        component = self.begin(module, **options)
        self.expect("OnSetupComplete")
        return component

    def start(self, imports, body, module="script", **options):
        self.write(
            f"{module}.py", textwrap.dedent(imports) + "\n" + HEADER + textwrap.indent(textwrap.dedent(body), "    ")
        )
        return self.play(module, **options)

    def train(self, component):
        component.begin_training()
        return json.loads(self.expect("OnTrainingComplete").data)

    def end_play(self):
        while self.live:
            self.live.pop().end_play()
        self.logs.clear()


@pytest.fixture(scope="session")
def games(tmp_path_factory):
    with contextlib.ExitStack() as players:

        @functools.cache
        def game_for(placement):
            game = SharedGame(tmp_path_factory.mktemp(placement), placement)
            players.enter_context(game.player)
            return game

        yield game_for


@pytest.fixture
def placement():
    return "embedded"


@pytest.fixture
def game(games, placement):
    yield games(placement)
    games(placement).end_play()
