"""One host's scripts, and the control connection on which its signals overtake their calls."""

import contextlib
import gc
import threading

from tfue.protocol.frames import Kind, ProtocolError, decode_text
from tfue.protocol.link import Link
from tfue.runtime.channel import Channel
from tfue.runtime.opening import HostConnection
from tfue.runtime.output import send_print_to_log
from tfue.runtime.reloading import Reloader


class Session:
    def __init__(self, host: HostConnection) -> None:
        self._host = host
        self._channels: dict[str, Channel] = {}
        self._reloader = Reloader()
        self._counting = threading.Lock()
        self._playing_scripts = 0

    def run_channel(self, key: str, link: Link, welcome: bytes) -> None:
        """Becomes the script's first worker thread."""
        channel = self._channels[key] = Channel(self._host, link, self._reloader, self._count_scripts)
        try:
            link.write(welcome)  # Only now, as the host may signal the script as soon as it has this.
            channel.run()
        finally:
            del self._channels[key]

    def run(self) -> None:
        """Serves signals until the host says goodbye or is gone. Then ends the scripts that are left."""
        has_said_goodbye = False
        with contextlib.suppress(EOFError, OSError, ProtocolError):
            has_said_goodbye = self._serve_signals()
        channels = list(self._channels.values())
        for channel in channels:
            channel.end_scripts()
        if not has_said_goodbye:  # Otherwise they have had their time.
            for channel in channels:
                channel.wait()

    def _serve_signals(self) -> bool:
        while True:
            frame = self._host.control.reader.read()
            if frame.kind == Kind.END and not frame.name:
                return True
            if channel := self._channels.get(decode_text(frame.name)):
                channel.signal(frame)

    def _count_scripts(self, change: int) -> None:
        with self._counting:
            self._playing_scripts += change
            has_play_ended = change < 0 and not self._playing_scripts
        if has_play_ended:
            send_print_to_log()
            gc.collect()  # Closes the files of API objects that are part of a cycle.
