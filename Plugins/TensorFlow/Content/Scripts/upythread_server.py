"""`upythread` under the name that ml-remote-server's scripts know."""

from tfue.api.engine import run_on_bt

__all__ = ["run_on_bt"]
