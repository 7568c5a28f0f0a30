"""A case's settings as text, by dotted key. Python 3.10 has no reader of TOML."""

import json
import math
import re
from pathlib import Path

Settings = dict[str, str]

STORED_HEADING = "# The case as Larmor ran it."


def split_outside_brackets(text: str) -> list[str]:
    """At the commas outside brackets, parentheses and quotes. ValueError if one is unmatched."""
    parts, start, awaited = [], 0, []
    for token in re.finditer(r""""(?:\\.|[^"\\])*"|'[^']*'|["',()[\]{}]""", text):
        mark = token[0]
        if mark in ("(", "[", "{"):
            awaited.append(")]}"["([{".index(mark)])
        elif mark in ('"', "'") or (mark in (")", "]", "}") and awaited[-1:] != [mark]):
            raise ValueError(f"its {mark} has no partner")
        elif mark in (")", "]", "}"):
            awaited.pop()
        elif mark == "," and not awaited:
            parts.append(text[start : token.start()].strip())
            start = token.end()
    if awaited:
        raise ValueError(f"it lacks a closing {awaited[-1]}")
    return [*parts, text[start:].strip()]


def unquoted(value: str) -> str:
    if re.fullmatch("'[^']*'", value):
        return value[1:-1]
    try:
        return str(json.loads(value)) if value.startswith('"') else value
    except ValueError:
        return value


def number(value: str) -> float | None:
    try:
        parsed = float(unquoted(value))
    except ValueError:
        return None
    return parsed if math.isfinite(parsed) else None


def canonical(value: str) -> str:
    """The same for two spellings of a value, such as 1e-2 and 0.01, or nu/2 and "nu / 2"."""
    if value.startswith("[") and value.endswith("]"):
        return f"[{','.join(map(canonical, split_outside_brackets(value[1:-1])))}]"
    if re.fullmatch("[0-9]+", value):
        return str(int(value))  # a seed has more digits than a float
    if (parsed := number(value)) is not None:
        return str(int(parsed)) if parsed.is_integer() else repr(parsed)
    return re.sub(r"(?<!\w)\s+|\s+(?!\w)", "", unquoted(value))


def differing_keys(cases: list[Settings]) -> list[str]:
    keys = dict.fromkeys(key for case in cases for key in case)
    return [key for key in keys if len({canonical(case.get(key, "")) for case in cases}) > 1]


def short_names(keys: list[str]) -> dict[str, str]:
    """`eta` for `parameters.eta`, unless another key ends in the same way."""
    lasts = [key.rpartition(".")[2] for key in keys]
    return {
        key: last if lasts.count(last) == 1 else key for key, last in zip(keys, lasts, strict=True)
    }


def _assign(settings: Settings, prefix: str, assignment: str) -> None:
    key, _, value = assignment.partition(" = ")
    if value.startswith("{"):
        for member in filter(None, split_outside_brackets(value[1:-1])):
            _assign(settings, f"{prefix}{key}.", member)
    else:
        settings[prefix + key] = value


def stored_settings(folder: Path) -> Settings:
    """Of the case that a run keeps, where each key has one line. Empty if that is lost."""
    for name in ("case.used.toml", "case.toml"):
        try:
            heading, *lines = (folder / name).read_text(encoding="utf-8").split("\n")
            if heading.startswith(STORED_HEADING):
                return _parse_stored(lines)
        except (OSError, ValueError):
            continue
    return {}


def _parse_stored(lines: list[str]) -> Settings:
    settings: Settings = {}
    prefix = ""
    for index, line in enumerate(lines):
        if line.startswith("["):
            place = f"{lines[: index + 1].count(line)}." if lines.count(line) > 1 else ""
            prefix = f"{line.strip('[]')}.{place}"
        elif " = " in line and not line.startswith("#"):
            _assign(settings, prefix, line)
    return settings
