"""The base class under the name that ml-remote-server's scripts know."""

from tfue.api.base import TFPluginAPI as MLPluginAPI

__all__ = ["MLPluginAPI"]
