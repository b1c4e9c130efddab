"""Finds an Unreal installation, and runs its automation tool."""

import configparser
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tfue.errors import TfueError, UsageError
from tfue.packages.manifests import read_json

HOST_PLATFORM = {"win32": "Win64", "darwin": "Mac"}.get(sys.platform, "Linux")


class Engine(NamedTuple):
    root: Path  # holds the folder Engine

    @staticmethod
    def at(folder: Path) -> "Engine | None":
        """Takes the installation's folder, or Engine inside it."""
        roots = (folder.resolve(), folder.resolve().parent)
        return next((Engine(root) for root in roots if (root / "Engine" / "Build" / "BatchFiles").is_dir()), None)

    @staticmethod
    def find(named: Path | None, project: Path | None = None) -> "Engine":
        """The named one, else the one in UE_ROOT, else the one that the project is associated with."""
        if named := named or (Path(os.environ["UE_ROOT"]) if os.environ.get("UE_ROOT") else None):
            if engine := Engine.at(named):
                return engine
            raise UsageError(f"{named} is no Unreal Engine: it has no Engine/Build/BatchFiles.")
        if project:
            association = str(read_json(project_file(project)).get("EngineAssociation", ""))
            for folder in _registered(association) if association else project.parents:
                if engine := Engine.at(folder):
                    return engine
        raise UsageError("No Unreal Engine was found. Name its folder with --engine, or in UE_ROOT.")

    def python(self, platform: str) -> Path:
        """The folder of the engine's own Python for Win64, Linux or Mac. Usually only the host's exists."""
        return self.root / "Engine" / "Binaries" / "ThirdParty" / "Python3" / platform

    def run_uat(self, arguments: Sequence[str], variables: dict[str, str] | None = None) -> None:
        """Its output goes straight to ours."""
        is_batch = sys.platform == "win32"
        command = [str(self.root / "Engine/Build/BatchFiles" / ("RunUAT.bat" if is_batch else "RunUAT.sh")), *arguments]
        # Windows runs a batch file through cmd.exe, which would act on these characters.
        if is_batch and (unsafe := [each for each in command if re.search(r'[&|<>^%"]', each)]):
            raise TfueError(f"RunUAT.bat cannot be given {unsafe[0]}. Use a path without any of & | < > ^ %")
        sys.stdout.flush()
        try:
            status = subprocess.call(command, env=os.environ | (variables or {}))
        except OSError as error:
            raise TfueError(f"Cannot run {command[0]}: {error.strerror}.") from None
        if status:
            raise TfueError(f"{arguments[0]} failed with status {status}. The engine's output above says why.")


def project_file(project: Path) -> Path:
    files = sorted(project.glob("*.uproject"))
    if len(files) != 1:
        raise UsageError(f"{project} must hold one .uproject file, and holds {len(files)}.")
    return files[0]


def _registered(association: str) -> list[Path]:
    """Where Epic's launcher, or a source build, has recorded the engine of this name."""
    if sys.platform == "win32":
        import winreg

        listing = Path(os.environ.get("PROGRAMDATA", ""), "Epic/UnrealEngineLauncher/LauncherInstalled.dat")
        installed = read_json(listing).get("InstallationList", []) if listing.exists() else []
        folders = [Path(each["InstallLocation"]) for each in installed if each.get("AppName") == f"UE_{association}"]
        try:
            with winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"Software\Epic Games\Unreal Engine\Builds") as key:
                return [*folders, Path(winreg.QueryValueEx(key, association)[0])]
        except OSError:
            return folders
    settings = Path.home() / ("Library/Application Support" if sys.platform == "darwin" else ".config")
    parser = configparser.RawConfigParser(strict=False)
    parser.read(settings / "Epic/UnrealEngine/Install.ini", "utf-8-sig")
    folder = parser.get("Installations", association, fallback=None)
    return [Path(folder)] if folder else []
