"""Installs over HTTP, from an index on loopback."""

import base64
import functools
import random
import shutil
import socket
import subprocess
import sys
import sysconfig
import threading
import venv
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.packages.workshop import build_wheel, version_in, write
from tfue.packages.index import Indexes
from tfue.packages.programs import fetch_uv
from tfue.packages.report import Report
from tfue.packages.target import this_machine
from tfue.packages.tested import known_good_versions


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        login = f"Basic {base64.b64encode(b'team:s3cret!').decode()}"
        if self.path.startswith("/locked") and self.headers["Authorization"] != login:
            self.send_error(401)
        else:
            super().do_GET()


@pytest.fixture
def index(workshop, monkeypatch):
    """The address of a server for the folder `served`, whose listings are a valid simple index."""
    handler = functools.partial(Handler, directory=workshop.folder / "served")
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


def offer(workshop, index, name, version):
    folder = workshop.folder / "served" / index / name
    return build_wheel(folder, name, version, code=f"__version__ += ' from {index}'")


def require(workshop, text):
    return write(workshop.project / "Content/Scripts/requirements.txt", text)


@pytest.mark.parametrize("has_store", [False, True])
@pytest.mark.parametrize("source", ["--extra-index-url {}/own", "-i {}/own", "-f ../../../../served/own/six"])
def test_the_projects_own_package_is_never_replaced_by_a_public_one(
    workshop, index, tfue, monkeypatch, source, has_store
):
    tested = known_good_versions(this_machine())["six"]
    for place, version in [("own", "1.0"), ("public", "1.0"), ("public", tested), ("public", "99"), ("store", "2")]:
        offer(workshop, place, "six", version)
    offer(workshop, "public", "other", "2.0")
    offer(workshop, "store", "other", "1.0")
    monkeypatch.setenv("PIP_INDEX_URL", f"{index}/public")
    extras = [f"{index}/public"] * source.startswith("-i") + [(workshop.folder / "served/store").as_uri()] * has_store
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", " ".join(extras))
    require(workshop, f"{source.format(index)}\nsix\nother")
    python = workshop.bootstrap()["python"]
    assert (version_in(python, "six"), version_in(python, "other")) == ("1.0 from own", "2.0 from public")
    assert tfue("pip", "install", "--project", workshop.project, "six>=2")[0] == 1


def test_an_extra_index_in_pips_settings_comes_before_the_public_one(workshop, index, monkeypatch):
    for place, name, version in [("own", "a", "1"), ("public", "a", "9"), ("own", "b", "1"), ("public", "b", "2")]:
        offer(workshop, place, name, version)
    monkeypatch.delenv("UV_NO_CONFIG")
    monkeypatch.setenv("PIP_INDEX_URL", f"{index}/public")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{index}/own")
    require(workshop, "a\nb>=2")
    python = workshop.bootstrap()["python"]
    assert (version_in(python, "a"), version_in(python, "b")) == ("1 from own", "2 from public")


def test_a_password_in_a_variable_is_used_and_never_saved(workshop, index, tfue, monkeypatch):
    offer(workshop, "locked", "mine", "1.0")
    offer(workshop, "public", "mine", "1.0")
    wheel = offer(workshop, "locked", "direct", "1.0")
    monkeypatch.setenv("PIP_INDEX_URL", f"{index}/public")
    monkeypatch.setenv("PASSWORD", "s3cret!")
    locked = index.replace("//", "//team:${PASSWORD}@") + "/locked"
    arguments = ["mine", f"{locked}/direct/{wheel.name}", "--extra-index-url", locked]
    status, output = tfue("pip", "install", "--project", workshop.project, *arguments)
    assert status == 0, output
    python = workshop.bootstrap()["python"]
    assert version_in(python, "mine") == version_in(python, "direct") == "1.0 from locked"
    assert "s3cret" not in output + tfue("pip", "plan", workshop.project)[1]
    files = [file for folder in (workshop.project, workshop.home) for file in folder.rglob("*.*") if file.is_file()]
    assert not [file for file in files if b"s3cret" in file.read_bytes()]

    # A teammate who lacks the password gets an error, and not the public package of the locked version.
    assert tfue("pip", "uninstall", "--project", workshop.project, "direct")[0] == 0
    monkeypatch.delenv("PASSWORD")
    shutil.rmtree(workshop.home)
    shutil.rmtree(workshop.folder / "cache")
    assert "PASSWORD is not set" in workshop.bootstrap()["error"]


def test_a_variable_in_a_requirement_counts_at_each_play(workshop, monkeypatch):
    require(workshop, "six==${SIX}  # ${IGNORED}")
    assert workshop.bootstrap()["error"].endswith("The environment variable SIX is not set.")
    for version in ("1.0", "2.0"):
        workshop.wheel("six", version)
        monkeypatch.setenv("SIX", version)
        assert version_in(workshop.bootstrap()["python"], "six") == version


