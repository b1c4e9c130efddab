"""Two machines, as network namespaces joined by a cable. Making them needs root, and iproute2."""

import contextlib
import secrets
import subprocess

from tests.server.servers import GAME_SETTINGS, running
from tfue.locations import player_program

ADDRESSES = {"host": "192.0.2.1", "game": "192.0.2.2"}


def ip(line):
    subprocess.run(["ip", *line.split()], check=True)


class Network:
    def __init__(self):
        self.names = {side: f"tfue-{side}-{secrets.token_hex(4)}" for side in ADDRESSES}
        self.game_settings = GAME_SETTINGS | {"command": [*self._inside("game"), player_program()]}

    def running_host(self, folder, *arguments):
        return running("host", folder, "--host", ADDRESSES["host"], *arguments, before=self._inside("host"))

    def set_cable(self, state):
        """While it is "down" packets vanish, and neither end is told."""
        ip(f"-n {self.names['host']} link set cable {state}")

    def _inside(self, side):
        return ["ip", "netns", "exec", self.names[side]]


@contextlib.contextmanager
def two_machines():
    network = Network()
    names = network.names
    with contextlib.ExitStack() as namespaces:
        for name in names.values():
            ip(f"netns add {name}")
            namespaces.callback(ip, f"netns delete {name}")
        ip(f"link add cable netns {names['host']} type veth peer name cable netns {names['game']}")
        for side, name in names.items():
            ip(f"-n {name} address add {ADDRESSES[side]}/24 dev cable")
            ip(f"-n {name} link set cable up")
        yield network
