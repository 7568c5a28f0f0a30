"""The Python package, on the outputs of real runs."""

import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import larmor as lm
import numpy as np
import pytest
import xarray as xr
from helpers import ROOT, environment, fields, series, snapshots, wait_for
from larmor.errors import OutputWarning

POTENTIAL = """import calculus;
const param mu0 = 1;
const param B_ext = vec3(0, 0, 0);
field vec3 a;
let B = curl(a) + B_ext;
let j = (grad_div(a) - laplace(a)) / mu0;
next a = 2 * a;
"""


def stored(folder, name):
    return np.concatenate([h5py.File(path)[name] for path in sorted(Path(folder).glob("*.h5"))])


def cut_short(path):
    Path(path).write_bytes(Path(path).read_bytes()[:-100])


@pytest.fixture
def cells_read(monkeypatch):
    """The number of values in each read of a field."""
    counts = []
    read = h5py.Dataset.__getitem__

    def counting(dataset, key):
        values = read(dataset, key)
        if dataset.name.startswith("/fields/"):
            counts.append(np.size(values))
        return values

    monkeypatch.setattr(h5py.Dataset, "__getitem__", counting)
    return counts


def test_fields_named_like_coordinates_get_an_underscore(larmor):
    named = "output.snapshot_fields={x = 'c', x_ = '2*c', t = '3*c', step = '4*c'}"
    larmor("run", "growth.toml", named, "output.snapshot_every=1", "time.steps=0")
    states = lm.open("growth").snapshots
    assert [states[name].values.max() for name in ["x__", "x_", "t_", "step_"]] == [1, 2, 3, 4]
    assert states.x.size == 8


def test_importing_the_package_loads_no_library():
    code = "import sys, larmor.plot, larmor.pencil; assert 'numpy' not in sys.modules"
    env = environment({"PYTHONPATH": str(ROOT / "python")})
    subprocess.run([sys.executable, "-c", code], env=env, check=True)


def test_every_output_is_labelled_and_has_the_values_in_its_files(larmor):
    larmor("run", "analysed.toml", "output.snapshot_every=1")
    run = lm.open("analysed")
    assert len(run.outputs) == 7
    assert run.parameters == {"nu": 0.2, "tracer": False}
    for name, column in series("analysed").items():
        np.testing.assert_array_equal(run.series[name], column)
    for array, dimensions, folder, name in [
        (run.spectra.helicity, "t k", "spectra", "helicity"),
        (run.averages["x"].uy, "t x", "averages", "x/uy"),
        (run.slices["xy"].uz, "t z y x", "slices", "xy/uz"),
        (run.histograms["ux"].counts, "t bin", "histograms", "ux/counts"),
    ]:
        assert list(array.dims) == dimensions.split()
        np.testing.assert_array_equal(array, stored(f"analysed/{folder}", name))
        np.testing.assert_array_equal(array.t, stored(f"analysed/{folder}", "t"))
    np.testing.assert_allclose(run.slices["xy"].z, np.array([0.5, 3.5]) * 2 * np.pi / 6)
    np.testing.assert_array_equal(run.checkpoint.ux, fields("analysed")["ux"])
    np.testing.assert_allclose(run.checkpoint.y, (np.arange(8) + 0.5) * 2 * np.pi / 8)

    lazy = run.snapshots.ux
    eager = lazy.copy(data=np.array([fields(path)["ux"] for path in snapshots("analysed")]))
    for choice in [
        {"t": -1, "x": 3},
        {"t": [2, 0], "z": [5, 1, 1], "x": [7, 2]},
        {"t": slice(None, None, -2), "y": slice(1, None, 3)},
        {"y": slice(0, 0)},
        {"x": xr.DataArray([1, 9], dims="probe"), "y": xr.DataArray([4, 2], dims="probe")},
    ]:
        xr.testing.assert_identical(lazy.isel(choice), eager.isel(choice))


def test_of_100_snapshots_only_what_is_asked_for_is_read(larmor, cells_read):
    larmor("run", "flow.toml", "time.steps=99", "output.snapshot_every=1e-3")
    states = lm.open("flow").snapshots
    assert states.ux.shape == (100, 6, 8, 12)
    assert "ux" in repr(states)
    plane = states.ux.sel(t=states.t[57]).isel(z=4)
    assert cells_read == []
    values = plane.values
    assert cells_read == [8 * 12]
    np.testing.assert_array_equal(values, fields(snapshots("flow")[57])["ux"][4])


