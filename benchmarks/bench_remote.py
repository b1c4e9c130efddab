"""A call to `tfue serve` through the JavaScript socket.io-client.

The reference is ml-remote-server, if ML_REMOTE_SERVER names a clone of it. The floor is python-socketio's own server
with a handler that answers at once.
"""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.figures import Figure, interleaved

CLIENTS = Path(__file__).parents[1] / "tests" / "server" / "clients"

SCRIPT = """
from mlpluginapi import MLPluginAPI

class Count(MLPluginAPI):
    def on_json_input(self, image):
        return {"count": len(image["pixels"])}

def get_api():
    return Count.get_instance()
"""

BARE_SERVER = """
import json, sys, socketio
from aiohttp import web

server, app = socketio.AsyncServer(), web.Application()
server.attach(app)
server.on("sendInput", lambda _, call: {"count": len(json.loads(call["inputData"])["pixels"])})

@server.on("startScript")
async def start(client, name):
    await server.emit("scriptStarted", name, to=client)

web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]))
"""

# Its own main would listen on every interface, at a fixed port.
OLD_SERVER = """
import sys, server
server.web.run_app(server.app, host="127.0.0.1", port=int(sys.argv[1]))
"""


def measure(scale: float) -> Iterator[Figure]:
    subprocess.run([shutil.which("npm") or "npm", "install", "--silent", "--no-package-lock"], cwd=CLIENTS, check=True)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        references = {"bare python-socketio": BARE_SERVER}
        if clone := os.environ.get("ML_REMOTE_SERVER"):
            shutil.copytree(clone, folder, dirs_exist_ok=True)
            references["ml-remote-server"] = OLD_SERVER
        (folder / "scripts").mkdir(exist_ok=True)
        (folder / "scripts" / "count.py").write_text(SCRIPT)
        commands = [["-m", "tfue", "serve", "--python", sys.executable, "--port"]]
        commands += [["-c", source] for source in references.values()]
        addresses = [stack.enter_context(_serving(folder, command)) for command in commands]
        client = stack.enter_context(
            subprocess.Popen(["node", CLIENTS / "timing.js"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )

        def timer(address: str, pixels: int, calls: int) -> Callable[[], float]:
            def microseconds() -> float:
                assert client.stdin and client.stdout
                print(address, pixels, max(1, round(calls * scale)), file=client.stdin, flush=True)
                return float(client.stdout.readline())

            return microseconds

        # The old server takes no message over 1 MB.
        for work, pixels, calls in (("Small Socket.IO call", 2, 500), ("128x128 JSON image over Socket.IO", 16384, 20)):
            ours, *others = interleaved(*(timer(address, pixels, calls) for address in addresses))
            for name, reference in zip(references, others, strict=True):
                target, met = (
                    ("at least 2x faster", 2 * ours <= reference) if name == "ml-remote-server" else ("", None)
                )
                yield Figure(work, ours, "µs", reference, name, target, met)


@contextlib.contextmanager
def _serving(folder: Path, arguments: list[str]) -> Iterator[str]:
    """Runs Python with these arguments and a free port."""
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    with subprocess.Popen([sys.executable, *arguments, str(port)], cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with contextlib.suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
