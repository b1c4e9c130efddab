"""Changes one member of a JSON object in valid JSON text, and leaves every other character as its author wrote it."""

import json
import re
from typing import NamedTuple

_DECODER = json.JSONDecoder()
_BETWEEN_TOKENS = re.compile(r"[\s,:]*")


class Member(NamedTuple):
    """Positions are offsets in the whole text."""

    key: str
    start: int
    key_end: int
    value_start: int
    end: int


def members_of(text: str, brace: int) -> list[Member]:
    """Of the object that opens at offset `brace`."""
    members, position = [], _skip(text, brace + 1)
    while text[position] != "}":
        key, key_end = _DECODER.raw_decode(text, position)
        value_start = _skip(text, key_end)
        end = _DECODER.raw_decode(text, value_start)[1]
        members.append(Member(key, position, key_end, value_start, end))
        position = _skip(text, end)
    return members


def with_replaced(text: str, member: Member, key: str, value: object) -> str:
    spelt = text[member.start : member.key_end] if key == member.key else json.dumps(key)
    colon = text[member.key_end : member.value_start]
    return text[: member.start] + spelt + colon + json.dumps(value) + text[member.end :]


def with_added(text: str, brace: int, key: str, value: object) -> str:
    """The new member comes last, and is laid out like the one before it."""
    if members := members_of(text, brace):
        last = members[-1]
        colon = text[last.key_end : last.value_start]
        gap = _space_before(text, last.start) or (" " if len(members) == 1 and colon.endswith(" ") else "")
        return f"{text[: last.end]},{gap}{json.dumps(key)}{colon}{json.dumps(value)}{text[last.end :]}"
    member = f"{json.dumps(key)}: {json.dumps(value)}"
    if indents := re.findall(r"(\r?\n)([ \t]+)\S", text[:brace]):  # One step deeper than the line that opens it.
        (newline, step), (_, indent) = indents[0], indents[-1]
        member = f"{newline}{indent}{step}{member}{newline}{indent}"
    return text[: brace + 1] + member + text[_skip(text, brace + 1) :]


def without(text: str, brace: int, member: Member) -> str:
    members = members_of(text, brace)
    place = members.index(member)
    if place:
        return text[: members[place - 1].end] + text[member.end :]
    start = member.start if len(members) > 1 else brace + 1  # An empty object keeps no space inside.
    return text[:start] + text[_skip(text, member.end) :]


def _skip(text: str, position: int) -> int:
    skipped = _BETWEEN_TOKENS.match(text, position)
    assert skipped
    return skipped.end()


def _space_before(text: str, position: int) -> str:
    return text[len(text[:position].rstrip()) : position]
