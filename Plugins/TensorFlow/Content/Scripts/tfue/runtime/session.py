"""One host's scripts, and the control connection on which its signals overtake their calls."""

import contextlib
import gc

from tfue.protocol.frames import Kind, ProtocolError, decode_text
from tfue.protocol.link import Link
from tfue.runtime.output import send_print_to_log
from tfue.runtime.script import Script, Venue


class Session:
    def __init__(self, venue: Venue) -> None:
        self._venue = venue
        self._scripts: dict[str, Script] = {}

    def run_script(self, key: str, link: Link, welcome: bytes) -> None:
        """Becomes the script's worker thread."""
        script = self._scripts[key] = Script(self._venue, link)
        try:
            link.write(welcome)  # Only now, as the host may signal the script as soon as it has this.
            script.run()
        finally:
            del self._scripts[key]
            if not any(other.is_part_of_a_play for other in self._scripts.copy().values()):
                send_print_to_log()
                gc.collect()  # Closes the files of API objects that are part of a cycle.
            script.finished.set()

    def run(self) -> None:
        """Serves signals until the host says goodbye or is gone. Then ends the scripts that are left."""
        has_said_goodbye = False
        with contextlib.suppress(EOFError, OSError, ProtocolError):
            has_said_goodbye = self._serve_signals()
        scripts = list(self._scripts.values())
        for script in scripts:
            script.end()
        if not has_said_goodbye:  # Otherwise they have had their grace period.
            for script in scripts:
                script.finished.wait()

    def _serve_signals(self) -> bool:
        while True:
            kind, flags, id, name, text, _ = self._venue.control.reader.read()
            if kind == Kind.END and not name:
                return True
            if not (script := self._scripts.get(decode_text(name))):
                continue
            if kind == Kind.STOP:
                script.stop(id)
            elif kind == Kind.END:
                script.end()
            elif kind == Kind.CANCEL:
                script.cancel(id)
            elif kind == Kind.INSPECT:
                script.report_stacks(decode_text(text))
            elif kind == Kind.PROPERTY_REPLY:
                script.component.on_reply(id, bool(flags), bytes(text))
