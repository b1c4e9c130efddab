"""Streams, cancellations and batches under rough use: each call ends exactly once, and nothing piles up."""

import itertools
from collections import Counter

import numpy as np
import psutil
import pytest

from tests.abuse.resources import assert_flat, memory_of, times

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]

SCRIPT = """
    def endless(self):
        import tfue
        while True:
            yield [tfue.Tensor(np.zeros(10_000)), b"x" * 100]

    async def endless_async(self):
        while True:
            yield "x" * 1000

    def fails(self):
        yield 1
        raise ValueError

    def short(self):
        yield 1

    def pid(self):
        return os.getpid()
"""
BATCHED = """
    import tfue

    @tfue.batched
    def onTensorInput(self, rows):
        return rows[: len(rows) - int(rows[0, 0])]
"""


@pytest.fixture(autouse=True)
def freed_memory_is_returned(monkeypatch):
    """Or glibc keeps the largest backlog that a stream ever had, which depends on luck, and would pass for a leak."""
    monkeypatch.setenv("MALLOC_MMAP_THRESHOLD_", str(32 << 10))


def outcomes(game, count):
    """The events that end so many calls. No call ends twice, or is heard of after its end."""
    ended = {}
    while len(ended) < count:
        event = game.next()
        assert (event.component, event.call) not in ended
        if event.kind != "OnPartialResult":
            ended[event.component, event.call] = event.kind
    return Counter(ended.values())


def test_streams_that_fail_or_are_cancelled_at_any_moment(game):
    scripts = [game.start(SCRIPT) for _ in range(2)]

    def four_hundred_calls():
        for script in scripts * 50:
            for function in ("endless", "endless_async", "fails", "short"):
                script.call(function)
            ended = Counter(game.next().kind for _ in range(np.random.randint(12)))
            ended.pop("OnPartialResult", None)
            script.cancel()
            assert (ended + outcomes(game, 4 - ended.total()))["OnCancelled"] >= 2
            game.settle(script)

    np.random.seed(0)
    assert_flat(game, four_hundred_calls, times(5, 250), tolerance=16 << 20, counts_shared_memory=False)


def test_an_endless_stream_waits_for_a_slow_game(new_game):
    game = new_game(frame_rate=2)
    script = game.start("def onJsonInput(self, _):\n    while True: yield 'x' * 10_000")
    script.send_json("0")
    memory = []
    for _ in range(times(6, 200)):  # Each of these takes a frame, in which the script could make gigabytes.
        [game.expect("OnPartialResult") for _ in range(1024)]
        memory.append(memory_of(game))
    assert max(memory) < 250 << 20
    script.cancel()
    assert outcomes(game, 1) == {"OnCancelled": 1}


def test_plays_that_end_in_mid_stream(game):
    game.write_class(SCRIPT)

    def ten_plays():
        for function in ["endless", "endless_async"] * 5:
            script = game.begin()
            script.call(function)
            while (event := game.next()).component != script.id or event.kind != "OnPartialResult":
                assert event.kind in ("OnPartialResult", "OnSetupComplete")
            script.end_play()
        script = game.begin()  # It waits for the others to finish.
        while game.next().component != script.id:
            pass
        script.end_play()

    assert_flat(game, ten_plays, times(5, 100), tolerance=32 << 20, counts_shared_memory=False)
    assert "has not stopped" not in game.log_text()


@pytest.mark.parametrize("placement", ["process"])
def test_a_child_that_is_killed_in_mid_stream(game):
    for count in itertools.islice(itertools.cycle([1, 30, 900]), times(3, 200)):
        script = game.start(SCRIPT)
        child = psutil.Process(int(game.call(script, "pid")))
        script.call("endless")
        script.call("endless_async")
        [game.expect("OnPartialResult") for _ in range(count)]
        child.kill()
        assert outcomes(game, 2) == {"OnError": 2}
        game.settle(script)
        script.end_play()


def test_batches_whose_results_are_sometimes_too_short(game):
    game.write_class(BATCHED)
    scripts = [game.begin() for _ in range(300)]
    assert outcomes(game, 300) == {"OnSetupComplete": 300}

    def ten_frames():
        for missing, kind in [(0, "OnInputResults"), (1, "OnError")] * 5:
            with game.player.one_frame():
                [script.send_tensor(np.full(32, missing, np.float32)) for script in scripts]
            assert outcomes(game, 300) == {kind: 300}

    assert_flat(game, ten_frames, times(6, 330))
