"""Asks the system whose program is at the other end of a TCP connection within this machine."""

import contextlib
import ipaddress
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

Endpoint = tuple[ipaddress.IPv4Address | ipaddress.IPv6Address, int]

_ESTABLISHED = "01"


def is_same_user(peer_address: Sequence[Any], own_address: Sequence[Any]) -> bool:
    """The addresses are those of our socket. False too when the system does not say. It may take milliseconds."""
    wanted = _endpoint(*peer_address[:2]), _endpoint(*own_address[:2])
    connections = _connections_in_proc if sys.platform == "linux" else _connections_of_processes
    # No table is read in one piece, so an entry can be missed while others come and go.
    return any(wanted in connections() for _ in range(2))


def _endpoint(host: str | bytes, port: int) -> Endpoint:
    """Unreal's and Java's sockets may be IPv6 ones that reach an IPv4 address."""
    address = ipaddress.ip_address(host)
    return getattr(address, "ipv4_mapped", None) or address, port


def _connections_in_proc() -> Iterator[tuple[Endpoint, Endpoint]]:
    """This user's, each as its local and its remote end. Unlike a process's files, these tables include sshd's."""
    user = str(os.geteuid())
    for table in (Path("/proc/net/tcp"), Path("/proc/net/tcp6")):
        with contextlib.suppress(OSError), table.open() as lines:
            for line in lines:
                _, local, remote, state, _, _, _, owner, _, inode, *_ = line.split()
                if owner == user and state == _ESTABLISHED and inode != "0":  # One that nobody holds reads as root's.
                    yield _endpoint_in_proc(local), _endpoint_in_proc(remote)


def _endpoint_in_proc(text: str) -> Endpoint:
    host, port = text.split(":")
    words = (int(host[start : start + 8], 16) for start in range(0, len(host), 8))
    return _endpoint(b"".join(word.to_bytes(4, sys.byteorder) for word in words), int(port, 16))


def _connections_of_processes() -> Iterator[tuple[Endpoint, Endpoint]]:
    """Process by process, since macOS gives the whole table only to root."""
    import psutil

    user = psutil.Process().username()
    for pid in reversed(psutil.pids()):
        with contextlib.suppress(psutil.Error, OSError):
            if (process := psutil.Process(pid)).username() == user:
                for connection in process.net_connections("tcp"):
                    if connection.status == psutil.CONN_ESTABLISHED:
                        yield _endpoint(*connection.laddr), _endpoint(*connection.raddr)
