"""`cmake --install`, and separate projects that build against what it installs."""

import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("LARMOR_BIN_DIR", ROOT / "build" / "bin")).parent
MPIEXEC = os.environ.get("MPIEXEC", "mpiexec")
MPI_SUFFIX = Path(MPIEXEC).suffix  # as in Debian's mpiexec.mpich
GROWTH = ROOT / "tests/cli/data/growth.toml"
STRICT = {
    "c": "-DCMAKE_C_FLAGS=-std=c99 -pedantic -Wall -Wextra -Werror",
    "fortran": "-DCMAKE_Fortran_FLAGS=-std=f2008 -Wall -Werror -ffpe-trap=invalid,zero,overflow",
}
# The sixth-order derivative of a wave of 32 cells is off by (2 pi / 32)^6 / 140 = 4.1e-7.
TRUNCATION = 5e-7


def run(*words, status=0, **options):
    result = subprocess.run(
        list(map(str, words)),
        capture_output=True,
        text=True,
        timeout=240,
        env={"OMP_NUM_THREADS": "1", **os.environ},
        **options,
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


def columns(result):
    return np.loadtxt(io.StringIO(result.stdout), delimiter=",", skiprows=1, unpack=True)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved, to a path with a space."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture(autouse=True)
def workplace(prefix, tmp_path, monkeypatch):
    shutil.copytree(prefix / "share/larmor/examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def build_example(language, prefix):
    run("cmake", language, "-GNinja", "-Bbuilt", f"-DCMAKE_PREFIX_PATH={prefix}", STRICT[language])
    run("cmake", "--build", "built")


def linking(prefix):
    (library,) = prefix.glob("lib*/liblarmor.so")
    return f"-L{library.parent}", f"-Wl,-rpath,{library.parent}", "-llarmor"


def test_the_programs_need_neither_the_checkout_nor_the_build(prefix):
    for file in ["bin/larmor", "bin/acc", *prefix.glob("lib*/liblarmor.so")]:
        assert str(BUILD) not in run("env", "-u", "LD_PRELOAD", "ldd", prefix / file).stdout
    for file in prefix.rglob("*.cmake"):
        assert not re.search(f"{re.escape(str(ROOT))}/(?!\\.conda)", file.read_text())
    run(prefix / "bin/larmor", "new", "roberts")
    assert Path("roberts.toml").exists()
    assert run(prefix / "bin/acc", prefix / "share/larmor/models/induction.ac", "--emit=ir").stdout


def test_the_library_exports_just_what_its_header_declares(prefix):
    (library,) = prefix.glob("lib*/liblarmor.so")
    symbols = run("nm", "--dynamic", "--defined-only", "--format=posix", library).stdout
    declared = re.findall(r"(larmor_\w+)\(", (prefix / "include/larmor.h").read_text())
    exported = {line.split()[0] for line in symbols.splitlines()}
    assert {name for name in exported if not name.startswith("larmor_py_")} == set(declared)


def test_the_installed_python_package_finds_the_library(prefix, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(prefix / "share/larmor/python"))
    script = "import larmor; print(larmor.Simulation({'model': 'heat', 'grid.cells': 4}).shape)"
    assert run(sys.executable, "-c", script).stdout == "(4, 4, 4)\n"


def test_the_c_example_decays_and_shares_its_folder_with_the_program(prefix):
    build_example("c", prefix)
    alone = run("built/decay", "resistive.toml", "alone")
    assert run(MPIEXEC, "-n", 2, "built/decay", "resistive.toml", "two").stdout == alone.stdout
    t, brms = columns(alone)
    assert list(t) == [0, 0.5, 1, 1.5, 2]
    np.testing.assert_allclose(brms, np.exp(-0.1 * t), rtol=TRUNCATION)

    run(prefix / "bin/larmor", "run", "two/case.toml", "time.end=3", "-o", "two", "--resume")
    with h5py.File("two/checkpoint.h5") as file:
        expected = np.exp(-0.3) * np.sin(file["z"][...])
        np.testing.assert_allclose(file["fields/ax"][:, 0, 0], expected, rtol=TRUNCATION)

    refusal = run("built/decay", "resistive.toml", "other", "parameters.eta=-1", status=2)
    assert "cannot be negative" in refusal.stderr


def test_the_fortran_example_grows(prefix, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_pml", "ob1")  # UCX itself trips -ffpe-trap, in MPI_Init
    build_example("fortran", prefix)
    t, brms = columns(run(MPIEXEC, "-n", 2, "built/coupling", "resistive.toml"))
    assert list(t) == [0.5, 1, 1.5, 2]
    np.testing.assert_allclose(brms, np.exp((0.3 - 0.1) * t), rtol=TRUNCATION)


def test_the_fortran_module_works_without_cmake(prefix):
    sources = prefix / "include/larmor.f90", HERE / "module_test.f90"
    run(f"mpifort{MPI_SUFFIX}", "-fcheck=all", *sources, *linking(prefix), "-o", "module_test")
    result = run("./module_test", GROWTH, "run")
    assert result.stdout == run(prefix / "bin/larmor", "--version").stdout


def test_the_programs_outputs_survive_a_stretch_in_the_library(prefix):
    source = HERE / "resume_test.c"
    run(f"mpicc{MPI_SUFFIX}", source, f"-I{prefix}/include", *linking(prefix), "-o", "resume")
    program = prefix / "bin/larmor", "run", GROWTH, "output.snapshot_every=0.5", "-o", "run"
    run(*program, "time.end=1")
    run("./resume", GROWTH, "run")
    run(*program, "time.end=3", "--resume")
    times = []
    for snapshot in sorted(Path("run/snapshots").iterdir()):
        with h5py.File(snapshot) as file:
            times.append(file.attrs["time"])
    assert times == [0, 0.5, 1, 2.5, 3]
