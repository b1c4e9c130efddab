"""The transforms of 1,000 actors, read and written by a script in every frame, in the player."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import dev
from benchmarks.figures import Figure
from tfue.player import Component, Player
from tfue.runtime.scene_file import read_scene

_FRAME = 1 / 60
_TICKS = 600

_SCRIPT = """
import statistics, time
import unreal_engine as ue
from TFPluginAPI import TFPluginAPI

class Script(TFPluginAPI):
    def onSetup(self):
        self.group = ue.ActorGroup(self.uobject.all_actors())
        self.group.watch()
        self.frames, self.times = [], []

    def as_arrays(self):
        locations, rotations, scales = self.group.get_transforms()
        self.group.set_transforms(locations + 1, rotations + 1, scales)

    def one_property(self):
        self.group.set_property("Energy", self.group.get_property("Energy") + 0.1)

    def one_by_one(self):
        for actor in self.group:
            actor.set_actor_location(actor.get_actor_location() + 1)

    def onTick(self, seconds):
        start = time.thread_time()
        self.{work}()
        self.times.append(time.thread_time() - start)
        self.frames.append(round(seconds / {frame}))
        if len(self.frames) == {ticks}:
            self.callEvent("Done", [statistics.median(self.times), self.frames[10:]], True)

def getApi():
    return Script()
"""


def _play(placement: str, actors: int, work: str) -> tuple[float, float, float]:
    """The game thread's CPU in a tick's frame, the script's CPU in a tick, and the share of frames with a tick."""
    scene = read_scene(
        {"actors": [{"location": [index, 0, 0], "properties": {"Energy": 0}} for index in range(actors)]}
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "script.py").write_text(_SCRIPT.format(work=work, frame=_FRAME, ticks=_TICKS))
        with Player(folder, scripts=folder, python=sys.executable, scene=scene) as player:
            Component(player, "script", train=False, placement=placement)
            heard = {}
            for event in iter(player.next_event, None):
                assert event.kind != "OnError", event.data
                heard[event.kind] = event.data
                if event.kind == "OnEvent":
                    player.quit()
    (script_time, frames), stats = json.loads(heard["OnEvent"]), json.loads(heard["Stats"])
    # All the frames' time is charged to the ticks, that of loading the scene too.
    return stats["meanCpuMs"] * 1000 * stats["frames"] / _TICKS, script_time * 1e6, len(frames) / sum(frames)


def measure(scale: float) -> Iterator[Figure]:
    dev.build()
    actors = round(1000 * scale)
    limit = 500 * max(scale, 1)
    for placement in ("embedded", "process"):
        game, script, share = _play(placement, actors, "as_arrays")
        work = f"{actors} transforms read and written, {placement}"
        yield Figure(f"{work}: game thread", game, "µs", target=f"< {limit:g}", met=game < limit)
        yield Figure(f"{work}: script", script, "µs", _FRAME * 1e6, "a frame", "< a frame", script < _FRAME * 1e6)
        yield Figure(f"{work}: frames with a tick", 100 * share, "%", target="all", met=share == 1)
    for method, count, what in (
        ("one_property", actors, "properties"),
        ("one_by_one", actors // 10, "single locations"),
    ):
        game, script, _ = _play("embedded", count, method)
        yield Figure(f"{count} {what} read and written: game thread", game, "µs")
        yield Figure(f"{count} {what} read and written: script", script, "µs")
