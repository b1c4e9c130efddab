"""What comes before a model and after it, against Pillow, SciPy and ONNX Runtime's own NMS."""

import json

import numpy as np
import onnxruntime
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps
from scipy.special import expit, softmax

from tests.onnx_models.running import echo, giving, parse

BILINEAR = Image.Resampling.BILINEAR
sides = st.integers(1, 40)
few_examples = settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])


def noise(width, height):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))


def seen(run, picture, width, height, *options):
    return run(echo(f"uint8[1, {height}, {width}, 3]"), picture, *options).values["y"][0].astype(int)


@few_examples
@given(sides, sides, sides, sides, st.sampled_from([1, 0.875, 0.5]))
def test_a_crop_is_pillow_s_fit(run, width, height, new_width, new_height, share):
    expected = ImageOps.fit(picture := noise(width, height), (new_width, new_height), BILINEAR, (1 - share) / 2)
    found = seen(run, picture, new_width, new_height, "--fit=crop", f"--crop-share={share}")
    np.testing.assert_allclose(found, expected, atol=1)


@pytest.mark.parametrize("size", [(40, 10), (12, 36), (5, 5)])
def test_a_letterbox_is_pillow_s_pad(run, size):
    expected = ImageOps.pad(picture := noise(*size), (24, 24), BILINEAR, (7, 7, 7))
    np.testing.assert_allclose(seen(run, picture, 24, 24, "--fit=letterbox", "--bar-level=7"), expected, atol=1)


def test_a_region_at_its_own_size_is_those_very_pixels(run):
    picture = noise(20, 20)
    assert np.array_equal(seen(run, picture, 5, 7, "--region=2,13,5,7"), picture.crop((2, 13, 7, 20)))


@pytest.mark.parametrize(
    ("declared", "options", "shape"),
    [
        ("N, 3, 6, 8", [], (1, 3, 6, 8)),
        ("N, 6, 8, 1", [], (1, 6, 8, 1)),
        ("N, 6, 8", [], (1, 6, 8)),
        ("4, H, W", [], (4, 10, 20)),
        ("N, 3, H, W", ["--size=40x0"], (1, 3, 20, 40)),
        ("N, C, H, W", [], (1, 3, 10, 20)),
        ("N, 6, 8, C", [], (1, 6, 8, 3)),
        ("C, H, W", ["--channels-first"], (3, 10, 20)),
        ("N, 25", ["--size=5"], (1, 25)),
    ],
)
def test_a_picture_takes_what_the_input_declares(run, declared, options, shape):
    assert run(echo(f"float[{declared}]"), noise(20, 10), *options).values["y"].shape == shape


def test_any_mean_and_deviation_go_with_their_colours(run):
    options = ["--mean=0.1,0.2,0.3", "--deviation=2,3,0.5", "--channels=bgr"]
    found = run(echo("float16[1, 3, 5, 6]"), picture := noise(6, 5), *options).values["y"]
    expected = (np.asarray(picture) / 255 - [0.1, 0.2, 0.3]) / [2, 3, 0.5]
    np.testing.assert_allclose(found[0].transpose(1, 2, 0), expected[..., ::-1], rtol=1e-3, atol=1e-6)


LABELS = {
    "lines": "[PAD]\ngröße\nb, c\n",
    "Windows": "\ufeff[PAD]\r\ngröße\r\nb, c\r\n\r\n",
    "list": json.dumps(["[PAD]", "größe", "b, c"]),
    "config": json.dumps({"layers": 3, "id2label": {"2": "b, c", "0": "[PAD]", "1": "größe"}}),
    "Keras": json.dumps({"0": ["n0", "[PAD]"], "1": ["n1", "größe"], "2": ["n2", "b, c"]}),
}


@pytest.mark.parametrize("form", LABELS)
def test_the_best_classes_have_their_labels_and_their_softmax(run, form):
    (file := run.folder / "labels").write_bytes(LABELS[form].encode())
    found = run(echo("float[1, 3]"), logits := [[1001, 999, 1003]], f"--labels={file}", "--softmax").classes
    assert [(each["index"], each["label"]) for each in found] == [(2, "b, c"), (0, "[PAD]"), (1, "größe")]
    assert [each["score"] for each in found] == pytest.approx(softmax(logits[0])[[2, 0, 1]])


