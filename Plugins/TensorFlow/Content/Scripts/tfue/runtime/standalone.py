"""Loads a script into a plain Python process, for a debugger or a unit test."""

import contextlib
import math
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from numpy.typing import ArrayLike, NDArray

from tfue.api.base import TFPluginAPI
from tfue.api.binary import with_attachments
from tfue.api.component import Component, set_fallback
from tfue.api.scene.client import SceneClient
from tfue.api.scene.handles import Play
from tfue.errors import TfueError
from tfue.locations import plugin_folder, script_location, scripts_folder
from tfue.protocol.frames import USES_JSON, Frame, Kind
from tfue.protocol.tensors import decode_tensors, encode_tensors
from tfue.protocol.values import to_array, to_json
from tfue.runtime import inputs, loading, rows
from tfue.runtime.hooks import SNAKE_CASE, Methods, attach_component, create_api, set_flag
from tfue.runtime.scene_file import SceneSource
from tfue.runtime.standalone_scene import OnlyProperties, PlayerScene
from tfue.runtime.streams import run_to_end
from tfue.runtime.training import summarise

_USUAL_PROPERTIES = {
    "ShouldTrainOnBeginPlay": True,
    "ShouldRetrain": False,
    "ShouldUseMultithreading": True,
    "VerbosePythonLog": False,
}

_scope = contextlib.ExitStack()


class Event(NamedTuple):
    name: str
    data: Any


class StandaloneComponent(Component):
    """Stands for the Unreal component. Its calls wait, and return what the game would get, with JSON decoded."""

    methods: Methods

    def __init__(self, project: Path, properties: Mapping[str, object], scene: SceneSource | None) -> None:
        self._player = None if scene is None else PlayerScene(scene, properties)
        transport = self._player or OnlyProperties(properties)
        self._call = 0
        self.scene: SceneClient = SceneClient(transport, Play(), transport.greeting)
        self.scene.begin_script(lambda: self._call)
        self.uobject = self.scene.component
        self.project = project
        self.events: list[Event] = []
        self.progress: list[dict[str, Any]] = []
        self.partial_results: list[Any] = []
        """Of the last call."""

    def send_json(self, value: object) -> Any:
        return self._answer(Frame(Kind.JSON_INPUT, text=to_json(value)))

    def send_tensor(self, tensor: ArrayLike) -> Any:
        return self._answer(Frame(Kind.TENSOR_INPUT, data=encode_tensors([to_array(tensor)])))

    def call(self, function: str, argument: object = "", /, **tensors: ArrayLike) -> Any:
        """An argument that is no string is sent as JSON. The result is a string, unless it holds binary values."""
        text = argument.encode() if isinstance(argument, str) else to_json(argument)
        data = encode_tensors([to_array(each) for each in tensors.values()])
        return self._answer(Frame(Kind.FUNCTION, name="\0".join([function, *tensors]).encode(), text=text, data=data))

    def train(self) -> dict[str, Any]:
        """Runs onBeginTraining on this thread, and returns the summary's own entries."""
        set_flag(self.methods.api, "shouldStop", False)
        returned = self._run(Frame(Kind.TRAIN), self.methods.hooks["onBeginTraining"]())
        return {key: value for key, value in orjson.loads(summarise(returned, 0)).items() if key != "elapsed"}

    def tick(self, frames: int = 1, delta_time: float = 1 / 60) -> None:
        """Lets frames pass in the scene. In each its actors move, bound events are heard, and onTick runs."""
        if not self._player:
            raise TfueError("Frames pass only in a scene. Give load_script one, such as scene={}.")
        if frames < 0 or not 0 < delta_time < math.inf:
            raise ValueError(f"{frames} frames of {delta_time} seconds cannot pass.")
        if not self.scene.ticks.is_on and self.methods.wants_ticks():
            self.scene.ticks.start()
        for _ in range(frames):
            self._player.step(delta_time)
            for _ in range(len(self._player.calls)):
                call = self._player.calls.popleft()
                self._call = call.id
                try:
                    self._answer(call)
                finally:
                    self._call = 0
            if self._player.has_ended:
                return

    def close(self) -> None:
        if self._player:
            self._player.close()

    def _answer(self, call: Frame) -> Any:
        method, arguments, keywords = inputs.decode_call(self.methods, call, None)
        if inputs.method_name(call) in self.methods.batched:
            return _as_received(call, rows.call_alone(method, arguments, keywords))
        return _as_received(call, self._run(call, method(*arguments, **keywords)))

    def _run(self, call: Frame, returned: Any) -> Any:
        self.partial_results = []
        return run_to_end(returned, lambda value: self.partial_results.append(_as_received(call, value)))

    def send_event(self, name: str, data: bytes, flags: int, arrays: Sequence[NDArray[Any]] = ()) -> None:
        super().send_event(name, data, flags, arrays)
        self.events.append(Event(name, _decode(data, [each.copy() for each in arrays], bool(flags & USES_JSON))))

    def send_progress(self, data: bytes) -> None:
        super().send_progress(data)
        self.progress.append(orjson.loads(data))


def _as_received(call: Frame, value: object) -> Any:
    text, data = inputs.encode_result(call.kind, call.flags, value, None)
    return _decode(text, decode_tensors(data), not inputs.wants_text(call.kind, call.flags))


def _decode(text: bytes, arrays: list[NDArray[Any]], is_json: bool) -> Any:
    return with_attachments(orjson.loads(text), arrays) if is_json or arrays else text.decode()


def load_script(
    path: str | os.PathLike[str],
    *,
    setup: bool = True,
    properties: Mapping[str, object] | None = None,
    scene: SceneSource | None = None,
) -> Any:
    """The script's API object, after `onSetup`. Frame its hooks yourself, or as the game does through `tf_component`.

    `properties` are the component's variables, beside those that every component has. `scene` is a scene file, or
    its content as a dict. Each call loads the script and its helper modules afresh. A TensorFlow 1 script leaves
    the calling thread in graph mode until the next call.
    """
    project, folder, module = script_location(Path(path))
    settings = {"TensorFlowModule": module.removesuffix(".py"), **_USUAL_PROPERTIES, **(properties or {})}
    set_fallback(component := StandaloneComponent(project, settings, scene))
    if (plugin_scripts := str(scripts_folder(plugin_folder()))) not in sys.path:
        sys.path.insert(0, plugin_scripts)
    folders = loading.script_folders(project, folder)
    loading.unload_scripts()
    loading.begin_play(None, folders)
    _scope.close()
    _scope.callback(component.close)
    loaded = loading.load(module, folders)
    _scope.enter_context(loaded.thread_scope())
    _scope.callback(lambda: loaded)  # An old script's graph and modules last as long as this is held.
    api = create_api(loaded.module)
    attach_component(api, component)
    set_flag(api, "shouldRetrain", bool(settings["ShouldRetrain"]))
    set_flag(api, "shouldStop", False)
    component.methods = Methods(api, loaded.module)
    for hook, function in component.methods.hooks.items():
        for name in (hook, SNAKE_CASE[hook]):  # The spelling that the script does not use would reach the default.
            if getattr(getattr(api, name, None), "__func__", None) is getattr(TFPluginAPI, hook):
                setattr(api, name, function)
    if setup:
        run_to_end(component.methods.hooks["onSetup"](), lambda _: None)
    return api
