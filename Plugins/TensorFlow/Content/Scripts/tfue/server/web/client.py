"""One Socket.IO client: its requests, its script, and the events that only it hears. See docs/reference/socketio.md."""

import asyncio
import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any

import orjson

from tfue.errors import TfueError
from tfue.protocol.frames import USES_JSON, WAS_NO_STRING, Bytes, Frame, Kind, decode_text
from tfue.server.listening import say
from tfue.server.web.calls import is_raw_input, to_call, to_raw_reply, to_reply, to_wrapped_reply, with_binary_data
from tfue.server.web.catalogue import list_scripts
from tfue.server.web.pool import RuntimePool, describe_log
from tfue.server.web.script import Call, Outcome, ServedScript
from tfue.server.web.wire import Outbox

Reply = Callable[[object], None]

_LONGEST_NAME = 1000
_MOST_FINISHING = 16
_ONLY_IF_SCRIPT_WANTS = 1
_LITERALS = {"": None, "True": True, "False": False}


class Client:
    def __init__(self, pool: RuntimePool, outbox: Outbox, broadcast: Callable[[str], None]) -> None:
        self.outbox = outbox
        self.sources = outbox.sources
        self._pool = pool
        self._broadcast = broadcast
        self._script: ServedScript | None = None
        self._unfinished: list[ServedScript] = []

    async def serve(self, event: str, value: Any, reply: Reply) -> None:
        """`reply` is called once, now or later, unless this raises."""
        if event == "sendInput":
            self._send_input(value, reply)
        elif event == "startScript":
            self._start_script(value, reply)
        elif event in ("stopTraining", "stopScript"):
            self._call("stopTraining", None, reply)
        elif event == "cancel":
            reply(self._script.cancel(value) if self._script else 0)
        elif event == "describeScript":
            self._running_script().call(Call(Kind.DESCRIBE), lambda outcome: reply(to_reply(outcome)))
        elif event == "listScripts":
            reply(await asyncio.to_thread(list_scripts, self._pool.launcher.folder))
        elif event == "echo":
            reply({"echo": value})
        elif event == "chatMessage" and isinstance(value, str):
            self._chat(value, reply)
        elif event == "stopServer":
            raise TfueError("A client cannot stop the server, which others may be using. Press Ctrl-C in its terminal.")
        else:
            raise TfueError(f"There is no event {event!r} that takes this. Try startScript, then sendInput.")

    def end_script(self) -> None:
        if self._script:
            self._script.end()

    def on_notification(self, frame: Frame) -> None:
        kind, flags, _, name, text, data = frame
        if kind == Kind.LOG:
            self.outbox.emit("log", describe_log(frame))
        elif kind == Kind.PROGRESS:
            self.outbox.emit("trainingProgress", orjson.Fragment(bytes(text)))
        elif kind == Kind.EVENT:
            value = with_binary_data(text, data) if data else _event_data(text, flags)
            event = {"event": decode_text(name), "data": value, "useJson": bool(flags & USES_JSON)}
            self.outbox.emit("customEvent", event, has_bytes=bool(data))

    def on_error(self, hook: str, text: str) -> None:
        say(text.partition("\n")[0])
        self.outbox.emit("log", f"Error: {text}")  # The only event of the two that reaches Blueprint.
        self.outbox.emit("scriptError", {"hook": hook, "error": text})

    def _start_script(self, value: Any, reply: Reply) -> None:
        options = value if isinstance(value, dict) else {"name": value}
        name = options.get("name")
        if not (isinstance(name, str) and name.isprintable() and len(name) <= _LONGEST_NAME):
            raise TfueError('startScript takes the name of a script, or {"name": ..., "train": ..., "retrain": ...}.')

        def after_setup(outcome: Outcome) -> None:
            if not outcome.error:
                self.outbox.emit("scriptStarted", name)
            reply(to_reply(outcome))

        script = self._begin(name, bool(options.get("retrain")), after_setup)
        if "id" in options:
            self.outbox.emit("scriptStarting", options["id"])
        if options.get("train", True):
            training = Call(Kind.TRAIN, flags=_ONLY_IF_SCRIPT_WANTS)
            script.call(training, partial(self._after_training, script), partial(self._on_partial_result, None))

    def _begin(self, name: str, retrain: bool, after_setup: Callable[[Outcome], object]) -> ServedScript:
        self._unfinished = [script for script in self._unfinished if not script.is_gone]
        if len(self._unfinished) > _MOST_FINISHING:
            raise TfueError(f"{_MOST_FINISHING} of this client's scripts are still ending. Wait for scriptStarted.")
        self.end_script()
        self._script = ServedScript(self._pool, self, name, retrain, after_setup)
        self._unfinished.append(self._script)
        return self._script

    def _send_input(self, value: Any, reply: Reply) -> None:
        if not (isinstance(value, dict) and isinstance(target := value.get("targetFunction"), str)):
            raise TfueError('sendInput takes {"targetFunction": a name, "inputData": any value}.')
        label = value.get("id")
        if not isinstance(label, str | int | float | None) or len(str(label)) > _LONGEST_NAME:
            raise TfueError("A call's id is a number or a short string.")
        self._call(target, value.get("inputData"), reply, value.get("tensors"), label, bool(value.get("wrap")))

    def _running_script(self) -> ServedScript:
        if not (script := self._script):
            raise TfueError("No script has been started. Send startScript first.")
        if script.is_gone:  # MachineLearningRemote would not start it again until it reconnects.
            script = self._begin(script.module, script.retrain, lambda _: None)
        return script

    def _call(
        self, target: str, value: Any, reply: Reply, tensors: Any = None, label: object = None, wrap: bool = False
    ) -> None:
        script = self._running_script()
        call = to_call(target, value, tensors)
        present = to_wrapped_reply if wrap else to_reply
        send = partial(script.call, call, on_partial=partial(self._on_partial_result, label), label=label)
        if call.kind == Kind.STOP:
            script.stop_training()
            reply(present(Outcome()))
        elif call.kind == Kind.TRAIN:
            send(lambda outcome: reply(present(self._after_training(script, outcome))))
        elif not wrap and is_raw_input(call, value):
            kind = call.kind  # Not the call itself, which would keep its bytes for as long as it waits.
            send(lambda outcome: reply(to_raw_reply(kind, outcome)))
        else:
            send(lambda outcome: reply(present(outcome)))

    def _on_partial_result(self, label: object, result: Outcome) -> None:
        self.outbox.emit("partialResult", {"id": label, "data": to_reply(result)}, has_bytes=bool(result.data))

    def _after_training(self, script: ServedScript, outcome: Outcome) -> Outcome:
        if outcome.text and script is self._script:
            self.outbox.emit("trainingComplete", to_reply(outcome))
        return outcome

    def _chat(self, text: str, reply: Reply) -> None:
        command, _, rest = text.partition(" ")
        if command == "/r":
            self._start_script(rest or "hello", reply)
        elif command == "/i":
            self._call("onJsonInput", {"a": 1, "b": 2}, reply)
        elif command == "/f":
            function, _, argument = rest.partition(" ")
            self._call(function, argument, reply)
        else:
            self._broadcast(text)
            reply(None)


def _event_data(text: Bytes, flags: int) -> object:
    """The value that the script gave, where its text allows that."""
    if flags & USES_JSON:
        return orjson.Fragment(bytes(text))
    data = decode_text(text)
    if flags & WAS_NO_STRING:
        with contextlib.suppress(orjson.JSONDecodeError):
            return _LITERALS[data] if data in _LITERALS else orjson.loads(data)
    return data
