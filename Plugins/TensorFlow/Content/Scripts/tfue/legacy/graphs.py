"""TensorFlow 1's behaviour, on the threads of one script only.

`disable_v2_behavior` would change the whole process. This changes the same switches, so that each reads by thread.
"""

import contextlib
import threading
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import tensorflow as tf
from tensorflow.python import tf2
from tensorflow.python.eager import context
from tensorflow.python.framework import ops, stack, tensor_shape
from tensorflow.python.ops import control_flow_util, resource_variables_toggle
from tensorflow.python.util import deprecation


class _Current(threading.local):
    workspace: "Workspace | None" = None


_current = _Current()


class Workspace:
    """A script's default graph and default session, which all of its threads share."""

    def __init__(self, predates_tf2: bool = True) -> None:
        self.predates_tf2 = predates_tf2
        self.graph = tf.Graph()
        self.sessions: list[Any] = []  # the interactive ones that are open, oldest first

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        if _current.workspace is self:
            yield
            return
        # These three are thread-local objects, so their attributes change for this thread alone.
        graphs, sessions = ops._default_graph_stack, stack._default_session_stack
        switches = context.context().context_switches
        with (
            _replaced(_current, workspace=self),
            _replaced(graphs, get_default=self._graph, _GetGlobalDefaultGraph=lambda: self.graph, reset=self.reset),
            _replaced(sessions, get_default=self._session),
            _replaced(switches, stack=[]),  # leaves `init_scope` no eager context to escape to
            context.graph_mode(),
        ):
            yield

    def _graph(self) -> Any:
        entered = ops._default_graph_stack.stack
        return entered[-1] if entered else self.graph

    def _session(self) -> Any:
        if entered := stack._default_session_stack.stack:
            return entered[-1]
        graph = self._graph()
        return next((each for each in self.sessions[::-1] if each.graph is graph or graph.building_function), None)

    def reset(self) -> None:
        self.graph = tf.Graph()
        self.sessions = []


def predates_tf2() -> bool:
    """Whether this thread works for a script from before `compat.v1`."""
    return _current.workspace is not None and _current.workspace.predates_tf2


class InteractiveSession(tf.compat.v1.Session):
    """The default session on all of the script's threads, where TensorFlow's own is so only on one."""

    def __init__(self, target: str = "", graph: Any = None, config: Any = None) -> None:
        config = config or tf.compat.v1.ConfigProto(gpu_options={"allow_growth": True})
        config.graph_options.place_pruned_graph = True
        super().__init__(target, graph, config)
        self._workspace = _current.workspace or Workspace()
        self._workspace.graph = graph or self._workspace.graph
        self._workspace.sessions.append(self)

    def close(self) -> None:
        super().close()
        with contextlib.suppress(ValueError):
            self._workspace.sessions.remove(self)


class _Switch:
    """Takes the place of one of TensorFlow's flags: off in a workspace, and as it was elsewhere."""

    def __init__(self, value: object) -> None:
        self._value = bool(value)

    def __bool__(self) -> bool:
        return self._value and _current.workspace is None


@contextlib.contextmanager
def _replaced(owner: object, **attributes: object) -> Iterator[None]:
    own = vars(owner)
    before = {name: own[name] for name in attributes if name in own}
    own.update(attributes)
    try:
        yield
    finally:
        for name in attributes:
            del own[name]
        own.update(before)


def install_switches() -> None:
    real = tf2._pywrap_tf2
    tf2._pywrap_tf2 = SimpleNamespace(
        enable=real.enable, is_enabled=lambda: _current.workspace is None and real.is_enabled()
    )
    tensor_shape._TENSORSHAPE_V2_OVERRIDE = None  # follows the switch above
    for module, flag in (
        (resource_variables_toggle, "_DEFAULT_USE_RESOURCE"),  # scripts fetch reference variables by name
        (control_flow_util, "ENABLE_CONTROL_FLOW_V2"),
        (deprecation, "_PRINT_DEPRECATION_WARNINGS"),
    ):
        setattr(module, flag, _Switch(getattr(module, flag)))
