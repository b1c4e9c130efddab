"""Atheris's entry to the Python parsers. The variable PARSER chooses one. Bad bytes may raise only TfueError."""

import contextlib
import io
import os
import socket
import sys

import atheris
import numpy as np

# Atheris gets no coverage through the loader of an editable install, so the plain one goes first.
sys.meta_path.sort(key=lambda finder: "editable" in type(finder).__module__)

with atheris.instrument_imports(include=["tfue"]):
    from tfue.errors import TfueError
    from tfue.protocol.frames import FrameReader, encode
    from tfue.protocol.tensors import decode_tensors
    from tfue.rl.uerl import UerlLink


def frames(stream):
    file = io.BytesIO(stream)
    reader = FrameReader(lambda buffer: file.readinto(buffer[: 1 + sum(stream[-1:])]), limit=1 << 20)
    again = b""
    with contextlib.suppress(EOFError, TfueError):
        while True:
            kind, flags, id, name, text, data = reader.read()
            again += encode(kind, id, name, text, data, flags)
            decode_tensors(data)
    assert stream.startswith(again)


class RecordedSocket:
    """Plays a game's bytes back, and swallows what is sent."""

    family = socket.AF_UNIX

    def __init__(self, stream):
        self.makefile = lambda _: io.BytesIO(stream)
        self.getpeername = lambda: ("", 0)
        self.fileno = lambda: 0
        self.settimeout = self.sendall = self.close = lambda *_: None


def uerl(stream):
    greeting, _, replies = stream.partition(b"\0")
    socket.create_connection = lambda *_: RecordedSocket(replies)
    link = UerlLink("fuzzed", RecordedSocket(greeting), None)
    with contextlib.suppress(TfueError):
        link.start(2)
        link.send_reset(np.full(link.layout.arenas, -1))
        for _ in range(4):
            link.receive()
            assert np.isfinite(link.batches[0].observations["obs"]).all()
            assert np.isfinite(link.batches[0].rewards).all()
            link.send_step()


atheris.Setup(sys.argv, {"frames": frames, "uerl": uerl}[os.environ["PARSER"]])
atheris.Fuzz()
