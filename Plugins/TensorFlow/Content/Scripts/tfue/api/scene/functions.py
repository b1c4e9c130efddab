"""The functions of `unreal_engine` that reach the scene."""

from collections.abc import Sequence

from tfue.api.component import current_component
from tfue.api.engine import log
from tfue.api.scene.handles import current_client
from tfue.api.scene.objects import UObject, class_named

_CYAN = (0, 0.66, 1)


def _find(reference: object) -> UObject:
    client = current_client()
    return client.decode(client.ask("find", reference))


def find_class(name: str) -> UObject:
    """A class that is loaded, by its name without the A or U in front."""
    return _find(class_named(name))


def load_class(path: str) -> UObject:
    """A Blueprint class's path ends in _C: `/Game/Enemies/BP_Orc.BP_Orc_C`."""
    return load_object(class_named("Class"), path)


def load_object(uclass: UObject | str, path: str) -> UObject:
    """Loads an asset, and stops the game meanwhile. It may be collected unless a property comes to hold it."""
    if not (found := _find({"$path": path})).is_a(uclass):
        raise TypeError(f"{path} is a {found.get_class().get_name()}, and not a {uclass}.")
    return found


def print_string(message: object, timeout: float = 2, color: Sequence[float] = _CYAN) -> None:
    """Shows text on the screen, and logs it. `color` is red, green and blue, from 0 to 1."""
    _show(message, timeout, color, "None")


def add_on_screen_debug_message(key: int | str, seconds: float, message: object) -> None:
    """A message replaces the last one of its key, unless that is -1."""
    _show(message, seconds, _CYAN, "None" if key == -1 else f"tfue {key}")


def _show(message: object, seconds: float, color: Sequence[float], key: str) -> None:
    client = current_component().scene
    if not client or not client.world or client.transport.has_ended:
        return log(message)
    channels = dict(zip("rgba", (*color, 1), strict=False))
    arguments = [str(message), True, key == "None", channels, seconds, key]
    client.tell("call", class_named("KismetSystemLibrary"), "PrintString", arguments)
