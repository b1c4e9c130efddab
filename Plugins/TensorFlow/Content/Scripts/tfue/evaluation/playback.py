"""Plays a policy file in the player, whose process runs it as a shipped game would: in the core, with no Python."""

import json
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from PIL import Image

from tfue.evaluation.playing import Scores
from tfue.extras import require_onnx_runtime
from tfue.outputs import replacing, require_replaceable
from tfue.player_process import run_player
from tfue.rl.episodes import Episode

ANIMATION_FORMATS = ("gif", "png", "webp")


def play_in_player(
    world: str, file: Path, seeds: list[int], *, is_sampled: bool = False, animation: Path | None = None
) -> dict[str, Scores]:
    """Each group's scores, with an episode for each seed. The animation shows the first."""
    library = require_onnx_runtime()
    if animation:
        require_replaceable(animation)
    with tempfile.TemporaryDirectory() as scratch:
        raw_pictures = Path(scratch, "pictures")
        mode = "sampled" if is_sampled else "likeliest"
        arguments: list[object] = ["policy", world, file, library, mode]
        if animation:
            arguments.append(raw_pictures)
        output = run_player(arguments, input_text=" ".join(map(str, seeds)))
        lines = [json.loads(line) for line in output.splitlines()]
        if animation:
            _save_animation(raw_pictures, animation, **lines.pop())
    return _scores(lines)


def _scores(lines: list[dict[str, Any]]) -> dict[str, Scores]:
    by_arena = defaultdict(list)
    for row, line in enumerate(lines):
        episode = Episode(line["group"], row, line["return"], line["steps"], line["metrics"])
        by_arena[int(line["arena"]), episode.group].append(episode)
    scores: dict[str, Scores] = defaultdict(Scores)
    for (_, group), agents in sorted(by_arena.items()):
        scores[group].add(agents)
    return scores


def _save_animation(raw_pictures: Path, animation: Path, height: int, width: int, seconds: float) -> None:
    with raw_pictures.open("rb") as stream:
        pictures = iter(lambda: stream.read(height * width * 3), b"")
        first, *rest = (Image.frombytes("RGB", (width, height), pixels) for pixels in pictures)
    with replacing(animation) as output:
        options = {"save_all": True, "append_images": rest, "duration": round(seconds * 1000), "loop": 0}
        first.save(output, animation.suffix[1:], **options)
