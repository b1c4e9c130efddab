"""The numpy and Python of old scripts' time, and the advice for what cannot be given back."""

import pickle
import textwrap

import numpy as np
import pytest

import tfue
from tfue.legacy.advice import edit_for
from tfue.legacy.idioms.modules import REMOVED
from tfue.runtime import loading

IMPORTS = "import array, base64, collections, inspect, json, math, random, threading, time\nimport numpy as np\n"
SIGN = "time.clock\n"


@pytest.fixture
def run(tmp_path):
    """Runs lines as a script's module, and gives its `result`."""

    def run_script(source):
        script = tmp_path / "idiomatic.py"
        ending = "\nclass Api: result = result\ndef getApi(): return Api()\n"
        script.write_text(IMPORTS + "one = np.array([1.5])\n" + textwrap.dedent(source) + ending, "utf-8")
        return tfue.load_script(script, setup=False).result

    yield run_script
    loading.unload_scripts()


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("np.zeros(3, np.float_).tostring()", bytes(24)),
        ("array.array('b', [1]).tostring()", b"\1"),
        ("[int(np.argmax([[1, 7, 2]], axis=1)), float(one[None]), np.int(one), math.floor(one)]", [1, 1.5, 1, 1]),
        ("math.fsum(one)", 1.5),
        ("['%.1f' % one, '%d of %d' % (one, 2), '%s' % one, '%(a)s' % {'a': 1}]", ["1.5", "1 of 2", "[1.5]", "1"]),
        ("[np.isnan(np.NaN), np.Inf > 0, np.product([2, 3]), np.asscalar(one)]", [True, True, 6, 1.5]),
        ("np.in1d([[1, 2]], [2]).tolist()", [False, True]),
        ("np.asfarray([1]).dtype.name", "float64"),
        ("np.array([1, 5]).ptp()", 4),
        ("np.array([[1], [1, 2]]).tolist()", [[1], [1, 2]]),
        ("np.reshape(np.array([np.zeros(4), 1, 0.5, False]), [1, 4]).shape", (1, 4)),
        ("np.reshape([[1, 2], 3], newshape=(2, 1)).shape", (2, 1)),
        ("np.array([one, 2], np.float32).tolist()", [1.5, 2]),
        ("np.array([1], copy=False).tolist()", [1]),
        ("np.vstack(row for row in ([1], [2])).tolist()", [[1], [2]]),
        ("np.random.choice([[1], [1, 1]])[0]", 1),
        ("np.fromstring(b'ab', dtype=np.uint8).tolist()", [97, 98]),
        ("np.linspace(0, 1, 6 / 2).tolist()", [0, 0.5, 1]),
        ("[random.sample({7}, 1), random.sample({7: 0}.keys(), 1)]", [[7], [7]]),
        ("isinstance({}, collections.Mapping)", True),
        ("inspect.getargspec(lambda a, **b: 0).keywords", "b"),
        ("base64.decodestring(base64.encodestring(b'a'))", b"a"),
        ("json.loads('1', encoding='utf-8')", 1),
        ("json.load(__import__('io').StringIO('1'), encoding='utf-8')", 1),
        ("threading.current_thread().isAlive()", True),
    ],
)
def test_an_old_idiom_means_what_it_did(run, expression, expected):
    assert run(f"{SIGN}result = {expression}") == expected


def test_an_array_of_one_number_can_be_assigned_to_an_element(run):
    source = """
        target, kept, boxes = np.zeros((1, 3)), [0], np.empty(1, object)
        target[0, 0] = kept[0] = boxes[0] = one
        target[0][1] += one
        target.itemset((0, 2), 4)
        result = target.tolist(), kept[0] is one, boxes[0] is one
    """
    assert run(source) == ([[1.5, 1.5, 4]], True, True)


def test_a_small_integer_and_a_python_one_do_not_wrap_around(run):
    source = """
        pixels, total, rows = np.array([0, 200, 200], np.uint8), 0, [1]
        same = rows
        for pixel in pixels:
            total += pixel
        rows += [2]
        result = [pixels[0] - 1, 2 * pixels[1], total, (pixels + 1).dtype.name, (pixels[0] + pixels[1]).dtype.name]
        result += ["a" + "b", [0] * 2, 2 * np.ones(1)[0], same]
    """
    assert run(SIGN + textwrap.dedent(source)) == [-1, 400, 400, "uint8", "uint8", "ab", [0, 0], 2, [1, 2]]


def test_old_names_can_be_imported_in_every_way(run):
    source = """
        import imp, numpy.random
        from collections import Iterable, OrderedDict
        from numpy import *
        from time import clock
        result = isinstance([], Iterable), clock() > 0, bool(isnan(NaN)), float_ is numpy.float64, callable(imp.reload)
    """
    assert run(source) == (True,) * 5


def test_every_removed_name_has_a_successor(run):
    lookups = ", ".join(f"__import__('{module}').{name}" for module, names in REMOVED.items() for name in names)
    assert len(run(f"{SIGN}result = [{lookups}]")) == sum(map(len, REMOVED.values()))


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("int(np.ones(2))", TypeError),
        ("np.zeros(1)[0] = np.ones(2)", ValueError),
        ("np.array([[1], [1, 2]], float)", ValueError),
        ("np.vstack([[1], [1, 2]])", ValueError),
        ("np.reshape(one, (2, 2))", ValueError),
        ("random.randint(0.5, 2)", (TypeError, ValueError)),
        ("json.loads('{')", ValueError),
        ("'%d %d' % (1,)", TypeError),
        ("[].tostring()", AttributeError),
        ("np.flot", AttributeError),
    ],
)
def test_what_was_wrong_then_is_still_an_error(run, statement, error):
    with pytest.raises(error):
        run(f"{SIGN}{statement}")


def test_modern_modules_and_installed_packages_see_todays_numpy(run, tmp_path):
    (tmp_path / "modern_helper.py").write_text("import numpy as np\nfrom xml.etree import ElementTree as E\nE.tostring")
    old, helper = run("import modern_helper\nnp.float_\nresult = np, modern_helper")
    assert helper.np is np
    assert "__old_idioms__" not in vars(helper)
    assert not hasattr(np, "float_")
    assert pickle.loads(pickle.dumps(old)).float_ is np.float64


@pytest.mark.parametrize(
    ("statement", "edit"),
    [
        ("int(one)", ".item()"),
        ("np.array([[1], 2])", "dtype=object"),
        ("np.save(file := __file__ + '.npy', np.array([{}])); np.load(file)", "allow_pickle=True"),
        ("np.uint8([1]) + 300", ".astype(int)"),
        ("np.zeros(1, 'Float32')", "lower case"),
        ("open(__file__, 'rU')", '"U"'),
        ("import yaml; yaml.load('1')", "safe_load"),
        ("import pandas; pandas.DataFrame().append", "pd.concat"),
        ("from MLPluginAPI import MLPluginAPI", "mlpluginapi"),
        ("from unreal_bridge.ml import TFPluginAPI", "from TFPluginAPI import TFPluginAPI"),
        ("import unreal_engine as ue; ue.get_editor_world()", "call a Blueprint function"),
        ("from unreal_engine.structs import Key", "call a Blueprint function"),
        ("x.cuda(async=True)", "non_blocking"),
    ],
)
def test_what_is_not_given_back_has_its_edit(run, statement, edit):
    with pytest.raises(Exception) as caught:
        run(statement)
    assert edit in edit_for(caught.value)


def test_other_errors_have_no_edit():
    assert [edit_for(error) for error in (KeyError(), KeyError(1), ValueError("bad"), SyntaxError("bad"))] == [""] * 4
