"""Writes for the stand-in what Unreal's header tool would. Arguments: the output folder, then the headers."""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from tests.unreal.header_tool.parse import Member, Source, Type, parse, split

_FLAGS = {
    "EditAnywhere": "CPF_Edit",
    "BlueprintAssignable": "CPF_BlueprintAssignable",
    "BlueprintReadWrite": "CPF_BlueprintVisible",
    "BlueprintReadOnly": "CPF_BlueprintVisible | CPF_BlueprintReadOnly",
}


def _signature(function: Member, name: str) -> str:
    parameters = ", ".join(f"[[maybe_unused]] {each.type} {each.name}" for each in function.parameters)
    return f"{function.declared.type} {name}({parameters}){' const' * ('const' in function.qualifiers)}"


def _body(type_: Type) -> str:
    if type_.macro == "USTRUCT":
        return "static UScriptStruct* StaticStruct();"
    events = [each for each in type_.functions if each.has("BlueprintNativeEvent")]
    defaults = {f"{each.declared.name}_Implementation": each for each in events}
    declared = "".join(
        f"virtual {_signature(each, name)};" for name, each in defaults.items() if name not in type_.body
    )
    return f"STAND_IN_CLASS_BODY({type_.name}, {type_.base}) static UClass* StaticClass(); {declared} private:"


def _declarations(source: Source) -> Iterator[str]:
    yield f'#include "UObject/Object.h"\n#undef CURRENT_FILE_ID\n#define CURRENT_FILE_ID {source.path.stem}_h'
    for each in source.types:
        if each.macro == "UENUM":
            yield f"enum class {each.name} : {each.base};\ntemplate <> UEnum* StaticEnum<{each.name}>();"
        else:
            yield f"#define {source.path.stem}_h_{each.body_line} {_body(each)}"


def _enum(type_: Type) -> str:
    names = [re.split(r"\W", each)[0] for each in split(type_.body)]
    entries = ", ".join(f'{{u"{name}", u"{name}", int64({type_.name}::{name})}}' for name in names)
    table = f'static UEnum Enum{{u"{type_.name}", {{{entries}}}}};'
    return f"template <> UEnum* StaticEnum<{type_.name}>() {{ {table} return &Enum; }}"


def _definitions(type_: Type) -> Iterator[str]:
    name = type_.name
    if type_.macro == "UENUM":
        yield _enum(type_)
        return
    if type_.macro == "UCLASS":
        yield f"UClass* {name}::StaticClass() {{"
        create = f'StandIn::NewClass<{name}>("{name}")'
    else:
        yield f"UScriptStruct* {name}::StaticStruct() {{"
        create = f'StandIn::NewStruct("{name[1:]}", {f"{type_.base}::StaticStruct()" if type_.base else "nullptr"})'
    yield f"  static decltype({create}) Type = nullptr;\n  if (Type) return Type;\n  Type = {create};"
    for each in type_.properties:
        flags = " | ".join(flag for specifier, flag in _FLAGS.items() if each.has(specifier)) or "0"
        condition = " && ".join(each.conditions) or "1"
        yield f"#if {condition}\n  STAND_IN_PROPERTY(*Type, {name}, {each.declared.name}, {flags});\n#endif"
    yield "  return Type;\n}"
    for each in type_.functions:
        signature = _signature(each, f"{name}::{each.declared.name}")
        if each.has("BlueprintNativeEvent"):
            arguments = ", ".join(parameter.name for parameter in each.parameters)
            yield f"{signature} {{ return {each.declared.name}_Implementation({arguments}); }}"
        elif each.has("BlueprintImplementableEvent"):
            yield f"{signature} {{ return {each.declared.type}(); }}"


def _write(path: Path, lines: Iterable[str]) -> None:
    """Leaves an unchanged file alone, so that nothing recompiles."""
    text = "\n".join(lines) + "\n"
    if not path.exists() or path.read_text("utf-8") != text:
        path.write_text(text, "utf-8")


def generate(folder: Path, headers: Iterable[Path]) -> None:
    sources = [parse(header) for header in headers]
    folder.mkdir(parents=True, exist_ok=True)
    for source in sources:
        _write(folder / f"{source.path.stem}.generated.h", _declarations(source))
    sources = [source for source in sources if source.types]
    includes = [f'#include "{source.path.resolve().as_posix()}"' for source in sources]
    definitions = [line for source in sources for each in source.types for line in _definitions(each)]
    _write(folder / "Reflection.cpp", ["#include <cstddef>", '#include "StandIn/Describe.h"', *includes, *definitions])


if __name__ == "__main__":
    generate(Path(sys.argv[1]), map(Path, sys.argv[2:]))
