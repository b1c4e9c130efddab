"""Finds a script, and imports it and its helper modules afresh for each play."""

import contextlib
import gc
import importlib
import importlib.machinery as machinery
import importlib.util
import os
import re
import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from tfue.api.engine import log
from tfue.errors import TfueError
from tfue.legacy.tensorflow_mode import MODES, Choice, choose_mode
from tfue.legacy.usage import read_usage
from tfue.locations import plugin_folder, scripts_folder
from tfue.packages.sources import is_our_plugin, plugins_of
from tfue.runtime import output, private_modules
from tfue.runtime.private_modules import PACKAGE as PACKAGE
from tfue.runtime.private_modules import PrivateModules
from tfue.runtime.script_source import ScriptLoader

_PLUGIN_SCRIPTS = scripts_folder(plugin_folder())
_RELATIVE_IMPORT = re.compile(rb"^\s*from\s+\.", re.MULTILINE)
_OBJECTS_BETWEEN_COLLECTIONS = 100_001

_importing = threading.Lock()
_changing = threading.RLock()
_folders: list[Path] = []
_play: str | None = None
_eager_copies: dict[bool, PrivateModules] = {}  # which this play's Keras 2 scripts share, by `has_tf1_names`
_announced: set[tuple[str, str]] = set()

on_begin_play: list[Callable[[bool], None]] = []
"""Called as each component begins, with whether it is the first of its play. The last play is still loaded."""


@dataclass(frozen=True)
class LoadedScript:
    module: ModuleType
    thread_scope: Callable[[], AbstractContextManager[object]] = contextlib.nullcontext
    """Entered on every thread that works for the script."""


@dataclass(frozen=True)
class Imports:
    """What a spawned child needs, besides `sys.path`, to import scripts as this process does."""

    folders: list[Path]
    package_folders: list[Path]
    copies: private_modules.Inventory


def script_folders(project: Path, first: Path | None = None) -> list[Path]:
    """Where a project's scripts are looked for, in order: its own folder, then its other plugins'."""
    plugins = (each for each in plugins_of(project) if not is_our_plugin(each))
    others = filter(Path.is_dir, map(scripts_folder, plugins))
    return list(dict.fromkeys([*([first] if first else []), scripts_folder(project), *others]))


def served_script_folders(served: Path) -> list[Path]:
    """A project is searched as a game would search it, and a copy of ml-remote-server in its `scripts`."""
    # That server's scripts save below `get_content_dir() + "Scripts"`, so that folder alone does not make a project.
    has_project_code = any(served.glob("*.uproject")) or any(scripts_folder(served).rglob("*.py"))
    if (served / PACKAGE).is_dir() and not (scripts_folder(served).is_dir() and has_project_code):
        return [served / PACKAGE]
    return script_folders(served) if scripts_folder(served).is_dir() else [served]


def begin_served_play(play: str, served: Path) -> list[Path]:
    """`begin_play` for a server. Returns the folders in which a client may start scripts."""
    folders = served_script_folders(served)
    with _changing:
        begin_play(play, folders)
        if folders == [served / PACKAGE] and served not in _folders:  # ml-remote-server ran from its own folder.
            begin_play(play, [served])
            os.chdir(served)
    return folders


def begin_play(play: str | None, folders: Sequence[Path]) -> None:
    """Makes the folders importable. A play other than the last first forgets all that came from them."""
    global _play
    with _changing:
        is_new = play not in (None, _play)
        if play:
            for observe in on_begin_play:
                observe(is_new)
        if is_new:
            last, _play = _play, play
            unload_scripts()
            output.send_print_to_log()
            if last:
                gc.collect()  # Frees its models, and closes its files before this play opens them again.
        new = [folder for folder in folders if folder not in _folders]
        _add_folders(new)
        # After the plugin's folder, so that an old copy of TFPluginAPI.py in the project is not used.
        first = sys.path.index(str(_PLUGIN_SCRIPTS)) + 1 if str(_PLUGIN_SCRIPTS) in sys.path else 0
        sys.path[first:first] = map(str, new)


