"""Routes some expressions through `expressions`. They concern numpy's array type, whose methods cannot be replaced."""

import ast
import copy
import re

from tfue.legacy.idioms.expressions import REMOVED_METHODS

HELPERS = "__old_idioms__"

_SMALL_INTEGER = re.compile(rb"\bu?int(?:8|16)\b")
_CAN_OVERFLOW = (ast.Add, ast.Sub, ast.Mult, ast.Pow, ast.LShift)
_CONVERSIONS = {"complex", "float", "int"}
_TAKES_SEQUENCES = {"dist", "fsum", "prod", "sumprod"}  # of the functions in `math`


def rewrite(tree: ast.Module, source: bytes) -> None:
    """In place. Every node keeps its position, so tracebacks point at the source as it was written."""
    in_patterns = {part for node in ast.walk(tree) if isinstance(node, ast.pattern) for part in ast.walk(node)}
    nodes = [node for node in ast.walk(tree) if node not in in_patterns]
    takes_numbers = _CONVERSIONS | {
        alias.asname or alias.name
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module == "math"
        for alias in node.names
    }
    widens = bool(_SMALL_INTEGER.search(source))  # Elsewhere it is not worth slowing all arithmetic.
    for node in nodes:
        match node:
            case ast.Call(ast.Attribute(owner, name)) if name in REMOVED_METHODS:
                node.func = _helper("method", owner, ast.copy_location(ast.Constant(name), owner))
            case ast.Call(function) if _takes_numbers(function, takes_numbers):
                node.args = [each if isinstance(each, ast.Starred) else _helper("number", each) for each in node.args]
            case ast.Subscript(ctx=ast.Store()):
                node.value = _helper("assignable", node.value)
            case ast.BinOp(ast.Constant(str()), ast.Mod()):
                node.left = _helper("Format", node.left)
            case ast.BinOp(left, operation) if widens and isinstance(operation, _CAN_OVERFLOW):
                node.left = _helper("LeftOperand", left)
            case ast.AugAssign(ast.Name() | ast.Attribute(ast.Name()) as target, operation, value) if widens:
                if isinstance(operation, _CAN_OVERFLOW):
                    node.value = _helper("widened", _as_value(target), value)


def _as_value(target: ast.expr) -> ast.expr:
    value = copy.copy(target)
    vars(value)["ctx"] = ast.Load()
    return value


def _takes_numbers(function: ast.expr, names: set[str]) -> bool:
    match function:
        case ast.Name(name):
            return name in names - _TAKES_SEQUENCES
        case ast.Attribute(ast.Name("math"), name):
            return name not in _TAKES_SEQUENCES
        case ast.Attribute(ast.Name("np" | "numpy"), name):
            return name in _CONVERSIONS
    return False


def _helper(name: str, *arguments: ast.expr) -> ast.expr:
    helpers = ast.Name(HELPERS, ast.Load())
    function = ast.Attribute(helpers, name, ast.Load())
    call = ast.Call(function, list(arguments), [])
    for node in (helpers, function, call):
        ast.copy_location(node, arguments[0])
    return call
