"""Copies the plugin into a project, an engine or an archive."""

import io
import tempfile
import time
import zipfile
from pathlib import Path

from tfue.atomic_files import save_bytes
from tfue.errors import UsageError
from tfue.locations import plugin_folder
from tfue.packages.files import explaining
from tfue.packages.folders import copy_file, files_below
from tfue.packages.report import Report
from tfue.packages.sources import plugins_of
from tfue.shipping.engine import Engine
from tfue.shipping.game_module import BY_HAND, is_blueprint_only
from tfue.shipping.migration import advise_on_companions, carry_over_packages

_NAME = "TensorFlow"


def _plugin_files(source: Path) -> dict[Path, Path]:
    """Each file by its place in the plugin."""
    return {file.relative_to(source): file for file in files_below(source, ("Binaries", "Intermediate"))}


def write_archive(archive: Path, built: Path | None = None) -> None:
    """The plugin's source, or all of a built copy. The same files always give the same bytes."""
    files = {file.relative_to(built): file for file in files_below(built)} if built else _plugin_files(plugin_folder())
    buffer = io.BytesIO()
    with explaining("The archive cannot be written"):
        with zipfile.ZipFile(buffer, "w") as writer:
            for place, file in files.items():
                entry = zipfile.ZipInfo(f"Plugins/{_NAME}/{place.as_posix()}")
                entry.external_attr = 0o644 << 16
                writer.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)
        save_bytes(archive, buffer.getvalue())


def install_plugin(destination: Path, report: Report) -> None:
    """Whatever held the plugin's name or place before is moved to PluginBackups, where Unreal does not look."""
    folder = destination.parent if destination.is_file() else destination
    is_project = any(folder.glob("*.uproject"))
    if is_project:
        root, plugins, target = folder, plugins_of(folder), folder / "Plugins" / _NAME
    elif engine := Engine.at(folder):
        root, plugins = engine.root, plugins_of(engine.root / "Engine")
        target = root / "Engine" / "Plugins" / "Marketplace" / _NAME
    else:
        raise UsageError(f"{destination} is neither a project, with a .uproject file, nor an Unreal Engine.")
    earlier = [each for each in plugins if each != target and (each / f"{_NAME}.uplugin").exists()]
    if target.exists():
        earlier.append(target)
    if plugin_folder() in (each.resolve() for each in earlier):
        raise UsageError(f"{plugin_folder()} is the very plugin that this command would install.")

    with explaining("The plugin cannot be installed. If the editor is open, close it"):
        backups = _swap(target, earlier, root)
        report.log(f"Installed the plugin in {target}")
        for before, backup in backups.items():
            report.log(f"Moved {before} to {backup}. Any scripts of your own in it belong in Content/Scripts.")
            carry_over_packages(backup, root if is_project else target, report)
    if is_project:
        advise_on_companions(root, report)
        if is_blueprint_only(root):
            report.warning(f"A Blueprint-only project can neither build the plugin nor package it. {BY_HAND}")
        report.log("Open the project, and let Unreal build the plugin.")
    else:
        report.log("An engine from Epic's launcher builds no plugin of its own: there, use `tfue verify`'s archive.")


def _swap(target: Path, earlier: list[Path], root: Path) -> dict[Path, Path]:
    """Copies first and then only renames, so that a failure leaves the earlier plugin where it was."""
    moved: dict[Path, Path] = {}
    with tempfile.TemporaryDirectory(dir=root) as scratch:
        for place, file in _plugin_files(plugin_folder()).items():
            copy_file(file, Path(scratch, _NAME, place))
        try:
            for folder in earlier:
                (root / "PluginBackups").mkdir(exist_ok=True)
                backups = tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-"), dir=root / "PluginBackups")
                moved[folder] = folder.rename(Path(backups, folder.name))
            target.parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, _NAME).rename(target)
        except BaseException:
            for folder, backup in moved.items():
                backup.rename(folder)
            raise
    return moved
