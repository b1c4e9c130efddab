"""Launching games, coming and going, and games that die."""

import gc
import socket
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import tfue.rl
from tfue.errors import TfueError
from tfue.locations import player_program
from tfue.protocol.frames import FrameReader, Kind, encode
from tfue.protocol.handshake import Greeting
from tfue.protocol.token import find_token
from tfue.rl import GameLostError


def test_a_port_in_use_is_an_error_and_a_retry_works(running, closing):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        command = [player_program(), "world", "cartpole", f"-tfueport={port}"]
        result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert f"Cannot listen for a trainer on 127.0.0.1:{port}" in result.stderr
    assert closing(tfue.rl.make(running(*command).address)).reset()[0].shape == (4,)


def test_one_port_serves_fifty_trainers_in_turn_and_can_be_taken_again(running):
    world = running(player_program(), "world", "cartpole", "-TfuePort=0", "-TfueSeed=3")
    threading.Thread(target=world.stdout.read, daemon=True).start()  # On Windows its log would fill the pipe.
    starts = set()
    for _ in range(50):
        with tfue.rl.make(world.address) as env:
            starts.add(env.reset()[0].tobytes())
            assert env.game.get("gravity") == 9.8
            env.game.set("gravity", 1)
    assert len(starts) == 1
    with tfue.rl.make(world.address):
        world.kill()
        world.wait()
    port = world.address.rpartition(":")[2]
    assert running(player_program(), "world", "tag", f"-TfuePort={port}").address == world.address


def test_a_second_trainer_and_a_wrong_token_are_refused(running, closing):
    address = running(player_program(), "world", "cartpole", "-TfuePort=0").address
    with pytest.raises(TfueError, match="The token is wrong"):
        tfue.rl.make(address, token="guess")
    env = closing(tfue.rl.make(address))
    env.reset()
    with pytest.raises(TfueError, match="Another trainer is connected"):
        tfue.rl.make(address)
    assert env.step(0)[1] == 1


def test_strangers_and_malformed_requests_do_not_disturb_the_game(running, closing):
    address = running(player_program(), "world", "cartpole", "-TfuePort=0").address
    place = ("127.0.0.1", int(address.rpartition(":")[2]))
    closing(socket.create_connection(place))  # stays silent
    for greeting in (
        b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
        encode(Kind.LAYOUT),
        encode(Kind.HELLO, text=bytes(5000)),
    ):
        with socket.create_connection(place, 60) as stranger:
            stranger.sendall(greeting)
            assert FrameReader(stranger.recv_into).read().kind == Kind.REFUSAL
    with socket.create_connection(place, 60) as trainer:
        reader = FrameReader(trainer.recv_into)
        trainer.sendall((greeting := Greeting(find_token())).hello)
        greeting.complete(trainer.sendall, reader.read)
        for request, reply in [
            (encode(Kind.STEP), Kind.ERROR),
            (encode(Kind.LAYOUT), Kind.LAYOUT),
            (encode(Kind.STEP, data=b"short"), Kind.ERROR),
            (encode(Kind.RESET, data=b"odd"), Kind.ERROR),
            (encode(Kind.PROPERTY, name=b"state", data=bytes(8)), Kind.ERROR),
            (encode(Kind.PROPERTY, name=b"secret"), Kind.ERROR),
            (encode(Kind.RENDER, 9), Kind.ERROR),
        ]:
            trainer.sendall(request)
            assert reader.read().kind == reply
    assert closing(tfue.rl.make(address)).reset()[0].shape == (4,)


def test_a_trainer_killed_in_mid_step_can_come_back(scripted, running, closing):
    game = running(scripted, "counter", "1", "-TfuePort=0")
    script = "import sys, tfue.rl; e = tfue.rl.make(sys.argv[1], ticks_per_step=99999); e.reset(); "
    with subprocess.Popen([sys.executable, "-c", script + "e.game.set('sleep', 0.05); e.step(0)", game.address]) as one:
        assert game.stdout.readline() == "sleeping\n"
        one.kill()
    env = closing(tfue.rl.make(game.address))
    env.reset()
    assert env.step(0)[0]["calls"].tolist() == [1, 1, 0]


def test_a_dead_game_raises_and_never_yields_zeros(closing, launched):
    env = closing(tfue.rl.make_vec("cartpole", 4, games=2, timeout=None))
    env.reset()
    launched()[1].kill()
    for call in (lambda: [env.step(np.zeros(4, int)) for _ in range(100_000)], env.reset, env.render):
        with pytest.raises(GameLostError, match="cartpole"):
            call()