def suppressed_by_onnx_runtime(centred, scores):
    """The boxes that stay, best first. Each counts only for its best class."""
    graph = """(float[1, N, 4] boxes, float[1, C, N] scores) => (int64[M, 3] kept)
        <int64[1] most = {999}, float[1] overlap = {0.45}, float[1] least = {0.25}>
        { kept = NonMaxSuppression<center_point_box = 1>(boxes, scores, most, overlap, least) }"""
    feed = {"boxes": centred[None], "scores": (scores * (scores == scores.max(1, keepdims=True))).T[None]}
    [kept] = onnxruntime.InferenceSession(parse(graph).SerializeToString()).run(None, feed)
    return sorted(kept[:, 2], key=lambda index: -scores[index].max())


@pytest.mark.parametrize("layout", ["yolov8", "yolov5", "rows", "detr", "separate", "torchvision"])
def test_each_layout_of_boxes_comes_back_to_the_picture_after_suppression(run, layout):
    random = np.random.default_rng(0)
    centred = np.float32(np.hstack([random.uniform(24, 40, (200, 2)), random.uniform(4, 30, (200, 2))]))
    logits = np.float32(random.normal(size=(200, 4)))
    scores = softmax(logits, 1)[:, :3]
    corners = np.hstack([centred[:, :2] - centred[:, 2:] / 2, centred[:, :2] + centred[:, 2:] / 2])
    best, classes = scores.max(1), scores.argmax(1)
    outputs = {
        "yolov8": [np.hstack([centred, scores]).T[None]],
        "yolov5": [np.hstack([centred, np.full((200, 1), 0.5, np.float32), 2 * scores])[None]],
        "rows": [np.column_stack([corners, best, np.float32(classes)])[None]],
        "detr": [logits[None], centred[None] / 64],
        "separate": [scores[None], corners[None]],
        "torchvision": [corners, classes, best],
    }[layout]
    option = f"--boxes={layout.replace('torchvision', 'separate')}"
    found = run(giving(*outputs), noise(320, 160), "--fit=letterbox", option).boxes

    kept = suppressed_by_onnx_runtime(centred, scores)
    assert 20 < len(kept) < (best > 0.25).sum() - 20
    assert [each["index"] for each in found] == classes[kept].tolist()
    expected = ((corners[kept] - [0, 16, 0, 16]) * 5).clip(0, [320, 160, 320, 160])
    boxes = [(each["x"], each["y"], each["x"] + each["width"], each["y"] + each["height"]) for each in found]
    np.testing.assert_allclose(boxes, expected, atol=1e-3)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "others",
    [
        [np.float32([[[0, 0, 0.1, 0.9], [0, 0.8, 0, 0]] * 2])],
        [np.float32([[0.9, 0.8, 0.9, 0.8]]), np.int64([[3, 1, 3, 1]])],
    ],
    ids=["four classes", "four boxes"],
)
def test_scores_with_four_columns_are_not_taken_for_corners(run, others, order):
    corners = np.float32([[[0, 0, 10, 10], [20, 20, 40, 40]] * 2])
    found = run(giving(*[*others, corners][::order]), noise(64, 64), "--boxes=separate").boxes
    assert [(each["index"], each["x"], each["width"]) for each in found] == [(3, 0, 10), (1, 20, 20)]


def test_classes_as_floats_are_not_taken_for_scores(run):
    model = giving(np.float32([[[0, 0, 9, 9], [9, 9, 20, 20]]]), np.float32([[17, 3]]), np.float32([[0.9, 0.1]]))
    assert "integer classes" in run.error(model, noise(64, 64), "--boxes=separate")


def test_the_options_of_boxes_count(run):
    model = giving(np.float32([[0, 0, 0.5, 0.5, 0.9, 0], [0, 0, 0.5, 0.45, 0.8, 1], [0.5, 0.5, 1, 1, 0.2, 0]]))

    def found(*options):
        boxes = run(model, noise(200, 100), "--boxes=rows", "--normalised", "--fit=crop", *options).boxes
        return [(each["index"], round(each["x"]), round(each["width"])) for each in boxes]

    assert found() == [(0, 50, 50), (1, 50, 50)]
    assert found("--across-classes") == found("--max-boxes=1") == [(0, 50, 50)]
    assert found("--across-classes", "--max-overlap=0.95", "--min-score=0.1") == [*found(), (0, 100, 50)]


