"""ml-remote-server's protocol, and what `tfue serve` adds to it."""

import asyncio

import numpy as np
import pytest

from tests.contract.game import class_source
from tests.server.servers import running
from tests.server.visitor import asynchronous, until, visiting


@pytest.mark.parametrize("transports", [["websocket"], ["polling", "websocket"]], ids="+".join)
@asynchronous
async def test_json_input_takes_both_spellings_and_a_string_or_a_value(shared_server, transports):
    async with visiting(shared_server.url, transports=transports) as client:
        assert await client.next("scriptStarted") == "sample"
        assert await client.send("onJsonInput", '{"a": "größe"}') == {"got": {"a": "größe"}}
        assert await client.send("on_json_input", {"a": [1, 2.5]}) == {"got": {"a": [1, 2.5]}}
        assert await client.send("on_json_input", {}) == {"got": {}}
        assert await client.send("on_json_input", {"bytes": b"\1\2"}) == {"got": {"bytes": [1, 2]}}
        assert await client.send("on_json_input", [float("nan")]) == {"got": [None]}


@asynchronous
async def test_float_replies_are_wrapped_as_send_raw_input_needs(shared_server):
    async with visiting(shared_server.url) as client:
        assert await client.send("onFloatArrayInput", [10, 100, 1000]) == {"inputData": [9, 8, 7]}
        assert await client.send("on_float_array_input", [0.1, 2]) == {"inputData": [0.2, 4]}
        assert await client.send("on_float_array_input", []) == {"inputData": []}
        assert await client.send("same", [1.5]) == {"inputData": [1.5]}


@asynchronous
async def test_functions_and_events_keep_their_values_types(shared_server):
    async with visiting(shared_server.url) as client:
        for value in ("", "7", 7, 0, 2.5, True, None, ["a"], {"a": {"b": []}}):
            assert await client.send("same", value) == value
            await client.send("keep", value)
            assert await client.next("customEvent") == {"event": "Kept", "data": value, "useJson": False}
        assert await client.send("version", {}) == 1
        assert await client.send("on_save_model", "a") == "saved a"
        await client.send("shout", "from a thread")
        assert await client.next("log") == "Warning: from a thread"


@asynchronous
async def test_attachments_carry_tensors_both_ways(shared_server):
    tensor = np.arange(6, dtype=np.int16).reshape(3, 2)
    attached = {"dtype": "int16", "shape": [3.0, 2], "data": tensor.tobytes()}
    async with visiting(shared_server.url) as client:
        assert await client.send("onTensorInput", attached) == attached | {"data": tensor[::-1].tobytes()}
        assert await client.send("same", attached) == attached
        assert await client.send("onTensorInput", b"\1" * 200) == {"shape": [200], "sum": 200}
        assert await client.send("onFloatArrayInput", np.float32([10, 100, 1000]).tobytes()) == [9, 8, 7]


@pytest.mark.parametrize("count", [10, 11, 1000])
@asynchronous
async def test_a_request_may_have_any_number_of_attachments(shared_server, count):
    numbers = [[index % 256] for index in range(count)]
    async with visiting(shared_server.url) as client:
        assert await client.send("same", list(map(bytes, numbers))) == numbers


@asynchronous
async def test_every_fault_is_acknowledged_with_its_cause_and_the_script_goes_on(shared_server):
    async with visiting(shared_server.url, script=None) as client:
        assert "startScript first" in await client.refusal("same")
        assert "startScript first" in await client.next("log")
        await client.ask("startScript", "sample")
        for function, value, cause in [
            ("fail", "", "KeyError: 'missing'\nTraceback"),
            ("nope", "", 'no public function "nope"'),
            ("owner", "", "no property Owner"),
            ("x" * 70_000, "", "at most 65535 bytes"),
            ("onJsonInput", "{'a'", "not valid JSON"),
            ("onJsonInput", ["\ud800"], "cannot be passed on"),
            ("onFloatArrayInput", "1", "array of numbers"),
            ("onFloatArrayInput", [[1], 2], "array of numbers"),
            ("onSaveModel", 1, "as a string"),
            ("onTensorInput", {"data": b"abc", "dtype": "object"}, "dtype is one of"),
            ("onTensorInput", {"data": b"abc", "shape": [-3]}, "whole numbers"),
            ("onTensorInput", {"data": b"abc", "shape": [2, 2]}, "has 4 bytes, but 3 were sent"),
        ]:
            assert cause in await client.refusal(function, value)
            assert cause in await client.next("log")
        for event in ("sendInput", "startScript", "disconnect", "stopServer", "chatMessage"):
            assert "error" in await client.ask(event, 5)
        assert await client.send("version") == 1


