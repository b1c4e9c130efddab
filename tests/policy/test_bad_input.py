"""Each fault gives an error that names its cause, and no agent acts."""

import dataclasses
import subprocess

import numpy as np
import onnx
import pytest

from tests.policy.game import untrained, write_model, write_policy
from tests.training.quiz import CHOICE, NUMBER, THROTTLE, UNIT
from tfue.errors import TfueError
from tfue.policy.file import PolicyFile
from tfue.policy.layout import PolicyLayout
from tfue.policy.network import Layer, Policy

LAYOUT = PolicyLayout((UNIT, NUMBER), (THROTTLE, dataclasses.replace(CHOICE, inputs=("Jump",))), 0)


@pytest.fixture
def policy(tmp_path):
    return write_policy(tmp_path / "policy.onnx", LAYOUT)


def assert_refused(game, file, cause):
    """By the core and by Python."""
    message = game.add(2, file, LAYOUT).frames(2).error()
    assert cause in message and str(file) in message
    with pytest.raises(TfueError) as refusal:
        PolicyFile(file)
    assert cause in str(refusal.value) and str(file) in str(refusal.value)


def test_a_library_that_is_missing_or_is_something_else_is_named(game, policy, tmp_path):
    for library in (tmp_path / "missing.so", policy, "libm.so.6"):
        game.settings["library"] = str(library)
        message = game.add(1, policy, LAYOUT).frames(1).error()
        assert message.startswith("Cannot load ONNX Runtime") and str(library) in message


def test_an_old_library_is_refused_and_telemetry_is_off_before_any_loads(game, policy, tmp_path, monkeypatch):
    source = """#include <cstdlib>
        static const char* const seen = std::getenv("ORT_DISABLE_TELEMETRY");
        static struct { void* (*table)(unsigned); const char* (*release)(); } base = {
            [](unsigned) -> void* { return nullptr; }, [] { return seen ? "1.9, quiet" : "1.9, reporting"; }};
        extern "C" void* OrtGetApiBase() { return &base; }"""
    game.settings["library"] = library = str(tmp_path / "old.so")
    subprocess.run(["c++", "-xc++", "-shared", "-fPIC", "-o", library, "-"], input=source, text=True, check=True)
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    assert "is release 1.9, quiet, and 1.20 is the least" in game.add(1, policy, LAYOUT).frames(1).error()


def test_a_model_that_is_missing_or_damaged_is_named(game, policy, tmp_path):
    assert_refused(game, tmp_path / "missing.onnx", "No such file")
    assert_refused(game, tmp_path, "Is a directory")
    whole = policy.read_bytes()
    weight = whole.index(untrained(LAYOUT).head.weight.astype(np.float32).tobytes())
    flipped = whole[:weight] + bytes([whole[weight] ^ 1]) + whole[weight + 1 :]
    for content in (b"", b"short", whole[: len(whole) // 2], whole[:-3], flipped, whole.replace(b"\n", b"\r\n")):
        policy.write_bytes(content)
        assert_refused(game, policy, "is damaged")


def test_a_git_lfs_pointer_is_recognised(game, policy):
    policy.write_text("version https://git-lfs.github.com/spec/v1\n")
    assert "git lfs pull" in game.add(1, policy, LAYOUT).frames(1).error()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"tfue.format": "9"}, "has format 9"),
        ({"tfue.layout": "{"}, "has a damaged layout"),
        ({"tfue.layout": '{"policies": [{"observations": [7]}]}'}, "has a damaged layout"),
    ],
)
def test_metadata_from_a_later_release_or_a_bad_edit_is_refused(game, policy, change, cause):
    model = onnx.load(policy)
    kept = {each.key: each.value for each in model.metadata_props if each.key != "tfue.checksum"}
    onnx.helper.set_model_props(model, kept | change)
    onnx.save(model, policy)
    assert_refused(game, policy, cause)


def test_a_model_that_is_no_policy_is_told_what_one_needs(game, tmp_path):
    file = write_model(tmp_path / "other.onnx", "(float[N, 2] image) => (float[N, 2] scores) { scores = Neg(image) }")
    assert_refused(game, file, "is no policy")


@pytest.mark.parametrize(
    ("graph", "mask_size", "cause"),
    [
        ("(float[1, 5] obs) => (float[1, 5] actions) { actions = Neg(obs) }", 0, "the agent observes 2 values"),
        ("(float[1, 2] obs) => (float[1, 1] actions) { actions = ReduceSum(obs) }", 0, "gives 1 values for an agent"),
        ("(float[1, 2] obs) => (float[1, 2] actions) { actions = Cos(obs) }", 0, "must be a whole number from 0 to 2"),
        ("(float[1, 2] obs) => (float[1, 2] actions) { actions = Abs(obs) }", 3, "would not obey"),
    ],
)
def test_a_plain_model_that_does_not_fit_is_refused(game, tmp_path, graph, mask_size, cause):
    layout, seen = (
        dataclasses.replace(LAYOUT, mask_size=mask_size),
        {"unit": np.ones(1, "f"), "number": np.ones(1, "f")},
    )
    assert cause in game.add(1, write_model(tmp_path / "plain.onnx", graph), layout, seen).frames(1).error()


@pytest.mark.parametrize("off_thread", [False, True])
def test_a_nan_output_stops_its_own_arena_only(game, tmp_path, off_thread):
    layout = PolicyLayout((UNIT,), (CHOICE,), 0)
    file = write_policy(tmp_path / "policy.onnx", Policy(layout, [], [], Layer(np.full((1, 3), 3e38), np.zeros(3))))
    game.add(["overflows", "mate"], file, layout, {"unit": np.float32([1, 1, 9, 1])}, arena="a", off_thread=off_thread)
    events = game.add(["other"], file, layout, {"unit": np.float32([1])}, off_thread=off_thread).frames(5).play()
    acts = [event.who for event in events if event.kind == "act"]
    assert [acts.count(name) for name in ("overflows", "mate", "other")] == [1, 1, 5 - off_thread]
    errors = {event.who: event.value for event in events if event.kind == "error"}
    assert errors.keys() == {"overflows", "mate"}
    assert "policy.onnx gave agent overflows" in errors["mate"] and "action 'choice' is NaN" in errors["mate"]


def test_a_nan_observation_never_reaches_the_model(game, policy):
    seen = {"unit": np.float32([np.nan]), "number": np.float32([0])}
    assert "observation 'unit' is NaN" in game.add(1, policy, LAYOUT, seen).frames(1).error()
