"""tfue run: the ONNX nodes on the command line. Python only reads and writes the files; the player does the rest."""

import argparse
import json
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfue.errors import UsageError
from tfue.model_runs.inputs import kind_of, split_input
from tfue.model_runs.running import ModelRun, Output, run_in_player, save_outputs

# Each is in the order of the core's enumeration.
DEVICES = ("auto", "cpu", "gpu")
CHANNELS = ("rgb", "rgba", "bgr", "bgra", "grey")
RANGES = ("0-1", "signed", "imagenet", "0-255", "bytes")
FITS = ("stretch", "crop", "letterbox")
BOX_LAYOUTS = ("yolov8", "yolov5", "rows", "detr", "separate")
MASK_LAYOUTS = ("classes-first", "classes-last", "class-indices", "probabilities", "logits")
_CUSTOM_RANGE = len(RANGES)
_SHOWN_VALUES, _SHOWN_ROWS, _MOST_VALUES_IN_JSON = 10, 5, 10_000
_PICTURE_OPTIONS = "size fit crop_share region bar_level channels channels_first range mean deviation invert boxes mask"


def _number(kind: type, least: float, most: float) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not least <= (value := kind(text)) <= most:
            raise argparse.ArgumentTypeError(f"{text} is not from {least} to {most}")
        return value

    return number


