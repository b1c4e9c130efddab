"""The base class of a script: `from TFPluginAPI import TFPluginAPI`."""

from tfue.api.base import TFPluginAPI

__all__ = ["TFPluginAPI"]
