"""Has the player run an ONNX model, and saves what it gives. player/run/RunMode.cpp is the other side."""

import json
import math
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tfue.atomic_files import saving
from tfue.errors import TfueError
from tfue.extras import require_onnx_runtime
from tfue.locations import player_program
from tfue.model_runs.inputs import describe_input, split_input
from tfue.protocol.tensors import ELEMENT_TYPES

_ERROR_MARK = "tfue-error: "
_LONGEST_FILE_NAME = 60  # in letters, of up to four bytes each
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Output:
    name: str
    type: str
    value: NDArray[Any] | list[NDArray[Any]] | None
    """A list for a sequence of tensors, and None for an optional output that is absent."""
    keys: list[str]
    """Of a map, or of a sequence of them: one for each place along the last dimension."""


@dataclass(frozen=True)
class ModelRun:
    answer: dict[str, Any]
    """The player's: the model's inputs and outputs and, after a run, device, seconds, classes and boxes."""
    outputs: list[Output] = field(default_factory=list)
    mask: NDArray[np.uint8] | None = None


def run_in_player(request: dict[str, Any], inputs: list[str]) -> ModelRun:
    """Each input is NAME=FILE or FILE."""
    library = require_onnx_runtime()
    with tempfile.TemporaryDirectory(prefix="tfue-run-") as scratch:
        folder = Path(scratch)
        described = [
            {"name": name} | describe_input(file, folder / f"input{index}")
            for index, (name, file) in enumerate(map(split_input, inputs))
        ]
        text = json.dumps(request | {"library": str(library), "inputs": described}, ensure_ascii=False)
        (folder / "request.json").write_text(text, "utf-8", "surrogateescape")
        player = subprocess.run([player_program(), "run", folder], capture_output=True)
        if player.returncode:
            log, _, error = player.stderr.decode(errors="replace").rpartition(_ERROR_MARK)
            crash = f"ONNX Runtime ended the player with status {player.returncode}. {log}{error}"
            raise TfueError((error if player.returncode == 1 else crash).strip())
        answer = json.loads((folder / "answer.json").read_text("utf-8", "replace"))
        if "values" not in answer:
            return ModelRun(answer)
        outputs = [
            _read_output(port, value, folder / f"output{index}")
            for index, (port, value) in enumerate(zip(answer["outputs"], answer["values"], strict=True))
        ]
        mask = np.fromfile(folder / "mask", np.uint8).reshape(*answer["mask"], 4)
        return ModelRun(answer, outputs, mask if mask.size else None)


def _read_output(port: dict[str, Any], value: dict[str, Any], file: Path) -> Output:
    texts = value["texts"]
    flat = np.fromfile(file, ELEMENT_TYPES[value["type"]]) if texts is None else np.array(texts, str)
    content: NDArray[Any] | list[NDArray[Any]] | None = None
    if value["shape"] is not None and port["is_sequence"]:
        parts = np.split(flat, np.cumsum([math.prod(shape) for shape in value["item_shapes"]], dtype=int))
        content = [part.reshape(shape) for part, shape in zip(parts[:-1], value["item_shapes"], strict=True)]
    elif value["shape"] is not None:
        content = flat.reshape(value["shape"])
    return Output(port["name"], port["type"], content, value["keys"])


def save_outputs(run: ModelRun, folder: Path) -> list[list[Path]]:
    """Each output's files: NAME.npy or, for a sequence, NAME.npz; and NAME.keys.npy for a map. Then the mask's."""
    saved = []
    for output, stem in zip(run.outputs, _file_names([each.name for each in run.outputs]), strict=True):
        whole, sequence, keys = (folder / (stem + suffix) for suffix in (".npy", ".npz", ".keys.npy"))
        contents: dict[Path, Any] = {sequence if isinstance(output.value, list) else whole: output.value}
        if output.keys:
            contents[keys] = np.array(output.keys).astype(np.int64 if "map from int64" in output.type else str)
        if output.value is None:
            contents = {}
            for file in (whole, sequence):  # An earlier run's value must not pass for this one's.
                file.unlink(missing_ok=True)
        for file, content in contents.items():
            with saving(file) as partial:
                if file == sequence:
                    np.savez(partial, *content)
                else:
                    np.save(partial, content)
        saved.append(list(contents))
    if run.mask is not None:
        with saving(folder / "mask.png") as partial:
            Image.fromarray(run.mask).save(partial)
    return saved


def _file_names(names: list[str]) -> list[str]:
    """Names that every file system takes and tells apart. One that needs no change keeps it."""
    safe = [re.sub(r'[\x00-\x1f<>:"/\\|?*]|^\.', "_", name)[:_LONGEST_FILE_NAME] for name in names]
    safe = [f"_{name}" if _WINDOWS_DEVICES.fullmatch(name) else name for name in safe]
    taken: set[str] = set()
    for index in sorted(range(len(names)), key=lambda index: safe[index] != names[index]):
        while taken & (own := {safe[index].casefold(), f"{safe[index]}.keys".casefold()}):
            safe[index] += "_"
        taken |= own
    return safe
