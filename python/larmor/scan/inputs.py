"""Fingerprints of the files that a scan's runs read, so that an edit can't mix two experiments."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from larmor.errors import BadStudy

STRING = r""""[^"\n]*"|'[^'\n]*'"""
FILE_NAME = re.compile(r"""(?<=["'])[^"'\n]+?(?=\\?["'])|[^\s"'=,()[\]{}\\]+""")
HASHED_BYTES = 64 << 20  # with the length, these tell one state file from another


def _statements(text: str, comment: str) -> list[str]:
    """Comments and blank lines may change."""
    text = re.sub(f"({STRING})|{comment}.*", lambda found: found[1] or "", text)
    return [line.strip() for line in text.splitlines() if line.strip()]


def _text_of(path: Path) -> str:
    data = path.read_bytes()
    is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")


def case_lines(case: Path) -> list[str]:
    try:
        return _statements(_text_of(case), "#")
    except OSError as error:
        raise BadStudy(f"can't read the case {case}: {error.strerror}") from None


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a long expression is too long for a name
        return False


def _files_named(text: str, folder: Path) -> dict[str, Path]:
    """Any word that is a file's name counts, so that no list of keys has to be kept up here."""
    names = [name for name in FILE_NAME.findall(text) if "." in name or "/" in name]
    names += [f"{name}.ac" for name in re.findall(r"\bimport\s+(\w+)", text)]
    paths = {name: folder / re.sub("^~(?=/)", str(Path.home()), name) for name in names}
    return {name: path for name, path in paths.items() if _is_file(path)}


def _digest(path: Path, importers: tuple[Path, ...] = ()) -> str:
    """A model's digest covers the files that it imports."""
    if path.suffix != ".ac":
        with path.open("rb") as file:
            return f"{path.stat().st_size}:{hashlib.sha256(file.read(HASHED_BYTES)).hexdigest()}"
    text = "\n".join(_statements(_text_of(path), "//"))
    chain = (*importers, path.resolve())
    others = [one for one in _files_named(text, path.parent).values() if one.resolve() not in chain]
    return hashlib.sha256(
        " ".join([text, *(_digest(one, chain) for one in others)]).encode()
    ).hexdigest()


def digests(case: Path, values: Iterable[str], home: Path) -> dict[str, str]:
    """By each file's name as it is written. The command's paths start at `home`."""
    files = _files_named("\n".join(case_lines(case)), case.parent)
    for value in values:
        files |= _files_named(f'{value}\n"{value}"', home)
    return {name: _digest(path) for name, path in files.items()}
