"""Reads what a script and its helper modules use, without running them or importing TensorFlow."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

MODEL = "<model>"  # stands in `Usage.calls` for a variable that holds a Keras model

_LOGS = re.compile(r"\b(logs|history)$")
_MAKES_MODEL = re.compile(r"\b(Sequential|Model|load_model|model_from_json|clone_model)$")
_KEEPS_ENDING = ("os.path.abspath", "os.path.join", "os.path.normpath", "pathlib.Path", "str")


@dataclass
class Usage:
    modules: set[str] = field(default_factory=set)  # the script's own, by import name
    files: set[Path] = field(default_factory=set)  # of the script and those modules
    names: set[str] = field(default_factory=set)
    """Dotted, with aliases expanded: `tensorflow.train.Saver`. A member of anything else is `.member`."""
    calls: set[str] = field(default_factory=set)
    """As `name(keyword=)`, and as `name(text)` for a path or first argument that ends in a known text."""
    bindings: set[tuple[str, str]] = field(default_factory=set)  # what an import calls a dotted name, and that name
    variables: set[str] = field(default_factory=set)  # every plain name in an expression
    log_keys: set[str] = field(default_factory=set)  # read from Keras's logs
    listed: set[str] = field(default_factory=set)  # texts in lists, as metrics are given

    @property
    def used_names(self) -> set[str]:
        """`names`, without what is only imported."""
        used = {name for local, name in self.bindings if local in self.variables}
        return self.names - ({name for _, name in self.bindings} - used)


def names_in(module: ast.Module) -> set[str]:
    """As `Usage.names`, for one file."""
    _Reader(list(ast.walk(module))).add_to(usage := Usage())
    return usage.names


def read_usage(script: Path, folders: Sequence[Path]) -> Usage:
    usage, waiting = Usage(files={script}), [script]
    roots = list(folders)
    while waiting:
        file = waiting.pop()
        try:
            source = file.read_bytes()
            nodes = list(ast.walk(ast.parse(source)))
        except (OSError, SyntaxError, ValueError, RecursionError):
            continue  # Importing it will say what is wrong.
        if b"sys.path" in source:
            roots += [each for each in file.parent.iterdir() if each.is_dir() and each.name.encode() in source]
        reader = _Reader(nodes)
        reader.add_to(usage)
        for name, helper in _helpers(reader.imports, file, roots):
            usage.modules.add(name)
            if helper not in usage.files:
                usage.files.add(helper)
                waiting.append(helper)
    return usage


def _helpers(imports: set[str], importer: Path, roots: Sequence[Path]) -> Iterator[tuple[str, Path]]:
    for name in imports:
        level = len(name) - len(name.lstrip("."))
        parts = name.lstrip(".").removeprefix("scripts.").split(".")
        for root in importer.parents[level - 1 : level] if level else roots:
            for count in range(1, len(parts) + 1):
                path = root.joinpath(*parts[:count])
                for file in (path / "__init__.py", path.with_suffix(".py")):
                    if file.is_file():
                        yield ".".join(parts[:count]), file


class _Reader:
    """One file. It ignores scopes: a name means the same throughout."""

    def __init__(self, nodes: list[ast.AST]) -> None:
        self.imports: set[str] = set()
        self._nodes = nodes
        self._aliases: dict[str, str] = {}
        self._bindings: set[tuple[str, str]] = set()
        self._models: set[str] = set()  # the variables that hold a Keras model
        self._values: dict[str, ast.expr] = {}
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._add_import(node)
            elif isinstance(node, ast.AugAssign) and _dotted(node.target):
                self._values[_dotted(node.target)] = node.value
            elif isinstance(node, ast.Assign) and (target := _dotted(node.targets[0])):
                self._values[target] = node.value
                if _dotted(node.value).partition(".")[0] in self._aliases:
                    self._aliases[target] = self._name(node.value)
                elif isinstance(node.value, ast.Call) and _MAKES_MODEL.search(_dotted(node.value.func)):
                    self._models.add(target)
            elif isinstance(node, ast.Attribute) and node.attr == "compile":
                self._models.add(_dotted(node.value))

    def add_to(self, usage: Usage) -> None:
        usage.names |= self.imports
        usage.bindings |= self._bindings
        for node in self._nodes:
            if isinstance(node, ast.Name):
                usage.variables.add(node.id)
            elif isinstance(node, ast.Attribute):
                usage.names.add(self._name(node))
            elif isinstance(node, ast.Call):
                self._add_call(node, usage)
            elif isinstance(node, ast.Subscript) and _LOGS.search(_dotted(node.value)):
                usage.log_keys.add(self._ending(node.slice))
            elif isinstance(node, ast.List):
                usage.listed.update(map(self._ending, node.elts))

    def _add_import(self, node: ast.Import | ast.ImportFrom) -> None:
        prefix = ""
        if isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
        for alias in node.names:
            self.imports.add((prefix + alias.name).removesuffix(".*"))
            local = alias.asname or alias.name.partition(".")[0]
            self._aliases[local] = prefix + (alias.name if alias.asname else local)
            if alias.name != "*":
                self._bindings.add((alias.asname or alias.name, prefix + alias.name))

    def _add_call(self, node: ast.Call, usage: Usage) -> None:
        name = self._name(node.func)
        usage.calls.update(f"{name}({keyword.arg}=)" for keyword in node.keywords)
        paths = [keyword.value for keyword in node.keywords if keyword.arg == "filepath"]
        paths += node.args[1:] if name.endswith("save_model") else node.args
        if paths and (text := self._ending(paths[0]).replace("\\", "/")):
            if name[:1] == ".":
                owner = _dotted(node.func).rpartition(".")[0]
                name = (MODEL if owner and owner in self._models else owner) + name
            usage.calls.add(f"{name}({text})")
            if _LOGS.search(_dotted(node.func).removesuffix(".get")):
                usage.log_keys.add(text)
        for keyword in node.keywords:
            if keyword.arg == "monitor":
                usage.log_keys.add(self._ending(keyword.value))
            elif keyword.arg == "name":
                usage.listed.add(self._ending(keyword.value))

    def _name(self, node: ast.expr) -> str:
        first, dot, rest = _dotted(node).partition(".")
        if first in self._aliases:
            return self._aliases[first] + dot + rest
        return f".{node.attr}" if isinstance(node, ast.Attribute) else first

    def _ending(self, node: ast.expr, hops: int = 5) -> str:
        """The literal that an expression ends in, which for a path holds the suffix."""
        if isinstance(node, ast.Constant):
            return node.value if isinstance(node.value, str) else ""
        last = self._values.get(_dotted(node))
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Div):
            last = node.right
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
            return "" if (text := self._ending(node.left, hops)).endswith("%s") else text
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "format":
            return "" if (text := self._ending(node.func.value, hops)).endswith("}") else text
        elif isinstance(node, ast.JoinedStr) and node.values:
            last = node.values[-1]
        elif isinstance(node, ast.Call) and node.args and self._name(node.func) in _KEEPS_ENDING:
            last = node.args[-1]
        return self._ending(last, hops - 1) if last and hops else ""


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
