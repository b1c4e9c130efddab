"""The class that a script derives from, under both of its names."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import NDArray

from tfue.api.component import Component, current_component
from tfue.api.events import encode_event
from tfue.errors import TfueError
from tfue.protocol.values import to_json

if TYPE_CHECKING:
    from tfue.api.scene.objects import UObject


def _alias(name: str) -> Any:
    return property(lambda self: getattr(self, name), lambda self, value: setattr(self, name, value))


class _IsCancelled:
    """Not a property, so that a script can still have an attribute of this name."""

    def __get__(self, api: "TFPluginAPI | None", _: type) -> bool:
        return api is not None and api.tf_component.is_cancelled()


class TFPluginAPI:
    """Override the hooks that you need, in either spelling: `onJsonInput` or `on_json_input`.

    Hooks and custom functions run one at a time on the script's worker thread. Each may be a generator, whose
    yields are partial results, or `async def`, or both. `onBeginTraining` and `onStopTraining` have threads of their
    own. There is no `__init__` that a subclass must call.
    """

    shouldStop = False
    """True once training should end: on StopTraining and EndPlay. Look at it after each batch."""
    shouldRetrain = False
    """The component's setting, copied before `onSetup`. What it means is up to the script."""
    should_train_on_start = True
    """Set it False to decline the component's ShouldTrainOnBeginPlay."""
    isCancelled = is_cancelled = _IsCancelled()
    """True in a call whose result no one is waiting for any more: it was cancelled, or the play has ended."""
    needs_own_thread: bool | None = None
    """Set it True if `onSetup` makes something that works only on that thread, and a crowd runs the script."""

    should_stop = _alias("shouldStop")
    shouldstop = _alias("shouldStop")
    should_retrain = _alias("shouldRetrain")

    @cached_property
    def stored(self) -> dict[str, Any]:
        """For the script's own use."""
        return {}

    @cached_property
    def tf_component(self) -> Component:
        """Its `uobject` has the Unreal component's properties."""
        return current_component()

    @cached_property
    def uobject(self) -> "UObject":
        """The Unreal component, through which the script reaches its actor and the rest of the scene."""
        return self.tf_component.uobject

    @classmethod
    def getInstance(cls) -> Self:
        """A new object each time: every component has its own."""
        return cls()

    def callEvent(self, event: str, data: object = None, useJson: bool = False) -> None:
        """Fires OnEvent, from any thread. `data` is encoded now, so it may change afterwards."""
        self.tf_component.send_event(str(event), *encode_event(data, useJson))

    def reportProgress(self, progress: float | Mapping[str, object] | None = None, **metrics: object) -> None:
        """Fires OnTrainingProgress with a JSON object: `progress`, from 0 to 1, or a dict; and the metrics."""
        if not isinstance(progress, Mapping):
            progress = {} if progress is None else {"progress": progress}
        self.tf_component.send_progress(to_json({**progress, **metrics}))

    def kerasCallbacks(self) -> list[Any]:
        """For `fit`, `evaluate` or `predict`. Stops after the batch in which `shouldStop` is set; reports progress."""
        from tfue.api.keras_callbacks import ProgressCallback, StopCallback

        return [StopCallback(self), ProgressCallback(self)]

    def onSetup(self) -> Any:
        """Runs once, before anything else."""

    def onTick(self, deltaTime: float) -> Any:
        """Runs once a frame. A script that falls behind gets one call, with the sum of the seconds."""

    def onJsonInput(self, jsonInput: Any) -> Any:
        """Gets plain lists and dicts. The result goes to OnInputResults as JSON."""
        raise TfueError("The script has no onJsonInput(self, jsonInput).")

    def onTensorInput(self, tensor: NDArray[Any]) -> Any:
        """The array is the script's to keep."""
        raise TfueError("The script has no onTensorInput(self, tensor).")

    def onFloatArrayInput(self, values: list[float]) -> Any:
        raise TfueError("The script has no onFloatArrayInput(self, values).")

    def onAudioInput(self, samples: NDArray[Any], sampleRate: int) -> Any:
        """A result other than None goes to OnInputResults."""
        raise TfueError("The script has no onAudioInput(self, samples, sampleRate).")

    def onUtterance(self, samples: NDArray[Any], sampleRate: int) -> Any:
        """One stretch of speech, as mono float32. A result other than None goes to OnInputResults."""
        raise TfueError("The script has no onUtterance(self, samples, sampleRate).")

    def onBeginTraining(self) -> Any:
        """A returned dict, or its `summary` entry, goes to OnTrainingComplete."""

    def onStopTraining(self) -> None:
        """Runs after `shouldStop` is set, whether or not training is running."""

    def onSaveModel(self, name: str) -> Any:
        raise TfueError("The script has no onSaveModel(self, name).")

    def onLoadModel(self, name: str) -> Any:
        raise TfueError("The script has no onLoadModel(self, name).")

    @classmethod
    def get_instance(cls) -> Self:
        return cls.getInstance()

    call_event = callEvent
    report_progress = reportProgress
    keras_callbacks = kerasCallbacks
    on_setup = onSetup
    on_tick = onTick
    on_json_input = onJsonInput
    on_tensor_input = onTensorInput
    on_float_array_input = onFloatArrayInput
    on_audio_input = onAudioInput
    on_utterance = onUtterance
    on_begin_training = onBeginTraining
    on_stop_training = onStopTraining
    on_save_model = onSaveModel
    on_load_model = onLoadModel
