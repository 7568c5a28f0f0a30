"""The kept checkpoint, read with h5py alone, is what docs/files.md says."""

import struct
from pathlib import Path

import h5py
import numpy as np

KEPT = Path(__file__).parent / "data" / "checkpoint_format_1.h5"
WORD = 2**64


def fnv1a(data):
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % WORD
    return value


def scramble(word):
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % WORD
    word = (word ^ word >> 27) * 0x94D049BB133111EB % WORD
    return word ^ word >> 31


def item(value):
    if isinstance(value, float):
        (value,) = struct.unpack("q", struct.pack("d", value))
    text = value if isinstance(value, bytes) else b"%d" % value
    return b"%d:%s" % (len(text), text)


def header_items(file):
    for axis, name in enumerate("xyz"):
        yield from (len(file[name]), file.attrs["size"][axis], file.attrs["origin"][axis])
    for name in ("order", "time", "step", "last_dt", "next_dt"):
        yield file.attrs[name]
    yield file["case"][()]
    model = file["model"]
    for name, text, shipped in zip(model["names"], model["texts"], model["shipped"], strict=True):
        yield from (name, text, int(shipped))
    for table in (file["parameters"], file["run"]):
        for pair in zip(table["names"], table["values"], strict=True):
            yield from pair


def test_layout():
    with h5py.File(KEPT) as file:
        assert [file.attrs[name] for name in ("format_version", "time", "step")] == [1, 1.5, 5]
        z, y, x = np.indices((2, 3, 4))
        assert np.array_equal(file["fields/u"], 1 + 4 * (x + 128 * (y + 128 * z)))
        assert list(file["x"]) == [-0.875, -0.625, -0.375, -0.125]
        assert file["case"][()].decode() == 'model = "hé.ac"\n'


def test_checksum():
    with h5py.File(KEPT) as file:
        total = fnv1a(b"".join(map(item, header_items(file))))
        for name, field in file["fields"].items():
            for index, bits in enumerate(field[()].view(np.uint64).ravel().tolist()):
                position = (fnv1a(name.encode()) + index * 0x9E3779B97F4A7C15) % WORD
                total += scramble(bits ^ scramble(position))
        assert total % WORD == int(file.attrs["checksum"])
