"""Starts the runtime: as the main script of a child of the core or of a server, or through `start_embedded`.

The core runs this file by path, so that the runtime is the plugin's own and not an installed copy.
"""

import contextlib
import faulthandler
import os
import subprocess
import sys
import threading
import traceback
from pathlib import Path
from typing import NoReturn

RUNTIME_FOLDER = Path(__file__).parent
PLUGIN_SCRIPTS = str(RUNTIME_FOLDER.parents[1])


def start_embedded(token: str) -> str:
    """Returns the address to connect to, or "!" and what went wrong."""
    try:
        sys.path.insert(0, PLUGIN_SCRIPTS)
        from tfue.runtime.process import prepare_process, protect_host_from_exit
        from tfue.runtime.server import Server

        prepare_process()
        protect_host_from_exit()
        return Server.start_local(token).address
    except BaseException:
        quoted = ascii("!" + traceback.format_exc(limit=0).strip())
        return quoted[1:-1]


def run_child(grace_milliseconds: str, served_folder: str = "") -> NoReturn:
    token = sys.stdin.buffer.readline().decode().strip()
    keeper = [sys.executable, "-I", "-S", str(RUNTIME_FOLDER / "keeper.py"), str(os.getpid()), grace_milliseconds]
    keepers_end, save_reports = os.pipe()
    subprocess.Popen(keeper, stdout=keepers_end, stderr=subprocess.DEVNULL)
    os.close(keepers_end)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # The host's pipe is the keeper's now.
    if sys.version_info >= (3, 14):  # Its C stack would push the script's own out of the error.
        faulthandler.enable(all_threads=False, c_stack=False)
    else:
        faulthandler.enable(all_threads=False)

    sys.path.insert(0, PLUGIN_SCRIPTS)
    from tfue.runtime import saves
    from tfue.runtime.process import prepare_process
    from tfue.runtime.server import Server

    def tell_keeper(is_saving: bool) -> None:
        with contextlib.suppress(OSError):  # Someone has killed it.
            os.write(save_reports, b"%d" % is_saving)

    saves.observers.append(tell_keeper)
    finished = threading.Event()
    prepare_process()
    server = Server.start_local(token, Path(served_folder) if served_folder else None, finished.set)
    os.write(1, f"tfue-address\t{server.address}\n".encode())
    finished.wait()
    os._exit(0)  # Finalising would wait for scripts' threads, or crash TensorFlow's.


if __name__ == "__main__":
    run_child(*sys.argv[1:])