def _numbers(kind: type, *counts: int) -> Callable[[str], list[Any]]:
    def numbers(text: str) -> list[Any]:
        values = [_number(kind, -(2**31), 2**31 - 1)(each) for each in text.lower().replace("x", ",").split(",")]
        if len(values) not in counts:
            raise argparse.ArgumentTypeError(f"{text} is not {' or '.join(map(str, counts))} numbers")
        return values * (max(counts) // len(values))

    return numbers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL.onnx")
    files = ".npy, a picture, a WAV, .json, or .npz for a sequence; with no NAME=, inputs go by their order"
    add("--input", nargs="+", action="extend", default=[], metavar="NAME=FILE", help=files)
    add("--out", type=Path, metavar="FOLDER", help="save each output as NAME.npy, in its own type")
    add("--device", type=str.lower, choices=DEVICES, default="auto", help="auto times both, and takes the faster")
    add("--threads", type=_number(int, 0, 256), default=1, metavar="N", help="cores for one run (default 1; 0 is all)")
    add("--repeat", type=_number(int, 1, 10**6), default=0, metavar="N", help="time N further runs")
    add("--info", action="store_true", help="list the model's inputs and outputs, and run nothing")
    add("--json", action="store_true", help="print one JSON object, for programs")
    add("--rate", type=_number(int, 1000, 768_000), default=0, metavar="HZ", help="resample a WAV to this rate")

    add = parser.add_argument_group(
        "pictures", "The model's input gives what it can: size, channels, order."
    ).add_argument
    add("--size", type=_numbers(int, 1, 2), default=[0, 0], metavar="WxH")
    add("--fit", type=str.lower, choices=FITS, default="stretch")
    add("--crop-share", type=_number(float, 0, 1), default=1, metavar="X", help="keep this much of each side")
    add("--region", type=_numbers(float, 4), default=[0] * 4, metavar="X,Y,W,H", help="use only these pixels")
    add("--bar-level", type=_number(int, 0, 255), default=114, metavar="N", help="a letterbox's grey (default 114)")
    add("--channels", type=str.lower, choices=CHANNELS, default="rgb")
    add("--channels-first", action="store_true", help="for a model that does not say")
    add("--range", type=str.lower, choices=RANGES, help="default 0-1; signed is -1 to 1")
    add("--mean", type=_numbers(float, 1, 3), metavar="R,G,B", help="taken off, on a scale of 0 to 1")
    add("--deviation", type=_numbers(float, 1, 3), metavar="R,G,B", help="then divided by")
    add("--invert", action="store_true")

    group = parser.add_argument_group("decoding the outputs")
    add = group.add_mutually_exclusive_group().add_argument
    add("--top", type=_number(int, 1, 10**9), default=0, metavar="K", help="the K best classes")
    add("--boxes", type=str.lower, choices=BOX_LAYOUTS, help="boxes in the picture's pixels, after NMS")
    add("--mask", type=str.lower, choices=MASK_LAYOUTS, help="save mask.png in --out, at the picture's size")
    add = group.add_argument
    add("--decode", action="append", default=[], metavar="OUTPUT", help="the output to read, if not the first")
    add("--labels", metavar="FILE", help="one on each line, or JSON such as a Hugging Face config.json")
    add("--softmax", action="store_true", help="for --top: the scores are logits")
    add("--min-score", type=_number(float, -1e30, 1e30), default=0.25, metavar="X", help="of a box (default 0.25)")
    add("--max-overlap", type=_number(float, 0, 1), default=0.45, metavar="X", help="for NMS (default 0.45)")
    add("--max-boxes", type=_number(int, 1, 10**9), default=300, metavar="N", help="default 300")
    add("--across-classes", action="store_true", help="a box also suppresses those of other classes")
    add("--normalised", action="store_true", help="the boxes' coordinates run from 0 to 1")
    add("--only-class", type=_number(int, 0, 10**9), default=-1, metavar="N", help="the mask of this class alone")


def run(options: argparse.Namespace) -> int:
    if options.mask and not options.out:
        raise UsageError("--mask needs --out, for the folder that gets mask.png.")
    if options.out and options.out.exists() and not options.out.is_dir():
        raise UsageError(f"Cannot use {options.out} for --out: it is no folder.")
    if (options.labels or options.softmax) and not (options.top or options.boxes or options.mask):
        options.top = 5
    _refuse_idle_options(options)
    result = run_in_player(_request(options), options.input)
    files = save_outputs(result, options.out) if options.out else [[] for _ in result.outputs]
    if options.json:
        print(_strict_json(_summary(result, files)))
    elif options.info:
        for side in ("inputs", "outputs"):
            for port in result.answer[side]:
                shape = "" if port["shape"] is None else f" {port['shape']}"
                print(f"{side[:-1]} {port['name']}: {port['type']}{shape}")
    else:
        _show(result, files, options)
    return 0


def _refuse_idle_options(options: argparse.Namespace) -> None:
    """One that changed nothing would pass for having been applied."""
    add_arguments(defaults := argparse.ArgumentParser())
    kinds = {kind_of(split_input(each)[1]) for each in options.input}
    top, boxes, mask = options.top, options.boxes, options.mask
    needs = [
        (_PICTURE_OPTIONS, "a picture among the inputs", "picture" in kinds),
        ("rate", "a WAV among the inputs", "sound" in kinds),
        ("min_score max_overlap max_boxes across_classes normalised", "--boxes", boxes),
        ("only_class", "--mask", mask),
        ("softmax", "--top", top),
        ("labels", "--top or --boxes", top or boxes),
        ("decode", "--top, --boxes or --mask", top or boxes or mask),
    ]
    for names, need, is_met in needs:
        for name in names.split():
            if not (is_met or options.info) and getattr(options, name) != defaults.get_default(name):
                raise UsageError(f"--{name.replace('_', '-')} needs {need}.")


def _request(options: argparse.Namespace) -> dict[str, Any]:
    is_custom = options.mean or options.deviation
    if is_custom and options.range:
        raise UsageError("--mean and --deviation take the place of --range.")
    image = {name: getattr(options, name) for name in ("invert", "channels_first", "region", "crop_share", "bar_level")}
    image |= {
        "width": options.size[0],
        "height": options.size[1],
        "fit": FITS.index(options.fit),
        "channels": CHANNELS.index(options.channels),
        "range": _CUSTOM_RANGE if is_custom else RANGES.index(options.range or "0-1"),
        "mean": options.mean or [0] * 3,
        "deviation": options.deviation or [1] * 3,
    }
    plain = ("model", "threads", "repeat", "info", "rate", "top", "softmax", "labels")
    request = {name: getattr(options, name) for name in plain}
    request |= {"device": DEVICES.index(options.device), "image": image, "outputs": options.decode}
    if options.boxes:
        limits = ("min_score", "max_overlap", "max_boxes", "across_classes", "normalised")
        request["boxes"] = {name: getattr(options, name) for name in limits}
        request["boxes"]["layout"] = BOX_LAYOUTS.index(options.boxes)
    if options.mask:
        request["mask"] = {"layout": MASK_LAYOUTS.index(options.mask), "only_class": options.only_class}
    return request


def _strict_json(value: Any) -> str:
    """With null for NaN and infinity, which JSON lacks."""
    finite = json.loads(json.dumps(value), parse_constant=lambda _: None)
    return json.dumps(finite)


def _shape_of(output: Output) -> Any:
    if isinstance(output.value, list):
        return [list(each.shape) for each in output.value]
    return None if output.value is None else list(output.value.shape)


def _summary(result: ModelRun, files: list[list[Path]]) -> dict[str, Any]:
    summary = {key: value for key, value in result.answer.items() if key not in ("values", "mask")}
    for side in ("inputs", "outputs"):
        summary[side] = [{key: port[key] for key in ("name", "type", "shape")} for port in result.answer[side]]
    for entry, output, own in zip(summary["outputs"], result.outputs, files, strict=False):
        entry |= {"shape": _shape_of(output), "keys": output.keys, "files": list(map(str, own))}
        arrays: list[Any] = output.value if isinstance(output.value, list) else [output.value]
        if not own and output.value is not None and sum(map(np.size, arrays)) <= _MOST_VALUES_IN_JSON:
            entry["values"] = (
                [each.tolist() for each in arrays] if isinstance(output.value, list) else output.value.tolist()
            )
    return summary


def _show(result: ModelRun, files: list[list[Path]], options: argparse.Namespace) -> None:
    print(f"Ran on {result.answer['device']}")
    for output, own in zip(result.outputs, files, strict=True):
        place = f", saved as {' and '.join(map(str, own))}" if own else ""
        print(f"{output.name}: {output.type} {'absent' if output.value is None else _shape_of(output)}{place}")
        is_decoded = options.top or options.boxes or options.mask
        if isinstance(output.value, np.ndarray) and output.value.size and not is_decoded:
            print(*_first_values(output.value, output.keys), sep="\n")
    for found in result.answer["classes"] + result.answer["boxes"]:
        place = " at {x:.1f}, {y:.1f}, size {width:.1f} x {height:.1f}".format(**found) if "x" in found else ""
        score = "infinite" if found["score"] is None else f"{found['score']:.4f}"
        print(f"{score}  {found['label']}{place}")
    if options.boxes and not result.answer["boxes"]:
        print(f"No box scores {options.min_score} or more.")
    if options.mask:
        print(f"The mask is saved as {options.out / 'mask.png'}")
    if seconds := result.answer["seconds"]:
        print(f"{1000 * statistics.median(seconds):.3f} ms a run (the median of {len(seconds)})")


def _first_values(array: NDArray[Any], keys: list[str]) -> Iterator[str]:
    """A line for each row of the last dimension."""
    rows = array.reshape(-1, array.shape[-1] if array.ndim else 1)
    for row in rows[:_SHOWN_ROWS]:
        values = [repr(str(each)) if isinstance(each, str) else str(each) for each in row[:_SHOWN_VALUES]]
        shown = [f"{key}: {value}" for key, value in zip(keys, values, strict=False)] or values
        yield "  " + ", ".join(shown) + (", ..." if len(row) > _SHOWN_VALUES else "")
    if len(rows) > _SHOWN_ROWS:
        yield "  ..."
