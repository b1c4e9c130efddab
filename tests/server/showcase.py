"""The script that the console's tests use. It is copied into the served folder."""

SCRIPT = '''\
"""Has something for every part of the console."""
import asyncio, enum, json, os, time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
import numpy as np
import tfue
from TFPluginAPI import TFPluginAPI

HERE = Path(__file__).parent

class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2

@dataclass
class Point:
    x: float
    y: float = 2.5

@dataclass
class Tree:
    parent: "Tree | None" = None

def tone(hertz):
    return tfue.Sound(np.sin(2 * np.pi * hertz * np.arange(4000) / 16000), 16000)

class Showcase(TFPluginAPI):
    def onSetup(self):
        self.ending = "complete"
        self.notes = 0

    def onBeginTraining(self):
        for step in range(1, 5):
            loss = float("nan") if self.ending == "nan" else 1 / step
            self.reportProgress(step / 4, loss=loss, accuracy=step / 5, rate=0.1, drift=step % 2)
        if self.ending == "many":
            self.reportProgress({f"extra{number}": number for number in range(22)})
        while self.ending == "wait" and not self.shouldStop:
            time.sleep(0.002)
        if self.ending == "raise":
            raise ValueError("after the last epoch")
        if self.ending == "kill":
            os._exit(9)
        return {"steps": 4}

    async def onJsonInput(self, value):
        if isinstance(value, dict) and "pixels" in value:
            await self._pass_gate()
            return {"prediction": "{x}x{y}".format(**value["size"]), "first": round(value["pixels"][0], 2)}
        return value

    def onTensorInput(self, tensor):
        return {"shape": str(tensor.shape), "type": tensor.dtype.name, "first": str(tensor[0, 0].tolist())}

    def onAudioInput(self, samples, sampleRate):
        if np.abs(samples).max() > 0.05:
            return f"{round(np.abs(np.fft.rfft(samples, sampleRate)).argmax(), -1)} Hz at {sampleRate}"

    def onUtterance(self, samples, sampleRate):
        return f"An utterance of {len(samples)} samples at {sampleRate}"

    def onSaveModel(self, name):
        (HERE / f"{name}.txt").write_text(str(self.notes))

    def onLoadModel(self, name):
        self.notes = int((HERE / f"{name}.txt").read_text())

    def plan(self, towards: Point, steps: int, mood: Mood = Mood.ANGRY, gait: Literal["walk", 2] = "walk",
             careful: bool = True, note: str | None = None, path: list[int] = (1, 2)):
        """Plans a walk."""
        return repr((towards, steps, mood.name, gait, careful, note, list(path)))

    async def talk(self, text):
        try:
            for word in text.split():
                yield word + " "
            await self._pass_gate()
        finally:
            print("The line is over.")

    def paint(self):
        self.callEvent("Painted", {"mask": tfue.Picture(np.eye(8))}, True)
        return {"red": tfue.Picture([[[255, 0, 0]]]), "tone": tone(440), "ids": tfue.Tensor([2**60 + 1, 7])}

    def frames(self):
        return [tfue.Picture([[level]]) for level in range(12)]

    def sing(self):
        for hertz in (440, 550, 660):
            yield tone(hertz)

    def look(self, picture: tfue.Picture, blob: bytes = b""):
        return f"{picture.array.shape} {picture.array[0, 0].tolist()} {blob!r}"

    def grow(self, tree: Tree):
        return repr(tree)

    def usual(self, first=None, limit: int = None, top=float("inf")):
        return repr((first, limit, top))

    def unreadable(self, value: "1 / 0"):
        pass

    def end_with(self, ending):
        self.ending = ending

    def note(self):
        self.notes += 1
        return f"note {self.notes}"

    def count(self, lines: int):
        for line in range(lines):
            print("line", line)

    def write(self, text):
        print(text)

    def late(self):
        print("Waiting at the gate")
        while (HERE / "gate").exists():
            time.sleep(0.002)
        print("A late line")
        self.reportProgress(late=1)
        return "A late answer"

    def fail(self):
        return {}["missing"]

    def parse(self, text):
        return json.loads(text)

    async def _pass_gate(self):
        while (HERE / "gate").exists():
            await asyncio.sleep(0.002)

def getApi():
    return Showcase.getInstance()
'''
