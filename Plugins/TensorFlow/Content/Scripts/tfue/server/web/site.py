"""The HTTP side: who may connect, and the console's files."""

import asyncio
import contextlib
import logging
import socket
import weakref
from collections.abc import AsyncIterator
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web

from tfue.server.listening import Lobby, fail_after_silence, is_loopback, say
from tfue.server.web.login import Login
from tfue.server.web.peers import is_same_user
from tfue.server.web.service import Service

_CONSOLE = Path(__file__).parent / "console"
# By suffix, since Windows' registry may call JavaScript plain text.
_CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_CONSOLE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Site:
    def __init__(self, service: Service, token: str, admits_own_user: bool) -> None:
        """With `admits_own_user` that user's programs need no token, and every request must name this machine."""
        self._service = service
        self._login = Login(token)
        self._admits_own_user = admits_own_user
        self._is_own_user: weakref.WeakKeyDictionary[asyncio.Transport, bool] = weakref.WeakKeyDictionary()
        self._has_refused_a_user = False
        self._lobby = Lobby()

    @contextlib.asynccontextmanager
    async def listening(self, listener: socket.socket) -> AsyncIterator[None]:
        application = web.Application()
        # MachineLearningRemote can set nothing but the address, so a token may be part of the path.
        application.router.add_route("*", "/socket.io/{token:.*}", self._serve_socket_io)
        application.router.add_get("/login", self._serve_challenge)
        application.router.add_post("/login", self._serve_proof)
        application.router.add_get("/{file:[a-z.]*}", self._serve_console)
        # An access log would show tokens, and so would the library's account of a malformed request.
        quiet = logging.Logger("tfue serve", logging.CRITICAL)
        runner = web.AppRunner(application, access_log=None, logger=quiet, shutdown_timeout=0.1)
        await runner.setup()

        def accept() -> web.RequestHandler:
            assert runner.server
            connection = runner.server()
            self._lobby.enter(connection, connection.force_close)
            return connection

        server = await asyncio.get_running_loop().create_server(accept, sock=listener, backlog=128)
        try:
            yield
        finally:
            server.close()
            self._service.end_scripts()
            await runner.cleanup()

    async def _serve_console(self, request: web.Request) -> web.StreamResponse:
        self._check_host(request)
        file = _CONSOLE / (request.match_info["file"] or "index.html")
        if not file.is_file():
            raise web.HTTPNotFound
        content_type = _CONTENT_TYPES[file.suffix]
        return web.Response(
            body=file.read_bytes(), content_type=content_type, charset="utf-8", headers=_CONSOLE_HEADERS
        )

    async def _serve_challenge(self, request: web.Request) -> web.StreamResponse:
        self._check_host(request)
        self._check_origin(request)
        return web.json_response({"challenge": self._login.new_challenge()}, headers={"Cache-Control": "no-store"})

    async def _serve_proof(self, request: web.Request) -> web.StreamResponse:
        self._check_host(request)
        self._check_origin(request)
        if proof := self._login.answer(*(request.query.get(name, "") for name in ("challenge", "nonce", "proof"))):
            return web.json_response({"proof": proof})
        raise web.HTTPForbidden(text="The proof is wrong, or its challenge has been used.")

    async def _serve_socket_io(self, request: web.Request) -> web.StreamResponse:
        self._check_host(request)
        self._check_origin(request)
        if not (self._knows_token(request) or await self._comes_from_own_user(request)):
            raise web.HTTPUnauthorized(
                text="The token is missing or wrong. Give it as ?token=TOKEN, /socket.io/TOKEN/ or a Bearer header.",
                headers={"WWW-Authenticate": "Bearer"},
            )
        self._lobby.leave(request.protocol)
        if request.transport:
            fail_after_silence(request.transport)
        # Compression would take more time than it saves, and from every other client too.
        headers = request.headers.copy()
        headers.popall("Sec-WebSocket-Extensions", None)
        return await self._service.socket_io.handle_request(request.clone(headers=headers))

    def _check_host(self, request: web.Request) -> None:
        """A foreign name that resolves to this machine would make another site's page look like our own."""
        with contextlib.suppress(ValueError):
            if not self._admits_own_user or is_loopback(urlsplit(f"//{request.host}").hostname or ""):
                return
        raise web.HTTPForbidden(text="This server answers only as localhost. Behind a proxy, give it --require-token.")

    def _check_origin(self, request: web.Request) -> None:
        origin = request.headers.get("Origin")
        is_foreign = origin is not None and origin.partition("://")[2].casefold() != request.host.casefold()
        if is_foreign or request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            raise web.HTTPForbidden(text="A page from another origin cannot use this server.")

    def _knows_token(self, request: web.Request) -> bool:
        offered = (
            request.query.get("token")
            or request.match_info["token"].rstrip("/")
            or request.headers.get("Authorization", "").removeprefix("Bearer ")
        )
        return self._login.is_token(offered) or self._login.redeem(request.query.get("ticket", ""))

    async def _comes_from_own_user(self, request: web.Request) -> bool:
        if not (self._admits_own_user and (transport := request.transport)):
            return False
        if transport not in self._is_own_user:
            peer, own = transport.get_extra_info("peername"), transport.get_extra_info("sockname")
            self._is_own_user[transport] = bool(peer) and await asyncio.to_thread(is_same_user, peer, own)
        if not (self._is_own_user[transport] or self._has_refused_a_user):
            self._has_refused_a_user = True  # Once, as clients try again and again. Unreal's do not show why.
            say("A client was refused: it is not known to be a program of this user, and it did not have the token.")
        return self._is_own_user[transport]
