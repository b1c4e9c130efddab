"""python-socketio's client, with what the tests ask of it."""

import asyncio
import contextlib
import functools
from collections import defaultdict

import socketio

from tests.contract.game import PATIENCE


def asynchronous(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.005)


class Visitor:
    def __init__(self):
        self.socket = socketio.AsyncClient(reconnection=False, handle_sigint=False)
        self.heard = defaultdict(list)
        self.socket.on("*", lambda event, value: self.heard[event].append(value))

    async def ask(self, event, value=None):
        return await self.socket.call(event, value, timeout=PATIENCE)

    async def send(self, function, value=""):
        return await self.ask("sendInput", {"targetFunction": function, "inputData": value})

    async def refusal(self, function, value=""):
        return (await self.send(function, value))["error"]

    async def next(self, event):
        await until(lambda: self.heard[event])
        return self.heard[event].pop(0)


@contextlib.asynccontextmanager
async def visiting(url, script="sample", **options):
    visitor = Visitor()
    try:
        await visitor.socket.connect(url, **{"transports": ["websocket"], "wait_timeout": PATIENCE, **options})
        if script:
            assert (failure := await visitor.ask("startScript", script)) is None, failure
        yield visitor
    finally:
        await visitor.socket.disconnect()
        await visitor.socket.eio.disconnect()
