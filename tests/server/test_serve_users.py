"""`tfue serve` admits its own user's programs, and others only if they know the token."""

import contextlib
import hmac
import os
import socket
import sys

import aiohttp
import pytest

from tests.server.servers import TOKEN, running
from tests.server.test_serve_safety import HANDSHAKE, status_of_handshake
from tests.server.visitor import asynchronous
from tfue.server.web import peers

needs_root = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root can act as another user"
)


def socket_of_another_user():
    """Linux gives a socket to the user who made it."""
    os.seteuid(54321)
    try:
        return socket.socket()
    finally:
        os.seteuid(0)


def status_on(connection, server, path):
    with connection:
        connection.connect(("127.0.0.1", server.port))
        connection.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        return int(connection.recv(100).split()[1])


@needs_root
def test_another_user_needs_the_token(shared_server):
    path = "/socket.io/?EIO=4&transport=polling"
    assert status_on(socket.socket(), shared_server, path) == 200
    assert status_on(socket_of_another_user(), shared_server, path) == 401
    assert status_on(socket_of_another_user(), shared_server, f"{path}&token=wrong&ticket=") == 401
    assert status_on(socket_of_another_user(), shared_server, f"{path}&token={TOKEN}") == 200
    assert shared_server.output().count("A client was refused") == 1


@contextlib.contextmanager
def accepted(client, listening, dialled):
    """The addresses of the server's end."""
    with client, socket.create_server((listening, 0), family=family_of(listening)) as listener:
        client.connect((dialled, listener.getsockname()[1]))
        with listener.accept()[0] as connection:
            yield connection.getpeername(), connection.getsockname()


@pytest.mark.parametrize("platform", [sys.platform, "darwin"], ids=["native", "by-process"])
@pytest.mark.parametrize(
    ("listening", "dialled"), [("127.0.0.1", "127.0.0.1"), ("127.0.0.1", "::ffff:127.0.0.1"), ("::1", "::1")]
)
def test_a_connection_is_traced_to_its_user_only_while_it_is_open(monkeypatch, platform, listening, dialled):
    try:
        socket.create_server(("::1" if ":" in dialled else dialled, 0), family=family_of(dialled)).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    monkeypatch.setattr(peers, "sys", type("sys", (), {"platform": platform, "byteorder": sys.byteorder}))
    client = socket.socket(family_of(dialled))
    if ":" in dialled:
        client.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, False)
    with accepted(client, listening, dialled) as (peer, own):
        assert peers.is_same_user(peer, own)
        assert not peers.is_same_user(peer, ("127.0.0.2", own[1]))
        client.close()
        assert not peers.is_same_user(peer, own)


def family_of(host):
    return socket.AF_INET6 if ":" in host else socket.AF_INET


@asynchronous
async def test_a_client_can_prove_the_token_without_sending_it(scripts):
    def sign(role, token=TOKEN):
        return hmac.new(token.encode(), f"tfue-serve {role} {challenge} mine".encode(), "sha256").hexdigest()

    async def offer(proof):
        return await session.post("/login", params={"challenge": challenge, "nonce": "mine", "proof": proof})

    with running("serve", scripts.parent, "--require-token") as server:
        async with aiohttp.ClientSession(server.url) as session:
            challenge = (await (await session.get("/login")).json())["challenge"]
            assert (await offer(sign("client", "a guess"))).status == 403
            assert (await offer(sign("client"))).status == 403
            assert await status_of_handshake(f"{server.url}{HANDSHAKE}&ticket={sign('ticket')}") == 401

            challenge = (await (await session.get("/login")).json())["challenge"]
            assert await (await offer(sign("client"))).json() == {"proof": sign("server")}
            assert (await offer(sign("client"))).status == 403
            for role, status in [("client", 401), ("server", 401), ("ticket", 101), ("ticket", 401)]:
                assert await status_of_handshake(f"{server.url}{HANDSHAKE}&ticket={sign(role)}") == status