def test_a_run_is_followed_while_it_goes(running):
    job = running("output.slices_every=5", "output.checkpoint_every=100")
    run = lm.open("flow")
    wait_for(lambda: {"slices", "checkpoint"} <= set(run.outputs))
    slices, checkpoint, rows = run.slices["xy"], run.checkpoint, run.series.sizes["t"]
    first = slices.ux.values
    wait_for(lambda: run.slices["xy"].sizes["t"] > slices.sizes["t"])
    wait_for(lambda: run.checkpoint.step > checkpoint.step)
    assert job.poll() is None
    assert run.series.sizes["t"] > rows
    np.testing.assert_array_equal(slices.ux, first)
    with pytest.raises(lm.OutputError, match="has changed since it was opened"):
        checkpoint.ux.load()


def test_what_a_resume_changed_is_never_mixed_up(larmor):
    words = ["run", "flow.toml", "output.slices_every=0.5", "output.averages_every=0.5"]
    larmor(*words, "output.averages={a='ux', b='uy'}")
    before = lm.open("flow").averages["z"].load()
    changes = ["output.averages={a='ux', b='uz', c='uy'}", "output.slices_planes={z=1}"]
    larmor(*words, *changes, "time.steps=40", "--resume")
    after = lm.open("flow").averages["z"]
    early = after.t <= before.t[-1]
    np.testing.assert_array_equal(after.a[early], before.a)
    for name in "bc":
        np.testing.assert_array_equal(after[name].isnull().all("z"), early)
    with pytest.warns(OutputWarning, match="other planes"):
        assert lm.open("flow").slices["xy"].t[0] > before.t[-1]


def test_another_run_with_the_same_times_is_never_mixed_in(larmor):
    words = ["run", "growth.toml", "output.snapshot_every=1", "output.slices_every=1"]
    larmor(*words, "output.slices=['c']")
    run = lm.open("growth")
    looks = [run.snapshots.c, run.checkpoint.c]
    slices = run.slices["xy"].c
    larmor(*words, "output.slices=['c']", "initial.c=100", "--overwrite")
    for look in looks:
        with pytest.raises(lm.OutputError):
            look.load()
    assert slices.max() == 1
    first = lm.open_records("growth/slices/000000.h5")["xy"].c
    first[1] = 0
    assert list(first.values[:2].max(axis=(1, 2, 3))) == [100, 0]


def test_missing_and_damaged_outputs_are_named(larmor):
    larmor("run", "flow.toml", "output.snapshot_every=1", "output.slices_every=1")
    run = lm.open("flow")
    rows, states = run.series.sizes["t"], run.snapshots.sizes["t"]
    with Path("flow/series.csv").open("a") as file:
        file.write("21,3.5,0.1,0.0")
    shutil.copy("flow/snapshots/000000.h5", "flow/snapshots/000099.h5.partial")
    assert (run.series.sizes["t"], run.snapshots.sizes["t"]) == (rows, states)

    cut_short("flow/snapshots/000001.h5")
    with pytest.warns(OutputWarning, match="000001.h5 is damaged"):
        assert run.snapshots.sizes["t"] == states - 1
    parameters = run.parameters
    cut_short("flow/checkpoint.h5")
    assert run.parameters == parameters
    with Path("flow/series.csv").open("a") as file:
        file.write(",1\n")
    Path("empty").mkdir()
    for ask, message in [
        (lambda: lm.open("absent"), "absent doesn't exist"),
        (lambda: lm.open("empty"), "holds no run"),
        (lambda: lm.open("flow.toml"), "is a file"),
        (lambda: run.spectra, "output.spectra_every"),
        (lambda: run.slices["zx"], "only xy, xz, yz"),
        (lambda: run.checkpoint, "checkpoint.h5 is damaged"),
        (lambda: run.series, f"line {rows + 2} of flow/series.csv"),
        (lambda: lm.magnetic_field(lm.open_state("flow/snapshots/000000.h5")), "no vector pot"),
    ]:
        with pytest.raises(lm.OutputError, match=message):
            ask()


def run_potential(larmor, *words):
    Path("potential.ac").write_text(POTENTIAL)
    Path("potential.toml").write_text("""model = "potential.ac"
        grid = { cells = [12, 10, 9], size = [1, 2, 3] }
        parameters = { mu0 = 2, B_ext = [1, 2, 3] }
        initial = { ax = "noise()", ay = "noise()", az = "noise()" }
        time.steps = 1
        output = { snapshot_every = 1, snapshot_fields = ["a", "B", "j"] }""")
    larmor("run", "potential.toml", *words)
    return lm.open("potential").snapshots


@pytest.mark.parametrize(
    "setting", ["grid.order=2", "grid.order=4", "grid.order=8", "grid.cells=[2,1,9]"]
)
def test_b_and_j_are_the_run_s_own(larmor, setting):
    states = run_potential(larmor, setting)
    for derive in (lm.magnetic_field, lm.current_density):
        for name, derived in derive(states[["ax", "ay", "az"]]).items():
            np.testing.assert_allclose(derived, states[name], rtol=0, atol=1e-11)


