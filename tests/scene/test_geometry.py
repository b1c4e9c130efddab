"""The value types. SciPy's rotations are the reference."""

import copy
import pickle

import numpy as np
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from tfue.api.scene.geometry import FRotator, FTransform, FVector
from tfue.api.scene.structs import FHitResult, from_fields
from tfue.protocol.values import to_json, to_text

angles = st.floats(-360, 360) | st.sampled_from([0.0, 90.0, -90.0, 180.0])
rotators = st.builds(FRotator, angles, angles, angles)
vectors = st.builds(FVector, *[st.floats(-1000, 1000)] * 3)
transforms = st.builds(FTransform, vectors, rotators, st.floats(0.1, 10).map(FVector))


def close(left, right):
    return np.allclose(left, right, atol=1e-4)


@given(rotators, vectors)
def test_a_rotator_turns_as_the_engines_does(rotator, vector):
    # The engine's roll and pitch turn against the hand that its yaw follows.
    reference = Rotation.from_euler("xyz", [-rotator.roll, -rotator.pitch, rotator.yaw], degrees=True)
    assert close(rotator * vector, reference.apply(np.array(vector)))
    assert abs(np.dot(rotator.quaternion(), reference.as_quat())) == pytest.approx(1)
    assert close(FRotator.from_quaternion(*rotator.quaternion()).matrix(), rotator.matrix())
    assert close(vector * rotator * rotator.inversed(), vector)
    assert close(rotator.normalized().matrix(), rotator.matrix())


def test_pitch_looks_up_yaw_looks_right_and_roll_lowers_the_right_side():
    assert close(FRotator(0, 90, 0).get_vector(), [0, 0, 1])
    assert close(FRotator(yaw=90).get_vector(), [0, 1, 0])
    assert close(FRotator(90, 0, 0) * FVector(0, 1, 0), [0, 0, -1])
    assert close(FVector(0, 1, 1).rotation(), [0, 45, 90])


@given(transforms, transforms, vectors)
def test_transforms_compose_invert_and_survive_json(first, second, point):
    moved = first.transform_position(point)
    assert close((first * second).transform_position(point), second.transform_position(moved))
    assert close(first.inverse().transform_position(moved), point)
    assert close((first.get_relative_transform(second) * second).transform_position(point), moved)
    assert close(from_fields(orjson.loads(to_json(first))).transform_position(point), moved)
    assert FTransform(np.array(first)) == first
    assert close(FTransform(first.to_dict()).transform_position(point), moved)
    assert close(point * (first.rotation * second.rotation), point * first.rotation * second.rotation)


def test_vectors_mix_with_numbers_lists_and_arrays():
    vector = FVector(np.float32([[1, 2, 2]]))
    assert (FVector(), FVector(2), FVector(1, 2), FVector(z=3)) == ([0, 0, 0], [2, 2, 2], [1, 2, 0], [0, 0, 3])
    assert vector + np.ones(3) == vector + 1 == FVector(2, 3, 3)
    assert vector * np.float32(2) == 2 * vector == vector / 0.5 == vector - -vector
    assert (np.ones((2, 3)) - vector).tolist() == (-(vector - np.ones((2, 3)))).tolist() == [[0, -1, -1]] * 2
    assert (np.float32(2) * vector).length() == 6
    assert (vector.length(), vector.dot([1, 1, 1]), vector.cross((1, 0, 0))) == (3, 5, (0, 2, -2))
    assert np.concatenate([vector, FRotator(4, 5, 6)]).tolist() == [1, 2, 2, 4, 5, 6]
    assert np.linalg.norm(vector) == np.sqrt(np.square(vector).sum()) == 3
    assert pickle.loads(pickle.dumps(vector)) == copy.copy(vector) == vector
    for wrong in ([1, 2], "123", FRotator(), None):
        with pytest.raises(TypeError, match="three numbers"):
            FVector(wrong)
    assert (FVector(100, z=50), FVector(100, y=2, z=50)) == ([100, 0, 50], [100, 2, 50])
    for mixed in (lambda: FVector(1, 2, 3, z=4), lambda: FVector([1, 2, 3], z=4), lambda: FRotator([1, 2, 3], yaw=4)):
        with pytest.raises(TypeError):
            mixed()


def test_values_are_json_with_the_engines_field_names():
    assert to_json({"at": [FVector(1, 2, 3)]}) == b'{"at":[{"x":1.0,"y":2.0,"z":3.0}]}'
    assert to_text(FRotator(1, 2, 3)) == b'{"roll":1.0,"pitch":2.0,"yaw":3.0}'
    assert orjson.loads(to_text(FHitResult({"distance": 5}))).items() >= {"distance": 5, "actor": None}.items()


def test_a_projection_on_to_a_normal_trusts_that_it_has_unit_length():
    vector = FVector(3, 4, 5)
    assert close(vector.project_on_to_normal([0.6, 0.8, 0]), [3, 4, 0])
    assert (vector.project_on_to([0, 2, 0]), vector.project_on_to_normal([0, 2, 0])) == ([0, 4, 0], [0, 16, 0])


def test_a_position_is_transformed_with_or_without_the_scale():
    transform = FTransform(FVector(10, 20, 30), FRotator(yaw=90), FVector(2, 3, 4))
    assert close(transform.transform_position([1, 0, 1]), [10, 22, 34])
    assert close(transform.transform_position_no_scale([1, 0, 1]), [10, 21, 31])
