"""Errors whose message is written for the user. The command prints them without a traceback."""


class TfueError(Exception):
    """The work failed. The message names the cause and, where there is one, the remedy."""


class UsageError(TfueError):
    """The command was called wrongly."""
