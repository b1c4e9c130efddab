"""Streams, cancelling, typed arguments and binary values over Socket.IO."""

import asyncio

import numpy as np
import pytest

from tests.contract.game import class_source
from tests.server.servers import running
from tests.server.visitor import asynchronous, until, visiting

SCRIPT = """
    import tfue

    def count(self, start: int, step: int = 1):
        try:
            while True:
                yield start
                start += step
                time.sleep(0.005)
        finally:
            self.callEvent("Closed")

    def scale(self, values, by: int):
        import tfue
        self.callEvent("Raw", b"\\0\\1")
        yield tfue.Picture(np.zeros((1, 2), np.uint8))
        return {"scaled": tfue.Tensor(values * by)}

    @tfue.batched
    def onJsonInput(self, rows):
        return rows + len(rows)

    def onSaveModel(self, name):
        time.sleep(5)
        (HERE / name).touch()

    def many(self, count: int):
        return [b"x"] * count

    def onTensorInput(self, tensor):
        return [tensor.dtype.name, tensor]

    def has(self, name):
        return (HERE / name).exists()
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "sample.py").write_text(class_source(SCRIPT))
    # Shorter than the save, but long enough for a busy Python to say that it is saving.
    with running("serve", folder, "--grace", 3) as started:
        yield started


@asynchronous
async def test_streams_are_told_apart_and_cancelled_by_their_ids(server):
    async with visiting(server.url) as client:
        requests = [{"targetFunction": "count", "inputData": {"start": each}, "id": each} for each in (0, 1000)]
        first, second = (asyncio.create_task(client.ask("sendInput", each)) for each in requests)
        await until(lambda: len(client.heard["partialResult"]) > 6)
        assert await client.send("onJsonInput", [1, 2]) == [2, 3]
        assert await client.ask("cancel", 0) == 1
        assert await first == {"error": "The call was cancelled.", "cancelled": True}
        assert (await client.next("customEvent"))["event"] == "Closed"
        assert not second.done()
        assert [await client.ask("cancel") for _ in range(2)] == [1, 0]
        assert (await second)["cancelled"]
        for start in (0, 1000):
            numbers = [each["data"] for each in client.heard["partialResult"] if each["id"] == start]
            assert numbers == list(range(start, start + len(numbers)))
        assert "the argument start must be a whole number" in await client.refusal("count", {"start": "0"})


@asynchronous
async def test_named_tensors_go_in_and_binary_values_come_out(server):
    values = np.array([2**60 + 1], np.int64)
    tensors = {"values": {"dtype": "int64", "shape": [1], "data": values.tobytes()}}
    async with visiting(server.url) as client:
        result = await client.ask("sendInput", {"targetFunction": "scale", "inputData": {"by": 2}, "tensors": tensors})
        assert result == {"scaled": {"$tensor": 0, "dtype": "int64", "shape": [1], "data": (values * 2).tobytes()}}
        assert (await client.next("customEvent"))["data"] == {"$bytes": 0, "size": 2, "data": b"\0\1"}
        picture = {"$picture": 0, "width": 2, "height": 1, "channels": 1, "data": b"\0\0"}
        assert await client.next("partialResult") == {"id": None, "data": picture}
        assert [each.get("data") or each["base64"] for each in await client.send("many", 11)] == [b"x"] * 10 + ["eA=="]
        assert await client.send("onTensorInput", [2**60 + 1]) == ["int64", [2**60 + 1]]
        assert await client.send("onTensorInput", [3]) == ["float32", [3]]


@asynchronous
async def test_the_next_script_waits_for_a_save_that_outlasts_the_grace_period(server):
    async with visiting(server.url) as client:
        await client.socket.emit("sendInput", {"targetFunction": "onSaveModel", "inputData": "saved"})
        await client.ask("startScript", "sample")
        assert await client.send("has", "saved") is True