def _add_folders(folders: Sequence[Path]) -> None:
    if _find_in_script_folder not in sys.path_hooks:
        sys.path_hooks.insert(0, _find_in_script_folder)
    _folders.extend(folders)
    for entry in filter(_is_in_script_folder, [*sys.path, *map(str, folders)] if folders else []):
        sys.path_importer_cache.pop(entry, None)
    importlib.invalidate_caches()


def current_imports() -> Imports:
    package = sys.modules.get(PACKAGE)
    package_folders = getattr(package, "__path__", []) if _is_script_module(package) else []
    return Imports(_folders.copy(), list(map(Path, package_folders)), private_modules.inventory())


def adopt_imports(imports: Imports) -> None:
    _add_folders(imports.folders)
    if imports.package_folders:
        _provide_package(imports.package_folders)
    private_modules.recreate_on_demand(imports.copies, _own_folders)


def unload_scripts() -> None:
    with _changing:
        for name in [name for name, module in sys.modules.copy().items() if _is_script_module(module)]:
            sys.modules.pop(name, None)
        sys.path[:] = [entry for entry in sys.path if not _is_in_script_folder(entry)]
        _folders.clear()
        _eager_copies.clear()
        _announced.clear()
        private_modules.shared_names.clear()


def source_files(name: str, folders: Sequence[Path]) -> set[Path]:
    """A script's file, and those of the helper modules that it imports."""
    return read_usage(find_script(name, folders)[1], _with_importable(folders)).files


def _with_importable(folders: Sequence[Path]) -> list[Path]:
    """These, and then the others that this play can import from."""
    return list(dict.fromkeys([*folders, *_folders]))


def unload_files(files: set[Path]) -> None:
    """The next import of each runs it again. What has imported it already keeps the old module."""
    with _changing:
        for name, module in sys.modules.copy().items():
            if (spec := private_modules.spec_of(module)) and _is_script_spec(spec) and Path(spec.origin or "") in files:
                del sys.modules[name]
                package, _, member = name.rpartition(".")
                if getattr(sys.modules.get(package), "__dict__", {}).get(member) is module:
                    delattr(sys.modules[package], member)  # `from package import member` would still find it.
        importlib.invalidate_caches()


def load(name: str, folders: Sequence[Path], tensorflow_mode: str = "") -> LoadedScript:
    """Imports a script, or finds the module that another component of this play has imported."""
    import_name, file = find_script(name, folders)
    usage = read_usage(file, _with_importable(folders))
    choice = choose_mode(tensorflow_mode, file, usage)
    if choice.mode != "modern":
        with one_import_at_a_time():
            return _load_old_script(import_name, folders, choice)
    private_modules.withdraw([import_name, *usage.modules])
    if _RELATIVE_IMPORT.search(file.read_bytes()) or not _is_found_in(folders, import_name.partition(".")[0]):
        _provide_package(folders)
        import_name = f"{PACKAGE}.{import_name}"
    elif folders[0].name == PACKAGE:  # There `from scripts import helper` is at home.
        _provide_package(folders)
    with one_import_at_a_time():
        return LoadedScript(importlib.import_module(import_name))


def _load_old_script(name: str, folders: Sequence[Path], choice: Choice) -> LoadedScript:
    """A graph belongs to one component, so in graph mode the modules that hold its tensors do too."""
    if (name, choice.mode) not in _announced:
        _announced.add((name, choice.mode))
        log(f"{name} runs {MODES[choice.mode]}, because {choice.reason}.")
    in_graph = choice.mode == "v1"
    copy = PrivateModules(choice, _own_folders)
    if not in_graph:
        copy = _eager_copies.setdefault(choice.has_tf1_names, copy)
    scope = copy.dialect.new_thread_scope()
    if in_graph:
        weakref.finalize(scope, copy.discard).atexit = False  # The component holds its scope until it ends.
    with scope():
        return LoadedScript(copy.import_module(name, map(str, folders)), scope)


def _own_folders(name: str) -> list[str]:
    is_own = name == PACKAGE or _is_script_spec(_spec_found_by_import(name))
    return list(filter(_is_in_script_folder, sys.path)) if is_own else []