def test_pip_fetches_the_tested_uv_with_no_password_on_its_command_line(workshop, index, monkeypatch):
    tested = known_good_versions(this_machine())["uv"]
    for version in (tested, "99"):
        files = {f"uv-{version}.data/scripts/uv{sysconfig.get_config_var('EXE')}": version}
        build_wheel(workshop.folder / "served/locked/uv", "uv", version, files=files)
    commands, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda command, **more: commands.append(command) or start(command, **more))
    workshop.home.mkdir()
    indexes = Indexes([("index-url", index.replace("//", "//team:s3cret!@") + "/locked")])
    assert fetch_uv(Report(), indexes.pip_variables()).status == 0
    assert [file.read_text() for file in workshop.home.iterdir()] == [tested]
    assert "pip" in str(commands)
    assert "s3cret" not in str(commands)


@pytest.mark.slow
def test_a_python_with_neither_uv_nor_pip_fetches_uv(workshop):
    program = Path(sys.executable).with_name("uv")
    workshop.wheel("uv", "1.0", files={"uv-1.0.data/scripts/uv": program.read_bytes()})
    venv.create(bare := workshop.folder / "bare", symlinks=True)
    answer = workshop.bootstrap(python=bare / "bin/python")
    assert "Fetching the installer" in str(answer.all("progress"))
    assert version_in(answer["python"], "tensorflow") == "2.18"


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("source", ["--extra-index-url {}/own", "-f ../../../../served/own/six"])
def test_naming_an_index_displaces_a_locked_package(workshop, index, monkeypatch, source, version):
    offer(workshop, "public", "six", "2.0")
    offer(workshop, "own", "six", version)
    monkeypatch.setenv("PIP_INDEX_URL", f"{index}/public")
    for text, expected in [("six", "2.0 from public"), (f"{source.format(index)}\nsix", f"{version} from own")]:
        require(workshop, text)
        assert version_in(workshop.bootstrap()["python"], "six") == expected


def test_projects_with_other_indexes_share_no_environment(workshop, index, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"{index}/public")
    for place, text in [("own", f"--extra-index-url {index}/own\nsix"), ("public", "six")]:
        offer(workshop, place, "six", "1.0")
        workshop.project = workshop.folder / place
        require(workshop, text)
        assert version_in(workshop.bootstrap()["python"], "six") == f"1.0 from {place}"


@pytest.mark.parametrize("line", ["../../Wheels/six-1.0-py3-none-any.whl", "-f ../../Wheels\nsix"])
def test_a_rebuilt_wheel_is_installed_at_the_next_play(workshop, line):
    require(workshop, line)
    for build in ("first", "second"):
        build_wheel(workshop.project / "Wheels", "six", "1.0", code=f"__version__ = {build!r}")
        assert version_in(workshop.bootstrap()["python"], "six") == build
    assert not workshop.bootstrap().all("progress")


def test_a_rebuilt_source_folder_stays_rebuilt(workshop, tfue):
    source = workshop.folder / "my-tools"
    write(source / "pyproject.toml", '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]')
    copying = "import glob, shutil\ndef build_wheel(folder, *_, **__):\n    [name] = glob.glob('*.whl')\n"
    write(source / "backend.py", copying + "    shutil.copy(name, folder)\n    return name")
    require(workshop, line := f"my-tools @ {source.as_uri()}")
    build_wheel(source, "my-tools", "1.0", code="__version__ = 'first'")
    assert version_in(workshop.bootstrap()["python"], "my_tools") == "first"

    build_wheel(source, "my-tools", "1.0", code="__version__ = 'second'")
    shipped = write(workshop.project / "Binaries/Win64/Python/tfue-shipped.json", '{"inputs": "as before"}')
    assert tfue("pip", "--project", workshop.project, "sync", "--rebuild")[0] == 0
    assert "as before" not in shipped.read_text()
    workshop.wheel("six", "1.0")
    require(workshop, f"{line}\nsix")
    assert version_in(workshop.bootstrap()["python"], "my_tools") == "second"


@pytest.mark.parametrize("is_pinned", [False, True])
@pytest.mark.parametrize("is_local", [False, True])
def test_another_pythons_wheel_in_an_extra_index_hides_nothing(workshop, index, monkeypatch, is_local, is_pinned):
    tested = known_good_versions(this_machine())["six"]
    wheel = build_wheel(workshop.folder / "served/store/six", "six", tested, tag="cp39-cp39-win_arm64")
    write(wheel.with_name("index.html"), f'<a href="{wheel.name}">{wheel.name}</a>')
    for version in (tested, "99"):
        offer(workshop, "public", "six", version)
    monkeypatch.setenv("PIP_INDEX_URL", f"{index}/public")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", wheel.parents[1].as_uri() if is_local else f"{index}/store")
    require(workshop, f"six=={tested}" if is_pinned else "six")
    assert version_in(workshop.bootstrap()["python"], "six") == f"{tested} from public"
    shutil.rmtree(workshop.home / "envs")  # as for a teammate, who has only the lock
    assert version_in(workshop.bootstrap()["python"], "six") == f"{tested} from public"


def test_a_wrong_password_is_the_headline(workshop, index):
    require(workshop, f"-i {index.replace('//', '//team:wrong@')}/locked\nsix")
    assert workshop.bootstrap()["error"].startswith("A package index refused the login (401")
