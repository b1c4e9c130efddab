import io
import re
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

from tfue.locations import plugin_folder
from tfue.protocol import frames
from tfue.protocol.frames import FrameReader, Kind, ProtocolError, encode
from tfue.protocol.tensors import decode_tensors, encode_tensor

payloads = st.binary(max_size=40) | st.integers(60_000, 140_000).map(lambda size: bytes(range(256)) * (size // 256))
plain_frames = st.tuples(
    st.sampled_from([kind for kind in Kind if kind != Kind.TENSOR_INPUT]),
    st.integers(0, 255),
    st.integers(0, 2**64 - 1),
    st.binary(max_size=20),
    payloads,
    payloads,
)
tensors = st_numpy.arrays(
    st.sampled_from(
        [
            "float32",
            "uint8",
            "int32",
            "int64",
            "float64",
            "int16",
            "uint16",
            "bool",
            "int8",
            "uint32",
            "uint64",
            "float16",
        ]
    ),
    st_numpy.array_shapes(min_dims=0, max_dims=8, min_side=0, max_side=3),
)
chunks = st.sampled_from([5, 23, 24, 4097, 1 << 20])


def stream_of(parts):
    return b"".join(encode(kind, id, name, text, data, flags) for kind, flags, id, name, text, data in parts)


def read_all(stream, chunk=1 << 20):
    file = io.BytesIO(stream)
    reader = FrameReader(lambda buffer: file.readinto(buffer[:chunk]))
    found = []
    with pytest.raises(EOFError):
        while True:
            frame = reader.read()
            found.append(frame.copy())
    return found


@pytest.fixture(scope="module")
def through_core(native, tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")

    def echo(stream, chunk=1 << 20):
        (folder / "in").write_bytes(stream)
        done = subprocess.run([native("frame_echo"), folder / "in", folder / "out", str(chunk)], capture_output=True)
        assert done.returncode in (0, 1)
        if done.returncode:
            raise ProtocolError(done.stdout.decode())
        return (folder / "out").read_bytes()

    return echo


@settings(max_examples=40)
@given(parts=st.lists(plain_frames, max_size=4), chunk=chunks)
def test_frames_survive_both_sides_however_the_stream_is_cut(through_core, parts, chunk):
    assert read_all(through_core(stream_of(parts), chunk), chunk) == parts


@settings(max_examples=60)
@given(tensor=tensors)
def test_tensors_survive_both_sides(through_core, tensor):
    [frame] = read_all(through_core(encode(Kind.TENSOR_INPUT, data=encode_tensor(tensor))))
    [decoded] = decode_tensors(memoryview(frame.data))
    np.testing.assert_array_equal(decoded, tensor, strict=True)


@pytest.mark.parametrize(("given", "sent"), [(">f4", "float32"), ("float16", "float16"), ("int8", "int8")])
def test_other_types_and_layouts_keep_their_values(given, sent):
    tensor = np.arange(6).reshape(2, 3).astype(given).T
    [decoded] = decode_tensors(memoryview(encode_tensor(tensor)))
    np.testing.assert_array_equal(decoded, tensor.astype(sent), strict=True)


@pytest.mark.parametrize(
    ("stream", "cause"),
    [
        (b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", "does not speak"),
        (b"TFU\x09" + bytes(20), "speaks version 9"),
        (frames.HEADER.pack(frames.MAGIC, 1, 0, 0, 0, 2**32 - 1, 2**32 - 1), "over the limit"),
    ],
)
def test_both_sides_refuse_a_foreign_stream_from_its_header(through_core, stream, cause):
    for read in (read_all, through_core):
        with pytest.raises(ProtocolError, match=cause):
            read(stream)


def test_both_sides_refuse_a_tensor_whose_bytes_do_not_fill_its_shape(through_core):
    short = encode_tensor(np.zeros((4, 4), np.float32))[:-4]
    with pytest.raises(ProtocolError, match="damaged"):
        decode_tensors(memoryview(short))
    with pytest.raises(ProtocolError, match="cut short"):
        through_core(encode(Kind.TENSOR_INPUT, data=short))


def test_both_sides_number_the_kinds_alike():
    header = (plugin_folder() / "Source/TensorFlow/Core/Link/Frame.h").read_text()
    core = {name.upper(): int(number) for name, number in re.findall(r"^  (\w+) = (\d+),", header, re.MULTILINE)}
    assert core == {kind.name.replace("_", ""): kind.value for kind in Kind}
