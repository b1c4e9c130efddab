import json

import pytest

from tests.manual import examples
from tests.packages.workshop import write
from tfue.errors import TfueError
from tfue.packages.lock import Lock
from tfue.packages.models.declarations import select_files
from tfue.packages.plan import Plan


def declared(project, models):
    write(project / "upymodule.json", json.dumps({"models": models}))
    return Plan(project).models


def test_the_manual_is_read_as_it_says(tmp_path):
    first, second, lock = examples("guides/models.md", "json") + examples("reference/models.md", "json")
    assert declared(tmp_path, json.loads(first)["models"])["ears"].repository == "openai/whisper-tiny"
    models = declared(tmp_path, json.loads(second)["models"])
    assert models["voice"].patterns == ("en/en_US/ljspeech/medium/*",)
    assert (models["brain"].folder, models["brain"].licence) == (tmp_path / "Models/brain", "proprietary")
    assert list(Lock(write(tmp_path / "lock", lock)).commits) == ["hf:openai/whisper-tiny"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encoding_letter_case_and_backslashes_change_nothing(tmp_path, encoding):
    clean = declared(tmp_path, {"ears": {"source": "hf:a/b@v1", "files": ["x/*"], "license": "mit"}})
    messy = {"MODELS": {"ears": {"Source": "HF:a/b", "Revision": "v1", "FILES": "x\\*", "Licence": "mit"}}}
    write(tmp_path / "upymodule.json", json.dumps(messy, indent=1).replace("\n", "\r\n").encode(encoding))
    assert Plan(tmp_path).models == clean


@pytest.mark.parametrize(
    ("models", "cause"),
    [
        (["hf:a/b"], "must hold an object"),
        ({"a/../b": "hf:a/b"}, "a name has"),
        ({"m": None}, "has no source"),
        ({"m": "hf:a/b/c"}, "not understood"),
        ({"m": "https://example.com/a/b"}, "not understood"),
        ({"m": {"source": "folder", "revision": "v1"}}, "not understood"),
        ({"m": {"source": "hf:a/b", "file": ["x"]}}, '"file" means nothing'),
        ({"m": {"source": "hf:a/b", "files": []}}, "must be a list"),
        ({"m": "hf:a/b", "M": "hf:a/c"}, "Keep one"),
    ],
)
def test_a_wrong_declaration_names_its_file_and_its_cause(tmp_path, models, cause):
    with pytest.raises(TfueError, match=rf"upymodule\.json.*{cause}"):
        declared(tmp_path, models)


def test_the_project_overrules_a_plugin(tmp_path):
    write(tmp_path / "Plugins/Npc/Content/Scripts/upymodule.json", '{"models": {"ears": "hf:a/small", "x": "x"}}')
    models = declared(tmp_path, {"Ears": "hf:a/large"})
    assert (models["ears"].repository, models["x"].folder) == ("a/large", tmp_path / "Plugins/Npc/Content/Scripts/x")


def test_patterns_choose_files_and_the_licence_comes_along():
    names = [".gitattributes", "LICENSE.md", "a.json", "onnx/a.onnx", "onnx/deep/b.json", "w.bin"]
    assert select_files(names, []) == names[1:]
    assert select_files(names, ["*.json"]) == ["LICENSE.md", "a.json", "onnx/deep/b.json"]
    assert select_files(names, ["onnx"]) == ["LICENSE.md", "onnx/a.onnx", "onnx/deep/b.json"]
    with pytest.raises(TfueError, match=r'matches "\*\.gguf".*w\.bin'):
        select_files(names, ["*.json", "*.gguf"])
