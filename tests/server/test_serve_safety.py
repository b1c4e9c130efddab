"""Who may use `tfue serve`, and what one client can cost the others."""

import asyncio
import json
import socket

import aiohttp
import psutil
import pytest

from tests.contract.game import PATIENCE
from tests.server.servers import TOKEN, running
from tests.server.visitor import asynchronous, until, visiting
from tfue.server.listening import MOST_UNADMITTED

HANDSHAKE = "/socket.io/?EIO=4&transport=websocket"


async def status_of_handshake(url, headers=None):
    async with aiohttp.ClientSession() as session:
        try:
            async with session.ws_connect(url, headers=headers):
                return 101
        except aiohttp.WSServerHandshakeError as refusal:
            return refusal.status


async def open_raw(session, server):
    """A client that reads only when it is told to."""
    link = await session.ws_connect(server.url + HANDSHAKE)
    await link.send_str("40")
    await link.send_str('421["startScript","sample"]')
    await acknowledgement(link, 1)
    return link


async def acknowledgement(link, id):
    while not (message := await link.receive_str(timeout=PATIENCE)).startswith(f"43{id}["):
        pass
    return json.loads(message.removeprefix(f"43{id}"))[0]


@asynchronous
async def test_another_origin_or_host_name_is_refused(shared_server):
    url, port = shared_server.url, shared_server.port
    for headers, status in [
        ({}, 101),
        ({"Origin": url}, 101),
        ({"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}, 101),
        ({"Origin": "https://evil.example"}, 403),
        ({"Origin": f"http://127.0.0.1:{port + 1}"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Origin": "http://evil.example", "X-Forwarded-Host": "evil.example"}, 403),
        ({"Host": f"evil.example:{port}", "Origin": f"http://evil.example:{port}"}, 403),
        ({"Host": "localhost.evil.example"}, 403),
    ]:
        assert await status_of_handshake(url + HANDSHAKE, headers) == status, headers
    async with aiohttp.ClientSession(url) as session:
        assert (await session.get("/")).status == 200
        assert (await session.get("/", headers={"Host": "evil.example"})).status == 403
        assert (await session.get("/..%2fsite.py")).status == 404


@pytest.mark.parametrize("arguments", [["--require-token"], ["--host", "0.0.0.0"]], ids=["asked", "open"])
@asynchronous
async def test_the_token_is_needed_when_asked_for_and_beyond_loopback(scripts, arguments):
    with running("serve", scripts.parent, *arguments) as server:
        for path, headers, status in [
            (HANDSHAKE, {}, 401),
            (f"{HANDSHAKE}&token=wröng", {}, 401),
            (f"{HANDSHAKE}&token={TOKEN}", {"Origin": "https://evil.example"}, 403),
            (f"{HANDSHAKE}&token={TOKEN}", {"Host": "gpu-box:8080"}, 101),
            (HANDSHAKE.replace("?", f"{TOKEN}/?"), {}, 101),
            (HANDSHAKE, {"Authorization": f"Bearer {TOKEN}"}, 101),
        ]:
            assert await status_of_handshake(server.url + path, headers) == status, path


@asynchronous
async def test_only_served_scripts_and_their_public_methods_can_be_reached(shared_server):
    outside = str(shared_server.scripts.parent / "outside.py")
    async with visiting(shared_server.url) as client:
        for function in ("_private", "__init__", "call_event", "kept.clear", "tf_component"):
            assert "no public function" in await client.refusal(function)
        for name in ("../outside", "..outside", outside, "this", "os", "tfue.runtime.console", "console", ""):
            assert "o script" in (await client.ask("startScript", name))["error"]
        assert "takes the name" in (await client.ask("startScript", "console\0play="))["error"]


@asynchronous
async def test_a_message_over_the_limit_is_refused_and_its_link_stays_up(scripts):
    with running("serve", scripts.parent, "--max-message", 1) as server:
        async with visiting(server.url) as client, visiting(server.url) as other:
            for value in ("x" * (3 << 20), bytes(3 << 20), [bytes(600_000)] * 2):
                assert "over the limit of 1 MiB" in await client.refusal("same", value)
            assert [await each.send("version") for each in (client, other)] == [1, 1]


@asynchronous
async def test_a_message_past_the_cut_off_is_refused_unread(shared_server):
    async with aiohttp.ClientSession() as session, visiting(shared_server.url) as other:
        link = await open_raw(session, shared_server)
        with link.get_extra_info("socket").dup() as connection:
            connection.sendall(b"\x82\xff" + (1 << 40).to_bytes(8) + bytes(100))  # The start of a frame of 1 TiB.
        assert (await link.receive(PATIENCE)).data == aiohttp.WSCloseCode.MESSAGE_TOO_BIG
        assert await other.send("version") == 1


@asynchronous
async def test_damaged_packets_end_nothing(shared_server):
    async with aiohttp.ClientSession() as session:
        link = await open_raw(session, shared_server)
        for damaged in ("42", "4x", "42{}", "4599-[]", "43"):
            await link.send_str(damaged)
        for id, damaged in enumerate(['["echo",', "[]", '["echo",' + "[" * 100_000], 2):
            await link.send_str(f"42{id}{damaged}")
            assert "not valid JSON" in (await acknowledgement(link, id))["error"]
        await link.send_str('429["sendInput",{"targetFunction":"version"}]')
        assert await acknowledgement(link, 9) == 1


@asynchronous
async def test_a_request_whose_attachments_are_amiss_is_answered(shared_server):
    place = '{"_placeholder":true,"num":0}'
    async with aiohttp.ClientSession() as session:
        link = await open_raw(session, shared_server)
        await link.send_str('450-2["echo",1]')
        assert await acknowledgement(link, 2) == {"echo": 1}
        await link.send_str(f'452-3["echo",{place}]')
        assert "announces 2 attachments" in (await acknowledgement(link, 3))["error"]
        await link.send_str(f'451-4["echo",{place}]')
        await link.send_str('42["echo",1]')
        assert "attachment was due" in (await acknowledgement(link, 4))["error"]
        await link.send_str(f'451-5["echo",{"[" * 900}{place}{"]" * 900}]')
        await link.send_bytes(b"1")
        assert "error" in await acknowledgement(link, 5)


@asynchronous
async def test_a_client_that_polls_may_post_many_packets_at_once(shared_server):
    async with aiohttp.ClientSession(shared_server.url) as session:
        address = "/socket.io/?EIO=4&transport=polling"
        address += "&sid=" + json.loads((await (await session.get(address)).text())[1:])["sid"]
        await session.post(address, data="\x1e".join(["40", *(f'42{id}["echo",0]' for id in range(40))]))
        heard = ""
        while "4339[" not in heard:
            heard += await (await session.get(address, raise_for_status=True)).text()
        assert heard.count('{"echo":0}') == 40


@asynchronous
async def test_a_full_queue_refuses_the_call_that_does_not_fit(shared_server):
    async with aiohttp.ClientSession() as session:
        link = await open_raw(session, shared_server)
        for _ in range(4096):
            await link.send_str('42["sendInput",{"targetFunction":"wait"}]')
        await link.send_str('422["sendInput",{"targetFunction":"version"}]')
        assert "is full" in (await acknowledgement(link, 2))["error"]


@asynchronous
async def test_a_client_that_does_not_read_holds_back_only_its_own_script(shared_server):
    process = psutil.Process(shared_server.process.pid)
    async with aiohttp.ClientSession() as session, visiting(shared_server.url) as other:
        link = await open_raw(session, shared_server)
        before = process.memory_info().rss
        await link.send_str('42["sendInput",{"targetFunction":"flood","inputData":"flooded"}]')
        await until((shared_server.scripts / "flooded-began").exists)
        for _ in range(1000):
            assert await other.send("version") == 1
        assert process.memory_info().rss - before < 30 << 20
    await until((shared_server.scripts / "flooded").exists)


@asynchronous
async def test_training_stops_when_its_client_vanishes(shared_server):
    async with aiohttp.ClientSession() as session:
        link = await open_raw(session, shared_server)
        await link.send_str('42["sendInput",{"targetFunction":"onBeginTraining"}]')
        await link.receive_str(timeout=PATIENCE)
    await until((shared_server.scripts / "stopped").exists)


@asynchronous
async def test_connections_that_say_nothing_make_room_for_clients(shared_server):
    async with visiting(shared_server.url) as client:
        silent = [socket.create_connection(("127.0.0.1", shared_server.port)) for _ in range(MOST_UNADMITTED + 1)]
        assert await asyncio.to_thread(silent[0].recv, 1) == b""
        async with visiting(shared_server.url) as newcomer:
            assert [await each.send("version") for each in (client, newcomer)] == [1, 1]
        for connection in silent:
            connection.close()
