"""A project's `.venv`: the interpreter for an IDE. It holds no packages, only the paths to all that scripts import.

The real environment moves whenever its packages change, and an IDE needs one that stays where it is.
"""

import locale
import sys
import venv
from pathlib import Path

from tfue.locations import player_variables, scripts_folder
from tfue.packages.environments import Environment, base_interpreter
from tfue.packages.sources import plugin_manifests, plugins_of
from tfue.packages.tools import tool_place

_USUAL_NAME = ".venv"  # VS Code and PyCharm find it by themselves.
_OTHER_NAME = ".venv-tfue"  # for a user who has a .venv already
_MARKER = "tfue-ide.txt"  # holds the base interpreter


def import_folders(project: Path) -> list[Path]:
    """The plugin's modules, and then the scripts of the project and of its other plugins."""
    folders = [plugin_manifests(project)[0].parent, scripts_folder(project), *map(scripts_folder, plugins_of(project))]
    return [folder for folder in dict.fromkeys(folders) if folder.is_dir()]


def ide_environment(project: Path) -> Environment | None:
    """The one that `tfue new` has made."""
    folders = (project / _USUAL_NAME, project / _OTHER_NAME)
    return next((Environment(folder) for folder in folders if (folder / _MARKER).exists()), None)


def make_ide_environment(project: Path, packages: Environment | None) -> Environment:
    """Makes it, or points it at these packages."""
    free_name = _OTHER_NAME if (project / _USUAL_NAME).exists() else _USUAL_NAME
    environment = ide_environment(project) or Environment(project / free_name)
    marker = environment.folder / _MARKER
    if not marker.exists():
        environment.folder.mkdir()  # This fails if the folder is the user's.
        marker.touch()
    if marker.read_text("utf-8") != base_interpreter() or not environment.python.exists():
        for program in environment.python.parent.glob("python*"):  # or they would stay the old base's
            program.unlink()
        venv.create(environment.folder, symlinks=sys.platform != "win32")
        marker.write_text(base_interpreter(), "utf-8")
        (environment.folder / ".gitignore").write_text("*\n")
    folders = [*import_folders(project), *([packages.site_packages] if packages else []), tool_place("pytest")]
    # An IDE reads the plain lines. Python needs the others too, which run the packages' own .pth files, and lead
    # `load_script` to the player.
    lines = [*map(str, folders), *(f"import site; site.addsitedir({str(each)!a})" for each in folders)]
    lines += [f"import os; os.environ.setdefault{variable!a}" for variable in player_variables().items()]
    encoding = "utf-8" if sys.version_info >= (3, 13) else locale.getencoding()
    (environment.site_packages / "tfue-project.pth").write_text("\n".join([*lines, ""]), encoding, errors="replace")
    return environment
