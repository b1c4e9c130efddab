"""Hands the user's pip settings to uv, which does not read them by itself."""

import configparser
import os
import re
import sys
from pathlib import Path

from tfue.errors import TfueError

_LISTS = ("extra-index-url", "find-links")


def uv_variables(from_manifests: list[tuple[str, str]]) -> dict[str, str]:
    """Settings travel as variables, since an address may hold a password and other users can read command lines."""
    settings = _pip_settings()
    for name, value in from_manifests:
        settings[name] = f"{settings.get(name, '')} {value}" if name in _LISTS else value or "true"
    links = (
        each if "://" in each else Path(each).expanduser().resolve().as_uri() for each in _words(settings, "find-links")
    )
    variables = {
        "UV_DEFAULT_INDEX": settings.get("index-url"),
        "UV_INDEX": " ".join(_words(settings, "extra-index-url")),
        "UV_FIND_LINKS": ",".join(links),
        "UV_INSECURE_HOST": " ".join(_words(settings, "trusted-host")),
        "UV_HTTP_TIMEOUT": settings.get("timeout", settings.get("default-timeout", "")).partition(".")[0],
        "UV_HTTP_RETRIES": settings.get("retries"),
        "SSL_CERT_FILE": settings.get("cert"),
        "SSL_CLIENT_CERT": settings.get("client-cert"),
        "ALL_PROXY": settings.get("proxy"),
        # uv has no variable for this: the installer passes it on as an argument.
        "PIP_NO_INDEX": "1" if settings.get("no-index", "").lower() in ("1", "y", "yes", "t", "true", "on") else "",
        # As pip does: trust the system's certificates, and take the best version that any index has.
        "UV_SYSTEM_CERTS": "1",
        "UV_INDEX_STRATEGY": "unsafe-best-match",
    }
    return {name: value for name, value in variables.items() if value}


def _words(settings: dict[str, str], name: str) -> list[str]:
    return settings.get(name, "").split()


def _pip_settings() -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False)
    for file in _pip_files():
        try:
            parser.read(file, "utf-8-sig")
        except (configparser.Error, UnicodeDecodeError):
            raise TfueError(f"pip's settings in {file} cannot be read. Correct that file.") from None
    pairs = [pair for section in ("global", "install") if section in parser for pair in parser.items(section)]
    pairs += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_") and value]
    return {re.sub("^--", "", name.lower()).replace("_", "-"): value for name, value in pairs}


def _pip_files() -> list[Path]:
    """Where pip looks, the least important first."""
    named = os.environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return []
    home = Path.home()
    if sys.platform == "win32":
        name, shared = "pip.ini", [Path(os.environ.get("PROGRAMDATA", "C:/ProgramData"), "pip")]
        personal = [home / "pip", Path(os.environ.get("APPDATA", home), "pip")]
    else:
        name = "pip.conf"
        shared = [
            *(Path(each, "pip") for each in os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":")),
            Path("/etc"),
        ]
        personal = [home / ".pip", Path(os.environ.get("XDG_CONFIG_HOME", home / ".config"), "pip")]
    folders = [*shared, *([] if named and Path(named).exists() else personal), Path(sys.prefix)]
    return [*(folder / name for folder in folders), *([Path(named)] if named else [])]
