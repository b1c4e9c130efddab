"""The IDE's side of the Debug Adapter Protocol."""

import json
import re
import socket

from tests.contract.game import PATIENCE


def port_in(line):
    return int(re.search(r"attach at 127\.0\.0\.1:(\d+)", line)[1])


class Debugger:
    def __init__(self, port, script=None, lines=(), **configuration):
        """Attaches as VS Code does, with breakpoints on these lines."""
        self._socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self._stream = self._socket.makefile("rb")
        self._sequence, self._unread = 0, []
        self.ask("initialize", adapterID="debugpy", linesStartAt1=True, columnsStartAt1=True, pathFormat="path")
        attach = self._send("attach", {"connect": {"host": "127.0.0.1", "port": port}} | configuration)
        self._take(event="initialized")
        if script:
            self.ask("setBreakpoints", source={"path": str(script)}, breakpoints=[{"line": each} for each in lines])
        self.ask("configurationDone")
        assert self._take(request_seq=attach)["success"]

    def ask(self, command, **arguments):
        response = self._take(request_seq=self._send(command, arguments))
        assert response["success"], response
        return response.get("body")

    def stop(self):
        """Waits until a thread is paused, and returns the frames that the user sees."""
        self.thread = self._take(event="stopped")["body"]["threadId"]
        self.frames = self.ask("stackTrace", threadId=self.thread)["stackFrames"]
        return [frame["name"] for frame in self.frames]

    def evaluate(self, expression):
        return self.ask("evaluate", expression=expression, frameId=self.frames[0]["id"], context="watch")["result"]

    def go_on(self):
        self.ask("continue", threadId=self.thread)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stream.close()
        self._socket.close()

    def _send(self, command, arguments):
        self._sequence += 1
        body = json.dumps({"seq": self._sequence, "type": "request", "command": command, "arguments": arguments})
        self._socket.sendall(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        return self._sequence

    def _take(self, **wanted):
        while not (found := [each for each in self._unread if wanted.items() <= each.items()]):
            length = int(self._stream.readline().partition(b":")[2])
            self._stream.readline()
            self._unread.append(json.loads(self._stream.read(length)))
        self._unread.remove(found[0])
        return found[0]
