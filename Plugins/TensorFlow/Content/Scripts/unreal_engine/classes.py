"""Any of the game's classes, by its name: `from unreal_engine.classes import Pawn`. It is looked up when used."""

from tfue.api.scene.objects import UObject, class_named


def __getattr__(name: str) -> UObject:
    if name.startswith("_"):
        raise AttributeError(name)
    return class_named(name)
