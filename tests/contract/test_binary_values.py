"""Tensors, pictures, sounds and bytes beside the JSON, and typed calls."""

import json

import numpy as np

from tfue.protocol.tensors import ELEMENT_TYPES


def test_results_partial_results_and_events_carry_binary_values(game):
    script = game.start("""
        def onJsonInput(self, _):
            import tfue
            value = {
                "ids": [tfue.Tensor(np.array([2**62 + 1]))],
                "mask": tfue.Picture(np.eye(300, dtype=bool)),
                "voice": tfue.Sound(np.full(50_000, 16384, np.int16), 22050),
                "raw": b"\\0\\xff",
                "plain": np.arange(2),
            }
            self.callEvent("All", value)
            yield value
            return value
    """)
    script.send_json("null")
    for kind in ("OnEvent", "OnPartialResult", "OnInputResults"):
        event = game.expect(kind)
        assert json.loads(event.data) == {
            "ids": [{"$tensor": 0, "dtype": "int64", "shape": [1]}],
            "mask": {"$picture": 1, "width": 300, "height": 300, "channels": 1},
            "voice": {"$sound": 2, "sampleRate": 22050, "frames": 50_000, "channels": 1},
            "raw": {"$bytes": 3, "size": 2},
            "plain": [0, 1],
        }
        ids, mask, voice, raw = event.attachments
        assert ids.tolist() == [2**62 + 1]
        np.testing.assert_array_equal(mask[..., 0], np.eye(300, dtype=np.uint8) * 255, strict=True)
        np.testing.assert_array_equal(voice, np.full((50_000, 1), 0.5, np.float32), strict=True)
        assert raw.tobytes() == b"\0\xff"


def test_a_flood_of_large_values_arrives_whole(game):
    script = game.start("""
        def onJsonInput(self, _):
            import tfue
            reused = np.empty(1 << 19, np.int32)
            for number in range(100):
                reused[:] = number
                yield [tfue.Tensor(reused[: 10_000 * (1 + number % 50)]), tfue.Tensor(reused[::-1])]
    """)
    script.send_json("null")
    for number in range(100):
        assert all((each == number).all() for each in game.expect("OnPartialResult").attachments)


def test_a_typed_function_gets_named_arguments_and_tensors_of_any_type(game):
    script = game.start("""
        def double(self, n: int):
            return n * 2

        def pick(self, left, right, side: str = "left"):
            return {"left": left, "right": right}[side]
    """)
    assert game.call(script, "double", "21") == game.call(script, "double", '{"n": 21}') == "42"
    script.call("double", '"21"')
    assert "in double: the argument n must be a whole number, but it is a string" in game.expect("OnError").data
    for dtype in ELEMENT_TYPES:
        tensors = {"right": np.arange(60_000).astype(dtype).reshape(3, -1), "left": np.zeros((0, 2), dtype)}
        script.call("pick", '{"side": "right"}', tensors=tensors, wants_tensor=True)
        np.testing.assert_array_equal(game.expect("OnTensorResult").tensor, tensors["right"], strict=True)
