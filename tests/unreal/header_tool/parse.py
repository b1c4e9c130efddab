"""Reads the reflected declarations of an Unreal header. It knows the subset of C++ that the plugin is written in."""

import re
from dataclasses import dataclass, field
from pathlib import Path

_NOISE = re.compile(r'("(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\')|//[^\n]*|/\*.*?\*/', re.DOTALL)
_TOKEN = re.compile(
    r"\b(?P<macro>UCLASS|USTRUCT|UENUM|UPROPERTY|UFUNCTION|GENERATED_BODY|DECLARE_DYNAMIC_\w+)\s*\("
    r"|^[ \t]*#[ \t]*(?P<directive>\w+)(?P<operand>[^\n]*)|\b(?P<access>public|protected|private)\s*:"
    r'|(?P<brace>[{}])|"(?:\\.|[^"\\\n])*"',
    re.MULTILINE,
)


@dataclass
class Variable:
    type: str
    name: str
    default: str | None
    is_by_reference_input: bool = False


@dataclass
class Member:
    """A UPROPERTY, a UFUNCTION or a delegate. `declared` is the property, or the return type and the name."""

    line: int
    specifiers: dict[str, str]
    declared: Variable
    parameters: list[Variable] = field(default_factory=list)
    qualifiers: frozenset[str] = frozenset()
    access: str = "public"
    conditions: tuple[str, ...] = ()

    def has(self, *specifiers: str) -> bool:
        return any(each in self.specifiers for each in specifiers)


@dataclass
class Type:
    line: int
    macro: str
    specifiers: dict[str, str]
    head: str  # from the macro to the opening brace
    name: str
    base: str
    body: str
    is_nested: bool
    body_line: int | None = None  # of GENERATED_BODY
    properties: list[Member] = field(default_factory=list)
    functions: list[Member] = field(default_factory=list)


@dataclass
class Source:
    path: Path
    text: str  # without comments
    includes: list[tuple[int, str]] = field(default_factory=list)
    types: list[Type] = field(default_factory=list)
    delegates: list[Member] = field(default_factory=list)


def split(text: str) -> list[str]:
    """Splits at the commas that no bracket or string encloses."""
    parts, depth = [""], 0
    for token in re.findall(r'"(?:\\.|[^"\\])*"|.', text, re.DOTALL):
        depth += (token in ("(", "<", "{")) - (token in (")", ">", "}"))
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [" ".join(part.split()) for part in parts if part.strip()]


def _enclosed(text: str, start: int) -> str:
    """What lies between the bracket at `start` and its partner."""
    opening, depth = text[start], 0
    for token in re.finditer(r'"(?:\\.|[^"\\\n])*"|' + ("[()]" if opening == "(" else "[{}]"), text[start:]):
        depth += 0 if token[0].startswith('"') else 1 if token[0] == opening else -1
        if depth == 0:
            return text[start + 1 : start + token.start()]
    raise ValueError(f"an unclosed {opening}")


def _specifiers(text: str) -> dict[str, str]:
    """Metadata is merged in."""
    found = {}
    for part in split(text):
        name, _, value = (each.strip() for each in part.partition("="))
        found |= _specifiers(value[1:-1]) if name.lower() == "meta" else {name: value.strip('"')}
    return found


def _variable(text: str) -> Variable:
    marker = re.match(r"\s*UPARAM\((.*?)\)", text)
    declaration, equals, default = text[marker.end() if marker else 0 :].partition("=")
    match = re.fullmatch(r"(.*?)(\w+)\s*(?:\[\w+\])?\s*(\{.*\})?", " ".join(declaration.split()))
    assert match, f"cannot read the declaration {text!r}"
    value = default.strip() if equals else match[3]
    return Variable(match[1].strip(), match[2], value, bool(marker and "ref" in split(marker[1])))


def _member(macro: str, line: int, arguments: str, rest: str) -> Member:
    if macro == "UPROPERTY":
        return Member(line, _specifiers(arguments), _variable(rest[: rest.index(";")]))
    head, parameters = rest[: rest.index("(")], _enclosed(rest, rest.index("("))
    tail = re.split("[;{]", rest[len(head) + len(parameters) + 2 :])[0]
    qualifiers = frozenset(re.findall(r"\b(?:static|virtual)\b", head) + tail.split())
    declared = _variable(re.sub(r"\b(static|virtual)\b", "", head))
    return Member(line, _specifiers(arguments), declared, [_variable(each) for each in split(parameters)], qualifiers)


def _type(macro: str, line: int, arguments: str, rest: str, is_nested: bool) -> Type:
    head = " ".join(rest[: rest.index("{")].split())
    match = re.search(r"(?:class|struct|enum)(?: class| \w+_API)? (\w+)(?: final)?(?: ?: (?:public )?(\w+))?", head)
    assert match, f"cannot read the declaration {head!r}"
    body = _enclosed(rest, rest.index("{"))
    return Type(line, macro, _specifiers(arguments), head, match[1], match[2] or "", body, is_nested)


def _follow_directive(source: Source, line: int, name: str, operand: str, conditions: list[str]) -> None:
    if name == "include":
        source.includes.append((line, operand.strip('"<>')))
    elif name.startswith("if"):
        conditions.append(operand)
    elif name == "endif":
        conditions.pop()


def parse(path: Path) -> Source:
    text = _NOISE.sub(lambda match: match[1] or "\n" * match[0].count("\n"), path.read_text("utf-8-sig"))
    source, depth, access = Source(path, text), 0, "private"
    conditions: list[str] = []
    for token in _TOKEN.finditer(text):
        line = text.count("\n", 0, token.start()) + 1
        depth += (token["brace"] == "{") - (token["brace"] == "}")
        access = token["access"] or access
        if token["directive"]:
            _follow_directive(source, line, token["directive"], token["operand"].strip(), conditions)
        if not (macro := token["macro"]):
            continue
        arguments = _enclosed(text, token.end() - 1)
        rest = text[token.end() + len(arguments) + 1 :]
        if macro == "GENERATED_BODY":
            source.types[-1].body_line = line
        elif macro.startswith("DECLARE"):
            name, *parts = split(arguments)
            parameters = [Variable(*pair, None) for pair in zip(parts[::2], parts[1::2], strict=False)]
            source.delegates.append(Member(line, {macro: str(len(parts))}, Variable("void", name, None), parameters))
        elif macro in ("UPROPERTY", "UFUNCTION"):
            member = _member(macro, line, arguments, rest)
            member.access, member.conditions = access, tuple(conditions)
            (source.types[-1].properties if macro == "UPROPERTY" else source.types[-1].functions).append(member)
        else:
            source.types.append(_type(macro, line, arguments, rest, depth > 0))
            access = "public" if macro == "USTRUCT" else "private"
    return source
