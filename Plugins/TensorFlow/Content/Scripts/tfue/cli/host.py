"""`tfue host`: runs scripts for games whose placement is Remote."""

import argparse
import asyncio
import contextlib

from tfue.cli.serving import add_server_arguments, launcher_for, token_place
from tfue.protocol.token import find_token
from tfue.server.host import Host
from tfue.server.listening import address_of, open_port, say, until_told_to_stop


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_server_arguments(parser, port=6030)


def run(options: argparse.Namespace) -> int:
    asyncio.run(_host(options))
    return 0


async def _host(options: argparse.Namespace) -> None:
    launcher = launcher_for(options)
    host = Host(launcher, find_token())
    with open_port(options.host, options.port) as listener:
        async with launcher.in_service():
            with contextlib.closing(await host.listen(listener)):
                say(f"Hosting {launcher.folder} at {address_of(listener)}\nGames need the token in {token_place()}.")
                await until_told_to_stop()
