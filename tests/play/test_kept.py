"""What makes a `@tfue.kept` loader run again."""

import decimal
import random
import re
import types
import weakref

import pytest

import tfue

SCRIPT = """
import enum, types
from dataclasses import dataclass
import numpy as np
import tfue
import kept_helper
from TFPluginAPI import TFPluginAPI

class Size(enum.Enum):
    SMALL = "size 1"

class Config:
    name = "class 1"

@dataclass
class Options:
    name: str = "default 1"
    other: str = ""

OPTIONS = Options(other="instance 1")
SPACE = types.SimpleNamespace(name="space 1")
TABLE = {"names": ["table 1"]}
WEIGHTS = np.array(["array 1"])
UNUSED = "unused 1"

class Script(TFPluginAPI):
    path = "attribute 1"

    @tfue.kept
    def load(self, size):
        self.loads = getattr(self, "loads", 0) + 1
        parts = Config.name, OPTIONS.name, OPTIONS.other, SPACE.name, TABLE["names"][0], str(WEIGHTS[0])
        return [*parts, size.value, self.path, kept_helper.name(), "code 1"]

    def onSetup(self):
        self.model = self.load(Size.SMALL)
        assert self.load(size=Size.SMALL) is self.model

def getApi():
    return Script()
"""
HELPER = 'SUFFIX = "helper 1"\ndef name(): return SUFFIX\ndef spare(): return "unused 1"'


def load(folder, edited=""):
    for name, source in {"script.py": SCRIPT, "kept_helper.py": HELPER}.items():
        (folder / name).write_text("\n" * len(edited) + source.replace(f'"{edited} 1"', f'"{edited} 2"'))
    return tfue.load_script(folder / "script.py").model


@pytest.mark.parametrize(
    "part", ["class", "default", "instance", "space", "table", "array", "size", "attribute", "helper", "code"]
)
def test_an_edit_of_what_it_uses_runs_it_again(tmp_path, part):
    assert f"{part} 1" in load(tmp_path)
    assert f"{part} 2" in load(tmp_path, part)


def test_any_other_edit_does_not(tmp_path):
    assert load(tmp_path) is load(tmp_path, "unused")


USES = {
    "argparse": "import argparse\nARGS = argparse.Namespace(size=1)\ndef size(): return ARGS.size",
    "special method": "class Data:\n  def __len__(self): return 1\ndef size(): return len(Data())",
    "closure": "def make(n): return lambda: n\nsize = make(1)",
    "partial": "import functools\nsize = functools.partial(int, 1)",
    "cached function": "import functools\n@functools.cache\ndef size(): return 1",
    "bound method": "class Sizer:\n  def get(self): return 1\nsize = Sizer().get",
    "overridden method": "class A:\n  def get(self): return 1\nclass B(A):\n  def get(self): return super().get()\n"
    "def size(): return B().get()",
    "decorator": "import functools\ndef fixed(f):\n  return functools.wraps(f)(lambda: 1)\n@fixed\ndef size(): pass",
    "enum's method": "import enum\nclass E(enum.Enum):\n  A = 'a'\n  def get(self): return 1\nA = E.A\n"
    "def size(): return A.get()",
    "dict's method": "class D(dict):\n  def get(self): return 1\nA = D()\ndef size(): return A.get()",
    "package's object": "import decimal\nSIZE = decimal.Decimal(1)\ndef size(): return int(SIZE)",
    "package's object, set later": "import onnxruntime\nOPTIONS = onnxruntime.SessionOptions()\n"
    "OPTIONS.intra_op_num_threads = 1\ndef size(): return OPTIONS.intra_op_num_threads",
}
LOADER = """
import tfue
from TFPluginAPI import TFPluginAPI

@tfue.kept
def load():
    from kept_sizes import size
    return [size()]

def getApi():
    api = TFPluginAPI()
    api.model = load()
    return api
"""


@pytest.mark.parametrize("where", ["top", "body"])
@pytest.mark.parametrize("use", USES)
def test_it_runs_again_exactly_when_a_helper_is_edited(tmp_path, use, where):
    line = "from kept_sizes import size"
    script, helper = tmp_path / "script.py", tmp_path / "kept_sizes.py"
    script.write_text(LOADER if where == "body" else f"{line}\n{LOADER.replace(line, '')}")
    helper.write_text(USES[use])
    first = tfue.load_script(script).model
    assert first == [1]
    assert tfue.load_script(script).model is first
    helper.write_text(USES[use].replace("1", "22"))
    assert tfue.load_script(script).model == [22]


def test_other_arguments_give_another_value():
    @tfue.kept
    def echo(*values):
        return repr(values)

    one, three, empty, full = (1, 1), (3, 3), [], [0]
    calls = [(three, one, one), (three, one, three), (empty, full, empty), (empty, full, full), ([],), ({},), ((),)]
    calls += [([(1, 2)],), ({1: 2},)]
    assert [echo(*each) for each in calls] == list(map(repr, calls))


