"""What a host says about itself and its components."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from tfue.locations import project_around
from tfue.protocol.link import Link
from tfue.protocol.pool import TensorPool
from tfue.runtime import loading
from tfue.runtime.component import SessionComponent


@dataclass
class Opening:
    """The fields of a component's Open frame."""

    module: str = ""
    play: str = ""  # Empty for the editor's console.
    tensorflow_mode: str = ""
    retrain: str = ""
    blocking: str = ""
    watch: str = ""
    restart: str = ""
    scene: str = ""  # The greeting. Empty if the host has no scene.
    project: str = ""
    scripts: str = ""
    env: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, text: str) -> "Opening":
        opening = cls()
        for key, _, value in (entry.partition("=") for entry in text.split("\0")):
            if key == "env":
                opening.env.append(value)
            elif key in vars(opening):
                setattr(opening, key, value)
        return opening


@dataclass(frozen=True)
class HostConnection:
    """What all the scripts of one host share."""

    session: str
    control: Link
    component: SessionComponent
    pool: TensorPool | None
    served_folder: Path | None
    """Set for a remote host, whose clients choose no folders and have no console."""

    def project_for(self, opening: Opening) -> Path:
        return project_around(self.served_folder) if self.served_folder else Path(opening.project)

    def is_console(self, opening: Opening) -> bool:
        return not (opening.play or self.served_folder)

    def begin_play(self, opening: Opening, known_folders: list[Path]) -> list[Path]:
        """As each component begins. Returns the folders that its script is looked for in."""
        # The session's component serves exit handlers, and the threads on which tf.data calls a script.
        self.component.project = self.project_for(opening)
        play = f"{self.session}/{opening.play}"
        if self.served_folder:
            return loading.begin_served_play(play, self.served_folder)
        first = Path(opening.scripts) if opening.scripts else None
        folders = known_folders or loading.script_folders(Path(opening.project), first)
        for name, _, value in (variable.partition("=") for variable in opening.env):
            os.environ.setdefault(name, value)
        loading.begin_play(play if opening.play else None, folders)
        return folders
