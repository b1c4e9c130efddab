"""A project, a user's folder and a folder of tiny wheels, all temporary, with no index behind them."""

import base64
import hashlib
import json
import os
import re
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest

from tfue.cli.main import main
from tfue.locations import plugin_folder, scripts_folder
from tfue.packages.requirement import canonical_name

BOOTSTRAP = scripts_folder(plugin_folder()) / "tfue" / "packages" / "bootstrap.py"


def write(file, content=""):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def record_line(path, content):
    content = content if isinstance(content, bytes) else content.encode()
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{path},sha256={digest},{len(content)}\n"


def build_wheel(folder, name, version, requires=(), code="", files=None, tag="py3-none-any"):
    """Its one module knows its version, and then runs `code`."""
    module = name.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
    entries = {
        f"{module.lower()}/__init__.py": f"__version__ = {version!r}\n{code}",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        **(files or {}),
    }
    entries[f"{info}/RECORD"] = "".join(map(record_line, entries, entries.values())) + f"{info}/RECORD,,\n"
    folder.mkdir(parents=True, exist_ok=True)
    wheel = folder / f"{module}-{version}-{tag}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, content in entries.items():
            archive.writestr(path, content)
            archive.getinfo(path).external_attr = 0o100755 << 16
    return wheel


class Answer(NamedTuple):
    """What the bootstrap told the core."""

    status: int
    lines: list[tuple[str, str]]

    @staticmethod
    def of(process):
        output = process.communicate(timeout=300)[0]
        lines = (re.sub(r"\\(.)", lambda escape: escape[1].replace("n", "\n"), line) for line in output.splitlines())
        return Answer(process.returncode, [tuple(line.split("\t", 1)) for line in lines])

    def all(self, key):
        return [line[1] for line in self.lines if line[0] == key]

    def __getitem__(self, key):
        assert len(self.all(key)) == 1, self.lines
        return self.all(key)[0]


class Workshop:
    def __init__(self, folder: Path, monkeypatch):
        self.folder, self.wheels, self.home = folder, folder / "wheels", folder / "home"
        self.stalled = folder / "stalled"  # exists once an install has come to the gate of `stall`
        self.project = folder / "Unreal Projects" / "Größe 猫"
        write(self.project / "Game.uproject", "{}")
        scripts_folder(self.project).mkdir(parents=True)
        for name in [name for name in os.environ if name.startswith(("PIP_", "UV_", "UE_ROOT"))]:
            monkeypatch.delenv(name)
        variables = {"TFUE_HOME": self.home, "UV_CACHE_DIR": folder / "cache", "UV_NO_CONFIG": 1}
        variables |= {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": 1, "PIP_FIND_LINKS": self.wheels}
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        # Stand-ins for the plugin's own packages, at the least versions that it takes.
        manifest = json.loads((scripts_folder(plugin_folder()) / "upymodule.json").read_bytes())
        for name, version in manifest["pythonModules"].items():
            self.wheel(name, version)

    def wheel(self, name, version, **options):
        return build_wheel(self.wheels, name, version, **options)

    def stall(self):
        """Offers a TensorFlow 3.0 whose import lasts until the returned file exists, which holds an install open."""
        gate = self.folder / "gate"
        arrive = f"import os, time\nopen({str(self.stalled)!r}, 'w').close()\n"
        self.wheel("tensorflow", "3.0", code=f"{arrive}while not os.path.exists({str(gate)!r}): time.sleep(0.02)")
        return gate

    def real_runtime(self):
        """Makes numpy and orjson lend the real ones, which the tests' own environment has, so that scripts run."""
        for name in ("numpy", "orjson"):
            real = Path(find_spec(name).origin).parent
            lend = (
                f"__path__[:] = [{str(real)!r}]\n__file__ = __path__[0] + '/__init__.py'\nexec(open(__file__).read())"
            )
            self.wheel(name, "90", code=lend)

    def manifest(self, modules, **more):
        content = {"name": "Game", "pythonModules": modules, **more}
        return write(self.project / "upymodule.json", json.dumps(content))

    def start(self, *options, python=sys.executable):
        command = [python, "-I", "-S", "-X", "utf8", BOOTSTRAP, "--project", self.project, *options]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")

    def bootstrap(self, *options, **more):
        return Answer.of(self.start(*options, **more))

    def environments(self):
        return sorted((self.home / "envs").glob("*"))

    def locked(self):
        (resolution,) = json.loads((self.project / "upymodule.lock").read_bytes())["targets"].values()
        return resolution["packages"]


def version_in(python, name):
    """Of the module that this interpreter imports. None if it has none."""
    code = f"import {canonical_name(name).replace('-', '_')} as module; print(module.__version__)"
    return subprocess.run([python, "-I", "-c", code], capture_output=True, text=True).stdout.strip() or None


@pytest.fixture
def workshop(tmp_path_factory, monkeypatch):
    return Workshop(tmp_path_factory.mktemp("w"), monkeypatch)  # short, or Windows' path limit earns a warning


@pytest.fixture
def tfue(capfd):
    """tfue(*arguments) runs the command here, and returns its status and all that it printed."""

    def run(*arguments):
        status = main([str(each) for each in arguments])
        return status, "".join(capfd.readouterr())

    return run
