"""Encodes frames and cuts a stream into them. Core/Link/Frame.h is the other side."""

import struct
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import NamedTuple

from tfue.errors import TfueError

VERSION = 2
MAGIC = b"TFU" + bytes([VERSION])
HEADER = struct.Struct("<4sBBHQII")  # magic, kind, flags, name size, id, text size, data size
MAX_FRAME_SIZE = 512 << 20
MAX_NAME_SIZE = 65535

# On a script's connection, the bits of an id above these are a component's number.
CALL_BITS = 40
CALL_MASK = (1 << CALL_BITS) - 1

_HEADER_SIZE = HEADER.size
_USUAL_BUFFER_SIZE = 64 << 10
_LARGEST_KEPT_BUFFER = 32 << 20


class Kind(IntEnum):
    HELLO = 1
    WELCOME = 2
    REFUSAL = 3
    CHALLENGE = 4
    PROOF = 5

    OPEN = 10
    JSON_INPUT = 11
    TEXTURE_INPUT = 12
    TENSOR_INPUT = 13
    FLOAT_ARRAY_INPUT = 14
    AUDIO_INPUT = 15
    FUNCTION = 16
    TRAIN = 17
    SAVE = 18
    LOAD = 19
    BATCH = 20
    UTTERANCE = 25
    TICK = 26
    SCENE_EVENT = 27
    DESCRIBE = 29

    STOP = 30
    END = 31
    CANCEL = 32
    INSPECT = 33
    WAKE = 34
    SCENE_REPLY = 35
    SHARE = 36

    ANSWER = 40
    ERROR = 41
    SKIPPED = 42
    EVENT = 43
    PROGRESS = 44
    LOG = 45
    SCENE_REQUEST = 47
    WAKE_REQUEST = 48
    PARTIAL = 49
    CANCELLED = 50
    FINISHED = 51
    SAVING = 52
    BATCHED = 53
    BATCH_ANSWER = 54
    PAUSED = 59

    PLAYER = 60

    LAYOUT = 64
    RESET = 65
    STEP = 66
    STATE = 67
    ENDINGS = 68
    PROPERTY = 69
    RENDER = 70


# Flags of an input or a function call.
WANTS_TENSOR = 1
WANTS_TENSOR_IF_ARRAY = 2
TAKES_VALUES = 4  # A function's argument and result are JSON or a tensor, not a string.
FROM_MICROPHONE = 8  # Skipped if the script has only the other audio hook, or returns None.

# Flags of an event.
USES_JSON = 1
WAS_NO_STRING = 2

Bytes = bytes | memoryview

_new_tuple = tuple.__new__  # Makes a Frame in half the time of its own constructor, which shows in a small call.


class Frame(NamedTuple):
    """One message. From a FrameReader, its name, text and data are views of the reader's buffer."""

    kind: int
    flags: int = 0
    id: int = 0
    name: Bytes = b""
    text: Bytes = b""
    data: Bytes = b""

    def copy(self) -> "Frame":
        """One that stays valid after the reader's next read."""
        kind, flags, id, name, text, data = self
        return _new_tuple(Frame, (kind, flags, id, bytes(name), bytes(text), bytes(data)))


class ProtocolError(TfueError):
    """A frame cannot be sent, or the stream is beyond repair."""


def encode(kind: int, id: int = 0, name: bytes = b"", text: bytes = b"", data: bytes = b"", flags: int = 0) -> bytes:
    name_size, text_size, data_size = len(name), len(text), len(data)
    if (size := _HEADER_SIZE + name_size + text_size + data_size) > MAX_FRAME_SIZE:
        raise ProtocolError(_too_large(size, MAX_FRAME_SIZE))
    if name_size > MAX_NAME_SIZE:
        raise ProtocolError(f"A name can have at most {MAX_NAME_SIZE} bytes.")
    return b"".join((HEADER.pack(MAGIC, kind, flags, name_size, id, text_size, data_size), name, text, data))


