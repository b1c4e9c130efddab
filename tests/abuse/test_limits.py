"""Scripts and callers that overdo it. The game goes on, in bounded memory, and every loss is an error."""

import json
import subprocess
import sys

import numpy as np
import psutil
import pytest

from tests.abuse.resources import family_of, memory_of

pytestmark = pytest.mark.slow

MEBIBYTE = 1 << 20


@pytest.mark.parametrize(
    "huge",
    [
        "'x' * (1 << 30)",
        "{'image': np.zeros(1 << 28, np.float32)}",
        "[np.broadcast_to(np.float32(0), (1 << 38,))]",
        "[[0] * 1000] * 1_000_000",
        "__import__('functools').reduce(lambda half, _: [half, half], range(60), [0])",
        "{'steps': range(1 << 40)}",
        "__import__('dataclasses').make_dataclass('Reply', ['image'])(np.zeros(1 << 28, np.float32))",
        "[0] * 100 + [[[0] * 1000] * 1_000_000]",
        "['\\0' * (100 << 20)]",  # Only writing it shows that each character takes six.
    ],
)
def test_a_huge_result_or_event_is_refused_under_a_cap_on_memory_and_time(game, huge):
    script = game.start(f"""
        def onJsonInput(self, _):
            return {huge}

        def event(self):
            self.callEvent("Huge", {huge})
    """)
    for process in family_of(game.player.process.pid):
        process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 1536 * MEBIBYTE,) * 2)
        process.rlimit(psutil.RLIMIT_CPU, (30, 30))
    script.send_json("0")
    assert "over the limit of 536870912" in game.expect("OnError").data
    script.call("event")
    assert "over the limit of 536870912" in game.expect("OnError").data
    game.settle(script)


def test_a_large_array_below_the_limit_is_encoded_in_memory_like_its_texts():
    program = """if True:
        import numpy as np, psutil
        from tfue.protocol.values import to_json
        column = np.zeros((25_000_000, 1), np.uint8)
        process = psutil.Process()
        process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 300_000_000,) * 2)
        print(len(to_json([column])))
    """
    assert int(subprocess.check_output([sys.executable, "-c", program])) == 100_000_003


def test_a_huge_tensor_is_refused(game):
    script = game.start("""
        def onTensorInput(self, _):
            return np.broadcast_to(np.float32(0), (1 << 38,))
    """)
    script.send_tensor(np.zeros(1), wants_tensor=True)
    assert "over the limit of 536870912" in game.expect("OnError").data
    script.send_tensor(np.zeros(1))
    assert "over the limit of 536870912" in game.expect("OnError").data
    game.settle(script)


def test_a_result_whose_first_item_is_large_is_not_taken_for_a_huge_one(game):
    script = game.start("""
        def onJsonInput(self, _):
            return ["x" * (1 << 20), *range(100_000)]
    """)
    assert game.ask(script)[1:] == list(range(100_000))


def test_a_flood_of_events_and_logs_is_held_back_and_other_scripts_are_served(new_game):
    game = new_game(frame_rate=5)  # The script can send far more than the game takes.
    flood = game.start("""
        def onBeginTraining(self):
            self.sent = 0
            while not self.shouldStop:
                self.callEvent("Flood", "x" * 1000)
                print("y" * 1000)
                self.sent += 1
            return {"sent": self.sent}
    """)
    other = game.start("def onJsonInput(self, _): pass", "other")
    before = memory_of(game)
    flood.begin_training()
    heard = [game.expect("OnEvent").kind for _ in range(1000)]
    other.send_json("0")
    heard += iter(lambda: game.next().kind, "OnInputResults")
    assert memory_of(game) < before + 64 * MEBIBYTE

    flood.stop_training()
    while (event := game.next()).kind == "OnEvent":
        heard.append(event.kind)
    assert json.loads(event.data)["sent"] == len(heard)


def test_a_flood_while_the_game_waits_ends_the_wait(game):
    script = game.start(
        """
        def flood(self):
            while not self.shouldStop:
                self.callEvent("Flood")
        """,
        timeout=600,
    )
    script.call("flood", game_waits=True)
    while (event := game.next()).kind == "OnEvent":
        pass
    assert "sent over 100000 events while the game waited" in event.data


def test_a_flood_of_run_on_gt_is_refused(game):
    script = game.start("""
        def flood(self):
            while True:
                ue.run_on_gt(int)
    """)
    script.call("flood")
    assert "16384 calls waiting" in game.expect("OnError").data
    game.settle(script)


def test_a_script_that_loops_for_ever_costs_only_its_own_queue(new_game):
    game = new_game(grace=0.1)
    stuck = game.start("""
        def onTensorInput(self, _):
            while True:
                pass
    """)
    other = game.start("def onJsonInput(self, _): pass", "other")
    frame = np.zeros(32 * MEBIBYTE, np.uint8)
    for _ in range(26):  # The queue takes 15.
        stuck.send_tensor(frame)
    assert "queue of script is full" in game.expect("OnError").data
    other.send_json("0")
    assert set(iter(lambda: game.next().kind, "OnInputResults")) == {"OnError"}
    game.quit()


def test_slices_and_tensors_of_a_thousand_camera_frames_stay_whole(game):
    script = game.start("""
        def onTensorInput(self, frame):
            import tensorflow as tf
            kept = self.stored.setdefault("kept", [])
            kept.append([lambda: frame[10:20, ::2], lambda: tf.convert_to_tensor(frame)][len(kept) % 2]())

        def check(self):
            return all(np.all(np.asarray(each) == index % 251) for index, each in enumerate(self.stored["kept"]))
    """)
    for index in range(1000):
        script.send_tensor(np.full((240, 320, 4), index % 251, np.uint8))
        game.result()
    assert game.call(script, "check") == "True"
