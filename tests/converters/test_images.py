import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

RGB, RGBA, BGR, BGRA, GREY = range(5)
UNIT, SIGNED, IMAGENET, LEVELS, BYTES = range(5)
ORDERS = {RGB: [0, 1, 2], RGBA: [0, 1, 2, 3], BGR: [2, 1, 0], BGRA: [2, 1, 0, 3]}

sides = st.integers(1, 40)
pictures = st.tuples(sides, sides, st.just(4)).flatmap(lambda shape: arrays(np.uint8, shape))


def to_tensor(convert, rgba, *, size=(0, 0), channels=RGB, scale=UNIT, invert=False, first=False, stored="RGBA"):
    pixels = rgba[..., ["RGBA".index(letter) for letter in stored]].tobytes()
    data = convert(
        "tensor", pixels, ["BGRA", "RGBA", "R"].index(stored), *rgba.shape[1::-1], *size, channels, scale, invert, first
    )
    return np.frombuffer(data, np.uint8 if scale == BYTES else np.float32)


def expected_tensor(rgba, channels, scale, invert):
    levels = rgba / 255
    if invert:
        levels[..., :3] = 1 - levels[..., :3]
    if channels == GREY:
        levels, mean, deviation = levels[..., :3].mean(2, keepdims=True), 0.449, 0.226
    else:
        table = np.array([[0.485, 0.456, 0.406, 0], [0.229, 0.224, 0.225, 1]])
        levels, (mean, deviation) = levels[..., ORDERS[channels]], table[:, ORDERS[channels]]
    return [levels, 2 * levels - 1, (levels - mean) / deviation, 255 * levels, np.round(255 * levels)][scale]


@given(pictures, st.integers(RGB, GREY), st.integers(UNIT, BYTES), st.booleans(), st.booleans())
def test_a_tensor_follows_its_options_and_turns_back_into_the_picture(convert, rgba, channels, scale, invert, first):
    expected = expected_tensor(rgba, channels, scale, invert)
    expected = expected.transpose(2, 0, 1) if first else expected
    tensor = to_tensor(convert, rgba, channels=channels, scale=scale, invert=invert, first=first)
    np.testing.assert_allclose(tensor, expected.ravel(), rtol=1e-6, atol=1e-6)

    data = convert(
        "image", tensor.astype(np.float32).tobytes(), 0, 0, channels, scale, invert, first, 1, *expected.shape
    )
    shown = np.frombuffer(data, np.uint8).reshape(rgba.shape)[..., [2, 1, 0, 3]]
    assert (shown[..., :3] == expected_tensor(rgba, GREY if channels == GREY else RGB, BYTES, invert)).all()
    assert (shown[..., 3] == (rgba[..., 3] if channels in (RGBA, BGRA) else 255)).all()


@pytest.mark.parametrize("stored", ["BGRA", "RGBA", "R"])
@pytest.mark.parametrize("first", [False, True])
def test_every_pixel_format_gives_every_kind_of_tensor(convert, stored, first):
    rgba = np.random.default_rng(0).integers(0, 256, (2, 11, 4), np.uint8)
    if stored == "R":
        rgba[..., 1:3], rgba[..., 3] = rgba[..., :1], 255
    for channels, scale, invert in itertools.product(range(GREY + 1), range(BYTES + 1), [False, True]):
        expected = expected_tensor(rgba, channels, scale, invert)
        tensor = to_tensor(convert, rgba, channels=channels, scale=scale, invert=invert, first=first, stored=stored)
        np.testing.assert_allclose(tensor, (expected.transpose(2, 0, 1) if first else expected).ravel(), 1e-6, 1e-6)


@given(sides, sides, sides, sides)
def test_resizing_agrees_with_pillow(convert, width, height, new_width, new_height):
    rgba = np.random.default_rng(0).integers(0, 256, (height, width, 4), np.uint8)
    expected = Image.fromarray(rgba[..., :3]).resize((new_width, new_height), Image.Resampling.BILINEAR)
    resized = to_tensor(convert, rgba, size=(new_width, new_height), scale=BYTES)
    np.testing.assert_allclose(resized.astype(int), np.asarray(expected).ravel(), atol=1)


def test_one_side_of_zero_keeps_the_proportions(convert):
    assert len(to_tensor(convert, np.zeros((90, 160, 4), np.uint8), size=(0, 9), channels=GREY)) == 16 * 9
    with pytest.raises(ValueError, match="cannot be resized to 0x16000"):
        to_tensor(convert, np.zeros((90, 160, 4), np.uint8), size=(0, 16000))


@pytest.mark.parametrize("shape", [(6, 5), (1, 6, 5), (6, 5, 1), (1, 1, 6, 5, 1)])
def test_a_grey_tensor_may_come_with_or_without_batch_and_channel(convert, shape):
    assert convert("image", np.ones(shape, np.float32).tobytes(), *[0] * 6, *shape) == b"\xff" * 120


@pytest.mark.parametrize("shape", [(30,), (3, 5, 2), (2, 5, 1, 3), (0, 5)])
def test_a_tensor_that_is_no_image_is_refused(convert, shape):
    with pytest.raises(ValueError, match=r"is no image|each side"):
        convert("image", np.ones(shape, np.float32).tobytes(), *[0] * 6, *shape)


def test_every_half_float_is_clamped_and_encoded_as_srgb(convert):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    linear = np.nan_to_num(halves).astype(float).clip(0, 1)
    srgb = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    pixels = np.frombuffer(convert("halves", halves.repeat(4).tobytes()), np.uint8).reshape(-1, 4)
    assert (pixels == np.floor(255 * np.stack([srgb, srgb, srgb, linear], 1) + 0.5)).all()