@contextlib.contextmanager
def one_import_at_a_time() -> Iterator[None]:
    """TensorFlow and Keras import each other, so two threads that start from either end get half a module."""
    is_held = _importing.acquire(timeout=30)  # A script that never ends its import must not stop the others.
    thresholds = gc.get_threshold()
    if is_held:  # A large import makes little garbage, and looking for it takes a sixth of TensorFlow's.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if is_held:
            if gc.get_threshold()[0] == _OBJECTS_BETWEEN_COLLECTIONS:  # Otherwise the script has chosen its own.
                gc.set_threshold(thresholds[0])
            _importing.release()


def find_script(name: str, folders: Sequence[Path]) -> tuple[str, Path]:
    """The import name and the file. It goes by the folders' listings, so no name can lead out of them."""
    *packages, stem = re.split(r"[./\\]", re.sub(r"\.py$", "", name.strip(), flags=re.IGNORECASE))
    for folder in folders:
        for parts in ([*packages, f"{stem}.py"], [*packages, stem, "__init__.py"]):
            if file := _walk(folder, parts):
                return ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"), file
    if not name.strip():
        raise TfueError("No script is named. Set the component's TensorFlowModule to a file's name, without .py.")
    hint = " A dot in a name stands for a folder." if packages and "." in name.removesuffix(".py") else ""
    raise TfueError(f'There is no script "{name}" in {", ".join(map(str, folders))}.{hint}')


def _walk(path: Path, parts: Sequence[str]) -> Path | None:
    """Letter case is ignored where that leaves one choice, as users of Windows expect."""
    for part in parts:
        alike = [entry for entry in path.iterdir() if entry.name.casefold() == part.casefold()] if path.is_dir() else []
        if not alike:
            return None
        if len(alike) > 1 and path / part not in alike:
            raise TfueError(f"{part} could be any of {', '.join(sorted(entry.name for entry in alike))} in {path}.")
        path = alike[0] if len(alike) == 1 else path / part
    return path if path.is_file() else None


def _is_in_script_folder(entry: str) -> bool:
    """An environment or the plugin may lie below a script's folder; what is loaded from those stays loaded."""
    path = Path(entry)
    installed = (Path(sys.prefix), Path(sys.base_prefix), _PLUGIN_SCRIPTS)
    return any(
        path.is_relative_to(folder)
        and "site-packages" not in path.relative_to(folder).parts
        and not any(path.is_relative_to(root) and root.is_relative_to(folder) for root in installed)
        for folder in _folders
    )


def _find_in_script_folder(entry: str) -> machinery.FileFinder:
    if not _is_in_script_folder(entry):
        raise ImportError
    # Python looks only for .py, but Windows would also take .PY.
    sources = [*machinery.SOURCE_SUFFIXES, ".PY"]
    return machinery.FileFinder(
        entry, (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES), (ScriptLoader, sources)
    )


def _is_script_spec(spec: machinery.ModuleSpec | None) -> bool:
    if spec is None:
        return False
    if spec.origin is not None:
        return isinstance(spec.loader, ScriptLoader)
    try:
        return any(map(_is_in_script_folder, spec.submodule_search_locations or ()))
    except KeyError:  # A folder with no __init__.py, left behind by a package whose import failed.
        return True


def _is_script_module(module: object) -> bool:
    return _is_script_spec(private_modules.spec_of(module))


def _spec_found_by_import(name: str) -> machinery.ModuleSpec | None:
    return private_modules.spec_of(sys.modules[name]) if name in sys.modules else importlib.util.find_spec(name)


def _is_found_in(folders: Sequence[Path], name: str) -> bool:
    """Whether `import name` gives a script's module from one of these, and not another of that name."""
    if not (spec := _spec_found_by_import(name)) or not _is_script_spec(spec):
        return False
    return any(Path(place).parent in folders for place in spec.submodule_search_locations or [spec.origin or ""])


def _provide_package(folders: Sequence[Path]) -> None:
    spec = machinery.ModuleSpec(PACKAGE, None, is_package=True)
    spec.submodule_search_locations = [str(folder) for folder in folders]
    package = sys.modules.setdefault(PACKAGE, importlib.util.module_from_spec(spec))
    package.__path__ = list(dict.fromkeys([*package.__path__, *spec.submodule_search_locations]))
