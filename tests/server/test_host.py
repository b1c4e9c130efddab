"""What the remote placement has beyond the contract: tokens, lost links, and games that share a host."""

import contextlib
import json
import socket
import subprocess
import sys

import psutil
import pytest

from tests.abuse.resources import have_ended
from tests.contract.game import PATIENCE, Game, class_source, wait_until
from tests.server.network import two_machines
from tests.server.servers import GAME_SETTINGS, TOKEN, running
from tfue.protocol.frames import FrameReader, Kind, encode
from tfue.runtime import server
from tfue.server.listening import MOST_UNADMITTED

SCRIPT = """
    seen = []

    def onJsonInput(self, value):
        self.seen.append(value)
        return self.seen

    def onBeginTraining(self):
        self.callEvent("Started")
        wait_until(lambda: self.shouldStop)
        (HERE / "saved").write_text("weights")

    def hang(self):
        self.callEvent("Hanging")
        wait_until(lambda: False)

    def crash(self):
        os.write(2, b"last words\\n")
        os.abort()

    def pid(self):
        return os.getpid()
"""


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def host(stack, tmp_path):
    return stack.enter_context(running("host", tmp_path, "--grace", 1))


@pytest.fixture
def join(stack, tmp_path):
    def start(host, settings=GAME_SETTINGS):
        game = Game(tmp_path, host.address, **settings)
        stack.enter_context(game.player)
        return game

    return start


def test_a_game_with_no_python_and_no_scripts_plays_on_the_host(tmp_path, host):
    (tmp_path / "brain.py").write_text(class_source(SCRIPT))
    (phone := tmp_path / "phone").mkdir()
    command = ["play", "brain.py", "--no-train", "--input", "7", "--json", "--python", "no-such-python"]
    words = [sys.executable, "-m", "tfue", *command, "--placement", host.address]
    output = subprocess.check_output(words, cwd=phone, env=GAME_SETTINGS["environment"])
    assert {"event": "OnInputResults", "data": "[7]"} in map(json.loads, output.splitlines())


def test_a_port_past_65535_does_not_wrap_around(host, join):
    game = join(host)
    game.write_class(SCRIPT)
    game.begin(placement=f"127.0.0.1:{int(host.port) + 65536}")
    assert "a port is a number from 0 to 65535" in game.expect("OnError").data


def test_a_wrong_token_is_refused_and_starts_nothing(host, join):
    game = join(host)
    game.begin(token="a guess")
    assert "The token is wrong" in game.expect("OnError").data
    assert not host.runtimes()
    assert "a guess" not in host.output()


