"""Everything that a project asks for, from all of its manifests."""

from collections import defaultdict
from pathlib import Path

from tfue.errors import TfueError
from tfue.packages.manifests import Drafts, Manifest, own_manifests
from tfue.packages.models.declarations import merged
from tfue.packages.profiles import DEFAULT_PROFILE, PROFILES
from tfue.packages.requirement import TENSORFLOW_ALIASES, Requirement, from_line, name_in
from tfue.packages.sources import plugin_manifests

RUNTIME_NEEDS = ("numpy", "orjson")
ONNX_RUNTIME_BUILDS = tuple(
    f"onnxruntime-{kind}" for kind in ("gpu", "directml", "openvino", "rocm", "migraphx", "webgpu", "training")
)


class Plan:
    def __init__(self, project: Path, drafts: Drafts | None = None) -> None:
        ours, *others = map(Manifest, plugin_manifests(project))
        own = own_manifests(project, drafts or {})
        manifests = [ours, *others, *own]
        self.profile, chosen_in = _choose_profile([each for each in own if each.profile] or [ours])
        self.files = [file for each in manifests for file in each.files]
        self.index = [setting for each in manifests for setting in each.index]
        self.variables = [name for each in manifests for name in each.variables]
        self.models = merged(
            [model for each in (ours, *others) for model in each.models],
            [model for each in own for model in each.models],
        )

        profile = PROFILES[self.profile]
        self.requirements: list[Requirement] = [
            *(each for each in ours.requirements if each.name not in profile.drops),
            *(from_line(line, chosen_in) for line in profile.adds),
            *(each for manifest in manifests[1:] for each in manifest.requirements),
        ]
        # Users are used to editing the plugin's manifest, and the runtime must start whatever they leave in it.
        named = {each.name for each in self.requirements}
        self.requirements += [Requirement(name, ours.files[0]) for name in RUNTIME_NEEDS if name not in named]
        groups = ([ours], others, own)
        self._ranks = {
            each.name: rank for rank, group in enumerate(groups, 1) for one in group for each in one.requirements
        }

    def rank(self, name: str) -> int:
        """Whose choice a package is: the project's (3), another plugin's (2), this plugin's (1), or a package's (0)."""
        return self._ranks.get(name, 0)

    def without_replaced(self, resolved: list[str]) -> list[str]:
        """Leaves out the plugin's own packages where another build takes their place, so that they cost no download."""
        names = set(map(name_in, resolved))
        replaced = set(TENSORFLOW_ALIASES if "tensorflow" in names else ())
        if any(self.rank(name) >= self.rank("onnxruntime") for name in names.intersection(ONNX_RUNTIME_BUILDS)):
            replaced.add("onnxruntime")
        return [line for line in resolved if name_in(line) not in replaced]

    def lines(self) -> list[str]:
        return list(dict.fromkeys(map(str, self.requirements)))

    def with_hashes(self, resolved: list[str]) -> list[str]:
        """Resolved lines, with the hashes that the manifests give. The installer refuses a file that fits none."""
        hashes: defaultdict[str, str] = defaultdict(str)
        for each in self.requirements:
            hashes[each.name] += each.hashes
        return [line + hashes[name_in(line)] for line in resolved]


def _choose_profile(manifests: list[Manifest]) -> tuple[str, Path]:
    name, file = manifests[0].profile or DEFAULT_PROFILE, manifests[0].files[0]
    if name not in PROFILES:
        raise TfueError(f"{file}: {name!r} is no profile. Choose one of: {', '.join(PROFILES)}.")
    for other in manifests[1:]:
        if other.profile != name:
            raise TfueError(f"{file} and {other.files[0]} choose different profiles. Keep one.")
    return name, file
