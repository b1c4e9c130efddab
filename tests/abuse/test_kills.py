"""Processes that die at random moments: one clear error, no orphan, and the next start works."""

import random
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from tests.abuse.resources import family_of, have_ended, times
from tests.contract.game import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(7200)]

BUSY = """
    def onBeginTraining(self):
        while not self.shouldStop:
            sum(range(10_000))

    def onJsonInput(self, value):
        return value

    def onTensorInput(self, tensor):
        time.sleep(0.002)
        return self.tf_component.uobject.ShouldRetrain
"""
CALLS = 20


def begin_busy_play(game):
    game.write_class(BUSY)
    script = game.begin(train=True)
    for _ in range(CALLS):
        script.send_tensor(np.zeros(20_000))
    return script


def runtimes_of(game):
    try:
        return [
            each
            for each in family_of(game.player.process.pid)
            if each.cmdline()[3:4] and each.cmdline()[3].endswith("start.py")
        ]
    except psutil.NoSuchProcess:
        return []


@pytest.mark.parametrize("placement", ["process"])
def test_a_killed_child(game):
    dice = random.Random(0)
    for _ in range(times(8, 200)):
        script = begin_busy_play(game)
        wait_until(lambda: runtimes_of(game))
        time.sleep(dice.uniform(0, 0.6))
        family = family_of(game.player.process.pid)[1:]
        runtimes_of(game)[0].kill()

        script.ask_when_idle()
        events = []
        while (event := game.next()).kind != "Idle":
            events.append(event)
        errors = [event.data for event in events if event.kind == "OnError"]
        # Setup and each call end once. If all had ended, the death is one more error.
        assert errors
        assert len(events) == max(1 + CALLS, len(events) - len(errors) + 1)
        assert all("Python" in error for error in errors), errors
        script.end_play()
        wait_until(lambda family=family: have_ended(family))
    assert game.ask(game.start("def onJsonInput(self, value): return value"), 1) == 1


def test_a_killed_game(new_game):
    dice = random.Random(0)
    segments = set(Path("/dev/shm").glob("*tfue*"))
    for _ in range(times(6, 200)):
        game = new_game(grace=1)
        begin_busy_play(game)
        time.sleep(dice.uniform(0, 0.8))
        psutil.Process(game.player.process.pid).suspend()  # So that it starts nothing after we have looked.
        family = family_of(game.player.process.pid)
        game.player.process.kill()
        wait_until(lambda family=family: have_ended(family))
        with game.player:
            assert "The player died" in next(event for event in iter(game.next, None) if event.kind == "OnError").data
    assert set(Path("/dev/shm").glob("*tfue*")) <= segments
    game = new_game()
    assert game.ask(game.start("def onJsonInput(self, value): return value"), 1) == 1


def test_quitting_in_the_middle_of_fit(new_game):
    """The script ignores shouldStop, so TensorFlow's threads are at work as the host exits."""
    dice = random.Random(0)
    for _ in range(times(2, 100)):
        game = new_game(grace=0.05)
        game.start(
            """
            def onBeginTraining(self):
                import keras
                model = keras.Sequential([keras.Input((64,)), keras.layers.Dense(256), keras.layers.Dense(1)])
                model.compile("sgd", "mse")
                started = keras.callbacks.LambdaCallback(on_train_begin=lambda _: self.callEvent("Started"))
                model.fit(np.zeros((4096, 64)), np.zeros(4096), epochs=10**6, verbose=0, callbacks=[started])
            """,
            train=True,
        )
        game.expect("OnEvent")
        time.sleep(dice.uniform(0, 1))
        family = family_of(game.player.process.pid)
        game.quit()
        wait_until(lambda family=family: have_ended(family))
