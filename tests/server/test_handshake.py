"""No end of any link sends the token, or trusts an end that cannot prove that it knows it."""

import contextlib
import hmac
import socket
import threading

import pytest

import tfue.rl
from tests.contract.game import PATIENCE, Game
from tests.server.servers import TOKEN, running
from tfue.errors import TfueError
from tfue.protocol.frames import FrameReader, Kind, ProtocolError, encode
from tfue.protocol.handshake import Greeting

CHALLENGE = b"00ff"


@contextlib.contextmanager
def impostor():
    """Welcomes one client with that client's own proof. Gives its address, and the texts that it was sent."""
    texts = []

    def serve():
        with listener.accept()[0] as client:
            reader = FrameReader(client.recv_into)
            texts.append(bytes(reader.read().text))
            client.sendall(encode(Kind.CHALLENGE, text=CHALLENGE))
            texts.append(bytes(reader.read().text))
            client.sendall(encode(Kind.WELCOME, text=texts[-1]))
            texts.append(client.recv(1000))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=serve, daemon=True)).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", texts
        thread.join(PATIENCE)


def assert_only_a_proof_was_sent(texts, token):
    nonce, proof, rest = texts
    assert token.encode() not in nonce
    assert proof.decode() == hmac.new(token.encode(), b"client %b %b" % (nonce, CHALLENGE), "sha256").hexdigest()
    assert rest == b""


@pytest.mark.parametrize("token", ["größe", "k" * 64, "k" * 65, "k" * 119, "k" * 120])
def test_a_game_tells_an_impostor_nothing(tmp_path, token):
    with impostor() as (address, texts):
        game = Game(tmp_path, address)
        with game.player:
            script = game.begin(token=token)
            assert "does not know the token" in game.expect("OnError").data
            script.end_play()
    assert_only_a_proof_was_sent(texts, token)


def test_a_trainer_tells_an_impostor_nothing():
    with impostor() as (address, texts), pytest.raises(TfueError, match="does not know the token"):
        tfue.rl.make(address, token="lasting")
    assert_only_a_proof_was_sent(texts, "lasting")


def test_a_host_takes_no_proof_twice(tmp_path):
    greeting = Greeting(TOKEN, "gone/script")
    proof = None
    with running("host", tmp_path) as host:
        for refusal in ("The session has ended", "The token is wrong"):
            with socket.create_connection(("127.0.0.1", host.port), PATIENCE) as connection:
                reader = FrameReader(connection.recv_into)
                connection.sendall(greeting.hello)
                challenge = reader.read()
                connection.sendall(proof := proof or greeting.prove(challenge))
                with pytest.raises(ProtocolError, match=refusal):
                    greeting.check(reader.read())
