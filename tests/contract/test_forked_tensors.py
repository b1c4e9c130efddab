"""A large tensor lies in shared memory, which a fork does not copy by itself."""

import json
import os

import numpy as np
import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows has no fork")


def send(game, script, value):
    script.send_tensor(np.full((256, 256), value, np.float32))
    return game.result()


@pytest.mark.unsanitized  # ThreadSanitizer ends a forked child that starts a thread.
def test_a_child_keeps_the_values_that_it_saw_at_the_fork(game):
    script = game.start("""
        def onSetup(self):
            import multiprocessing
            self.context = multiprocessing.get_context("fork")
            self.go, self.means = self.context.Event(), self.context.Queue()

        def onTensorInput(self, frame):
            self.context.Process(target=self.later, args=[frame[1:]]).start()

        def later(self, view):
            self.go.wait()
            if os.fork() == 0:
                self.means.put(float(view.mean()))
            else:
                os.wait()

        def seen(self):
            self.go.set()
            return sorted(self.means.get(timeout=60) for _ in range(3))
    """)
    for value in (1, 2, 3):
        send(game, script, value)
    assert json.loads(game.call(script, "seen")) == [1, 2, 3]


def test_a_child_neither_changes_nor_frees_the_parents_tensors(game):
    script = game.start("""
        kept = []

        def onTensorInput(self, frame):
            self.kept.append(frame)
            if (child := os.fork()) == 0:
                frame[:] = -1
                del frame
                self.kept.clear()
                os._exit(0)
            assert os.waitpid(child, 0)[1] == 0
            return [float(each.mean()) for each in self.kept]
    """)
    assert [send(game, script, value) for value in (1, 2, 3)] == [[1], [1, 2], [1, 2, 3]]
