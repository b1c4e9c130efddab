"""A component in the player: the calls that a Blueprint can make."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tfue.player.driver import Player, encode_fields
from tfue.protocol.tensors import encode_tensor
from tfue.protocol.values import to_json


class Component:
    """Making one is BeginPlay. No call waits here: the answers come from `Player.next_event`."""

    def __init__(
        self,
        player: Player,
        module: str,
        *,
        train: bool = True,
        retrain: bool = False,
        blocking: bool = False,
        verbose: bool = False,
        **options: object,
    ) -> None:
        """`options` are those of player/play/PlayerComponent.cpp, such as `placement` and `timeout`."""
        player.components += 1
        self.id = player.components
        self._player = player
        fields = {"module": module, "train": train, "retrain": retrain, "blocking": blocking, "verbose": verbose}
        self._command("begin", "\0".join(encode_fields(fields | options)))
        self.set_property("TensorFlowModule", module)
        self.set_property("ShouldTrainOnBeginPlay", train)
        self.set_property("ShouldRetrain", retrain)
        self.set_property("ShouldUseMultithreading", not blocking)
        self.set_property("VerbosePythonLog", verbose)

    def set_property(self, name: str, value: object) -> None:
        """Gives the component a variable, which the script finds on `tf_component.uobject`."""
        self._command("property", name, to_json(value))

    def send_json(self, text: str) -> None:
        self._command("json", text)

    def send_texture(self, rgba: NDArray[np.uint8], *, invert: bool = False) -> None:
        self._command("texture", data=encode_tensor(rgba), flag=invert)

    def send_tensor(self, tensor: NDArray[Any], *, wants_tensor: bool = False) -> None:
        self._command("tensor", data=encode_tensor(tensor), flag=wants_tensor)

    def stream_tensor(self, tensor: NDArray[Any]) -> None:
        self._command("stream", data=encode_tensor(tensor))

    def send_floats(self, values: ArrayLike, *, wants_tensor: bool = False) -> None:
        self._command("floats", data=encode_tensor(np.asarray(values, np.float32)), flag=wants_tensor)

    def send_wav(self, wav: bytes) -> None:
        """The core reads the file, and treats it as the audio capture component does a microphone."""
        self._command("wav", data=wav)

    def call(
        self,
        function: str,
        argument: str = "",
        *,
        tensors: Mapping[str, NDArray[Any]] | None = None,
        wants_tensor: bool = False,
        game_waits: bool = False,
    ) -> None:
        names = "\0".join([function, *(tensors or {})])
        arrays = [np.frombuffer(argument.encode(errors="surrogateescape"), np.uint8), *(tensors or {}).values()]
        data = b"".join(map(encode_tensor, arrays))
        self._command("call-and-wait" if game_waits else "call", names, data, wants_tensor)

    def cancel(self, call: int | None = None) -> None:
        """One call, by the `call` of its events, or else all."""
        self._command("cancel", "" if call is None else str(call))

    def begin_training(self) -> None:
        self._command("train")

    def stop_training(self) -> None:
        self._command("stop")

    def save_model(self, name: str) -> None:
        self._command("save", name)

    def load_model(self, name: str) -> None:
        self._command("load", name)

    def ask_when_idle(self) -> None:
        """An Idle event comes once no call is pending, training included."""
        self._command("idle")

    def ask_when_answered(self) -> None:
        """An Idle event comes once the last command's calls have ended."""
        self._command("idle", flag=True)

    def ask_when_heard(self) -> None:
        """An Idle event comes once the last WAV file has been played. Its `call` is the last utterance."""
        self._command("idle", "heard")

    def ask_when_speaking(self) -> None:
        """An Idle event comes once the speaker is playing, or no call is pending."""
        self._command("idle", "sound")

    def ask_for_last_call(self) -> None:
        """An Idle event comes at once, whose `call` is the last one made."""
        self._command("last-call")

    def end_play(self) -> None:
        self._command("end")

    def _command(self, verb: str, text: str = "", data: bytes = b"", flag: bool = False) -> None:
        self._player.command(verb, self.id, text, data, flag)
