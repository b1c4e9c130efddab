"""A remote host, or the runtime in it, dies at a random moment: each call ends once, and the game comes back."""

import contextlib
import random
import time

import pytest

from tests.abuse.resources import family_of, have_ended, times
from tests.abuse.test_kills import CALLS, begin_busy_play
from tests.contract.game import Game, wait_until
from tests.server.servers import GAME_SETTINGS, running

pytestmark = [pytest.mark.slow, pytest.mark.timeout(7200)]


@pytest.mark.parametrize("victim", ["host", "runtime"])
def test_a_kill_on_the_remote_machine(tmp_path, victim):
    dice = random.Random(0)
    with contextlib.ExitStack() as stack:
        host = stack.enter_context(running("host", tmp_path, "--grace", 0))
        game = Game(tmp_path, host.address, **GAME_SETTINGS)
        stack.enter_context(game.player)
        for _ in range(times(3, 200)):
            script = begin_busy_play(game)
            game.expect("OnSetupComplete")
            time.sleep(dice.uniform(0, 0.1))
            [runtime] = host.runtimes()
            family = family_of(runtime.pid)
            (host.process if victim == "host" else runtime).kill()
            wait_until(lambda family=family: have_ended(family))
            if victim == "host":
                host = stack.enter_context(running("host", tmp_path, "--grace", 0, "--port", host.port))

            kinds = []
            while (kind := game.next().kind) != "OnSetupComplete":
                kinds.append(kind)
            # Each call ends once. If all had ended, the death is one more error.
            assert len(kinds) == max(CALLS, kinds.count("OnInputResults") + 1)
            assert game.ask(script, 1) == 1
            script.end_play()
