"""Every kind of input and output, through `tfue run` and so through the core of the ONNX nodes."""

import json
import wave

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import pytest

from tests.onnx_models.running import echo, parse

NUMPY_TYPES = "float32 float64 float16 bool int8 int16 int32 int64 uint8 uint16 uint32 uint64"
SMALL_FLOATS = {
    "float16": np.float16,
    "bfloat16": ml_dtypes.bfloat16,
    "float8e4m3fn": ml_dtypes.float8_e4m3fn,
    "float8e4m3fnuz": ml_dtypes.float8_e4m3fnuz,
    "float8e5m2": ml_dtypes.float8_e5m2,
    "float8e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
}


def onnx_name(name):
    return {"float32": "float", "float64": "double"}.get(name, name)


def cast(source, target):
    code = onnx.TensorProto.DataType.Value(target.upper())
    return f"({source}[N] x) => ({target}[N] y) {{ y = Cast<to = {code}>(x) }}"


@pytest.mark.parametrize("name", NUMPY_TYPES.split())
def test_any_bits_of_each_type_come_back_unchanged(run, name):
    values = np.random.default_rng(0).integers(0, 2 if name == "bool" else 256, (2, 400), np.uint8).view(name)
    found = run(echo(f"{onnx_name(name)}[2, N]"), values).values["y"]
    assert (found.dtype, found.shape, found.tobytes()) == (values.dtype, values.shape, values.tobytes())


@pytest.mark.parametrize("name", SMALL_FLOATS)
def test_a_small_float_takes_and_gives_each_of_its_values_and_rounds_as_ml_dtypes_does(run, name):
    dtype = np.dtype(SMALL_FLOATS[name])
    with np.errstate(invalid="ignore"):
        exact = np.arange(256**dtype.itemsize).astype(f"u{dtype.itemsize}").view(dtype).astype(np.float32)
    finite = np.unique(exact[np.isfinite(exact)])
    halfway = finite[:-1] / 2 + finite[1:] / 2
    given = np.hstack([exact, halfway, np.nextafter(halfway, np.float32(0)), np.float32([1e-44, -1e-44])])
    with np.errstate(invalid="ignore"):
        expected = given.astype(dtype).astype(np.float32)
    np.testing.assert_array_equal(run(cast(name, "float"), given).values["y"], expected)
    np.testing.assert_array_equal(run(echo(f"{name}[N]"), given).values["y"].astype(np.float32), expected)
    assert f"fit {name}, but value 0 is" in run.error(echo(f"{name}[N]"), np.float64([finite[-1]]) * 1.2)


@pytest.mark.parametrize(("name", "values"), [("int4", range(-8, 7)), ("uint4", range(1, 16))])
def test_an_odd_count_of_four_bit_integers_is_packed_and_unpacked(run, name, values):
    assert run(cast(name, "float"), np.array(values)).values["y"].tolist() == list(values)
    assert run(cast("float", name), np.array(values)).values["y"].tolist() == list(values)


def test_text_comes_through_whatever_it_holds(run):
    words = np.array([["", "größe 😀"], ['a\0"b"\n', "x" * 1000]])
    assert np.array_equal(run(echo("string[N, M]"), words).values["y"], words)


@pytest.mark.parametrize("name", ["float", "string", "int4"])
def test_an_empty_tensor_keeps_its_shape(run, name):
    graph = f"({name}[N, 3] x) => ({name}[3, N] y) {{ y = Transpose(x) }}"
    assert run(graph, np.zeros((0, 3))).values["y"].shape == (3, 0)


@pytest.mark.parametrize(
    ("declared", "given", "expected"),
    [
        ("[N, 4, 5, 1]", (4, 5, 1), (1, 4, 5, 1)),
        ("[N, 4, 5, 1]", (4, 5), (1, 4, 5, 1)),
        ("[N, 4, 5, 1]", (40,), (2, 4, 5, 1)),
        ("[N, 1, 4, 5]", (4, 5, 1), (1, 1, 4, 5)),
        ("[N, 20]", (4, 5, 1), (1, 20)),
        ("[N, 20]", (3, 20), (3, 20)),
        ("[1, H, W, 3]", (4, 5, 3), (1, 4, 5, 3)),
        ("[N, 1, T]", (7,), (1, 1, 7)),
        ("[3, H, W]", (1, 3, 4, 5), (3, 4, 5)),
        ("[N, 1, H, W]", (4, 5), (1, 1, 4, 5)),
        ("", (1,), ()),
        ("[]", (1, 1), (1, 1)),
        ("[]", (), ()),
        ("[]", (1, 2) * 5, (1, 2) * 5),
    ],
)
def test_an_input_takes_the_model_s_shape_where_no_value_moves(run, declared, given, expected):
    values = np.arange(np.prod(given, dtype=int))
    assert np.array_equal(run(echo(f"float{declared}"), values.reshape(given)).values["y"], values.reshape(expected))


