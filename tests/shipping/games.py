"""Packages a project into a stand-in for BuildCookRun's output, and plays it with the player as the game."""

import json
import sys
from pathlib import Path

from tfue.player import Component, Player

KERAS_SCRIPT = """
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
from TFPluginAPI import TFPluginAPI

class Line(TFPluginAPI):
    def onBeginTraining(self):
        slope = float(Path(__file__).with_name("slope.txt").read_text())
        x = np.linspace(-1, 1, 64, dtype="float32")[:, None]
        self.model = tf.keras.Sequential([tf.keras.Input((1,)), tf.keras.layers.Dense(1)])
        self.model.compile(tf.keras.optimizers.SGD(0.3), "mse")
        self.model.fit(x, slope * x, batch_size=8, epochs=8, verbose=0)

    def onJsonInput(self, x):
        return {"y": round(float(self.model(np.array([[x]]))[0, 0]), 1), "python": sys.prefix}

def getApi():
    return Line.getInstance()
"""

NUMPY_SCRIPT = """
import sys

import numpy as np
from TFPluginAPI import TFPluginAPI

class Line(TFPluginAPI):
    def onJsonInput(self, x):
        return {"y": np.multiply(3, x), "python": sys.prefix}

def getApi():
    return Line.getInstance()
"""


def write_line(project, script):
    """The script `line`, which answers 2 with 6."""
    scripts = project / "Content" / "Scripts"
    scripts.mkdir(parents=True, exist_ok=True)
    (scripts / "line.py").write_text(script)
    (scripts / "slope.txt").write_text("3")
    (project / "Game.uproject").write_text("{}")
    return scripts / "line.py"


def play_line(game, placement, **options):
    """Every event of a play that trains `line` and then asks it about 2, in a packaged game."""
    project = game / "Game"
    with Player(project, plugin=project / "Plugins/TensorFlow", packaged=True, **options) as player:
        component = Component(player, "line", placement=placement, train=True)
        for step in (lambda: None, lambda: component.send_json("2")):
            step()
            component.ask_when_idle()
            while (event := player.next_event(600)) and event.kind != "Idle":
                assert event.kind != "OnError", event.data
                yield event


def answer_in(events):
    (answer,) = (json.loads(event.data) for event in events if event.kind == "OnInputResults")
    return answer


if __name__ == "__main__":  # under Wine
    print(json.dumps(answer_in(play_line(Path(sys.argv[1]), sys.argv[2]))))
