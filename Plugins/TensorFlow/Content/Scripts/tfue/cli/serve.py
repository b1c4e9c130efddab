"""`tfue serve`: runs scripts for Socket.IO clients, and serves the web console."""

import argparse
import asyncio
import secrets

from tfue.cli.serving import add_server_arguments, launcher_for, token_place
from tfue.errors import TfueError, UsageError
from tfue.protocol.token import find_token
from tfue.server.listening import address_of, is_loopback, open_port, say, until_told_to_stop
from tfue.server.web.pool import RuntimePool
from tfue.server.web.service import Service
from tfue.server.web.site import Site

_HIGHEST_LIMIT = 500  # MiB: just below the cut-off


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_server_arguments(parser, port=8080)
    parser.add_argument("--require-token", action="store_true", help="ask your own programs for the token too")
    parser.add_argument("--max-message", type=int, default=256, metavar="MIB", help="the size limit (default 256)")


def run(options: argparse.Namespace) -> int:
    if not 1 <= options.max_message <= _HIGHEST_LIMIT:
        raise UsageError(f"--max-message is from 1 to {_HIGHEST_LIMIT}, not {options.max_message}.")
    asyncio.run(_serve(options))
    return 0


async def _serve(options: argparse.Namespace) -> None:
    launcher = launcher_for(options)
    with open_port(options.host, options.port) as listener:
        is_local = is_loopback(listener.getsockname()[0]) and not options.require_token
        token, need = _token_and_advice(is_local)
        site = Site(Service(RuntimePool(launcher), options.max_message << 20), token, admits_own_user=is_local)
        async with launcher.in_service(), site.listening(listener):
            say(f"Serving {launcher.folder} at http://{address_of(listener)}/\n{need}")
            await until_told_to_stop()


def _token_and_advice(is_local: bool) -> tuple[str, str]:
    if not is_local:
        return find_token(), f"Clients need the token in {token_place()}."
    try:
        token, others = find_token(), f"Other users' programs need the token in {token_place()}."
    except TfueError as error:  # A home folder that cannot be written to need not stop its own user.
        token, others = secrets.token_hex(32), f"Other users' programs cannot connect. {error}"
    return token, f"Open that address for the console. {others}"
