"""Where the Unreal modules are."""

from pathlib import Path

from dev import ROOT

PLUGIN = ROOT / "Plugins" / "TensorFlow"
RUNTIME = PLUGIN / "Source" / "TensorFlow"
STAND_IN = Path(__file__).parent / "engine"
MODULES = [rules.parent for folder in (PLUGIN, ROOT) for rules in sorted(folder.glob("Source/*/*.Build.cs"))]


def module_files(*suffixes):
    return [file for module in MODULES for file in sorted(module.rglob("*")) if file.suffix in suffixes]
