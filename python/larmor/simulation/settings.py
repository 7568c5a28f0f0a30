"""Python's values as those of a case."""

import json
import os
import re
from collections.abc import Mapping

import numpy as np

from larmor.simulation.library import InputError


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _key(key: object) -> str:
    """A dot leads into a table, as on the command line."""
    return str(key) if re.fullmatch(r"[\w.-]+", str(key), re.ASCII) else _quoted(str(key))


def toml_value(value: object) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, str | os.PathLike):
        return _quoted(os.fsdecode(value))
    if isinstance(value, Mapping):
        members = (f"{_key(key)} = {toml_value(member)}" for key, member in value.items())
        return "{ " + ", ".join(members) + " }"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    raise InputError(
        f"a case holds numbers, texts, lists and dicts, and {value!r} is none of those"
    )


def assignments(settings: Mapping[str, object], prefix: str = "") -> list[str]:
    """A dict at the top changes the keys that it has, and leaves the rest of its table."""
    lines = []
    for key, value in settings.items():
        if isinstance(value, Mapping) and value and not prefix and "." not in str(key):
            lines += assignments(value, f"{_key(key)}.")
        else:
            lines.append(f"{prefix}{_key(key)}={toml_value(value)}")
    return lines
