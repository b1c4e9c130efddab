"""Runs `tfue host` or `tfue serve` as a user would, on a free port."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from tests.contract.game import PATIENCE, wait_until

TOKEN = "a-secret-for-tests"
GAME_SETTINGS = {"environment": os.environ | {"TFUE_TOKEN": TOKEN}}


class Server:
    def __init__(self, process, output):
        self.process = process
        self._output = output
        wait_until(lambda: self._find_address() or process.poll() is not None)
        assert self._find_address(), self.output()
        self.address = self._find_address()[1]
        self.port = int(self.address.rpartition(":")[2])
        self.url = f"http://127.0.0.1:{self.port}"

    def output(self):
        return self._output.read_text("utf-8")

    def runtimes(self):
        return psutil.Process(self.process.pid).children()

    def _find_address(self):
        return re.search(r" at (?:http://)?(\S+:\d+)/?\n", self.output())


@contextlib.contextmanager
def running(
    command, folder, *arguments, before=(), python=sys.executable, tfue=(sys.executable, "-Xutf8", "-m", "tfue")
):
    """Afterwards asserts that it printed neither the token nor a traceback of its own."""
    words = [*before, *tfue, command, folder, "--port", 0]
    words += [*(["--python", python] if python else []), *arguments]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        output = Path(scratch, "output")
        environment = os.environ | {"TFUE_TOKEN": TOKEN, "TFUE_HOME": scratch}
        with output.open("wb") as file:
            process = subprocess.Popen(list(map(str, words)), stdout=file, stderr=file, env=environment)
        try:
            yield (server := Server(process, output))
        finally:
            process.terminate()
            process.wait(PATIENCE)
        assert TOKEN not in server.output()
        assert not re.search(r'File ".*(tfue.server|asyncio|aiohttp|engineio|socketio).', server.output()), (
            server.output()
        )
