"""Starting the program, and reading what it wrote."""

import csv
import os
import time
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(__file__).resolve().parent / "data"
LARMOR = Path(os.environ.get("LARMOR_BIN_DIR", ROOT / "build" / "bin")) / "larmor"
MPIEXEC = os.environ.get("MPIEXEC", "mpiexec")
IS_OPEN_MPI = os.environ.get("LARMOR_TEST_MPI") != "mpich"
TIMEOUT = 240


def command(words, ranks=1):
    launcher = [MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, str(LARMOR), *map(str, words)]


def environment(extra=None):
    return {"OMP_NUM_THREADS": "1", **os.environ, **(extra or {})}


def wait_for(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def write_case(model, case):
    Path("model.ac").write_text(f"import calculus;\n{model}\n")
    Path("case.toml").write_text(f"model = 'model.ac'\n{case}\n")


def series(folder):
    with Path(folder, "series.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {name: np.array([float(row[name] or "nan") for row in rows]) for name in rows[0]}


def fields(path):
    path = Path(path)
    with h5py.File(path / "checkpoint.h5" if path.is_dir() else path) as file:
        return {name: values[...] for name, values in file["fields"].items()}


def particles(path):
    """By their paths in the file, such as tracers/position."""
    path = Path(path)
    with h5py.File(path / "checkpoint.h5" if path.is_dir() else path) as file:
        species = file["particles"].asstr() if "particles" in file else []
        return {f"{name}/{key}": data[...] for name in species for key, data in file[name].items()}


def attribute(path, name):
    with h5py.File(path) as file:
        return file.attrs[name]


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def snapshots(folder):
    return sorted(Path(folder).glob("snapshots/*.h5"))


def assert_same_fields(first, second):
    first, second = fields(first) | particles(first), fields(second) | particles(second)
    assert first.keys() == second.keys()
    for name in first:
        assert first[name].tobytes() == second[name].tobytes(), name


def assert_same_run(first, second):
    assert Path(first, "series.csv").read_text() == Path(second, "series.csv").read_text()
    assert_same_fields(first, second)
    assert [path.name for path in snapshots(first)] == [path.name for path in snapshots(second)]
    for one, other in zip(snapshots(first), snapshots(second), strict=True):
        assert attribute(one, "time") == attribute(other, "time")
        assert_same_fields(one, other)


def on_doubles(seed=1, direct=False):
    """The environment in which CUDA is emulated, with its stream work in the order of the seed."""
    folder = Path(os.environ["LARMOR_DOUBLES_DIR"])
    settings = {"LARMOR_CUDA_LIBRARIES": str(folder), "LARMOR_DOUBLE_SEED": str(seed)}
    if direct:
        preloaded = [str(folder / "libcuda_aware_mpi.so"), os.environ.get("LD_PRELOAD", "")]
        settings["LD_PRELOAD"] = " ".join(preloaded)
    return settings


def records(folder, output, name):
    """Against time first."""
    with h5py.File(Path(folder, output, "000000.h5")) as file:
        return file[name][...]
