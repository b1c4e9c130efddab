"""The secret that opens a connection. Core/Link/Token.h does the same."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

from tfue.errors import TfueError
from tfue.locations import user_folder


def token_file() -> Path:
    return user_folder() / "token"


def find_token(given: str | None = None) -> str:
    """`given`, else TFUE_TOKEN, else the contents of a file that only this user can read, made on first use."""
    if token := given or os.environ.get("TFUE_TOKEN"):
        return token
    path = token_file()
    try:
        if not path.exists():
            _create(path)
        token = path.read_text("utf-8-sig").rstrip()
    except (OSError, UnicodeError) as error:
        raise TfueError(f"Cannot read or create the token file {path}: {error}. Set TFUE_TOKEN instead.") from None
    if not token:
        raise TfueError(f"The token file {path} is empty. Delete it to get a new token.")
    return token


def _create(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The draft gets its final name only if no other program was first, so no one ever reads half a token.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, contextlib.suppress(FileExistsError):
        draft.write(secrets.token_hex(32))
        draft.flush()
        os.link(draft.name, path)