def test_a_game_that_dies_in_mid_step_raises(scripted, running):
    process = running(scripted, "counter", "1", "-TfuePort=0")
    with tfue.rl.connect(process.address, timeout=None) as game:
        game.reset()
        game.set("sleep", 1000)
        game.step_async({"agent": [[0]]})
        process.stdout.readline()
        process.kill()
        with pytest.raises(GameLostError, match="is gone"):
            game.step_wait()


@pytest.mark.parametrize("seconds", [0.3, pytest.param(10, marks=pytest.mark.slow)])
def test_a_slow_step_succeeds_and_is_counted_as_the_engines(scripted, closing, seconds):
    env = closing(tfue.rl.make(scripted, args=["counter", "1"]))
    env.reset(options={"properties": {"sleep": seconds}})
    time.sleep(0.1)
    assert env.step(0)[1] == 1
    timing = env.game.timing()
    assert timing.engine >= seconds
    assert timing.learner >= 0.1
    assert timing.transport > 0


def test_a_step_beyond_the_timeout_names_the_remedy(scripted, running, closing):
    env = closing(tfue.rl.make(running(scripted, "counter", "1", "-TfuePort=0").address, timeout=5))
    env.reset(options={"properties": {"sleep": 1000}})
    with pytest.raises(GameLostError, match=r"did not answer within 5 s.*raise `timeout`"):
        env.step(0)


def test_a_call_that_was_interrupted_is_never_taken_for_the_next(closing, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    env = closing(tfue.rl.make("cartpole"))
    env.reset()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(socket.socket, "recv_into", interrupt)
        env.step(0)
    with pytest.raises(GameLostError, match="an earlier call was interrupted"):
        env.reset()
    env.close()
    assert env.reset()[0].shape == (4,)


def test_sixty_four_agents_cost_one_request(closing, monkeypatch):
    env = closing(tfue.rl.make_vec("pendulum", 64))
    env.reset()
    sent = []
    sendall = socket.socket.sendall
    monkeypatch.setattr(socket.socket, "sendall", lambda self, data: sent.append(sendall(self, data)))
    assert env.step(env.action_space.sample())[0].shape == (64, 3)
    assert len(sent) == 1


def test_an_executable_is_launched_as_often_as_it_takes_and_cleaned_up(scripted, launched):
    first, second = (tfue.rl.make_vec(scripted, 5, args=["counter", "1", "two-arenas"]) for _ in range(2))
    games = launched()
    assert len(games) == 6
    assert {"-nullrhi", "-unattended"} <= set(games[0].cmdline())
    assert first.reset()[0]["ticks"].shape == second.reset()[0]["ticks"].shape == (5, 1)
    first.close()
    del second
    gc.collect()
    assert not any(game.is_running() for game in games)


def test_too_few_arenas_are_an_error(scripted, running, launched):
    with pytest.raises(TfueError, match="confirm with games=50"):
        tfue.rl.make_vec(scripted, 100, args=["counter", "1", "two-arenas"])
    assert not launched()
    with pytest.raises(TfueError, match=r"3 arenas are wanted, but .* offers only 2"):
        tfue.rl.make_vec(running(scripted, "counter", "1", "two-arenas", "-TfuePort=0").address, 3)


def test_a_game_that_never_connects_is_quoted_and_ended(launched):
    with pytest.raises(GameLostError, match=r"ended before it connected.*status is 3.*\nno such map"):
        tfue.rl.make(sys.executable, args=["-c", "print('no such map'); exit(3)"])
    with pytest.raises(GameLostError, match=r"did not connect within 0\.2 s"):
        tfue.rl.make(sys.executable, args=["-c", "import time; time.sleep(1000)"], timeout=0.2)
    assert not launched()


def test_no_game_at_the_address_says_how_to_start_one():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(GameLostError, match="Press Play in the editor"):
            tfue.rl.make(f"127.0.0.1:{unused.getsockname()[1]}")


def test_a_game_with_cameras_is_launched_with_graphics_or_fails(closing, launched):
    arguments = ["world", "collector"]
    assert closing(tfue.rl.make(player_program(), args=arguments)).reset()[0]["camera"].any()
    (game,) = launched()
    assert "-RenderOffScreen" in game.cmdline()
    with pytest.raises(TfueError, match="Agent collector in arena 0: its camera cannot render"):
        closing(tfue.rl.make(player_program(), args=arguments, graphics=False)).reset()
