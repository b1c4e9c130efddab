"""Installs over HTTP, from an index on loopback."""

import functools
import random
import socket
import sys
import threading
import venv
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.packages.workshop import build_wheel, version_in, write


@pytest.fixture
def index(workshop, monkeypatch):
    """The address of a server for the folder `served`, whose listings are a valid simple index."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=workshop.folder / "served")
    monkeypatch.delenv("PIP_NO_INDEX")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_pips_configured_index_is_used_and_downloads_show_their_sizes(workshop, index, monkeypatch):
    build_wheel(workshop.folder / "served/big", "big", "1.0", files={"big/data": random.Random(0).randbytes(3_000_000)})
    settings = write(
        workshop.folder / "pip.conf", f"[global]\nindex_url = {index}/absent\n[install]\nindex-url = {index}"
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(settings))
    workshop.manifest({"big": "latest"})
    answer = workshop.bootstrap()
    texts = [line.split("\t")[1] for line in answer.all("progress")]
    assert texts.index("Downloading big (3 MB)") < texts.index("Downloaded big: 3 of 3 MB")
    assert version_in(answer["python"], "big") == "1.0"
    assert "127.0.0.1" not in (workshop.project / "upymodule.lock").read_text()


def test_no_network_is_named_without_the_password(workshop, monkeypatch):
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.setenv("PIP_RETRIES", "0")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PIP_INDEX_URL", f"http://user:secret@127.0.0.1:{closed.getsockname()[1]}/simple")
        answer = workshop.bootstrap()
    assert "index cannot be reached" in answer["error"]
    assert "secret" not in str(answer.lines)


@pytest.mark.slow
def test_a_python_with_neither_uv_nor_pip_fetches_uv(workshop):
    program = Path(sys.executable).with_name("uv")
    workshop.wheel("uv", "1.0", files={"uv-1.0.data/scripts/uv": program.read_bytes()})
    venv.create(bare := workshop.folder / "bare", symlinks=True)
    answer = workshop.bootstrap(python=bare / "bin/python")
    assert "Fetching the installer" in str(answer.all("progress"))
    assert version_in(answer["python"], "tensorflow") == "2.18"
