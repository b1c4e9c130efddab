"""What Python knows of an engine object without asking, and whose connection it is asked about on."""

import threading
import weakref
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, ClassVar, Self

from tfue.api.component import current_component
from tfue.api.scene.errors import DestroyedError, SceneError

if TYPE_CHECKING:
    from tfue.api.scene.client import SceneClient

NO_SCENE = "There is no scene here. Run the script in a game or with tfue play, or give load_script a scene."
IN_CHILD = "A child process cannot reach the component's properties or the scene. Pass it the values that it needs."


class Play:
    """What the components of one play share."""

    _all: ClassVar[weakref.WeakValueDictionary[str, "Play"]] = weakref.WeakValueDictionary()
    _lock = threading.Lock()

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.handles: weakref.WeakValueDictionary[int, Handle] = weakref.WeakValueDictionary()
        self.functions: set[tuple[Hashable, str]] = set()
        """The names that are functions, each with its class."""
        self.proven: set[Hashable] = set()
        """The forms of request that have succeeded with no result, and so need not be waited for again."""
        self.is_child_of: dict[tuple[Hashable, Hashable], bool] = {}

    @classmethod
    def named(cls, name: str) -> "Play":
        with cls._lock:
            return cls._all.setdefault(name, cls())


def current_client() -> "SceneClient":
    if client := current_component().scene:
        return client
    raise SceneError(current_component().why_no_scene or NO_SCENE)


class Handle:
    """Its attributes begin with an underscore, as every other name is the engine object's."""

    __slots__ = (
        "__weakref__",
        "_class_id",
        "_class_name",
        "_id",
        "_is_destroyed",
        "_is_own",
        "_kind",
        "_name",
        "_origin",
        "_owner",
        "_root",
    )
    _id: int
    """0 for a class that is known only by its name."""
    _name: str
    _kind: str
    _class_id: int
    _class_name: str
    _owner: "Self | None"
    _root: "Self | None"
    """An actor's root component, once it has been asked for."""
    _origin: "SceneClient | None"
    _is_own: bool
    """It is the component of `_origin`."""
    _is_destroyed: bool

    def __init__(self, name: str, kind: str, id: int = 0, class_id: int = 0, class_name: str = "Class") -> None:
        self._name, self._kind, self._id, self._class_id, self._class_name = name, kind, id, class_id, class_name
        self._owner = self._root = self._origin = None
        self._is_own = self._is_destroyed = False

    def _client(self) -> "SceneClient":
        if self._is_destroyed or (self._owner and self._owner._is_destroyed):
            raise DestroyedError(f"{self._name} has been destroyed.")
        return self._connection()

    def _connection(self) -> "SceneClient":
        """The running script's, so that a handle which components share outlives the one that found it."""
        if self._origin is None:
            if self._kind == "class":
                return current_client()
            raise SceneError(f"This copy of {self._name} was pickled, and reaches no game. {IN_CHILD}")
        running = current_component().scene
        if running is None or self._is_own:
            return self._origin
        if self._kind != "class":
            self._check_play(running)
        return running

    def _check_play(self, client: "SceneClient") -> None:
        if self._origin and self._origin.play is not client.play:
            raise DestroyedError(f"{self._name} is from an earlier play. Find it again in this one.")

    def _reference(self, client: "SceneClient") -> dict[str, Any]:
        if self._kind == "class" and not (self._origin and self._origin.play is client.play):
            return {"$class": self._name}
        self._check_play(client)
        return {"$object": self._id, "name": self._name}

    def _class_key(self) -> Hashable:
        """The same for all that have the same functions."""
        return (self._id or self._name,) if self._kind == "class" else self._class_id

    def __repr__(self) -> str:
        return f"<{self._class_name} {self._name}>"

    def __str__(self) -> str:
        return self._name

    __json__ = __str__

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Any, ...]]:
        """A script that holds handles can still be pickled, as for a child process."""
        return type(self), (self._name, self._kind, 0, 0, self._class_name)
