import time
from unittest import mock


def settle(fast, inputs):
    """The answer that ONNX Runtime gives once the checks are over, and the model itself is no longer asked."""
    deadline = time.monotonic() + 120
    with mock.patch.object(fast, "_answer", wraps=fast._answer) as slow_path:
        while time.monotonic() < deadline:
            slow_path.reset_mock()
            answer = fast(inputs)
            if not slow_path.called:
                return answer
    raise AssertionError("The model still answers by itself.")
