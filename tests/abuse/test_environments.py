"""Games and trainers that die at random moments, and long training."""

import random
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest

import tfue.rl
from tests.abuse.resources import have_ended, times
from tests.contract.game import wait_until
from tests.rl.conftest import launched, own_home, running
from tfue.locations import player_program

__all__ = ["launched", "own_home", "running"]

pytestmark = [pytest.mark.slow, pytest.mark.timeout(7200)]

TRAINER = """
import sys, tfue.rl
env = tfue.rl.make_vec(sys.argv[1], 64)
env.reset(options={"properties": {"speed": 1}})
print(flush=True)
while True:
    env.step(env.action_space.sample())
"""


def test_a_killed_game_raises_and_leaves_nothing(launched):
    dice = random.Random(0)
    for _ in range(times(8, 200)):
        with tfue.rl.connect("collector", 64, games=2) as game:
            threading.Timer(dice.uniform(0, 0.1), dice.choice(launched()).kill).start()
            with pytest.raises(tfue.rl.GameLostError, match="is gone"):
                batches = game.reset()
                while True:
                    assert batches["agent"].observations["camera"].any(axis=(1, 2, 3)).all()
                    batches = game.step({"agent": np.zeros((64, 3))})
        assert not launched()


def test_a_killed_trainer_frees_a_running_game_and_ends_a_launched_one(running):
    dice = random.Random(0)
    address = running(player_program(), "world", "collector", "-TfuePort=0", "-TfueArenas=64").address
    for target in [address, "collector"] * times(3, 100):
        with subprocess.Popen([sys.executable, "-c", TRAINER, target], stdout=subprocess.PIPE) as trainer:
            assert trainer.stdout.readline()
            games = psutil.Process(trainer.pid).children()
            time.sleep(dice.uniform(0, 0.1))
            trainer.kill()
        wait_until(lambda games=games: have_ended(games))
        with tfue.rl.make(address) as env:
            assert env.game.get("speed") == 4.5
            assert env.reset()[0]["camera"].any()


def test_memory_is_flat_over_many_steps(launched):
    steps = times(50_000, 1_000_000)
    with tfue.rl.connect("cartpole", 4) as game:
        game.reset(0)
        sizes = []
        for count in (steps // 10, steps):
            for _ in range(count):
                game.step({"agent": np.ones((4, 1))})
            sizes.append(np.array([each.memory_info().rss for each in (psutil.Process(), *launched())]))
    print(f"The trainer and the game grew by {(sizes[1] - sizes[0]) >> 10} KiB")
    assert max(sizes[1] - sizes[0]) < 1 << 20
