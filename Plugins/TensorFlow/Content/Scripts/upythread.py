"""Background work with a callback: `import upythread as ut`."""

from tfue.api.engine import run_on_bt

__all__ = ["run_on_bt"]