def test_b_needs_few_planes(larmor, cells_read):
    states = run_potential(larmor, "boundary.z=outflow", "grid.order=4")
    derived = lm.magnetic_field(states)
    derived.Bx.isel(t=1, z=4).load()
    assert sum(cells_read) == 5 * 12 * 10
    np.testing.assert_allclose(derived.Bx[:, 2:-2], states.Bx[:, 2:-2], rtol=0, atol=1e-12)
    np.testing.assert_allclose(derived.Bz, states.Bz, rtol=0, atol=1e-12)
    with pytest.raises(lm.OutputError, match="whole x axis"):
        lm.magnetic_field(states.isel(x=slice(4)))


@pytest.mark.parametrize("order", [2, 4, 6, 8])
def test_b_and_j_are_exact_up_to_walls_for_polynomials_of_the_grid_s_order(order):
    cells, size = np.array([10, 1, 12]), np.array([1.0, 1.0, 1.5])
    centres = {
        axis: (np.arange(n) + 0.5) * side / n
        for axis, n, side in zip("xyz", cells, size, strict=True)
    }
    z, _, x = np.meshgrid(*(centres[axis] for axis in "zyx"), indexing="ij")
    n = order
    grid = {"cells": cells, "size": size, "order": order, "periodic": [0, 1, 0]}
    potential = {"ax": x * x * z, "ay": x**n * z + z**n, "az": 0 * x}
    state = xr.Dataset({name: (tuple("zyx"), a) for name, a in potential.items()}, centres, grid)
    expected = {
        "Bx": -(x**n) - n * z ** (n - 1),
        "By": x * x,
        "Bz": n * x ** (n - 1) * z,
        "jx": 0 * x,
        "jy": -n * (n - 1) * (x ** (n - 2) * z + z ** (n - 2)),
        "jz": 2 * x,
    }
    for name, found in {**lm.magnetic_field(state), **lm.current_density(state)}.items():
        np.testing.assert_allclose(found.isel(z=-1, x=0), expected[name][-1, :, 0], atol=1e-7)
        np.testing.assert_allclose(found, expected[name], atol=1e-7)


def test_derived_numbers_join_the_series_by_step():
    Path("old").mkdir()
    Path("old/series.csv").write_text("step,t,dt,Re\n0,0,1,5\n2,2,1,6\n4,4,1,7\n")
    Path("old/derived.csv").write_text("step,t,dt,Re,Rm\n2,2,1,0,inf\n4,4,1,0,3\n6,6,1,0,4\n")
    series = lm.open("old").series
    np.testing.assert_array_equal([series.Re, series.Rm], [[5, 6, 7], [np.nan, np.inf, 3]])


def test_b_is_refused_across_a_change_of_the_imposed_field(larmor):
    run_potential(larmor)
    states = run_potential(larmor, "parameters.B_ext=[0,0,0]", "time.steps=2", "--resume")
    with pytest.raises(lm.OutputError, match="B_ext is not constant"):
        lm.magnetic_field(states)
    first = lm.open_state(snapshots("potential")[0])
    np.testing.assert_allclose(lm.magnetic_field(first).By, first.By, rtol=0, atol=1e-12)


def against_time(t, values):
    return xr.DataArray(values, {"t": t}, name="brms")


@pytest.mark.parametrize("end", [200, 500, 20_000])
@pytest.mark.parametrize("noise", [0, 0.05])
def test_the_fit_leaves_out_the_transient_and_the_saturation(end, noise):
    t = np.arange(float(end))
    dynamo = 1e-3 * np.exp(-0.5 * t) + 0.2 / np.sqrt(1 + np.exp(-2 * 0.04 * (t - 220)))
    fit = lm.growth_rate(
        against_time(t, dynamo * np.random.default_rng(1).lognormal(0, noise, end))
    )
    assert fit.rate == pytest.approx(0.04, rel=0.02)
    assert fit.start < 30 and 170 < fit.end < 240
    assert fit(100) == pytest.approx(dynamo[100], rel=0.05)


def test_a_fit_takes_decay_a_window_and_gaps():
    t = np.linspace(0, 10, 41)
    assert lm.growth_rate(against_time(t, np.exp(-0.3 * t))).rate == pytest.approx(-0.3)
    values = np.exp(np.where(t < 5, t, 15 - 2 * t))
    values[[25, 30]] = np.nan, 0
    fit = lm.growth_rate(against_time(t, values), start=5)
    assert (fit.rate, fit.start, fit.end) == pytest.approx((-2, 5, 10))
    with pytest.raises(lm.OutputError, match="fewer than two"):
        lm.growth_rate(against_time(t, values), 11, 12)
