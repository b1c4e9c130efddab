"""Adds to a project's VS Code settings. What the user has written stays as it is, comments included."""

import json
import re
from pathlib import Path
from typing import Any

from tfue.atomic_files import save_bytes
from tfue.packages.files import decode_saved, encoded_like
from tfue.packages.json_text import members_of
from tfue.packages.report import Report

_STRING = r'("(?:\\.|[^"\\])*")'
_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[\]}])")


def set_up_vscode(project: Path, environment: Path, folders: list[Path], port: int, report: Report) -> None:
    """`folders` hold the modules that scripts import."""
    paths = [each.relative_to(project).as_posix() if each.is_relative_to(project) else str(each) for each in folders]
    settings = {
        "python.defaultInterpreterPath": f"${{workspaceFolder}}/{environment.name}",
        "python.analysis.extraPaths": paths,
    }
    attach = {
        "name": "Attach to tfue scripts",
        "type": "debugpy",
        "request": "attach",
        "connect": {"host": "127.0.0.1", "port": port},
        "rules": [{"module": "tfue", "include": False}],  # Stepping then stays out of the plugin's own code.
    }
    _add_to_file(project / ".vscode" / "settings.json", settings, report)
    _add_to_file(project / ".vscode" / "launch.json", {"version": "0.2.0", "configurations": [attach]}, report)


def _add_to_file(file: Path, entries: dict[str, Any], report: Report) -> None:
    original = file.read_bytes() if file.exists() else b""
    try:
        text = before = decode_saved(original)
        if not _as_plain_json(text).strip():
            text += ("\n" if text.strip() else "") + json.dumps(entries, indent=4) + "\n"
        for key, value in entries.items():
            text = _with_entry(text, key, value)
    except (ValueError, RecursionError):
        report.warning(f"{file} is no JSON object, and is left as it is. Add this to it:\n{json.dumps(entries)}")
        return
    if text != before:
        save_bytes(file, encoded_like(original, text))
        report.log(f"{'Added to' if original else 'Wrote'} {file}")


def _with_entry(text: str, key: str, value: Any) -> str:
    """A key that is there keeps its value. A list gains the items that it lacks."""
    plain = _as_plain_json(text)
    if not isinstance(content := json.loads(plain), dict):
        raise ValueError
    brace = plain.index("{")
    if key not in content:
        return _with_last(text, brace, plain.rindex("}"), [f"{json.dumps(key)}: {json.dumps(value)}"])
    if not (isinstance(value, list) and isinstance(content[key], list)):
        return text
    missing = [json.dumps(each) for each in value if _identity(each) not in map(_identity, content[key])]
    member = [each for each in members_of(plain, brace) if each.key == key][-1]
    return _with_last(text, member.value_start, member.end - 1, missing) if missing else text


def _identity(item: Any) -> Any:
    """A launch configuration goes by its name, so that one that the user has changed is not added again."""
    return item.get("name") if isinstance(item, dict) else item


def _with_last(text: str, opening: int, closing: int, items: list[str]) -> str:
    """Appends to the object or list between these offsets. Each item gets a line, indented like the first one."""
    plain = _as_plain_json(text)
    last_end = len(plain[:closing].rstrip())
    needs_comma = last_end > opening + 1 and "," not in _COMMENT.sub(_blank, text)[last_end:closing]
    comma = "," if needs_comma else ""
    end_of_comments = len(text[:closing].rstrip())
    indent = re.search(r"\n([ \t]*)\S", plain[opening:last_end])
    gap = ("\r\n" if "\r\n" in text else "\n") + (indent[1] if indent else "    ")
    added = ",".join(gap + item for item in items)
    return text[:last_end] + comma + text[last_end:end_of_comments] + added + text[end_of_comments:]


def _as_plain_json(text: str) -> str:
    """With spaces for comments and trailing commas, so that every offset stays."""
    return _TRAILING_COMMA.sub(_blank, _COMMENT.sub(_blank, text))


def _blank(found: re.Match[str]) -> str:
    return found[1] or " " * len(found[0])
