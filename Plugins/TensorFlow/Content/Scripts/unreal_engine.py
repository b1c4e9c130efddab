"""Logs, the content folder and `run_on_gt`: `import unreal_engine as ue`."""

from tfue.api.engine import get_content_dir, log, log_error, log_warning, run_on_gt

__all__ = ["get_content_dir", "log", "log_error", "log_warning", "run_on_gt"]
