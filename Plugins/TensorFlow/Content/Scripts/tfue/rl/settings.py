"""Readers for what training configs and scenario files both say about a game."""

from typing import Any

from tfue.rl.properties import Value
from tfue.rl.targets import PYTHON_PREFIXES, SAMPLE_WORLDS, is_address
from tfue.settings import Section, as_number, flag, list_of, local_path, number, text, whole, wrong

# Options of tfue.rl.connect.
GAME = Section(
    {
        "args": list_of(text),
        "games": whole(1, 1024),
        "graphics": flag,
        "timeout": number(0.1),
        "ticks_per_step": whole(1, 10_000),
        "delta": number(1e-6, 10),
        "relaunches": whole(0, 1000),
        "max_entities": whole(1, 10_000),
    }
)


def idle_game_options(env: str, options: dict[str, Any]) -> list[str]:
    """Notes for the log. These are not refused, so that one file serves both the editor and a packaged game."""
    if "graphics" in options and is_address(env):
        return [f"`game.graphics` has no effect: the game at {env} is already running."]
    return []


def target(value: Any, key: str) -> str:
    """A sample world, an environment in Python, HOST:PORT, a port on this machine, or an executable."""
    written = text(value, key)
    if written.lower() in SAMPLE_WORLDS:
        return written.lower()
    if written.lower().startswith(PYTHON_PREFIXES):
        prefix, _, name = written.partition(":")
        return f"{prefix.lower()}:{name.strip()}"
    if written.isdigit():
        return f"127.0.0.1:{written}"
    return str(local_path(written, key)) if "\\" in written or written[1:3] == ":/" or written[0] == "~" else written


def property_value(value: Any, key: str) -> Value:
    parsed = value if isinstance(value, bool) else as_number(value)
    if parsed is None:
        raise wrong(value, key, "a number, true or false")
    return parsed
