"""Where packages come from: the manifests' indexes, and the user's pip settings, which uv does not read by itself.

An address may hold a password, and other users can read command lines. So passwords travel in variables.
"""

import configparser
import json
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tfue.errors import TfueError
from tfue.packages.variables import expanded

_LISTS = ("extra-index-url", "find-links")
_PYPI = "https://pypi.org/simple"


class Indexes:
    def __init__(self, from_manifests: list[tuple[str, str]]) -> None:
        self._own = [(name, expanded(value)) for name, value in from_manifests]
        self._settings = settings = _pip_settings()
        for name, value in self._own:
            settings[name] = f"{settings.get(name, '')} {value}" if name in _LISTS else value or "true"
        self.are_off = settings.get("no-index", "").lower() in ("1", "y", "yes", "t", "true", "on")
        self._ordered = [] if self.are_off else self._in_order()

    def addresses(self) -> list[str]:
        """Every place that decides which build a package is, in order. Stores of downloads do not."""
        own = [f"{name} {value}" for name, value in self._own]
        servers = [each for each in self._ordered if each.lower().startswith(("http:", "https:"))]
        return [*own, *servers, self._main, *(os.environ.get(name, "") for name in ("UV_INDEX", "UV_EXTRA_INDEX_URL"))]

    @property
    def may_hide_wheels(self) -> bool:
        """pip pools a version's files from all indexes. uv takes the first index's, even if none is for this Python."""
        return bool(_words(self._settings, "extra-index-url")) and not self._own and not self.are_off

    @property
    def _main(self) -> str:
        return os.environ.get("UV_DEFAULT_INDEX") or self._settings.get("index-url") or _PYPI

    def pip_variables(self) -> dict[str, str]:
        return {f"PIP_{name.upper().replace('-', '_')}": self._settings[name] for name, _ in self._own}

    def uv_variables(self, pooled: Iterable[str] = ()) -> dict[str, str]:
        """The main index's files of the `pooled` packages are offered beside those of every other index."""
        settings = self._settings
        links = (
            each if "://" in each else Path(each).expanduser().resolve().as_uri()
            for each in _words(settings, "find-links")
        )
        variables = {
            "UV_DEFAULT_INDEX": settings.get("index-url"),
            "UV_INDEX": "" if self._ordered else " ".join(_words(settings, "extra-index-url")),
            "UV_INDEX_STRATEGY": self._strategy(),
            "UV_FIND_LINKS": ",".join([*links, *(f"{self._main.rstrip('/')}/{name}/" for name in pooled)]),
            "UV_INSECURE_HOST": " ".join(_words(settings, "trusted-host")),
            "UV_HTTP_TIMEOUT": settings.get("timeout", settings.get("default-timeout", "")).partition(".")[0],
            "UV_HTTP_RETRIES": settings.get("retries"),
            "SSL_CERT_FILE": settings.get("cert"),
            "SSL_CLIENT_CERT": settings.get("client-cert"),
            "ALL_PROXY": settings.get("proxy"),
            "UV_SYSTEM_CERTS": "1",  # as pip does
        }
        for number, address in enumerate(map(urlsplit, self._ordered)):
            variables[f"UV_INDEX_TFUE{number}_USERNAME"] = unquote(address.username or "")
            variables[f"UV_INDEX_TFUE{number}_PASSWORD"] = unquote(address.password or "")
        return {name: value for name, value in variables.items() if value}

    def uv_config(self) -> str:
        """The text of a uv.toml, which alone can give a folder of wheels its place among the indexes."""
        tables = []
        for number, address in enumerate(self._ordered):
            url = json.dumps(re.sub(r"://[^/]*@", "://", address, count=1), ensure_ascii=False)
            kind = "flat" if ("find-links", address) in self._own else "simple"
            tables.append(f'[[index]]\nname = "tfue{number}"\nurl = {url}\nformat = "{kind}"\n')
        return "".join(tables)

    def _strategy(self) -> str:
        if not self._ordered:
            return "unsafe-best-match"  # the best version anywhere, as with pip
        # The project's packages never come from a later index. The machine's extra indexes may be partial mirrors,
        # so there a later index serves when no version fits.
        return "first-index" if self._own else "unsafe-first-match"

    def _in_order(self) -> list[str]:
        """The private before the public. Empty if there is only the main index, and folders in pip's settings."""
        own = [value for kind in (*_LISTS, "index-url") for name, value in self._own if name == kind]
        extras = [each for each in _words(self._settings, "extra-index-url") if each not in own]
        remote = [each for each in extras if each.lower().startswith(("http:", "https:"))]
        local = [each for each in extras if each not in remote]  # stores of downloads, with few of the versions
        if not own and not remote:
            return []
        main = os.environ.get("UV_DEFAULT_INDEX") or self._settings.get("index-url") or (_PYPI if local else "")
        private_first = sorted(filter(None, [*own, *remote, main]), key=lambda each: "://pypi.org/" in each)
        return list(dict.fromkeys([*private_first, *local]))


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
