"""A real Ray cluster on this machine that talks to loopback only. The cluster tests use it too."""

import contextlib
import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

_ATTEMPTS = 3  # Ray gives a node a fixed 30 s to start, which a busy machine can miss


@dataclass
class Node:
    raylet: psutil.Process  # its workers and their games are below it
    home: Path  # its TFUE_HOME: nodes share no files


@dataclass
class LocalRay:
    address: str
    environment: dict[str, str]  # for whatever joins it
    root: psutil.Process
    nodes: list[Node]  # the head first


def kill_with_children(root: psutil.Process) -> None:
    for each in [root, *root.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            each.kill()


@contextlib.contextmanager
def local_ray(*cpus_of_nodes: int) -> Iterator[LocalRay]:
    # Not pytest's folder: the paths of Ray's sockets must be short.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder:
        # Without this file, the head asks the cloud's metadata service where it is, even with statistics off.
        Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
        environment = os.environ | {
            "HOME": folder,
            "RAY_TMPDIR": folder,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "off",  # no URL: the head would still report that statistics are off
            # On Linux too, this makes Ray use loopback and look for no other address. `ray start` then refuses to
            # add a second node, so Ray's test utilities do.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_worker_register_timeout_seconds": "600",
            "PYTHONDONTWRITEBYTECODE": "",  # or each of Ray's processes compiles Ray anew
        }
        command = [sys.executable, __file__, *map(str, cpus_of_nodes)]
        for _ in range(_ATTEMPTS):
            with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
                root = psutil.Process(process.pid)
                try:
                    if process.stdout and (line := process.stdout.readline()):
                        address, found = json.loads(line)
                        nodes = [Node(psutil.Process(pid), Path(home)) for pid, home in found]
                        yield LocalRay(address, environment, root, nodes)
                        return
                finally:
                    kill_with_children(root)
        raise RuntimeError("Ray did not start. Its errors are above.")


def _serve(cpus_of_nodes: list[int]) -> None:
    from ray.cluster_utils import Cluster

    cluster, nodes = Cluster(), []
    for number, cpus in enumerate(cpus_of_nodes):
        os.environ["TFUE_HOME"] = home = str(Path.home() / f"node{number}")
        node = cluster.add_node(
            num_cpus=cpus,
            node_ip_address="127.0.0.1",
            include_dashboard=False,
            no_monitor=True,
            dashboard_agent_listen_port=0,
            object_store_memory=400 << 20,
        )
        nodes.append((node.all_processes["raylet"][0].process.pid, home))
    print(json.dumps([cluster.address, nodes]), flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    _serve([int(each) for each in sys.argv[1:]])
