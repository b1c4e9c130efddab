"""Loads a script into a plain Python process, for a debugger or a unit test."""

import contextlib
import os
import sys
from pathlib import Path
from typing import Any

from tfue.api.base import TFPluginAPI
from tfue.api.component import Component, set_fallback
from tfue.locations import plugin_folder, script_location, scripts_folder
from tfue.runtime import loading
from tfue.runtime.hooks import SNAKE_CASE, create_api, find_hooks

_scope = contextlib.ExitStack()


def load_script(path: str | os.PathLike[str], *, setup: bool = True) -> Any:
    """The script's API object, after `onSetup`. Call its hooks yourself; events and logs are printed.

    Each call loads the script and its helper modules afresh. A TensorFlow 1 script leaves the calling thread in
    graph mode until the next call.
    """
    project, folder, module = script_location(Path(path))
    set_fallback(Component()).project = project
    if (plugin_scripts := str(scripts_folder(plugin_folder()))) not in sys.path:
        sys.path.insert(0, plugin_scripts)
    folders = loading.script_folders(project, folder)
    loading.unload_scripts()
    loading.begin_play(None, folders)
    _scope.close()
    loaded = loading.load(module, folders)
    _scope.enter_context(loaded.thread_scope())
    _scope.callback(lambda: loaded)  # An old script's graph and modules last as long as this is held.
    api = create_api(loaded.module)
    hooks = find_hooks(api)
    for hook, function in hooks.items():
        for name in (hook, SNAKE_CASE[hook]):  # The spelling that the script does not use would reach the default.
            if getattr(getattr(api, name, None), "__func__", None) is getattr(TFPluginAPI, hook):
                setattr(api, name, function)
    if setup:
        hooks["onSetup"]()
    return api
