"""An old script's modules are private copies, which its worker processes must have too."""

import pytest

HELPER = """
    import numpy as np
    import tensorflow as tf

    class Sum:
        def __init__(self, value):
            self.value = value

    def add(values):
        given = tf.placeholder(tf.float32)
        return Sum(np.asscalar(tf.Session().run(tf.reduce_sum(given), {given: values})))
"""


def test_spawned_workers_import_an_old_scripts_modules_as_it_does(game):
    game.write("sums/__init__.py", "")
    game.write("sums/graph.py", HELPER)
    body = """
        def onJsonInput(self, values):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                [total] = pool.map(graph.add, [values])
            return total.value, isinstance(total, graph.Sum)
    """
    imports = "import multiprocessing\nfrom .sums import graph"
    first = game.start(imports, body)
    game.start(imports, body)  # Its copy now has the modules' usual names.
    assert game.ask(first, [1, 2]) == [3, True]


def test_so_do_joblibs(game):
    pytest.importorskip("joblib")
    game.write("summing.py", HELPER)
    body = """
        def onJsonInput(self, values):
            jobs = [joblib.delayed(summing.add)(values), joblib.delayed(lambda: int(np.ones(1, np.int)))()]
            total, one = joblib.Parallel(2)(jobs)
            return total.value, one
    """
    assert game.ask(game.start("import joblib, summing", body), [1, 2]) == [3, 1]
