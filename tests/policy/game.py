"""Drives tests/native/PolicyGame.cpp, and makes policy files without training."""

import json
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import onnx

from tfue.locations import onnx_runtime_library
from tfue.policy.actor import Actor
from tfue.policy.file import PolicyFile, build_file
from tfue.policy.fit import Period
from tfue.policy.mapping import PolicyMapping, PolicySpec
from tfue.policy.metadata import Description, Signature, TrainingInfo
from tfue.policy.network import Layer, Policy
from tfue.policy.probe import probe

TICKS, DELTA = 1, 0.1


class Event(NamedTuple):
    kind: str
    who: str
    frame: int
    value: object


def content_of(policies, ticks=TICKS, delta=DELTA):
    """`policies` by the agents' policy name."""
    specs = [PolicySpec(name, policy.layout, [name]) for name, policy in policies.items()]
    return build_file(PolicyMapping(specs, Period(ticks, delta)), policies, TrainingInfo("tf-ppo"))


def actor_of(policy, agents, random=None):
    file = PolicyFile("policy", content_of({"pupil": policy}))
    return Actor(file, file.description.signatures[0], agents, random)


def untrained(layout, seed=0):
    random = np.random.default_rng(seed)

    def dense(inputs, outputs, activation=""):
        return Layer(random.standard_normal((inputs, outputs)) / np.sqrt(inputs), np.zeros(outputs), activation)

    spread = Layer(np.zeros((16, layout.box_size)), np.zeros(layout.box_size)) if layout.box_size else None
    encoders = [
        [Layer(random.standard_normal((1, *picture.shape[::-1])).swapaxes(2, 3) / 50, np.zeros(1), stride=1)]
        for picture in layout.pictures
    ]
    hidden = dense(layout.vector_size + len(encoders), 16, "tanh")
    return Policy(layout, encoders, [hidden], dense(16, layout.output_size), spread)


def write_policy(file, policies, **period):
    """`policies` is a layout, a Policy, or a dict of Policies by name."""
    if not isinstance(policies, dict):
        policies = {"pupil": policies if isinstance(policies, Policy) else untrained(policies)}
    file.write_bytes(content_of(policies, **period))
    return file


def write_model(file, text):
    """From ONNX's own text form."""
    onnx.save(onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 15]> model {text}'), file)
    return file


class Game:
    """Collects a script; `play` runs it."""

    def __init__(self, program, folder):
        self._program, self._folder, self._steps = program, folder, []
        self.settings = {"library": str(onnx_runtime_library(sys.path)), "ticks": TICKS, "delta": DELTA}

    def add(self, names, file, layout, seen=None, masks=None, policy="pupil", **options):
        """`names` may be a count. Agent i of n observes rows i, i + n, and so on, round and round."""
        names = [f"agent{index}" for index in range(names)] if isinstance(names, int) else names
        seen = seen or probe(layout)
        arrays = [seen[field.name] for field in layout.observations] + ([] if masks is None else [masks])
        rows = np.hstack([np.ascontiguousarray(each).reshape(len(each), -1).view(np.uint8) for each in arrays])
        rows.tofile(rows_file := self._folder / f"rows{len(self._steps)}")
        described = Description(
            [Signature(PolicySpec(policy, layout, [policy]))], Period(TICKS, DELTA), TrainingInfo("")
        ).as_metadata()["tfue.layout"]
        step = {"add": names, "file": str(file), "layout": described, "rows": str(rows_file), "row_size": rows.shape[1]}
        return self._then(step | options)

    def remove(self, name):
        return self._then({"remove": name})

    def replace(self, file, newer):
        """Moves `newer` onto `file`, and lets frames pass until the game has noticed."""
        return self._then({"replace": str(file), "with": str(newer)})

    def frames(self, deltas):
        """`deltas` may be a count."""
        return self._then({"frames": [self.settings["delta"]] * deltas if isinstance(deltas, int) else list(deltas)})

    def play(self):
        script, self._steps = json.dumps(self.settings | {"steps": self._steps}), []
        lines = subprocess.check_output([self._program], input=script, encoding="utf-8").splitlines()
        events = [Event(*json.loads(line)) for line in lines]
        return events[: [event.kind for event in events].index("end")]

    def actions(self):
        events = self.play()
        assert not [event.value for event in events if event.kind == "error"]
        return np.array([event.value for event in events if event.kind == "act"], np.float32)

    def error(self):
        """The one error that stops the game's agents before any has acted."""
        events = self.play()
        assert "act" not in {event.kind for event in events}
        [message] = {event.value for event in events if event.kind == "error"}
        return message

    def _then(self, step):
        self._steps.append(step)
        return self
