"""What a use of the scene can raise."""

from tfue.errors import TfueError


class SceneError(TfueError):
    """The game has refused a request."""


class PropertyError(SceneError, AttributeError):
    """The object has no such property or function, or the value does not fit it."""


class DestroyedError(SceneError):
    """The object has been destroyed or collected."""


class PlayEndedError(SceneError):
    """The Unreal component is gone."""
