"""Joins a Socket.IO web service as a client: its messages become Blueprint events, and inputs go back to it.

With any Socket.IO server at that address, such as a chat, a stream overlay or `tfue serve`:
tfue play Content/Scripts/web_service.py --call join http://localhost:8080 --input '{"event": "echo", "ack": true}'
"""

import asyncio
import threading
import weakref
from collections.abc import Coroutine
from typing import Any

import socketio

from TFPluginAPI import TFPluginAPI

SECONDS_TO_ANSWER = 10


def run_until_stopped(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()


class WebService(TFPluginAPI):
    def onSetup(self) -> None:
        self.should_train_on_start = False
        # The asyncio client hands messages over in order, which the threaded one does not.
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=run_until_stopped, args=[self.loop], daemon=True).start()
        weakref.finalize(self, self.loop.call_soon_threadsafe, self.loop.stop)  # Python outlasts the play.
        self.client = socketio.AsyncClient(handle_sigint=False)
        self.client.on("connect", lambda: self.callEvent("Connected"))
        self.client.on("disconnect", lambda reason: self.callEvent("Disconnected", reason))
        self.client.on("*", self._pass_to_blueprint)

    def join(self, address: str) -> None:
        """After this the client reconnects by itself whenever the link is lost."""
        self._wait_for(self.client.connect(address, wait_timeout=SECONDS_TO_ANSWER))

    def onJsonInput(self, message: dict[str, Any]) -> Any:
        """Sends {"event": name, "data": value}. With "ack": true, the result is the service's acknowledgement."""
        if message.get("ack"):
            return self._wait_for(self.client.call(message["event"], message.get("data"), timeout=SECONDS_TO_ANSWER))
        return self._wait_for(self.client.emit(message["event"], message.get("data")))

    def onStopTraining(self) -> None:
        """EndPlay calls this too."""
        self._wait_for(self.client.shutdown())

    def _pass_to_blueprint(self, event: str, *values: object) -> None:
        self.callEvent(event, values[0] if len(values) == 1 else values, useJson=True)

    def _wait_for(self, work: Coroutine[Any, Any, Any]) -> Any:
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()


def getApi() -> WebService:
    return WebService.getInstance()
