"""One table of what fits a policy and what does not, for Python and for the core."""

import dataclasses

import pytest

from tests.policy.game import DELTA, TICKS, untrained, write_model, write_policy
from tests.training.quiz import CHOICE, NUMBER, THROTTLE, UNIT, field
from tfue.errors import TfueError
from tfue.policy.file import PolicyFile
from tfue.policy.fit import Period
from tfue.policy.layout import PolicyLayout

JUMP = dataclasses.replace(CHOICE, inputs=("Jump",))
TRAINED = PolicyLayout((UNIT, NUMBER), (THROTTLE, JUMP), 0)
TABLE = field("unit", "box", (1, 2))
PLAIN = "(float[1, 2] obs) => (float[1, 2] actions) { actions = Sub(obs, obs) }"
PLANES = """(float[1, 2, 3, 3] obs) => (float[1, 2] actions) {
    means = ReduceMean<axes = [2, 3], keepdims = 0>(obs)
    actions = Sub(means, means)
}"""

FILES = {
    "one": lambda file: write_policy(file, TRAINED),
    "two": lambda file: write_policy(file, {"pupil": untrained(TRAINED), "teacher": untrained(TRAINED)}),
    "no period": lambda file: write_policy(file, TRAINED, ticks=0, delta=0),
    "table": lambda file: write_policy(file, dataclasses.replace(TRAINED, observations=(TABLE,))),
    "plain": lambda file: write_model(file, PLAIN),
    "no batch": lambda file: write_model(file, "(float[2] obs) => (float[2] actions) { actions = Neg(obs) }"),
    "planes": lambda file: write_model(file, PLANES),
}

# The file, how the agent differs from the one that it was trained for, and the refusal if there is one.
CASES = [
    ("one", {}, None),
    ("one", {"group": "renamed"}, None),
    ("two", {"group": "teacher"}, None),
    ("two", {"group": "renamed"}, "it has the policies pupil, teacher, and the agent's is renamed"),
    ("one", {"observations": (field("unit", "box", (1,), low=-5, high=5), NUMBER)}, None),
    ("one", {"observations": (NUMBER, UNIT)}, "observations are unit (box [1]), number (discrete [3]) for the policy"),
    ("one", {"observations": (field("unit", "box", (2,)), NUMBER)}, "and unit (box [2]), number (discrete [3]) for"),
    ("one", {"observations": (field("unit", "box", (1,), (), 0, 255, "uint8"), NUMBER)}, "unit (box [1] of bytes)"),
    ("table", {"observations": (dataclasses.replace(TABLE, is_entity_list=True),)}, "unit (box [1, 2] of entities)"),
    ("one", {"actions": (JUMP, THROTTLE)}, "the actions are throttle (box [1]), choice (discrete [3]) for the policy"),
    ("one", {"actions": (THROTTLE, field("choice", "discrete", choices=(4,)))}, "choice (discrete [4]) for"),
    ("one", {"actions": (field("throttle", "box", (1,), (), 10, 20.5), JUMP)}, "30 for the policy, and 10 to 20.5"),
    ("one", {"actions": (THROTTLE, CHOICE)}, None),
    ("one", {"actions": (dataclasses.replace(THROTTLE, inputs=("Gas",)), JUMP)}, None),
    ("one", {"actions": (THROTTLE, dataclasses.replace(CHOICE, inputs=("Fire",)))}, "Jump for the policy, and Fire"),
    ("one", {"mask_size": 3}, "action masks are off for the policy, and on for"),
    ("one", {"ticks": 2}, "the decision period is 1 x 0.1 s for the policy, and 2 x 0.1 s for"),
    ("one", {"delta": 0.05}, "the decision period is 1 x 0.1 s for the policy, and 1 x 0.05 s for"),
    ("one", {"delta": 0.10000000149}, None),
    ("no period", {"ticks": 3}, None),
    ("plain", {"group": "renamed", "ticks": 3}, None),
    ("plain", {"observations": (UNIT,)}, "it takes obs [1, 2], and the agent observes 1 values"),
    ("plain", {"mask_size": 3}, "the agent has action masks, which this model would not obey"),
    ("no batch", {}, "it takes obs [2], which has no batch dimension"),
    ("planes", {"observations": (field("picture", "box", (2, 3, 3)),)}, None),
    ("planes", {"observations": (field("flat", "box", (18,)),)}, None),
    ("planes", {"observations": (field("picture", "box", (3, 3, 2)),)}, "[3, 3, 2], which is in another order"),
]


@pytest.mark.parametrize(("kind", "change", "refusal"), CASES)
def test_python_and_the_core_agree(game, tmp_path, kind, change, refusal):
    file, change = FILES[kind](tmp_path / "policy.onnx"), dict(change)
    group, period = change.pop("group", "pupil"), Period(change.pop("ticks", TICKS), change.pop("delta", DELTA))
    layout = dataclasses.replace(TRAINED, **change)
    game.settings |= {"ticks": period.ticks_per_step, "delta": period.delta}
    game.add(1, file, layout, policy=group).frames(1)
    if refusal is None:
        assert len(game.actions()) == 1
        assert PolicyFile(file).signature_for(group, "agent0", layout, period).spec.layout.action_size == 2
    else:
        assert "policy.onnx does not fit agent agent0" in (message := game.error()) and refusal in message
        with pytest.raises(TfueError, match="does not fit") as caught:
            PolicyFile(file).signature_for(group, "agent0", layout, period)
        assert refusal in str(caught.value)
