import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gymnasium.spaces import Box

import tfue.rl
from tests.rl.uerl_game import UerlGame, counting_reply
from tfue.errors import TfueError
from tfue.protocol.token import find_token


def after_reset(line):
    return lambda arena, steps, actions: line if steps else counting_reply(arena, steps, actions)


def test_a_single_game_gets_and_gives_full_precision(closing):
    env = closing(tfue.rl.make(closing(UerlGame()).address))
    assert (env.observation_space, env.action_space) == (Box(-np.inf, np.inf, (3,)), Box(-1, 1, (2,)))
    with pytest.warns(UserWarning, match="carries no seed"):
        env.reset(seed=1)
    seen, reward, terminated, *_ = env.step(np.array([0.00004, 0], np.float32))
    assert (*seen, reward, terminated) == pytest.approx((0, 1, 0.00004, -0.001, False))
    seen, _, terminated, truncated, _ = env.step([9, 0])
    assert (*seen, terminated, truncated) == (0, 2, 1, True, False)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("same_step", [[1, 1], [0, 2], [1, 0], [0, 1]]), ("next_step", [[1, 1], [2, 2], [0, 3], [1, 0]])],
)
def test_a_multi_game_resets_each_arena_by_itself(closing, mode, expected):
    env = closing(tfue.rl.make_vec(closing(UerlGame(arenas=3)).address, 2, autoreset_mode=mode))
    assert env.reset()[0][:, 0].tolist() == [0, 1]
    results = [env.step(np.zeros((2, 2))) for _ in expected]
    assert [seen[:, 1].tolist() for seen, *_ in results] == expected
    if mode == "same_step":
        assert results[1][4]["final_obs"][0].tolist() == [0, 2, 0]


@pytest.mark.parametrize(
    "line",
    [
        "OBS=1;2;3;REW=0.50;DONE=0\n",
        "OBS=1,2,3REW=0.50;DONE=0\n",
        " DONE=0;;NEW=yes;REW=0.5;OBS=1.0, 2.0, 3E0\r\n",
    ],
)
def test_replies_from_either_of_uerls_helper_libraries_are_read_whole(closing, line):
    greeting = "starting up\nCONFIG:ENV_TYPE=single;ACT=2;NEW=1;OBS=3;\r\n"
    env = closing(tfue.rl.make(closing(UerlGame(reply=after_reset(line), greeting=greeting)).address))
    env.reset()
    seen, *rest = env.step([0, 0])
    assert (seen.tolist(), *rest) == ([1, 2, 3], 0.5, False, False, {})


def test_a_game_can_mark_a_time_limit(closing):
    env = closing(tfue.rl.make(closing(UerlGame(reply=after_reset("OBS=1,2,3;REW=0;DONE=1;TRUNC=1\n"))).address))
    env.reset()
    assert env.step([0, 0])[2:4] == (False, True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("OBS=1,2;REW=0;DONE=0\n", "arena 0: its OBS has 2 values, but should have 3"),
        ("OBS=1,2,nan;REW=0;DONE=0\n", "arena 0: its OBS has a NaN"),
        ("OBS=1,2,3;REW=much;DONE=0\n", "arena 0: its REW is not numbers"),
        ("OBS=1,2,3;REW=0\n", "arena 0: its reply has no DONE="),
        ("", "is gone"),
    ],
)
def test_a_bad_reply_or_a_dead_game_raises(closing, line, cause):
    env = closing(tfue.rl.make(closing(UerlGame(reply=after_reset(line))).address))
    env.reset()
    with pytest.raises(TfueError, match=cause):
        env.step([0, 0])


@pytest.mark.parametrize(
    ("greeting", "cause"),
    [
        ("CONFIG:OBS=3;ACT=2;ENV_TYPE=RLBASE;\n", "USingleEnvBridge"),
        ("CONFIG:OBS=0;ACT=2;ENV_TYPE=SINGLE\n", "sizes that cannot be used"),
        ("hello\n" * 100, "neither tfue's protocol nor UERL's"),
    ],
)
def test_a_greeting_that_cannot_work_is_refused(closing, greeting, cause):
    with pytest.raises(TfueError, match=cause):
        tfue.rl.make(closing(UerlGame(greeting=greeting)).address)


@pytest.mark.parametrize("greeting", [b"", b"CONFIG:OBS=0;ACT=0;ENV_TYPE=SINGLE\n"], ids=["silent", "UERL"])
@pytest.mark.parametrize("client", ["make", "UE4Env"])
def test_whatever_listens_at_an_address_never_gets_the_token(greeting, client):
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:

        def listen():
            with listener.accept()[0] as caller:
                caller.sendall(greeting)
                return b"".join(iter(lambda: caller.recv(4096), b""))

        heard, port = pool.submit(listen), listener.getsockname()[1]
        with pytest.raises(TfueError):
            if client == "make":
                tfue.rl.make(f"127.0.0.1:{port}", timeout=0.3)
            else:
                tfue.rl.UE4Env("127.0.0.1", port, timeout=0.3).connect()
        assert heard.result() and find_token().encode() not in heard.result()
