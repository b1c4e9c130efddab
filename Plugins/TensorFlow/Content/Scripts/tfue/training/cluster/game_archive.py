"""A game in Ray's object store, which each node unpacks once. Ray's own `working_dir` is too small for games."""

import hashlib
import shutil
import sys
import tarfile
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
import ray

from tfue.errors import TfueError
from tfue.locations import player_program, user_folder
from tfue.rl import SAMPLE_WORLDS

_CHUNK_BYTES = 32 << 20
_SECONDS_KEPT_UNUSED = 7 * 24 * 3600


@dataclass(frozen=True)
class GameFiles:
    paths: list[Path]  # side by side; the first is the program
    arguments: list[str]

    @staticmethod
    def of(target: str) -> "GameFiles":
        """Only what belongs to the game: whatever else lies in its folder stays on this machine."""
        if target in SAMPLE_WORLDS:
            if sys.platform != "linux":
                raise TfueError("A sample world can be sent to Ray only from Linux, whose player the nodes can run.")
            return GameFiles([player_program()], ["world", target])
        program = Path(target)
        if program.suffix != ".sh" or not program.is_file() or not (program.parent / "Engine").is_dir():
            raise TfueError(
                f"On Ray, `env` is a sample world, an environment in Python, or a packaged Linux game: the NAME.sh "
                f"beside the Engine folder, as `tfue package` makes it. {target} is none of these."
            )
        folders = (each for each in sorted(program.parent.iterdir()) if each.is_dir())
        own = [
            each for each in folders if each.name == "Engine" or any(each.glob("Binaries")) or any(each.glob("Content"))
        ]
        return GameFiles([program, *own], [])


@dataclass(frozen=True)
class GameArchive:
    digest: str
    chunks: list[Any]  # references to the parts of a tar file
    program: str
    arguments: list[str]

    @staticmethod
    def put(files: GameFiles) -> "GameArchive":
        digest, chunks = hashlib.sha256(), []
        with tempfile.TemporaryFile() as stream:
            with tarfile.open(fileobj=stream, mode="w", dereference=True) as archive:
                for path in files.paths:
                    archive.add(path, path.name, filter=_shipped)
            stream.seek(0)
            while chunk := stream.read(_CHUNK_BYTES):
                digest.update(chunk)
                chunks.append(ray.put(chunk))
        return GameArchive(digest.hexdigest()[:20], chunks, files.paths[0].name, files.arguments)

    def unpack(self) -> Path:
        """The program on this node. Calling it also marks the game as in use."""
        games = user_folder() / "games"
        folder = games / self.digest
        games.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(games / ".lock"):
            if not folder.is_dir():
                for old in games.glob("*"):
                    if old.is_dir() and (
                        old.name == "partial" or time.time() - old.stat().st_mtime > _SECONDS_KEPT_UNUSED
                    ):
                        shutil.rmtree(old)
                self._extract(games / "partial").rename(folder)
            folder.touch()
        return folder / self.program

    def _extract(self, folder: Path) -> Path:
        with tempfile.TemporaryFile(dir=folder.parent) as stream:
            for chunk in self.chunks:
                stream.write(ray.get(chunk))
            stream.seek(0)
            with tarfile.open(fileobj=stream) as archive:
                # Filters came in Python 3.11.4, and Debian 12 has 3.11.2. The archive is our own, and has no links.
                archive.extraction_filter = getattr(tarfile, "data_filter", None)
                archive.extractall(folder)
        return folder


def _shipped(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if entry.name.split("/")[1:2] == ["Saved"] or entry.name.endswith(".debug"):
        return None
    # Windows keeps no permission to execute. Without times, an unchanged game has an unchanged digest.
    entry.mode, entry.mtime = 0o755, 0
    return entry