def mask_of(run, output, picture, *options):
    run(giving(output), picture, *options)
    return np.asarray(Image.open(run.folder / "out" / "mask.png"))


@pytest.mark.parametrize("layout", ["classes-first", "classes-last", "class-indices"])
def test_a_mask_of_classes_lies_over_the_picture_in_voc_s_colours(run, layout):
    scores = np.float32(np.random.default_rng(0).normal(size=(1, 21, 16, 16)))
    output = {"classes-first": scores, "classes-last": scores.transpose(0, 2, 3, 1), "class-indices": scores.argmax(1)}
    classes = scores.argmax(1)[0, 4:12].repeat(3, 0).repeat(3, 1)
    found = mask_of(run, output[layout], noise(48, 24), "--fit=letterbox", f"--mask={layout}")
    for index, colour in {
        0: (0, 0, 0, 0),
        1: (128, 0, 0, 255),
        15: (192, 128, 128, 255),
        20: (0, 64, 128, 255),
    }.items():
        assert np.array_equal((found == colour).all(2), classes == index)
    alone = mask_of(run, output[layout], noise(16, 8), "--fit=letterbox", f"--mask={layout}", "--only-class=15")
    assert np.array_equal(alone[..., 3] == 255, classes[::3, ::3] == 15)


def test_a_mask_of_logits_is_smooth_and_clear_where_the_model_did_not_look(run):
    logits = np.float32(np.random.default_rng(0).normal(size=(8, 8)))
    found = mask_of(run, logits[None, None], noise(40, 20), "--fit=crop", "--mask=logits")
    expected = Image.fromarray(np.uint8(np.round(255 * expit(logits)))).resize((20, 20), BILINEAR)
    np.testing.assert_allclose(found[:, 10:30, 3].astype(int), expected, atol=1)
    assert not found[:, :10].any() and not found[:, 30:].any() and (found == found[..., :1]).all()


@pytest.mark.parametrize(
    ("output", "options", "cause"),
    [
        ([1, 2], ["--region=5,5,6,5"], "does not lie within the picture of 10x10"),
        ([1, 2], ["--deviation=0"], "each deviation one above 0"),
        ([1, 2], ["--mean=123.7"], "scale of 0 to 1, and not 123.7"),
        ([1, 2], ["--rate=16000"], "--rate needs a WAV"),
        ([1, 2], ["--top=1", "--min-score=0.5"], "--min-score needs --boxes"),
        (np.ones((1, 21, 40, 40)), ["--mask=classes-last"], "only with the classes first"),
        ([1, 2], ["--crop-share=0"], "crop share is above 0"),
        ([1, 2], ["--size=32"], "but the model takes [1, 3, 64, 64]"),
        ([1, 2], ["--labels=LABELS"], "There are 2 scores, but 3 labels"),
        ([1, 2], ["--labels=none.txt"], "Cannot read the labels in none.txt"),
        ([1, 2], ["--top=1", "--decode=scores"], "has no output named 'scores'"),
        ([1, np.nan], ["--top=1"], "holds NaN"),
        (np.ones((2, 3)), ["--top=1"], "more than one row"),
        (np.ones((1, 100, 85)), ["--boxes=yolov8"], "needs [1, 4 + classes, boxes], but the outputs are [1, 100, 85]"),
        (np.ones((1, 84, 100)), ["--boxes=yolov5"], "needs [1, boxes, 5 + classes]"),
        (np.ones((1, 84, 100)), ["--boxes=yolov8", "--labels=LABELS"], "has 80 classes, but there are 3 labels"),
        ([[20, 20, 40, 40, 1, 3]], ["--boxes=rows", "--labels=LABELS"], "names class 3, but there are 3 labels"),
        (np.ones((1, 1, 8, 8)), ["--mask=classes-first"], "two classes or more"),
        (np.ones((1, 2, 8, 8)), ["--mask=classes-first", "--only-class=2"], "has no class 2"),
        (np.full((8, 8), 0.5), ["--mask=class-indices"], "holds 0.5, which is no index"),
    ],
)
def test_what_cannot_be_right_is_refused(run, output, options, cause):
    (labels := run.folder / "labels").write_text("a\nb\nc\n")
    options = [each.replace("LABELS", str(labels)) for each in options]
    assert cause in run.error(giving(np.float32(output)), noise(10, 10), *options)