@asynchronous
async def test_a_script_that_cannot_load_is_not_reported_as_started(shared_server):
    async with visiting(shared_server.url, script=None) as client:
        assert "SyntaxError" in (await client.ask("startScript", "broken"))["error"]
        assert (await client.next("scriptError"))["hook"] == "load"
        assert "SyntaxError" in await client.refusal("same")
        assert not client.heard["scriptStarted"]


@pytest.mark.parametrize("stop", ["stopTraining", "stopScript", "sendInput"])
@asynchronous
async def test_training_reports_progress_answers_inputs_and_stops(shared_server, stop):
    async with visiting(shared_server.url) as client:
        training = asyncio.create_task(client.send("on_begin_training"))
        assert await client.next("trainingProgress") == {"progress": 0.25, "loss": 1}
        assert await client.send("version") == 1
        await client.ask(stop, {"targetFunction": "stopTraining"})
        assert (await training)["steps"] == (await client.next("trainingComplete"))["steps"] == 3


@asynchronous
async def test_the_old_debugging_events_work(shared_server):
    async with visiting(shared_server.url, script=None) as client, visiting(shared_server.url, script=None) as other:
        assert await client.ask("echo", [1]) == {"echo": [1]}
        await client.ask("chatMessage", "/r sample")
        assert await client.ask("chatMessage", "/i") == {"got": {"a": 1, "b": 2}}
        assert await client.ask("chatMessage", "/f same word") == "word"
        await client.ask("chatMessage", "hello")
        assert await other.next("chatMessage") == f"{client.socket.get_sid()[:4]}:hello"


@asynchronous
async def test_edits_show_at_the_next_start_while_other_clients_go_on(scripts):
    with running("serve", scripts.parent) as server:
        async with visiting(server.url) as steady, visiting(server.url) as editor:
            (scripts / "helper.py").write_text("VERSION = 22")
            await editor.ask("startScript", "sample")
            assert [await each.send("version") for each in (steady, editor)] == [1, 22]
            broken, sample = await editor.ask("listScripts")
            assert (broken["name"], sample["summary"]) == ("broken", "Shows what a script can do.")
            assert sample["functions"][:2] == ["same", "version"]


@asynchronous
async def test_a_script_can_import_its_package_by_name(scripts):
    (scripts / "absolute.py").write_text("from scripts.sample import get_api")
    with running("serve", scripts.parent) as server:
        async with visiting(server.url, "absolute") as client:
            assert await client.send("version") == 1


@asynchronous
async def test_a_script_trains_at_its_start_and_its_next_start_waits_for_its_save(shared_server):
    body = """
        def onSetup(self):
            self.callEvent("Found", (HERE / "weights").exists())

        def onBeginTraining(self):
            self.reportProgress(0)
            wait_until(lambda: self.shouldStop)
            time.sleep(0.3)
            (HERE / "weights").touch()
    """
    (shared_server.scripts / "saver.py").write_text(class_source(body))
    async with visiting(shared_server.url, "saver") as client:
        await client.next("trainingProgress")
        await client.ask("startScript", "saver")
        assert [event["data"] for event in client.heard["customEvent"]] == [False, True]
        assert not client.heard["trainingComplete"]


@asynchronous
async def test_after_a_native_crash_pending_calls_fail_and_the_next_call_works(scripts):
    with running("serve", scripts.parent) as server:
        async with visiting(server.url) as client, visiting(server.url) as other:
            hanging = asyncio.create_task(other.refusal("hang"))
            await other.next("customEvent")
            assert "died of signal" in await client.refusal("crash")
            assert "died of signal" in await hanging
            assert [await each.send("version") for each in (client, other)] == [1, 1]


@asynchronous
async def test_a_script_that_never_stops_is_reported_and_ends_with_its_process(scripts):
    with running("serve", scripts.parent, "--grace", 0.2) as server:
        async with visiting(server.url) as steady:
            pid = await steady.send("pid")
            async with visiting(server.url) as client:
                await client.socket.emit("sendInput", {"targetFunction": "hang"})
                await client.next("customEvent")
            await until(lambda: "in hang" in server.output())
            async with visiting(server.url) as newcomer:
                assert await newcomer.send("pid") != await steady.send("pid") == pid
        await until(lambda: pid not in [runtime.pid for runtime in server.runtimes()])
