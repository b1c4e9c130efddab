"""Tells the host how each of a script's calls has ended: with a result, an error or a cancellation."""

import os
from collections.abc import Container

from tfue.api.component import LogLevel
from tfue.api.scene.errors import PlayEndedError
from tfue.protocol.frames import FROM_MICROPHONE, Frame, Kind, encode
from tfue.protocol.link import Link
from tfue.protocol.pool import TensorPool
from tfue.runtime import inputs
from tfue.runtime.component import LinkedComponent
from tfue.runtime.errors import describe_error
from tfue.runtime.output import encode_log
from tfue.runtime.scheduling import Worker
from tfue.runtime.streams import Cancelled

# Plain numbers, as looking up an enum's member is slow enough to show in a small call.
_ANSWER, _AUDIO = int(Kind.ANSWER), int(Kind.AUDIO_INPUT)
_LONGEST_HOOK_NAME = 200


class Replies:
    """For one component's script. Any thread."""

    def __init__(
        self, link: Link, pool: TensorPool | None, component: LinkedComponent, module: str, cancelled: Container[int]
    ) -> None:
        self.unanswered_saves: set[int] = set()
        """The calls of onSaveModel that have been accepted, and have not ended."""
        self._link = link
        self._pool = pool
        self._component = component
        self._module = module
        self._cancelled = cancelled

    def send_result(self, call: Frame, result: object, worker: Worker | None) -> None:
        """A crowd's answers leave together, so they are held while its `worker` has more calls to run."""
        kind, flags, call_id = call.kind, call.flags, call.id
        if self._link.is_inherited:  # A child of `os.fork` has come back from the hook.
            os._exit(0)
        try:
            if call_id in self._cancelled:
                raise Cancelled
            if result is None and (kind == _AUDIO or flags & FROM_MICROPHONE):
                self._link.send(Kind.SKIPPED, call_id)
            else:
                text, data = inputs.encode_result(kind, flags, result, self._pool)
                self._send_answer(encode(_ANSWER, call_id, b"", text, data), worker)
            self.unanswered_saves.discard(call_id)
        except BaseException as error:
            self.send_failure(call_id, inputs.method_name(call), error)

    def _send_answer(self, answer: bytes, worker: Worker | None) -> None:
        if not (worker and worker.is_watched):
            self._link.write(answer)
            return
        self._link.hold(answer)
        # `is_watched` is read again, as the watchdog that would flush the link may just have stopped.
        if not (worker.is_watched and worker.has_waiting_jobs):
            self._link.write()

    def send_partial(self, call: Frame, value: object) -> None:
        if not self._component.has_ended:
            text, data = inputs.encode_result(call.kind, call.flags, value, self._pool)
            self._link.send(Kind.PARTIAL, call.id, b"", text, data)

    def send_failure(self, call_id: int, hook: str, error: BaseException) -> None:
        """Ends a call that has raised. A cancellation, or the end of the play, is no error."""
        if self._link.is_inherited:
            os._exit(_exit_status(error))
        if isinstance(error, Cancelled):
            self._link.send(Kind.CANCELLED, call_id)
        elif isinstance(error, PlayEndedError) and self._component.has_ended:  # It may have cost a save.
            self._component.log(LogLevel.WARNING, self.describe(hook, error).decode())
            self._link.send(Kind.SKIPPED, call_id)
        else:
            self.send_error(call_id, hook, self.describe(hook, error))
        self.unanswered_saves.discard(call_id)

    def describe(self, hook: str, error: BaseException) -> bytes:
        return encode_log(describe_error(f"{self._module}, in {hook[:_LONGEST_HOOK_NAME]}", error))

    def send_error(self, call_id: int, hook: str, text: bytes) -> None:
        """It goes to the log if the component can no longer get it."""
        name = hook[:_LONGEST_HOOK_NAME].encode()
        if self._component.has_finished or not self._link.send(Kind.ERROR, call_id, name, text):
            self._component.log(LogLevel.ERROR, text.decode())


def _exit_status(error: BaseException) -> int:
    """As Python's own, had the error ended it."""
    if not isinstance(error, SystemExit):
        return 1
    if error.code is None:
        return 0
    return error.code if isinstance(error.code, int) else 1
