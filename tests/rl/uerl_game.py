"""A stand-in for a game built with UE Reinforcement Learning's plugin, written from its protocol."""

import contextlib
import socket
import threading


def counting_reply(arena, steps, actions):
    """Observes its arena, its steps and its first action. Arena n ends after n + 2 steps."""
    return f"OBS={arena},{steps},{actions[0]};REW=-0.001;DONE={int(steps >= arena + 2)};ENV={arena}\n"


class UerlGame:
    def __init__(self, arenas=1, reply=counting_reply, greeting=None):
        kind = "SINGLE" if arenas == 1 else f"MULTI;ENV_COUNT={arenas}"
        self.greeting = greeting or f"CONFIG:OBS=3;ACT=2;ENV_TYPE={kind}\n"
        self.arenas, self.reply = arenas, reply
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with contextlib.suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self):
        with contextlib.suppress(OSError), self.listener.accept()[0] as admin:
            admin.sendall(self.greeting.encode())
            # As the real bridge, it answers no one until all have come.
            sockets = [self.listener.accept()[0] for _ in range(self.arenas)]
            for arena, each in enumerate(sockets):
                threading.Thread(target=self._serve, args=(arena, each), daemon=True).start()

    def _serve(self, arena, connection):
        steps = 0
        with contextlib.suppress(OSError), connection, connection.makefile() as requests:
            for request in requests:
                actions = request.strip().removeprefix("ACT=").split(",")
                steps, actions = (0, ["0"]) if actions == ["RESET"] else (steps + 1, actions)
                if not (reply := self.reply(arena, steps, actions)):
                    return
                connection.sendall(reply.encode())
