"""Many calls, plays and components: each call is answered once and in order, and nothing piles up."""

import numpy as np
import pytest

from tests.abuse.resources import assert_flat, memory_of, times

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]

ECHO = """
    ballast = bytearray(b"x" * 100_000)

    def onJsonInput(self, value):
        return value

    def onTensorInput(self, tensor):
        return tensor[0]

    def onBeginTraining(self):
        wait_until(lambda: self.shouldStop)
"""


def test_calls(game):
    script = game.start(ECHO)

    def ten_thousand_calls():
        for number in range(9_900):
            script.send_json(str(number))
        assert [game.result() for _ in range(9_900)] == list(range(9_900))
        for number in range(100):
            script.send_tensor(np.full(20_000, number, np.int32))
            assert game.result() == number

    assert_flat(game, ten_thousand_calls, times(8, 100))
    assert memory_of(game) < 80 << 20


def test_plays(game):
    game.write_class(ECHO)

    def ten_plays():
        for number in range(10):
            script = game.begin(train=True)
            game.expect("OnSetupComplete")
            script.send_tensor(np.full(20_000, number, np.int32))
            assert game.result() == number
            script.end_play()

    assert_flat(game, ten_plays, times(12, 100))


def test_two_hundred_components_at_once(game):
    game.write_class(ECHO)

    def play():
        scripts = [game.begin() for _ in range(200)]
        for number in range(5):
            for script in scripts:
                script.send_json(str(number))
        heard = {script.id: [] for script in scripts}
        for event in (game.next() for _ in range(200 * 6)):
            heard[event.component].append(event.data or event.kind)
        assert all(events == ["OnSetupComplete", *"01234"] for events in heard.values())
        for script in scripts:
            script.end_play()
        game.start(ECHO).end_play()  # It waits for the others to finish.

    # The allocator keeps more or less of 400 read buffers, as the threads happen to overlap.
    assert_flat(game, play, times(5, 20), tolerance=32 << 20)
