"""Drives the headless player, which runs scripts as the Unreal component does."""

from tfue.player.component import Component
from tfue.player.driver import Event, Player

__all__ = ["Component", "Event", "Player"]
