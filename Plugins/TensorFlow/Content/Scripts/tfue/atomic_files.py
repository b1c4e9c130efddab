"""`tfue.saving`: files and folders that are replaced whole or not at all.

A save works in a hidden scratch folder beside its target, so that the last step is a rename on one file system:

    .saving-<checksum of the name>-<number>/
        lock    locked and not empty while the save runs, so that a killed save can be told from a running one
        new/    what the caller writes
        old/    the folder that is being replaced, between the two renames that this takes
"""

import errno
import itertools
import os
import re
import shutil
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tfue.file_locks import try_lock

_running: dict[object, int] = {}  # Each save with its process, since a forked child inherits this.

observers: list[Callable[[int], object]] = []
"""Told 1 as a save begins, and -1 as it ends."""


@contextmanager
def saving(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Gives a path of the same name to write a file or a folder to. It replaces `path` once all of it is on the disk.

    Files that the writer puts beside it, such as a checkpoint's `.index` and `.data`, end up beside `path`.
    Missing folders are made, a link is followed, and the old mode is kept. If the block raises, nothing changes.
    """
    name = Path(os.path.abspath(path)).name  # noqa: PTH100 - a link's own name has the suffix that the caller meant
    target = Path(os.path.realpath(path))
    if target.exists() and not (target.is_file() or target.is_dir()):  # A rename would destroy a device or a pipe.
        raise OSError(errno.EINVAL, "Not a plain file or folder", str(path))
    with _counted(), _folder_for(target), _scratch_for(target) as scratch:
        (scratch / "new").mkdir()
        yield scratch / "new" / name
        # The named file goes last, so that whoever sees it finds the files that it refers to.
        written = sorted((scratch / "new").iterdir(), key=lambda each: (each.name == name, each.name))
        if not written:
            raise FileNotFoundError(errno.ENOENT, "Nothing was written to the path that tfue.saving gave", str(path))
        moves = {each: target if each.name == name else target.with_name(each.name) for each in written}
        _correct_checkpoint_lists(scratch)
        for new, old in moves.items():
            _flush_tree(new)
            _take_over_mode(new, old)
        for new, old in moves.items():
            _replace(new, old, scratch / "old")
        _flush_folder(target.parent)


def save_bytes(path: Path, content: bytes) -> None:
    with saving(path) as partial:
        partial.write_bytes(content)


def is_saving() -> bool:
    """Whether any thread of this process is inside `saving`."""
    return os.getpid() in _running.copy().values()


@contextmanager
def _counted() -> Iterator[None]:
    _running[key := object()] = os.getpid()
    try:
        for observe in observers:
            observe(1)
        yield
    finally:
        del _running[key]
        for observe in observers:
            observe(-1)


@contextmanager
def _folder_for(target: Path) -> Iterator[None]:
    missing = [folder for folder in target.parents if not folder.exists()]
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        for folder in missing:
            with suppress(OSError):
                folder.rmdir()
        raise


@contextmanager
def _scratch_for(target: Path) -> Iterator[Path]:
    """Its name follows from the target's, so the next save finds and clears what a killed one left."""
    checksum = zlib.crc32(os.fsencode(target.name))
    candidates = (target.with_name(f".saving-{checksum:08x}-{number}") for number in itertools.count())
    scratch, lock = next((each, claimed) for each in candidates if (claimed := _claim(each)))
    try:
        _clear(scratch, target)
        yield scratch
    finally:
        with suppress(OSError):
            with lock:
                _clear(scratch, target)
                lock.truncate(0)
            (scratch / "lock").unlink()
            scratch.rmdir()


def _claim(scratch: Path) -> BinaryIO | None:
    """The held lock of a scratch folder that is new or abandoned."""
    try:
        # On Windows 0o700 is an access list, which the saved files would inherit and keep.
        scratch.mkdir(mode=0o777 if sys.platform == "win32" else 0o700)
    except FileExistsError:
        return _claim_abandoned(scratch)
    try:
        lock = (scratch / "lock").open("wb", buffering=0)
    except OSError:
        scratch.rmdir()
        raise
    with suppress(OSError):  # Some network drives have no locks. There, a killed save's folder stays.
        if try_lock(lock.fileno()):
            lock.write(b"!")
    return lock


def _claim_abandoned(scratch: Path) -> BinaryIO | None:
    with suppress(OSError), ExitStack() as stack:
        if sys.platform != "win32" and scratch.lstat().st_uid != os.geteuid():
            return None
        lock = stack.enter_context((scratch / "lock").open("r+b", buffering=0))
        if try_lock(lock.fileno()) and os.fstat(lock.fileno()).st_size:
            stack.pop_all()
            return lock
    return None


def _clear(scratch: Path, target: Path) -> None:
    if (scratch / "old" / target.name).exists() and not target.exists():
        (scratch / "old" / target.name).rename(target)
    for name in ("new", "old"):
        shutil.rmtree(scratch / name, ignore_errors=True)


def _correct_checkpoint_lists(scratch: Path) -> None:
    """TensorFlow's Saver notes its checkpoints' full paths in a text file, where `latest_checkpoint` reads them."""
    detour = re.compile(re.escape(scratch.name.encode()) + rb"[/\\]+new[/\\]+")
    for file in filter(Path.is_file, (scratch / "new").rglob("checkpoint")):
        with file.open("rb") as stream:
            is_list = stream.read(22) == b"model_checkpoint_path:"
        if is_list:
            file.write_bytes(detour.sub(b"", file.read_bytes()))


def _take_over_mode(new: Path, old: Path) -> None:
    if not old.exists():
        return
    if old.is_dir() and not new.is_dir():
        raise IsADirectoryError(errno.EISDIR, "A file cannot replace a folder", str(old))
    if new.is_dir() and not old.is_dir():
        raise NotADirectoryError(errno.ENOTDIR, "A folder cannot replace a file", str(old))
    if sys.platform != "win32":
        status = old.stat()
        with suppress(OSError):  # Only root may give a file away, and some file systems have no owners.
            os.chown(new, status.st_uid, status.st_gid)
        with suppress(PermissionError):
            new.chmod(stat.S_IMODE(status.st_mode))


def _replace(new: Path, old: Path, aside: Path) -> None:
    if not old.is_dir():
        new.replace(old)
        return
    aside.mkdir(exist_ok=True)
    moved = old.rename(aside / old.name)
    try:
        new.rename(old)
    except BaseException:
        if not old.exists():
            moved.rename(old)
        raise


def _flush_tree(path: Path) -> None:
    if path.is_symlink():
        return
    if path.is_dir():
        for each in path.iterdir():
            _flush_tree(each)
        _flush_folder(path)
    else:
        _flush(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)


def _flush_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows, and some file systems elsewhere, cannot.
        _flush(folder, os.O_RDONLY)


def _flush(path: Path, access: int) -> None:
    descriptor = os.open(path, access)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
