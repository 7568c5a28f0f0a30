"""The parameters and constants that an output carries, which become its dataset's attributes."""

import json
from collections.abc import Sequence
from typing import Any

import h5py
import xarray as xr

PARAMETER, CONSTANT = "parameter_", "constant_"  # these start the attributes' names
VARIES = "varies between snapshots"


def read_named_values(file: h5py.File) -> dict[str, str]:
    found: dict[str, str] = {}
    for group, prefix in (("parameters", PARAMETER), ("constants", CONSTANT)):
        # In old files of records, an array or a histogram may have the group's name.
        if isinstance(table := file.get(group), h5py.Group) and "names" in table:
            rows = zip(table["names"][()], table["values"][()], strict=True)
            found |= {prefix + name.decode(): value.decode() for name, value in rows}
    return found


def common_values(files: Sequence[dict[str, str]]) -> dict[str, str]:
    """Those of the last file. One that a resume has changed has no single value."""
    return {
        name: value if all(other.get(name, value) == value for other in files) else VARIES
        for name, value in files[-1].items()
    }


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def values_of(data: xr.Dataset, prefix: str) -> dict[str, Any]:
    """Numbers, conditions and vectors as values, and expressions as strings."""
    return {
        name.removeprefix(prefix): _parse(text)
        for name, text in data.attrs.items()
        if name.startswith(prefix)
    }