def refuse_if_too_large(size: int) -> None:
    """For content that is sure to take at least `size` bytes, before memory is spent on encoding it."""
    if size > MAX_FRAME_SIZE:
        raise ProtocolError(_too_large(f"at least {size}", MAX_FRAME_SIZE))


def decode_text(text: Bytes) -> str:
    return str(text, "utf-8", "replace")


def split_frames(frames: bytes) -> Iterator[Frame]:
    """The frames that a Batch holds."""
    start = 0
    while start < len(frames):
        _, kind, flags, name_size, id, text_size, data_size = HEADER.unpack_from(frames, start)
        name = start + HEADER.size
        text = name + name_size
        data = text + text_size
        start = data + data_size
        yield _new_tuple(Frame, (kind, flags, id, frames[name:text], frames[text:data], frames[data:start]))


class FrameReader:
    """Reads frames through `read_into`, which is a socket's `recv_into` or a raw file's `readinto`."""

    def __init__(self, read_into: Callable[[memoryview], int | None], limit: int = MAX_FRAME_SIZE) -> None:
        self.limit = limit
        self._read_into = read_into
        self._buffer = memoryview(bytearray(_USUAL_BUFFER_SIZE))
        self._begin = self._end = 0

    def read(self) -> Frame:
        """Waits for the next frame, whose parts are valid until the next read. EOFError when the stream ends.

        A timeout of the socket loses nothing: call again.
        """
        if self._begin == self._end:
            if len(self._buffer) > _LARGEST_KEPT_BUFFER:
                self._buffer = memoryview(bytearray(_USUAL_BUFFER_SIZE))
            self._begin, self._end = 0, self._read_into(self._buffer) or 0
        if self._end - self._begin < _HEADER_SIZE:
            self._fill(_HEADER_SIZE)
        magic, kind, flags, name_size, id, text_size, data_size = HEADER.unpack_from(self._buffer, self._begin)
        size = _HEADER_SIZE + name_size + text_size + data_size
        if magic != MAGIC or size > self.limit:
            raise ProtocolError(_too_large(size, self.limit) if magic == MAGIC else _foreign(magic))
        if self._end - self._begin < size:
            self._fill(size)
        buffer = self._buffer
        name_start = self._begin + _HEADER_SIZE
        text_start = name_start + name_size
        data_start = text_start + text_size
        self._begin = end = data_start + data_size
        name = buffer[name_start:text_start] if name_size else b""  # Most frames have one part, and a view costs time.
        text = buffer[text_start:data_start] if text_size else b""
        data = buffer[data_start:end] if data_size else b""
        return _new_tuple(Frame, (kind, flags, id, name, text, data))

    def leave_buffer(self) -> None:
        """Keeps the last frame valid beyond the next read."""
        unread = self._buffer[self._begin : self._end]
        self._buffer = memoryview(bytearray(max(_USUAL_BUFFER_SIZE, len(unread))))
        self._buffer[: len(unread)] = unread
        self._begin, self._end = 0, len(unread)

    def _fill(self, size: int) -> None:
        if self._begin + size > len(self._buffer):
            unread = self._buffer[self._begin : self._end]
            if size > len(self._buffer):
                self._buffer = memoryview(bytearray(size))
            self._buffer[: len(unread)] = unread
            self._begin, self._end = 0, len(unread)
        while self._end - self._begin < size:
            if not (count := self._read_into(self._buffer[self._end :])):
                raise EOFError("the other end closed the connection")
            self._end += count


def _too_large(size: int | str, limit: int) -> str:
    return f"A message of {size} bytes is over the limit of {limit}."


def _foreign(magic: bytes) -> str:
    if magic[:3] != MAGIC[:3]:
        return "The other end does not speak tfue's protocol."
    return (
        f"The other end speaks version {magic[3]} of tfue's protocol, and this end version {VERSION}. "
        "Use the same release of tfue on both."
    )
