"""What self-play and imitation learn from the sample configs, on three seeds each. Takes about half an hour."""

import dataclasses
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dev
from benchmarks.connect_four import exported_player, random_player, share_won, tactical_player
from benchmarks.figures import Figure
from tfue.checkpoints import runs
from tfue.checkpoints.checkpoint import read_checkpoint
from tfue.cli.main import main
from tfue.evaluation.policies import RANDOM, load_policy
from tfue.evaluation.report import evaluate
from tfue.evaluation.round_robin import round_robin
from tfue.evaluation.suite import Suite
from tfue.export.writing import export
from tfue.training.config import Config, load_config
from tfue.training.trainer import train

GAMES = 1000  # of Connect Four against each opponent
SECONDS = 600


def sample_config(name: str, folder: Path, **changes: Any) -> Config:
    config = load_config(dev.ROOT / "samples" / "configs" / f"{name}.yaml", save_dir=folder / name)
    return dataclasses.replace(config, verbose=0, **changes)


def connect_four(folder: Path, seed: int) -> Iterator[Figure]:
    """The learner and the game share one thread, so on an idle machine the CPU time is the time that passes."""
    started, work = time.process_time(), f"Connect Four, seed {seed}"
    checkpoint = train(sample_config("connect_four", folder, seed=seed)).checkpoint
    seconds = time.process_time() - started
    yield Figure(f"{work}: training", seconds, "CPU s", target=f"<= {SECONDS}", met=seconds <= SECONDS)
    export(read_checkpoint(checkpoint), file := folder / "connect_four.onnx")
    for name, opponent, goal in (("random play", random_player, 97), ("winning or blocking", tactical_player, 75)):
        won = 100 * share_won(exported_player(file), opponent, GAMES)
        yield Figure(f"{work}: against {name}", won, "% won", target=f">= {goal}", met=won >= goal)


def soccer(folder: Path, seed: int) -> Iterator[Figure]:
    config = sample_config("soccer", folder, seed=seed)
    *earlier, last = (load_policy(str(each)) for each in runs.snapshots_in(train(config).checkpoint.parent))
    rivals = [each for each in earlier if each.training.steps <= last.training.steps / 2]
    scores = [round_robin({"last": last, "rival": each}, Suite(episodes=64)).pairings[0].score for each in rivals]
    lowest = min(each.low for each in scores)
    work = f"soccer, seed {seed}: the last snapshot's worst score against the first half's {len(rivals)}"
    target = f"every 95% interval above 50; the lowest starts at {100 * lowest:.0f}"
    yield Figure(work, 100 * min(each.mean for each in scores), "%", target=target, met=lowest > 0.5)


def vault(folder: Path, seed: int) -> Iterator[Figure]:
    def solved(config: Config) -> float:
        policies = {"trained": [load_policy(str(train(config).checkpoint))]}
        return 100 * evaluate(policies, Suite(episodes=100), load_policy(RANDOM)).results[0].metrics["success"].mean

    config, recording = sample_config("vault", folder, seed=seed), folder / "recording"
    assert config.imitation
    assert not main(["record", "vault", "--episodes", "20", "--seed", str(100 * seed), "--output", str(recording)])
    taught = solved(
        dataclasses.replace(config, imitation=dataclasses.replace(config.imitation, demonstrations=[recording]))
    )
    alone = solved(dataclasses.replace(config, imitation=None, total_timesteps=10 * config.total_timesteps))
    work = f"vault, seed {seed}"
    yield Figure(f"{work}: with 20 recorded episodes", taught, "% solved", target=">= 90", met=taught >= 90)
    yield Figure(f"{work}: PPO alone, on ten times the steps", alone, "% solved", target="<= 10", met=alone <= 10)


def measure(scale: float) -> Iterator[Figure]:
    for result in (vault, soccer, connect_four):
        for seed in range(max(round(3 * scale), 1)):
            with tempfile.TemporaryDirectory() as folder:
                yield from result(Path(folder), seed)