def test_inputs_go_by_name_or_else_by_order_and_a_default_can_be_replaced(run):
    graph = "(float[1] a, float[1] b, float[1] c) => (float[3] y) <float[1] c = {9}> { y = Concat<axis = 0>(a, b, c) }"
    assert run(graph, [1], [2]).values["y"].tolist() == [1, 2, 9]
    assert run(graph, [1], a=[2], c=[3]).values["y"].tolist() == [2, 1, 3]


def test_a_sequence_keeps_the_shape_of_each_tensor(run):
    items = (np.ones((2, 3), np.int64), np.array(2**62 + 1), np.zeros((0, 1), np.int64))
    for given in (items, items[:1] * 2, ()):
        found = run(echo("seq(int64[])"), given).values["y"]
        assert [(each.shape, each.tolist()) for each in found.values()] == [(x.shape, x.tolist()) for x in given]


def test_an_optional_value_may_be_absent_and_no_later_output_shifts(run):
    graph = "(optional(float[1]) x) => (optional(float[1]) y, bool has) { y = Identity(x) has = OptionalHasElement(x) }"
    assert {name: value.tolist() for name, value in run(graph, [5]).values.items()} == {"y": [5], "has": True}
    assert [(each["name"], each["shape"]) for each in run(graph).outputs] == [("y", None), ("has", [])]
    assert not (run.folder / "out" / "y.npy").exists()


@pytest.mark.parametrize("classes", [["wolf", "éland", "cat"], [7, 2**40, -1]])
def test_a_scikit_learn_classifier_gives_its_labels_and_class_maps(run, classes):
    from skl2onnx import to_onnx
    from sklearn.linear_model import LogisticRegression

    rows = np.float32([[0, 0], [0, 5], [5, 0]])
    classifier = LogisticRegression().fit(rows, classes)
    model = to_onnx(classifier, rows)
    found = run(model, rows).values
    assert found["output_label"].tolist() == classes
    assert np.array_equal(np.load(run.folder / "out/output_probability.keys.npy"), classifier.classes_)
    np.testing.assert_allclose(found["output_probability"], classifier.predict_proba(rows), rtol=1e-4)
    assert run(model, rows[1], "--top=1").classes[0]["label"] == str(classes[1])


def test_json_keeps_large_whole_numbers_beside_floats(run):
    assert run(echo("int64[N]"), [2**53 + 1, 1.0]).values["y"].tolist() == [2**53 + 1, 1]
    assert run(echo("uint64[N]"), [2**64 - 1, 1]).values["y"].tolist() == [2**64 - 1, 1]


def test_with_no_folder_the_values_are_printed(run, tfue):
    run(echo("float[2, 2]"), np.float32([[1, 2], [3, np.nan]]))
    command = ["run", str(run.folder / "model.onnx"), "--input", str(run.folder / "1.npy")]
    assert tfue(*command).out.endswith("y: float32 [2, 2]\n  1.0, 2.0\n  3.0, nan\n")
    assert json.loads(tfue(*command, "--json").out)["outputs"][0]["values"] == [[1, 2], [3, None]]


def test_a_map_is_an_input(run):
    vectorize = 'y = ai.onnx.ml.DictVectorizer<string_vocabulary = ["b", "c", "a"]>(x)'
    model = parse(f"(map(string, float) x) => (float[1, 3] y) {{ {vectorize} }}")
    [expected] = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": {"a": 1.0, "b": 2.5}})
    assert np.array_equal(run(model, {"a": 1, "b": 2.5}).values["y"], expected)
    assert "needs a key of its own" in run.error(model, [1, 2])


