"""What a function refers to, as its bytecode shows."""

import dis
import importlib.util
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any, Literal, NamedTuple


class Use(NamedTuple):
    """Of an object. To `pass` it is to give the whole of it to other code."""

    kind: Literal["read", "write", "pass"]
    attribute: str = ""
    is_certain: bool = False
    """No branch or loop leads around it."""


def names_used_by(code: CodeType) -> set[str]:
    """Globals and attributes alike, and the strings that could be given to `getattr`."""
    strings = {each for each in code.co_consts if isinstance(each, str) and each.isidentifier()}
    return strings.union(code.co_names, *map(names_used_by, _inner_code(code)))


def globals_used_by(function: FunctionType) -> set[str]:
    def loaded_by(code: CodeType) -> set[str]:
        loaded = {each.argval for each in _instructions(code) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        return loaded.union(*map(loaded_by, _inner_code(code)))

    return loaded_by(function.__code__) & function.__globals__.keys()


def captured_by(function: FunctionType) -> dict[str, Any]:
    """Without the variables that are not assigned yet, and the class that `super()` captures."""
    captured = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            captured[name] = cell.cell_contents
        except ValueError:
            continue
    captured.pop("__class__", None)
    return captured


def modules_imported_by(code: CodeType, package: str | None) -> Iterator[str]:
    instructions = _instructions(code)
    for place, instruction in enumerate(instructions):
        if instruction.opname != "IMPORT_NAME":
            continue
        level, members = (each.argval for each in instructions[place - 2 : place])
        if package or not level:
            module = importlib.util.resolve_name("." * level + instruction.argval, package)
            yield module
            yield from (f"{module}.{member}" for member in members or ())  # which may be modules too
    for inner in _inner_code(code):
        yield from modules_imported_by(inner, package)


def uses_of(variable: str, code: CodeType) -> Iterator[Use]:
    """In the order of the code. `+=` on an attribute is left out, as that only keeps a count."""
    if "super" in code.co_names:
        yield from (Use("read", name) for name in code.co_names)
    instructions = _instructions(code)
    jumps = [(each.offset, each.argval) for each in instructions if each.opcode in dis.hasjrel]
    for load, following in pairwise(instructions):
        if variable not in (loaded := _variables_loaded_by(load)) or following.opname == "LOAD_SUPER_ATTR":
            continue
        is_certain = not any(start < following.offset < end for start, end in jumps)
        if variable in loaded[:-1]:
            yield Use("pass")
        elif following.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            yield Use("read", following.argval, is_certain)
        elif following.opname == "STORE_ATTR":
            yield Use("write", following.argval, is_certain)
        elif following.opname != "COPY":
            yield Use("pass")
    for inner in _inner_code(code):
        if variable in inner.co_freevars:
            yield from (use._replace(is_certain=False) for use in uses_of(variable, inner))


def _variables_loaded_by(instruction: dis.Instruction) -> tuple[str, ...]:
    if "LOAD_FAST" not in instruction.opname and instruction.opname != "LOAD_DEREF":
        return ()
    # From Python 3.13, one instruction may name two.
    return instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)


def _instructions(code: CodeType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]


def _inner_code(code: CodeType) -> list[CodeType]:
    return [each for each in code.co_consts if isinstance(each, CodeType)]
