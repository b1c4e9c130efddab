"""Everything that a project asks for, from all of its manifests."""

import re
from collections import defaultdict
from pathlib import Path

from tfue.errors import TfueError
from tfue.packages.manifests import Manifest
from tfue.packages.profiles import DEFAULT_PROFILE, PROFILES
from tfue.packages.requirement import Requirement, from_line
from tfue.packages.sources import plugin_manifests, project_manifests

RUNTIME_NEEDS = ("numpy", "orjson")


class Plan:
    def __init__(self, project: Path) -> None:
        ours, *others = map(Manifest, plugin_manifests(project))
        own = [Manifest(file) for file in project_manifests(project)]
        manifests = [ours, *others, *own]
        self.profile, chosen_in = _choose_profile([each for each in own if each.profile] or [ours])
        self.files = [file for each in manifests for file in each.files]
        self.index = [setting for each in manifests for setting in each.index]

        profile = PROFILES[self.profile]
        self.requirements: list[Requirement] = [
            *(each for each in ours.requirements if each.name not in profile.drops),
            *(from_line(line, chosen_in) for line in profile.adds),
            *(each for manifest in manifests[1:] for each in manifest.requirements),
        ]
        # Users are used to editing the plugin's manifest, and the runtime must start whatever they leave in it.
        named = {each.name for each in self.requirements}
        self.requirements += [Requirement(name, ours.files[0]) for name in RUNTIME_NEEDS if name not in named]

    def lines(self) -> list[str]:
        return list(dict.fromkeys(map(str, self.requirements)))

    def with_hashes(self, resolved: list[str]) -> list[str]:
        """Resolved lines, with the hashes that the manifests give. The installer refuses a file that fits none."""
        hashes: defaultdict[str, str] = defaultdict(str)
        for each in self.requirements:
            hashes[each.name] += each.hashes
        return [line + hashes[re.split("[= ]", line)[0]] for line in resolved]


def _choose_profile(manifests: list[Manifest]) -> tuple[str, Path]:
    name, file = manifests[0].profile or DEFAULT_PROFILE, manifests[0].files[0]
    if name not in PROFILES:
        raise TfueError(f"{file}: {name!r} is no profile. Choose one of: {', '.join(PROFILES)}.")
    for other in manifests[1:]:
        if other.profile != name:
            raise TfueError(f"{file} and {other.files[0]} choose different profiles. Keep one.")
    return name, file
