"""Downloads one model into the store. It runs as a child, so that huggingface_hub never enters a script's process.

Its argument is a JSON object. It answers in lines of a key, a tab and JSON: `progress`, and then `key` or `error`.
"""

import errno
import hashlib
import json
import os
import re
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path, PureWindowsPath
from typing import Any, NoReturn

from huggingface_hub import HfApi, ModelInfo, errors, hf_hub_download
from tqdm import tqdm

from tfue.errors import TfueError
from tfue.packages.models.declarations import select_files
from tfue.packages.models.store import File, Snapshot, link_or_copy, store_folder, stored_files

_ANSWER_SECONDS = 30
_PROGRESS_SECONDS = 0.5
_FILES_AT_ONCE = 8
_SHA256 = "sha256:"


def main(argument: str) -> NoReturn:
    request = json.loads(argument)
    try:
        snapshot = _describe(request["repository"], request["revision"], request["patterns"])
        _fill(snapshot)
        _send("key", snapshot.key)
    except Exception as error:
        _send("error", _explain(error, request["revision"]))
    os._exit(0)  # After a failure, other files' threads may still be downloading.


def _send(key: str, value: object) -> None:
    try:
        os.write(1, f"\n{key}\t{json.dumps(value)}\n".encode())
    except OSError:  # Whoever wanted the model has been killed.
        os._exit(1)


def _describe(repository: str, revision: str, patterns: list[str]) -> Snapshot:
    info = HfApi().model_info(repository, revision=revision or None, files_metadata=True, timeout=_ANSWER_SECONDS)
    listed = {each.rfilename: each for each in info.siblings or []}
    files = {}
    for name in select_files(list(listed), patterns):
        size, large = listed[name].size, listed[name].lfs
        if size is None or PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
            raise TfueError(f"The hub lists a file that cannot be stored: {name!r}.")
        identity = _SHA256 + large.sha256 if large else listed[name].blob_id or f"{info.sha}/{name}"
        files[name] = File(size=size, identity=identity)
    if not info.sha or not re.fullmatch("[0-9a-f]{40,64}", info.sha):
        raise TfueError("The hub names no commit for it.")
    return Snapshot(repository, info.sha, patterns, _licence_of(info), files)


def _licence_of(info: ModelInfo) -> str:
    card: Any = info.card_data or {}
    tagged = [tag.removeprefix("license:") for tag in info.tags or [] if tag.startswith("license:")]
    stated = card.get("license_name") or card.get("license") or tagged
    return ", ".join(map(str, stated)) if isinstance(stated, list) else str(stated)


def _fill(snapshot: Snapshot) -> None:
    """Keeps the files that an interrupted download had finished, and takes those that another snapshot has."""
    scratch = snapshot.folder / ".cache"  # where huggingface_hub writes
    shutil.rmtree(scratch, ignore_errors=True)
    snapshot.folder.mkdir(parents=True, exist_ok=True)
    elsewhere = dict(stored_files())
    missing = []
    for name, file in snapshot.files.items():
        if snapshot.has(name):
            continue
        if file["identity"] in elsewhere:
            link_or_copy(elsewhere[file["identity"]], snapshot.folder / name)
        else:
            missing.append(name)
    needed, free = sum(snapshot.files[name]["size"] for name in missing), shutil.disk_usage(snapshot.folder).free
    if needed > free:
        raise OSError(errno.ENOSPC, f"it needs {needed / 1e6:,.0f} MB, and {free / 1e6:,.0f} MB are free")
    threading.Thread(target=_report_progress, args=(needed,), daemon=True).start()
    pool = ThreadPoolExecutor(_FILES_AT_ONCE)  # Not `with`, which would keep a failure waiting for the other files.
    try:
        for download in as_completed([pool.submit(_download, snapshot, name, scratch) for name in missing]):
            download.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        shutil.rmtree(scratch, ignore_errors=True)
    snapshot.mark_complete()


def _download(snapshot: Snapshot, name: str, scratch: Path) -> None:
    """A file gets its place only once it has been checked, and is on the disk."""
    arrived = Path(
        hf_hub_download(snapshot.repository, name, revision=snapshot.commit, local_dir=scratch, tqdm_class=_Meter)
    )
    size, identity = snapshot.files[name]["size"], snapshot.files[name]["identity"]
    with arrived.open("r+b") as file:
        has_checksum = identity.startswith(_SHA256)
        if arrived.stat().st_size != size or (
            has_checksum and _SHA256 + hashlib.file_digest(file, "sha256").hexdigest() != identity
        ):
            raise TfueError(f"{name} arrived damaged: it is not what the hub lists. Try again.")
        os.fsync(file.fileno())
    (snapshot.folder / name).parent.mkdir(parents=True, exist_ok=True)
    arrived.replace(snapshot.folder / name)


class _Meter(tqdm):
    """Takes the place of each file's progress bar, and only counts."""

    received = 0
    _counting = threading.Lock()

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options | {"disable": True})

    def update(self, n: float | None = 1) -> None:
        with _Meter._counting:
            _Meter.received += int(n or 0)


def _report_progress(total: int) -> None:
    while total:
        _send("progress", [min(_Meter.received, total), total])
        time.sleep(_PROGRESS_SECONDS)


def _explain(error: BaseException, revision: str) -> str:
    if isinstance(error, TfueError):
        return str(error)
    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    detail = " ".join(str(error).split())[:300] or type(error).__name__
    login = "set HF_TOKEN to a token of an account that may read it"
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or re.search(r"os error (28|112)\b", detail):
        return f"The disk is full. Make room for {store_folder()}, or set TFUE_HOME elsewhere. ({detail})"
    if isinstance(error, errors.GatedRepoError):
        return f"Its publisher restricts it. Accept the terms on the model's page, and {login}."
    if isinstance(error, errors.RevisionNotFoundError):
        return f"It has no revision {revision}. Correct the manifest; `tfue models --upgrade` renews a locked one."
    if isinstance(error, errors.HfHubHTTPError):
        if (status := error.response.status_code) in (401, 403, 404):
            check = "the name and the revision" if revision else "the name"
            return f"The hub has no such model, or refuses it ({status}). Check {check}. If it is private, {login}."
        return f"The hub failed ({status}). Try again later."
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set, which forbids downloads."
    if isinstance(error, ConnectionError) or type(error).__module__.startswith("httpx"):
        return f"The hub cannot be reached, or the connection broke. Check the network and the proxy. ({detail})"
    return detail
