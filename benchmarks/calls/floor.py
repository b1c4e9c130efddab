"""The least that Python can do with bytes from a socket: receive them and reply."""

import json
import os
import socket
import struct
import sys

if sys.platform == "linux":
    listener = socket.create_server(f"\0tfue-floor-{os.getpid()}", family=socket.AF_UNIX)
    print(f"@tfue-floor-{os.getpid()}", flush=True)
else:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"127.0.0.1:{listener.getsockname()[1]}", flush=True)

connection, _ = listener.accept()
while plan := connection.recv(24, socket.MSG_WAITALL):
    size, count, is_json = struct.unpack("<3Q", plan)
    buffer = bytearray(size)
    connection.sendall(b"ready")
    for _ in range(count):
        connection.recv_into(buffer, size, socket.MSG_WAITALL)
        if is_json:
            json.loads(buffer)
        connection.sendall(b'{"c":3.5}')
