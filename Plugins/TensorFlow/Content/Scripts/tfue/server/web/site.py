"""The HTTP side: who may connect, and the console's files."""

import asyncio
import contextlib
import hmac
import logging
import socket
from collections.abc import AsyncIterator
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web

from tfue.server.listening import Lobby, fail_after_silence, is_loopback
from tfue.server.web.service import Service

_CONSOLE = Path(__file__).parent / "console"
# By suffix, since Windows' registry may call JavaScript plain text.
_CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_CONSOLE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Site:
    def __init__(self, service: Service, token: str | None) -> None:
        """Without a token, only requests that name this machine are served."""
        self._service = service
        self._token = token
        self._lobby = Lobby()

    @contextlib.asynccontextmanager
    async def listening(self, listener: socket.socket) -> AsyncIterator[None]:
        application = web.Application()
        # MachineLearningRemote can set nothing but the address, so a token may be part of the path.
        application.router.add_route("*", "/socket.io/{token:.*}", self._serve_socket_io)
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

    async def _serve_socket_io(self, request: web.Request) -> web.StreamResponse:
        self._check_host(request)
        self._check_origin(request)
        self._check_token(request)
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
            if self._token or is_loopback(urlsplit(f"//{request.host}").hostname or ""):
                return
        raise web.HTTPForbidden(text="Without a token, this server answers only as localhost. See --require-token.")

    def _check_origin(self, request: web.Request) -> None:
        origin = request.headers.get("Origin")
        is_foreign = origin is not None and origin.partition("://")[2].casefold() != request.host.casefold()
        if is_foreign or request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            raise web.HTTPForbidden(text="A page from another origin cannot use this server.")

    def _check_token(self, request: web.Request) -> None:
        offered = (
            request.query.get("token")
            or request.match_info["token"].rstrip("/")
            or request.headers.get("Authorization", "").removeprefix("Bearer ")
        )
        if self._token and not hmac.compare_digest(offered.encode(errors="replace"), self._token.encode()):
            raise web.HTTPUnauthorized(
                text="The token is missing or wrong. Give it as ?token=TOKEN, /socket.io/TOKEN/ or a Bearer header.",
                headers={"WWW-Authenticate": "Bearer"},
            )