LOG = []


def name_of(character):
    return character.name


class Base:
    def inherited(self):
        return self.name


class Character(Base):
    def __init__(self, name):
        self.name = name
        self.number = decimal.Decimal(len(name))
        self.health = random.random()

    def path(self):
        return self.name

    @property
    def title(self):
        return self.path()

    @tfue.kept
    def by_method(self):
        return [self.path()]

    @tfue.kept
    def by_property(self):
        return [self.title]

    @tfue.kept
    def by_function(self):
        return [name_of(self)]

    @tfue.kept
    def by_getattr(self):
        return [getattr(self, "name", "")]

    @tfue.kept
    def by_comprehension(self):
        return [self.name for _ in range(1)]

    @tfue.kept
    def inherited(self):
        return [super().inherited()]

    @tfue.kept
    def by_setting_a_like_name(self):
        options = types.SimpleNamespace(health=0)
        options.name = self.name * (1 + options.health)
        return [options.name]

    @tfue.kept
    def by_rewriting(self):
        self.name = self.name.lower()
        return [self.name]

    @tfue.kept
    def by_a_packages_object(self):
        return [{3: "orc", 5: "troll"}[self.number]]

    @tfue.kept
    def by_a_branch_not_taken(self):
        if not self.number:
            self.name = "nobody"
            self.forget()
        return [self.name]

    def forget(self):
        self.name = ""

    @tfue.kept
    def by_a_method_that_logs(self):
        self.note()
        return [self.name]

    def note(self):
        LOG.append("loading")

    def by_nested_loader(self):
        return tfue.kept(lambda: [self.name])()


@pytest.mark.parametrize("method", [name for name in vars(Character) if name.startswith(("by_", "inherited"))])
def test_objects_share_a_value_only_if_what_it_reads_is_equal(method):
    orc, troll, second_orc = (getattr(Character(name), method)() for name in ("orc", "troll", "orc"))
    assert (orc, troll) == (["orc"], ["troll"])
    assert second_orc is orc


def test_subclasses_get_their_own_values():
    class Monster:
        @tfue.kept
        def by_type(self):
            return type(self).__name__

        @tfue.kept
        def by_class(self):
            return self.__class__.FILE

        @tfue.kept
        def by_a_packages_object(self):
            return self.PATTERN.pattern

        @classmethod
        @tfue.kept
        def by_classmethod(cls):
            return cls.__name__

    for name in ("Orc", "Troll"):
        monster = type(name, (Monster,), {"FILE": name, "PATTERN": re.compile(name)})()
        assert monster.by_a_packages_object() == name
        assert [monster.by_type(), monster.by_class(), monster.by_classmethod()] == [name] * 3


def test_two_lambdas_keep_their_own_values():
    ears = tfue.kept(lambda: ["ears"])
    voice = tfue.kept(lambda: ["voice"])
    first = ears()
    assert (voice(), ears() is first) == (["voice"], True)


EDITED = """
import functools, typing
import tfue
from TFPluginAPI import TFPluginAPI

class Size(typing.NamedTuple):
    width: int

def on(device):
    return lambda load: functools.wraps(load)(lambda *arguments: [device, *load(*arguments)])

class Base(TFPluginAPI):
    def load(self, size):
        return ["base 1"]

class Script(Base):
    @tfue.kept
    @on("device 1")
    def load(self, size):
        return super().load(size)

    def onSetup(self):
        self.model = self.load(Size(1))

    def onJsonInput(self, _):
        return "unused 1"

getApi = Script
"""


@pytest.mark.parametrize("part", ["device", "base", "unused"])
def test_a_decorator_and_an_overridden_method_count_but_not_the_rest_of_the_class(tmp_path, part):
    (script := tmp_path / "script.py").write_text(EDITED)
    first = tfue.load_script(script).model
    script.write_text(EDITED.replace(f"{part} 1", f"{part} 22"))
    second = tfue.load_script(script).model
    assert second is first if part == "unused" else f"{part} 22" in second


def test_a_loader_that_reads_its_component_is_not_shared_and_leaves_no_pile(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import tfue\n"
        "from TFPluginAPI import TFPluginAPI\n"
        "class Script(TFPluginAPI):\n"
        "    @tfue.kept\n"
        "    def load(self): return {self.uobject.Size}\n"
        "getApi = Script\n"
    )
    models = []
    for size in range(5):
        api = tfue.load_script(script, properties={"Size": size})
        assert api.load() == {size}
        models.append(weakref.ref(api.load()))
    assert [model() is not None for model in models] == [False, False, False, True, True]
