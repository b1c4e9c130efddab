"""Matches what the player says to a list of commands. The guide is docs/guides/voice-commands.md.

tfue play samples/voice_commands/Content/Scripts/voice_commands.py --audio samples/voice_commands/speech/door.wav
"""

import re
from typing import Any

import numpy as np
import onnx_asr
import onnxruntime
from numpy.typing import NDArray

import tfue
from TFPluginAPI import TFPluginAPI

COMMANDS = {
    "open_door": ["open the door"],
    "close_door": ["close the door", "shut the door"],
    "lights_on": ["turn on the lights", "turn the lights on", "lights on"],
    "lights_off": ["turn off the lights", "turn the lights off", "lights off"],
    "follow": ["follow me", "come with me"],
    "stop": ["stop"],
}
IGNORED_WORDS = {"a", "an", "the"}
NEGATION = re.compile(r"no|not|never|cannot|\w+n't")
INTERJECTION = re.compile(r"\bno[,.!]", re.IGNORECASE)  # "No, stop!" negates nothing.


@tfue.kept
def load_ears() -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The other cores are the game's.
    return onnx_asr.load_model("whisper", tfue.model_path("ears"), quantization="quantized", sess_options=options)


def words_of(text: str) -> list[str]:
    """Without case, marks, articles or a final s. Nothing looser is safe: "on" and "off" differ by very little."""
    words = re.findall(r"[\w']+", text.casefold().replace("\u2019", "'"))
    return [word.removesuffix("s") for word in words if word not in IGNORED_WORDS]


def contains(heard: list[str], phrase: list[str]) -> bool:
    return any(heard[start : start + len(phrase)] == phrase for start in range(len(heard)))


def match(text: str, commands: dict[str, list[str]]) -> str | None:
    """The command with the longest phrase that was heard. None if there is none, or two tie, or it was negated."""
    heard = words_of(text)
    negations = set(filter(NEGATION.fullmatch, words_of(INTERJECTION.sub("", text))))
    found = [
        (len(words), name)
        for name, phrases in commands.items()
        for words in map(words_of, phrases)
        if words and contains(heard, words) and negations <= set(words)
    ]
    best = {name for length, name in found if length == max(found)[0]}
    return best.pop() if len(best) == 1 else None


class VoiceCommands(TFPluginAPI):
    should_train_on_start = False

    def onSetup(self) -> None:
        self.ears = load_ears()
        self.commands = COMMANDS

    def set_commands(self, commands: dict[str, list[str]]) -> None:
        """Replaces the list, as when a dialogue offers new lines."""
        self.commands = commands

    def onUtterance(self, samples: NDArray[np.float32], sampleRate: int) -> dict[str, Any]:
        heard = self.ears.recognize(samples, sample_rate=sampleRate, language="en").strip()
        return {"heard": heard, "command": match(heard, self.commands)}


def getApi() -> VoiceCommands:
    return VoiceCommands.getInstance()
