"""The steps of `tfue play`. Each reads its file before anything starts, so that a mistake shows at once."""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tfue.errors import UsageError
from tfue.input_files import read_rgba, reading
from tfue.packages.files import decode_saved
from tfue.player.component import Component


@dataclass(frozen=True)
class Step:
    label: str
    send: Callable[[Component], None]
    picture: NDArray[np.uint8] | None = None
    waits: bool = True
    ask: Callable[[Component], None] | None = None
    """Asks for the Idle event that ends the step, where that is not the usual one."""
    seconds: float | None = None
    """Set for a step that only lets frames pass."""


@dataclass(frozen=True)
class StepKind:
    operands: tuple[str, ...]
    help: str
    prepare: Callable[..., Step]


def _input(text: str) -> Step:
    label = text
    if text.startswith("@"):
        with reading(f"{text[1:]} as UTF-8 text"):
            text = decode_saved(Path(text[1:]).read_bytes())
    return Step(label, lambda component: component.send_json(text))


def _send(text: str) -> Step:
    return replace(_input(text), waits=False)


def _wait(text: str) -> Step:
    with contextlib.suppress(ValueError):
        if 0 <= (seconds := float(text)) < math.inf:
            return Step("wait", lambda _: None, seconds=seconds)
    raise UsageError(f"--wait takes a number of seconds, such as 0.5, and not {text}.")


def _cancel() -> Step:
    return Step("cancel", Component.cancel)


def _texture(path: str) -> Step:
    rgba = read_rgba(path)
    return Step(path, lambda component: component.send_texture(rgba), rgba)


def _tensor(path: str) -> Step:
    if Path(path).suffix.lower() != ".npy":
        rgba = read_rgba(path)
        return Step(path, lambda component: component.send_tensor(rgba), rgba)
    with reading(path), Path(path).open("rb") as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
    return Step(path, lambda component: component.send_tensor(array))


def _audio(path: str) -> Step:
    with reading(path):
        wav = Path(path).read_bytes()
    return Step(path, lambda component: component.send_wav(wav))


def _send_audio(path: str) -> Step:
    return replace(_audio(path), waits=False, ask=Component.ask_when_heard)


def _wait_for_sound() -> Step:
    return Step("wait", lambda _: None, ask=Component.ask_when_speaking)


def _call(function: str, argument: str) -> Step:
    return Step(f"{function}({argument})", lambda component: component.call(function, argument))


def _save(name: str) -> Step:
    return Step(f"save {name}", lambda component: component.save_model(name))


def _load(name: str) -> Step:
    return Step(f"load {name}", lambda component: component.load_model(name))


STEPS = {
    "--input": StepKind(("JSON",), "SendJsonInput; @FILE reads the text from a file", _input),
    "--send": StepKind(("JSON",), "as --input, but goes on without the answer", _send),
    "--texture": StepKind(("IMAGE",), "SendJsonInputTexture: grey pixels to onJsonInput", _texture),
    "--tensor": StepKind(("FILE",), "a .npy array, or an image as uint8 RGBA, to onTensorInput", _tensor),
    "--audio": StepKind(("FILE.wav",), "as the microphone: to onUtterance, and to onAudioInput", _audio),
    "--send-audio": StepKind(("FILE.wav",), "as --audio, but goes on without the answer", _send_audio),
    "--call": StepKind(
        ("NAME", "ARG"), "a custom function; ARG is its string, or JSON if it has typed parameters", _call
    ),
    "--save": StepKind(("NAME",), "onSaveModel", _save),
    "--load": StepKind(("NAME",), "onLoadModel", _load),
    "--wait": StepKind(("SECONDS",), "lets frames pass", _wait),
    "--wait-for-sound": StepKind((), "lets frames pass until the script speaks; needs --real-time", _wait_for_sound),
    "--cancel": StepKind((), "cancels every unanswered call", _cancel),
}
