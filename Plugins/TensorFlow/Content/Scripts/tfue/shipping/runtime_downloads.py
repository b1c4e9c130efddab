"""Finds the calls in a script that would download something on the player's machine. The script is read, not run."""

import ast
import warnings
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

# These are matched against a call's dotted name, with import aliases resolved.
_ALWAYS_DOWNLOAD = (
    *("huggingface_hub.*_download", "kagglehub.*_download", "nltk.download", "*.urlretrieve", "gdown.download*"),
    *("*keras.utils.get_file", "*keras.datasets.*.load_data", "tensorflow_datasets.load", "*.read_data_sets"),
    *("torch.hub.load*", "torch.hub.download*", "faster_whisper.download_model"),
)
# These take a folder, or else the name of something to download.
_DOWNLOAD_BY_NAME = (
    *("*.from_pretrained", "*.from_preset", "transformers.pipeline", "datasets.load_dataset", "ultralytics.YOLO"),
    *("sentence_transformers.SentenceTransformer", "sentence_transformers.CrossEncoder", "fastembed.*Embedding"),
    *("faster_whisper.WhisperModel", "whisper.load_model", "onnx_asr.load_model", "onnx_asr.load_vad"),
    *("tensorflow_hub.load", "tensorflow_hub.KerasLayer"),
)
_NAME_KEYWORDS = (
    *("model", "model_name", "model_name_or_path", "model_size_or_path", "pretrained_model_name_or_path"),
    *("name", "repo_id", "preset", "handle"),
)
_WITH_WEIGHTS = ("*keras.applications.*", "torchvision.models.*", "timm.create_model")
_UNKNOWN = object()


def downloads_in(script: Path, project: Path) -> Iterator[tuple[int, str]]:
    """The line and the name of each such call. It knows the common libraries, and names that are written out."""
    reader = _CallReader(script, project)
    yield from sorted({(call.lineno, reader.name_of(call)) for call in reader.calls if reader.downloads(call)})


def models_asked_for(script: Path, project: Path) -> Iterator[tuple[int, str]]:
    """The line and the argument of each `tfue.model_path` whose name is written out."""
    reader = _CallReader(script, project)
    for call in (each for each in reader.calls if reader.name_of(each) == "tfue.model_path"):
        given = [*call.args, *(each.value for each in call.keywords)]
        if given and isinstance(given[0], ast.Constant) and isinstance(name := given[0].value, str):
            yield call.lineno, name


def _parse(script: Path) -> ast.AST:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(script.read_bytes())
    except (SyntaxError, ValueError, RecursionError):
        return ast.parse("")  # It cannot run either.


class _CallReader:
    def __init__(self, script: Path, project: Path) -> None:
        tree = _parse(script)
        self.calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
        self._folders = [project, script.parent]
        self._imported: dict[str, str] = {}
        self._assigned: dict[str, object] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                self._imported |= {each.asname: each.name for each in node.names if each.asname}
            elif isinstance(node, ast.ImportFrom):
                self._imported |= {each.asname or each.name: f"{node.module}.{each.name}" for each in node.names}
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    self._assigned[ast.unparse(target)] = self._value(node.value)

    def name_of(self, call: ast.Call) -> str:
        first, dot, rest = ast.unparse(call.func).partition(".")
        return self._imported.get(first, first) + dot + rest

    def downloads(self, call: ast.Call) -> bool:
        name = self.name_of(call)
        keywords = {each.arg: each.value for each in call.keywords}
        if _matches(name, _ALWAYS_DOWNLOAD):
            return True
        if _matches(name, _WITH_WEIGHTS):
            return self._asks_for_weights(name, keywords)
        if not _matches(name, _DOWNLOAD_BY_NAME):
            return False
        # The first argument of a pipeline is its task. With no model after that, it downloads a default one.
        positional = call.args[1:] if name == "transformers.pipeline" else call.args
        given = [*positional[:1], *(keywords[each] for each in _NAME_KEYWORDS if each in keywords)]
        if name.startswith("onnx_asr.") and (call.args[1:] or "path" in keywords):
            return False
        if not given:
            return not call.keywords or name == "transformers.pipeline"
        value = self._value(given[0])
        return isinstance(value, str) and not self._is_in_project(value)

    def _asks_for_weights(self, name: str, keywords: dict[str | None, ast.expr]) -> bool:
        if "keras." in name:  # Its model classes load ImageNet's weights unless told otherwise.
            is_model = name.rpartition(".")[2][:1].isupper()
            return is_model and ("weights" not in keywords or self._value(keywords["weights"]) == "imagenet")
        return any(self._value(keywords[each]) for each in ("weights", "pretrained") if each in keywords)

    def _value(self, node: ast.expr | None) -> object:
        if isinstance(node, ast.Constant):
            return node.value
        return self._assigned.get(ast.unparse(node), _UNKNOWN) if node else _UNKNOWN

    def _is_in_project(self, path: str) -> bool:
        try:
            return any((folder / path).exists() for folder in self._folders)
        except OSError:  # too long for a path
            return False


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
