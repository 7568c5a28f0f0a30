"""larmor.Simulation. Each script runs in a process of its own, since it starts MPI."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from helpers import LARMOR, MPIEXEC, ROOT, TIMEOUT, assert_same_fields, environment, on_doubles

CASE = """
model = "mhd"
constants.Pm = 1
grid.cells = [12, 10, 8]
parameters = { nu = 0.02, eta = "nu / Pm", entropy = false }
initial.a = { rms = 0.01, shell = [1, 2] }
forcing = { amplitude = 0.1, shell = [1, 2] }
"""
RUN = ["run", "case.toml"]


@pytest.fixture
def python():
    Path("case.toml").write_text(CASE)

    def call(text, ranks=1, env=None, status=0):
        start = "import larmor\nimport numpy as np\nimport pytest\n"
        Path("script.py").write_text(start + textwrap.dedent(text))
        found = {"PYTHONPATH": str(ROOT / "python"), "LARMOR_BUILD_DIR": str(LARMOR.parents[1])}
        result = subprocess.run(
            [*([MPIEXEC, "-n", str(ranks)] if ranks > 1 else []), sys.executable, "script.py"],
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            env=environment(found | (env or {})),
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return call


@pytest.mark.parametrize("ranks", [1, 2])
def test_thirty_steps_give_the_command_line_s_bits(larmor, python, ranks):
    larmor(*RUN, "time.steps=30", "-o", "command")
    python(
        """
        with larmor.Simulation("case.toml") as sim:
            for step in range(20):
                sim.step()
                if step == 9:
                    assert sim.evaluate("rms(B)") == sim.diagnostic("brms")
            sim.step(10)
            stored = larmor.open("command").checkpoint
            assert (sim.steps, sim.time) == (30, stored.t)
            assert sim.field("ax").tobytes() == stored["ax"].values.tobytes()
            sim.checkpoint("python")
        """,
        ranks,
    )
    assert_same_fields("command", "python")


@pytest.mark.parametrize("env", [None, "doubles"])
def test_a_changed_parameter_acts_as_in_a_resume(larmor, python, env):
    more = {"model": ["mhd", "tracers"], "particles.count": 20}
    run = [*RUN, *(f"{key}={value}" for key, value in more.items()), "-o", "command"]
    larmor(*run, "time.steps=2")
    larmor(*run, "time.steps=4", "constants.Pm=2", "--resume")
    python(
        f"""
        sim = larmor.Simulation("case.toml", {more})
        sim.step(2)
        sim.set_parameter("Pm", 2)
        sim.step(1)
        sim.checkpoint("python")
        sim.close()
        sim = larmor.Simulation(resume="python")
        sim.step(1)
        assert sim.evaluate("eta") == 0.01
        assert sim.particles()["tracers"]["position"].shape == (20, 3)
        sim.checkpoint("python")
        """,
        ranks=1 if env else 2,
        env=env and on_doubles(),
    )
    assert_same_fields("command", "python")


@pytest.mark.parametrize("ranks", [1, 3])
def test_fields_and_expressions_are_arrays(python, ranks):
    python(
        """
        case = {"model": "mhd", "grid": {"cells": (12, 10, 8)}, "parameters.nu": np.float32(0.5)}
        with larmor.Simulation(case, {"grid": {"order": 2}, "parameters.magnetic": False}) as sim:
            assert sim.shape == (8, 10, 12) and sim.field_names[:2] == ["lnrho", "ux"]
            sim.set_field("u", 0.25)
            sim.set_field("uy", np.sin(sim.x)[None, None, :])
            h = 2 * np.pi / 12
            expected = np.broadcast_to(np.cos(sim.x) * np.sin(h) / h, sim.shape)
            assert sim.evaluate("curl(u)")[2] == pytest.approx(expected)
            assert sim.evaluate("mean(u)") == pytest.approx([0.25, 0, 0.25])
            assert sim.evaluate("z")[:, 0, 0] == pytest.approx(sim.z)
            own = sim.field("uy", local=True)
            assert np.array_equal(own, sim.field("u")[1][sim.local_slices])
            sim.set_field("uy", 2 * own, local=True)
            assert sim.diagnostic("urms") == pytest.approx(np.sqrt(2.125))
            sim.advance(0.1)
            assert sim.time == 0.1
        """,
        ranks,
    )


def test_mistakes_are_exceptions_that_change_nothing(python, refused):
    message = refused(*RUN, "parameters.eat=1").splitlines()[0].split(": ", 2)[2]
    python(f"""
        import re
        with pytest.raises(larmor.InputError, match=re.escape({message!r})):
            larmor.Simulation("case.toml", {{"parameters.eat": 1}})
        sim = larmor.Simulation("case.toml")
        sim.step(2)
        before = sim.field("u")
        for call, arguments, cause in [
            (sim.set_parameter, ("nu", -1), "cannot be negative"),
            (sim.set_parameter, ("magnetic", False), "'a'|fields"),
            (sim.set_parameter, ("grid.cells", 16), "change the grid"),
            (sim.set_parameter, ("nu", None), "none of those"),
            (sim.evaluate, ("rms(Bz",), "the expression:1"),
            (sim.evaluate, ("time_mean(ux)",), "in the case from the start"),
            (sim.field, ("uz2",), "'uz'"),
            (sim.set_field, ("ux", np.zeros((12, 10, 8))), "x last"),
            (sim.set_field, ("ux", 1j), "real numbers"),
            (sim.set_field, ("u", np.reshape([0, 0, np.nan], (3, 1, 1, 1))), "uz"),
            (sim.advance, (0,), "can't advance"),
            (sim.step, (-1,), "can't take"),
        ]:
            with pytest.raises(larmor.InputError, match=cause):
                call(*arguments)
        assert np.array_equal(sim.field("u"), before) and sim.evaluate("nu") == 0.02
        sim.close()
        with pytest.raises(larmor.InputError, match="closed"):
            sim.step()
        with pytest.raises(larmor.Diverged, match="step"):
            larmor.Simulation("case.toml", {{"time.dt": 1.2}}).step(1000)
        """)


@pytest.mark.parametrize("ranks", [1, 2])
def test_ctrl_c_leaves_it_usable(python, ranks):
    python(
        """
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        sim, twin = larmor.Simulation("case.toml"), larmor.Simulation("case.toml")
        if sim.rank == 0:
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            sim.step(10**9)
        sim.step(2)
        twin.step(sim.steps)
        assert sim.field("u").tobytes() == twin.field("u").tobytes()
        """,
        ranks,
    )


def test_it_keeps_the_files_that_it_was_made_from(python):
    Path("model.ac").write_text('field c; param k = 1; ddt c = k * table("t.dat", 0.5, 2);')
    Path("t.dat").write_text("0 2\n1 2\n")
    result = python("""
        import os
        case = {"model": "model.ac", "grid.cells": 4, "time.dt": 1}
        sim = larmor.Simulation(case, {"diagnostics.m": "time_mean(mean(k * c))"})
        sim.checkpoint("saved")
        for name in ("model.ac", "t.dat"):
            os.remove(name)
        sim.step()
        assert sim.evaluate("max(c)") == pytest.approx(2)
        sim.set_parameter("k", 3)
        sim.checkpoint("saved")
        sim.close()
        sim = larmor.Simulation(resume="saved")
        sim.step()
        assert sim.diagnostic("m") == pytest.approx(3 * 8)
        """)
    assert not result.stderr


def test_an_exception_on_one_rank_ends_the_job(python):
    script = """
        with larmor.Simulation("case.toml") as sim:
            assert sim.rank == 0, "alone"
            sim.step(2)
        """
    assert "alone" in python(script, ranks=2, status=1).stderr


@pytest.mark.parametrize("first", ["", "larmor.Simulation('case.toml').step()"])
def test_it_works_beside_mpi4py(python, first):
    pytest.importorskip("mpi4py")
    if "mpich" in MPIEXEC:
        pytest.skip("Debian's mpi4py uses Open MPI")
    python(
        f"""
        {first}
        from mpi4py import MPI
        world = MPI.COMM_WORLD
        sim = larmor.Simulation("case.toml", {{"seed": world.rank}}, comm=world.Split(world.rank))
        sim.step(1 + world.rank)
        assert sim.ranks == 1 and len(set(world.allgather(sim.diagnostic("urms")))) == 2
        """,
        ranks=2,
    )


def test_a_hundred_simulations_leak_nothing(python):
    """The heap in use is counted exactly, and a single field would be 8 kB of it."""
    python("""
        import ctypes, gc, os, pathlib

        class Heap(ctypes.Structure):
            _fields_ = [(f"part{number}", ctypes.c_size_t) for number in range(10)]

        heap = ctypes.CDLL(None).mallinfo2
        heap.restype = Heap

        def held_after(count):
            for number in range(count):
                sim = larmor.Simulation("case.toml")
                sim.step()
                if number % 2:
                    sim.close()
            gc.collect()
            maps = pathlib.Path("/proc/self/maps").read_text().count("\\n")
            files, threads = (len(os.listdir(f"/proc/self/{name}")) for name in ("fd", "task"))
            return np.array([heap().part4 + heap().part7, maps, files, threads])

        before = held_after(10)
        growth = held_after(100) - before
        assert all(growth <= [50_000, 5, 0, 0]), growth
        """)


def test_the_notebook_runs(python):
    pytest.importorskip("nbclient")
    python(f"""
        import nbclient, nbformat
        notebook = nbformat.read({str(ROOT / "examples/notebook.ipynb")!r}, as_version=4)
        nbclient.NotebookClient(notebook).execute()
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        printed = [output.get("text", "") for output in outputs]
        assert any("peaked at t = 15" in text for text in printed), printed
        """)
