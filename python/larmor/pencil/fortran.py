"""Fortran's unformatted sequential files, in either byte order."""

import struct
from pathlib import Path
from typing import BinaryIO

from larmor.errors import OutputError

MARKER = 4  # the bytes of the length that stands before and after each piece


class Record:
    """One of over 2 GiB comes in pieces, and all but the last have a negative length in front."""

    def __init__(self, path: Path, pieces: list[tuple[int, int]]) -> None:
        self._path, self._pieces = path, pieces
        self.size = sum(length for _, length in pieces)
        self.end = sum(pieces[-1]) + MARKER

    def read(self, start: int, count: int) -> bytes:
        parts = []
        with self._path.open("rb") as file:
            for offset, length in self._pieces:
                low, high = max(start, 0), min(start + count, length)
                if low < high:
                    file.seek(offset + low)
                    parts.append(file.read(high - low))
                start -= length
        return b"".join(parts)


def _pieces_at(file: BinaryIO, position: int, order: str) -> list[tuple[int, int]]:
    def marker(at: int) -> int:
        file.seek(at)
        return int(struct.unpack(order + "i", file.read(MARKER))[0])

    pieces = []
    while True:
        length = marker(position)
        pieces.append((position + MARKER, abs(length)))
        position += 2 * MARKER + abs(length)
        if abs(marker(position - MARKER)) != abs(length):
            raise struct.error("the markers differ")
        if length >= 0:
            return pieces


def first_records(path: Path, count: int) -> tuple[list[Record], str]:
    """Gives the byte order too, as "<" or ">"."""
    if not path.is_file():
        raise OutputError(f"{path} doesn't exist")
    with path.open("rb") as file:
        for order in "<>":
            records: list[Record] = []
            try:
                while len(records) < count:
                    position = records[-1].end if records else 0
                    records.append(Record(path, _pieces_at(file, position, order)))
            except struct.error:
                continue
            return records, order
    raise OutputError(f"{path} is half-written, or is no unformatted Fortran file")