@pytest.mark.parametrize(
    ("hello", "cause"),
    [
        (
            b"TFU\x09" + encode(Kind.HELLO)[4:],
            "version 9 of tfue's protocol, and this end version",
        ),
        (b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", "does not speak tfue's protocol"),
        (encode(Kind.HELLO, text=bytes(5000))[:100], "over the limit"),
        (encode(Kind.OPEN), "does not follow tfue's handshake"),
    ],
    ids=["version", "http", "size", "no hello"],
)
def test_a_hello_that_cannot_be_served_gets_a_readable_refusal(host, hello, cause):
    with socket.create_connection(("127.0.0.1", host.port), PATIENCE) as connection:
        connection.sendall(hello)
        kind, _, _, _, text, _ = FrameReader(connection.recv_into).read()
    assert kind == Kind.REFUSAL
    assert cause in str(text, "utf-8")


def test_games_share_nothing_and_a_crash_costs_only_its_own(host, join):
    steady, crashing = join(host), join(host)
    first, second = steady.start(SCRIPT), crashing.start(SCRIPT)
    assert steady.ask(first, "a") == ["a"]
    assert crashing.ask(second, "b") == ["b"]
    listing = [word for child in psutil.Process(host.process.pid).children(True) for word in child.cmdline()]
    assert TOKEN not in " ".join(listing)

    second.call("crash")
    error = crashing.expect("OnError").data
    assert "died of signal" in error
    assert "last words" in error
    crashing.expect("OnSetupComplete")
    assert crashing.ask(second, "c") == ["c"]
    assert steady.ask(first, "d") == ["a", "d"]


def test_python_stays_loaded_between_a_games_plays(host, join):
    game = join(host)
    pid = game.call(script := game.start(SCRIPT), "pid")
    script.end_play()
    assert game.call(game.start(SCRIPT), "pid") == pid


def test_a_lost_link_fails_each_pending_call_once_and_reconnects(stack, tmp_path, host, join):
    game = join(host)
    script = game.start(SCRIPT)
    script.call("hang")
    script.send_json("1")
    game.expect("OnEvent")
    [runtime] = host.runtimes()
    host.process.kill()
    assert all("was lost" in game.expect("OnError").data for _ in range(2))
    wait_until(lambda: have_ended([runtime]))

    stack.enter_context(running("host", tmp_path, "--port", host.port))
    game.expect("OnSetupComplete")
    assert game.ask(script, 2) == [2]


def test_a_game_that_is_killed_leaves_no_process_even_if_its_script_never_stops(host, join):
    game = join(host)
    game.start(SCRIPT).call("hang")
    game.expect("OnEvent")
    game.player.process.kill()
    wait_until(lambda: not host.runtimes())


def test_stopping_the_host_lets_training_save(stack, tmp_path, join):
    host = stack.enter_context(running("host", tmp_path, "--grace", PATIENCE))
    game = join(host)
    game.start(SCRIPT, train=True)
    game.expect("OnEvent")
    host.process.terminate()
    assert host.process.wait(PATIENCE) == 0
    assert (game.scripts / "saved").read_text() == "weights"


def test_connections_that_say_nothing_make_room_for_a_game(stack, host, join):
    threads = psutil.Process(host.process.pid).num_threads()
    address = ("127.0.0.1", host.port)
    silent = [stack.enter_context(socket.create_connection(address, PATIENCE)) for _ in range(MOST_UNADMITTED + 1)]
    assert silent[0].recv(1) == b""
    assert psutil.Process(host.process.pid).num_threads() <= threads
    game = join(host)
    assert game.ask(game.start(SCRIPT), 1) == [1]


@pytest.mark.slow
def test_connections_that_say_nothing_cost_a_runtime_few_threads_and_are_dropped(stack, host, join):
    game = join(host)
    script = game.start(SCRIPT)
    [runtime] = host.runtimes()
    threads = runtime.num_threads()
    address = next(each.laddr for each in runtime.net_connections("unix") if each.laddr)
    silent = [stack.enter_context(socket.socket(socket.AF_UNIX)) for _ in range(2 * server.MOST_UNADMITTED)]
    for connection in silent:
        connection.connect(address.replace("@", "\0"))
    wait_until(lambda: runtime.num_threads() >= threads + server.MOST_UNADMITTED)
    assert game.ask(script, 1) == [1]
    assert runtime.num_threads() < threads + len(silent)
    assert silent[0].recv(1) == b""


@pytest.mark.slow
def test_a_cut_cable_is_noticed_at_both_ends_and_the_game_comes_back(stack, tmp_path, join):
    network = stack.enter_context(two_machines())
    host = stack.enter_context(network.running_host(tmp_path, "--grace", PATIENCE))
    game = join(host, network.game_settings)
    script = game.start(SCRIPT)
    script.begin_training()
    game.expect("OnEvent")
    network.set_cable("down")
    script.send_json("1")
    assert all("was lost" in game.expect("OnError").data for _ in ("training", "input"))
    wait_until(lambda: (game.scripts / "saved").exists() and not host.runtimes())

    network.set_cable("up")
    game.expect("OnSetupComplete")
    assert game.ask(script, 2) == [2]


def test_a_server_that_cannot_start_says_why(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, status, cause in [
            (["missing"], 2, "missing is not a folder"),
            (["--port", "70000"], 2, "--port is from"),
            (["--port", str(taken.getsockname()[1])], 1, "Cannot listen"),
            (["--port", "0", "--python", "no-such-python"], 1, "Cannot start no-such-python"),
        ]:
            words = [sys.executable, "-m", "tfue", "host", *arguments]
            done = subprocess.run(words, cwd=tmp_path, env=GAME_SETTINGS["environment"], capture_output=True, text=True)
            assert (done.returncode, done.stderr.count("\n")) == (status, 1), done.stderr
            assert cause in done.stderr
