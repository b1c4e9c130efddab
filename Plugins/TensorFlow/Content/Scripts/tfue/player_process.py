"""Runs the player in one of its modes that need no driver, such as playing a policy file."""

import subprocess

from tfue.errors import TfueError
from tfue.locations import player_program


def run_player(arguments: list[object], input_text: str | None = None) -> str:
    """Waits for it, and returns its output. If it fails, this raises with its own message."""
    command = [str(each) for each in (player_program(), *arguments)]
    player = subprocess.run(command, input=input_text, capture_output=True, encoding="utf-8", errors="replace")
    if player.returncode:
        raise TfueError(player.stderr.strip() or f"The player ended with status {player.returncode}.")
    return player.stdout
