"""Reads what a script and its helper modules use, without running them or importing TensorFlow."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

_LOGS = re.compile(r"\b(logs|history)$")


@dataclass
class Usage:
    modules: set[str] = field(default_factory=set)  # the script's own, by import name
    names: set[str] = field(default_factory=set)
    """Dotted, with aliases expanded: `tensorflow.train.Saver`. A member of anything else is `.member`."""
    calls: set[str] = field(default_factory=set)
    """As `name(keyword=)`, and as `name(text)` for a first argument that ends in a known text."""
    log_keys: set[str] = field(default_factory=set)  # read from Keras's logs
    listed: set[str] = field(default_factory=set)  # texts in lists, as metrics are given


def read_usage(script: Path, folders: Sequence[Path]) -> Usage:
    usage, waiting, seen = Usage(), [script], {script}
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
            if helper not in seen:
                seen.add(helper)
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

    def add_to(self, usage: Usage) -> None:
        usage.names |= self.imports
        for node in self._nodes:
            if isinstance(node, ast.Attribute):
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

    def _add_call(self, node: ast.Call, usage: Usage) -> None:
        name = self._name(node.func)
        usage.calls.update(f"{name}({keyword.arg}=)" for keyword in node.keywords)
        if node.args and (text := self._ending(node.args[0])):
            usage.calls.add(f"{name if name[:1] != '.' else _dotted(node.func)}({text})")
            if _LOGS.search(_dotted(node.func).removesuffix(".get")):
                usage.log_keys.add(text)
        for keyword in node.keywords:
            if keyword.arg in ("monitor", "name"):
                (usage.log_keys if keyword.arg == "monitor" else usage.listed).add(self._ending(keyword.value))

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
        elif isinstance(node, ast.JoinedStr) and node.values:
            last = node.values[-1]
        elif isinstance(node, ast.Call) and node.args and self._name(node.func) in ("os.path.join", "str"):
            last = node.args[-1]
        return self._ending(last, hops - 1) if last and hops else ""


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