def test_any_names_of_outputs_give_files_of_their_own_inside_the_folder(run):
    names = ["../up", "a/b:0", "a_b_0", "A_b_0", "con", "n" * 300]
    ports = ", ".join(f'float "{name}"' for name in names)
    nodes = " ".join(f'"{name}" = Constant<value_float = {index}.0>()' for index, name in enumerate(names))
    result = run(f"() => ({ports}) {{ {nodes} }}")
    assert [each.item() for each in result.values.values()] == list(range(6))
    assert len({each.name.lower() for each in (run.folder / "out").iterdir()}) == 6
    assert np.load(run.folder / "out/a_b_0.npy") == 2


def test_a_sound_is_mono_in_the_input_s_type_at_its_own_rate_or_at_the_one_asked_for(run):
    levels = np.int16(10_000 * np.sin(np.arange(800) / 10))
    with wave.open(str(file := run.folder / "sound.WAV"), "wb") as sound:
        sound.setparams((2, 2, 8000, 0, "NONE", ""))
        sound.writeframes(levels.repeat(2).tobytes())
    assert np.array_equal(run(echo("float[1, T]"), file).values["y"], [levels / 32768])
    assert np.array_equal(run(echo("int16[T]"), file).values["y"], levels)
    faster = run(echo("float[T]"), file, "--rate=16000").values["y"]
    np.testing.assert_allclose(faster[200:-200:2], levels[100:-100] / 32768, atol=2e-3)


@pytest.mark.parametrize(
    ("port", "inputs", "cause"),
    [
        ("float[N, 3, 4, 5]", [np.zeros((4, 5, 3))], "has the shape [4, 5, 3], but the model takes [-1, 3, 4, 5]"),
        ("float[N, 3]", [np.zeros(4)], "has the shape [4], but the model takes [-1, 3]"),
        ("float[N, 3]", [], "got nothing for 'x', but takes x [-1, 3]"),
        ("float[N]", [[1], [2]], "got 2 inputs"),
        ("float[N]", ["--input=missing.npy"], "Cannot read missing.npy"),
        ("float[N]", [np.array([1e39])], "fit float32, but value 0 is 1e+39"),
        ("float[N]", [[2**24 + 1]], "fit float32, but value 0 is 16777217"),
        ("float[N]", [["1"]], "holds text, but the model takes float32"),
        ("float[N]", [[1, "a"]], "only numbers or only strings"),
        ("float[N]", [np.array([None])], "Save text with .astype(str)"),
        ("float[N]", [[1], "--range=imagenet"], "--range needs a picture"),
        ("double[N]", [[2**53 + 1, 0.5]], "no one type holds all"),
        ("double[N]", [[2**63 + 1, -1]], "no one type holds all"),
        ("float[N]", [np.array([1j])], "no input takes its type, complex128"),
        ("uint8[2]", [[1, 0.5]], "whole numbers from 0 to 255, but value 1 is 0.5"),
        ("uint8[2]", [[256, 0]], "whole numbers from 0 to 255, but value 0"),
        ("int64[1]", [np.array([np.nan])], "but value 0 is NaN"),
        ("int64[1]", [[2**63]], "to 9223372036854775807, but value 0"),
        ("bool[1]", [[2]], "whole numbers from 0 to 1"),
        ("string[1]", [[0]], "holds numbers, but the model takes text"),
    ],
)
def test_an_input_that_does_not_fit_is_refused(run, port, inputs, cause):
    assert cause in run.error(echo(port), *inputs)
    assert not (run.folder / "out").exists()


def test_a_wrong_name_a_failing_run_and_a_damaged_model_say_so(run):
    divide = "(float[N] x, float[M] y) => (float[N] z) { z = Div(x, y) }"
    assert "got an input named 'X', but takes x [-1], y [-1]" in run.error(divide, X=[1], y=[1])
    assert "failed to run" in run.error(divide, [1, 1], [1, 1, 1])
    assert np.isnan(run(divide, [0], [0]).values["z"])
    assert run.text(divide, "--info") == "input x: float32 [-1]\ninput y: float32 [-1]\noutput z: float32 [-1]\n"
    (file := run.folder / "model.onnx").write_bytes(file.read_bytes()[:30])
    assert "is damaged" in run.error(file)
    assert "Cannot read the model" in run.error(run.folder / "none.onnx")
