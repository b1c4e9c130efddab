"""Logs, the content folder and the scene, under UnrealEnginePython's names: `import unreal_engine as ue`."""

from tfue.api.engine import get_content_dir, log, log_error, log_warning, run_on_gt
from tfue.api.scene.errors import DestroyedError, PlayEndedError, PropertyError, SceneError
from tfue.api.scene.functions import add_on_screen_debug_message, find_class, load_class, load_object, print_string
from tfue.api.scene.geometry import FRotator, FTransform, FVector
from tfue.api.scene.groups import ActorGroup
from tfue.api.scene.objects import UObject
from tfue.api.scene.structs import FHitResult
from unreal_engine import classes, enums

__all__ = [
    "ActorGroup",
    "DestroyedError",
    "FHitResult",
    "FRotator",
    "FTransform",
    "FVector",
    "PlayEndedError",
    "PropertyError",
    "SceneError",
    "UObject",
    "add_on_screen_debug_message",
    "classes",
    "enums",
    "find_class",
    "get_content_dir",
    "load_class",
    "load_object",
    "log",
    "log_error",
    "log_warning",
    "print_string",
    "run_on_gt",
]
