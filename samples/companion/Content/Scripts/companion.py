"""A character that hears the player, picks an action and answers aloud. The guide is docs/guides/companion.md.

python dev.py companion

The voice comes from piper-tts, which is under the GPL. Read the guide before you sell a game with it.
"""

import asyncio
import json
import os
import re
from collections.abc import AsyncIterator, Iterator
from typing import Any

import numpy as np
import onnx_asr
import onnxruntime
from language_model import Context, LanguageModel
from numpy.typing import NDArray
from piper_tts import PiperConfig, PiperVoice

import tfue
from TFPluginAPI import TFPluginAPI

CHARACTER = "You are Robin, the player's companion in a game. Answer in two or three short sentences."
ORDERS = {  # Examples, from which the model learns what each action is for.
    "Come with me.": "follow",
    "How old are you?": "none",
    "Stay here.": "wait",
    "Good morning!": "none",
    "Kill that wolf!": "attack",
    "Tell me a joke.": "none",
    "Let's go, keep up.": "follow",
    "Wait until I return.": "wait",
    "Fight them!": "attack",
    "That was well done.": "none",
    "Don't move.": "wait",
    "Where is the river?": "none",
}
MOST_SENTENCES = 3
MOST_TOKENS = 120
MOST_LETTERS_HEARD = 1000
REMEMBERED_MESSAGES = 12


def session_options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(4, max(1, (os.cpu_count() or 1) // 2))  # The other cores are the game's.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


@tfue.kept
def load_ears() -> Any:
    folder = tfue.model_path("ears")
    return onnx_asr.load_model("whisper", folder, quantization="quantized", sess_options=session_options())


@tfue.kept
def load_mind() -> LanguageModel:
    return LanguageModel(tfue.model_path("mind"), session_options())


@tfue.kept
def load_voice() -> PiperVoice:
    file = next(tfue.model_path("voice").rglob("*.onnx"))
    config = PiperConfig.from_dict(json.loads(file.with_suffix(".onnx.json").read_bytes()))
    return PiperVoice(session=onnxruntime.InferenceSession(file, session_options()), config=config)


def message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def as_json(action: str) -> str:
    return json.dumps({"action": action})


class Companion(TFPluginAPI):
    should_train_on_start = False

    def onSetup(self) -> Iterator[dict[str, str]]:
        yield {"loading": "ears"}
        self.ears = load_ears()
        yield {"loading": "voice"}
        self.voice = load_voice()
        yield {"loading": "mind"}
        mind = load_mind()

        yield {"loading": "prompts"}
        self.turn = asyncio.Lock()
        self.history = [message("system", CHARACTER)]
        self.actions = [as_json(action) for action in dict.fromkeys(ORDERS.values())]
        self.examples = [message("system", f"Answer each order with one of: {', '.join(self.actions)}")]
        for order, action in ORDERS.items():
            self.examples += [message("user", order), message("assistant", as_json(action))]
        self.chat, self.chooser = Context(mind), Context(mind)
        self.chat.read(self.history)  # Now, so that the first question does not wait for it.
        self.chooser.read(self.examples)

    def onUtterance(self, samples: NDArray[np.float32], sampleRate: int) -> AsyncIterator[dict[str, Any]] | None:
        heard = self.ears.recognize(samples, sample_rate=sampleRate, language="en")
        return self.onJsonInput(
            re.sub(r"\[.*?\]|\(.*?\)|\*.*?\*", "", heard)
        )  # Whisper writes other sounds as [Music].

    def onJsonInput(self, jsonInput: Any) -> AsyncIterator[dict[str, Any]] | None:
        if not isinstance(jsonInput, str):
            raise TypeError('Send what the player says as a JSON string, such as "Hello".')
        return self.reply(jsonInput.strip()) if re.search(r"\w", jsonInput) else None

    def forget(self) -> None:
        """Starts a new conversation."""
        del self.history[1:]

    async def reply(self, heard: str) -> AsyncIterator[dict[str, Any]]:
        """Each `yield` reaches the game at once, and is a point at which the player can interrupt."""
        async with self.turn:  # Without interruption, a second question waits for the first answer.
            question = message("user", heard[:MOST_LETTERS_HEARD])
            yield {"heard": heard}
            yield json.loads(self.chooser.choose([*self.examples, question], self.actions))

            said: list[str] = []
            try:
                for part in self._speak_while_writing([*self.history, question], said):
                    yield part
            finally:
                self.history += [question, message("assistant", " ".join(said))] if said else [question]
                if len(self.history) > REMEMBERED_MESSAGES:  # Half at once, as the model must then read it all again.
                    del self.history[1 : -REMEMBERED_MESSAGES // 2]

    def _speak_while_writing(self, messages: list[dict[str, str]], said: list[str]) -> Iterator[dict[str, Any]]:
        unsaid = ""
        for text in self.chat.generate(messages, MOST_TOKENS):
            # A sentence has ended once a space follows its last mark, which leaves "3.5" whole.
            if text[:1].isspace() and re.search(r"(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bSt)[.!?][\"')]?$", unsaid):
                yield from self._speak(unsaid, said)
                unsaid = ""
                if len(said) >= MOST_SENTENCES:
                    return
            unsaid += text
            yield {"text": text}
        yield from self._speak(unsaid, said)

    def _speak(self, text: str, said: list[str]) -> Iterator[dict[str, Any]]:
        if parts := [chunk.audio_float_array for chunk in self.voice.synthesize(text)]:
            said.append(text.strip())
            yield {"sentence": said[-1], "sound": tfue.Sound(np.concatenate(parts), self.voice.config.sample_rate)}


def getApi() -> Companion:
    return Companion.getInstance()
