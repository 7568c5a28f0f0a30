"""Output times, probes, time means, joint histograms, structure functions and derived numbers."""

import csv
from pathlib import Path

import h5py
import numpy as np
import pytest
from helpers import (
    ROOT,
    assert_same_fields,
    attribute,
    fields,
    records,
    series,
    snapshots,
    write_case,
)

RUN = ["run", "case.toml"]
NOISY = """
    grid = { cells = [12, 7, 6], size = [3, 2, 1], origin = 0 }
    initial = { a = "noise()", b = "a * a + uniform()" }
    time = { dt = 0.125, steps = 0 }
"""
STILL = "field a, b; next a = a;"


def test_outputs_come_at_listed_and_logarithmic_times(larmor, refused):
    write_case(STILL + "diagnostic m = mean(a);", NOISY)
    times = [
        "output.snapshot_every=[2,0,0.3,99]",
        "output.averages_every={first=0.25,per_decade=2}",
        "output.series_every=[1]",
    ]
    larmor(*RUN, *times, "time.steps=9")
    larmor(*RUN, *times, "time.steps=70", "--resume", ranks=2)
    assert [attribute(path, "time") for path in snapshots("case")] == [0, 0.375, 2]
    assert list(records("case", "averages", "t")) == [0.25, 0.875, 2.5, 8]
    assert list(series("case")["t"]) == [0, 1, 8.75]
    assert "per_decade" in refused(*RUN, "output.slices_every={first=1}", "-o", "other")
    assert "empty" in refused(*RUN, "output.slices_every=[]", "-o", "other")


# Lagrange's remainder is at most 0.005 h⁶ in the middle of six cells, and 0.23 h⁶ at their end.
@pytest.mark.parametrize(
    ("grid", "remainder"),
    [
        ([], 0.015),
        (["grid.shear=-0.3"], 0.24),
        (["boundary.z=symmetric", "grid.stretch.z=(s+s^2)/2"], 0.23 * 1.5**6 + 0.01),
    ],
    ids=["periodic", "sheared", "walled"],
)
def test_a_probe_is_exact_to_the_grid_s_order(larmor, same_bits, grid, remainder):
    """The point lies on a side of the box along x and z, and beyond it along y."""
    write_case(
        STILL,
        """
        grid.origin = 0
        initial.a = "sin(x + 1) + sin(y + 1) + sin(z + 1)"
        diagnostics.probe = "at(vec3(a, 2 * a, 3), vec3(0, -pi / 2, 2 * pi))"
        time = { dt = 1, steps = 0 }
        """,
    )
    run = [*RUN, *grid, "grid.cells=48"]
    larmor(*run, "-o", "one")
    row = series("one")
    assert abs(row["probex"][0] - 2 * np.sin(1) + np.cos(1)) < remainder * (2 * np.pi / 48) ** 6
    assert (row["probey"][0], row["probez"][0]) == (2 * row["probex"][0], 3)
    if not grid:
        same_bits(run, (2, 1, 2), seed=1)


def test_a_probe_beyond_a_wall_is_refused(refused):
    write_case(STILL, NOISY + 'diagnostics.p = "at(a, vec3(1, 1, 1.1))"')
    assert "z = 1.1 is outside the box" in refused(*RUN, "boundary.z=symmetric")


def test_time_means_survive_a_resume_and_start_anew_in_a_branch(larmor, same_bits):
    write_case(
        "field a, b; ddt a = b; diagnostic steady = rms(time_mean(b) - b);",
        NOISY
        + """
        boundary.z = "symmetric"
        [diagnostics]
        early = "time_mean(t)"
        late = "time_mean(t, 0.5)"
        low = "time_mean(at(z, vec3(0, 0, 0.25)))"
        high = "time_mean(at(z, vec3(0, 0, 0.75)))"
        miss = "max(abs(time_mean(a) - a + b * (t - time_mean(t))))"
        slope = "max(abs(ddz(time_mean(b * 0 + z)) - 1))"
        """,
    )
    run = [*RUN, "time.steps=8"]
    larmor(*run, "-o", "one")
    last = {name: values[-1] for name, values in series("one").items()}
    # Each step counts the value at its end.
    assert (last["early"], last["late"]) == pytest.approx((0.5625, 0.8125))
    assert (last["low"], last["high"]) == pytest.approx((0.25, 0.75))
    assert max(last["miss"], last["slope"], last["steady"]) < 1e-12
    same_bits(run, (2, 1, 1), seed=2)

    larmor(*RUN, "time.steps=3", "-o", "resumed")
    larmor(*run, "--resume", "-o", "resumed", ranks=2)
    assert_same_fields("one", "resumed")
    larmor(*RUN, "time.steps=10", "--resume", "-o", "resumed", "diagnostics.new=time_mean(2*t)")
    assert series("resumed")["new"][-1] == pytest.approx(2.375)
    assert series("resumed")["early"][-1] == pytest.approx(0.6875)
    larmor("branch", "one", "time.steps=2", "-o", "branch")
    assert series("branch")["early"][-1] == pytest.approx(0.1875)


def test_a_time_mean_changes_no_bit_of_the_solution(larmor):
    run = ["run", ROOT / "config/abc_dynamo.toml", "grid.cells=8", "time.steps=5"]
    larmor(*run, "-o", "plain")
    larmor(*run, "diagnostics.steady=rms(time_mean(cross(u,B)))", "-o", "averaged")
    for name, values in fields("plain").items():
        assert values.tobytes() == fields("averaged")[name].tobytes()


def test_joint_histograms_are_numpy_s(larmor, same_bits):
    write_case(
        STILL,
        NOISY
        + """
        [output]
        histograms_every = 1
        histograms.free = { of = "a", against = "b", bins = [5, 7] }
        histograms.a = { bins = 4 }
        histograms.cut = { of = "a", against = "sqrt(b-0.5)", bins = 3, range = [[-1, 1], [0, 1]] }
        """,
    )
    larmor(*RUN, "-o", "one")
    a, b = (fields("one")[name].ravel() for name in "ab")
    counts, rows, columns = np.histogram2d(b, a, [7, 5])
    np.testing.assert_equal(records("one", "histograms", "free/counts")[0], counts)
    assert records("one", "histograms", "free/edges")[0] == pytest.approx(columns)
    assert records("one", "histograms", "free/edges_against")[0] == pytest.approx(rows)
    np.testing.assert_equal(records("one", "histograms", "a/counts")[0], np.histogram(a, 4)[0])

    real = b >= 0.5
    counts = np.histogram2d(np.sqrt(b[real] - 0.5), a[real], 3, [[0, 1], [-1, 1]])[0]
    np.testing.assert_equal(records("one", "histograms", "cut/counts")[0], counts)
    assert records("one", "histograms", "cut/nan") == (~real).sum()
    assert records("one", "histograms", "cut/outside") == real.sum() - counts.sum()
    same_bits(RUN, (2, 1, 2), seed=3)
    assert same_records("histograms")


def same_records(output):
    one, other = (Path(folder, output, "000000.h5") for folder in ("one", "other"))
    return one.read_bytes() == other.read_bytes()


@pytest.mark.parametrize("setting", ["grid.precision=single", "boundary.z=symmetric"])
def test_structure_functions_are_numpy_s(larmor, same_bits, setting):
    write_case(STILL, NOISY + "output = { structure_every = 1, structure_orders = [2, 3] }")
    run = [*RUN, setting, "output.structure_separations=all"]
    larmor(*run, "-o", "one")
    b = fields("one")["b"].astype(float)
    for axis, name, side in [(2, "x", 3), (1, "y", 2), (0, "z", 1)]:
        cells = b.shape[axis]
        shifts = np.arange(1, cells // 2 + 1)
        assert records("one", "structure", f"{name}/l") == pytest.approx(shifts * side / cells)
        for shift in shifts:
            change = np.roll(b, -shift, axis) - b
            if name == "z" and "boundary" in setting:
                change = change[:-shift]
            found = [
                records("one", "structure", f"{name}/{array}")[0, :, shift - 1]
                for array in ("b", "b_signed")
            ]
            square = np.mean(change**2)
            expected = [[square, np.mean(abs(change) ** 3)], [square, np.mean(change**3)]]
            assert np.array(found) == pytest.approx(np.array(expected), abs=1e-12)
    same_bits(run, (4, 2, 2))
    assert same_records("structure")
    same_bits(run, (3, 1, 1), seed=2, direct="single" in setting)
    assert same_records("structure")


def test_separations_beyond_half_the_box_are_refused(refused):
    write_case(STILL, NOISY + "output.structure_every = 1")
    assert "at most 6" in refused(*RUN, "output.structure_separations=[1,7]")
    assert "uniform" in refused(*RUN, "grid.stretch.x=s+sin(2*pi*s)/20")


def test_outputs_carry_constants_and_derived_numbers(larmor):
    Path("case.toml").write_text("""
        model = "mhd"
        constants = { Pm = 2, viscosity = "1 / 50" }
        grid.cells = 8
        parameters = { nu = "viscosity", eta = "nu / Pm", entropy = false }
        initial.ux = "0.3 * sin(y)"
        forcing = { amplitude = 0.01, shell = [1.9, 2.1] }
        time.steps = 0
        output = { snapshot_every = 1, spectra_every = 1 }
        """)
    larmor(*RUN, "constants.Pm=4")
    with Path("case/derived.csv").open() as file:
        row = next(csv.DictReader(file))
    assert float(row["kf"]) == 2
    assert float(row["Rm"]) == pytest.approx(0.3 / np.sqrt(2) / (0.005 * 2))
    for name in ("checkpoint.h5", "snapshots/000000.h5", "spectra/000000.h5"):
        with h5py.File(Path("case", name)) as file:
            names, values = file["constants/names"].asstr(), file["constants/values"].asstr()
            assert list(names) == ["Pm", "viscosity", "kf"]
            assert [float(value) for value in values] == [4, 0.02, 2]
            assert "eta" in list(file["parameters/names"].asstr())
    assert 'Name="u" AttributeType="Vector"' in Path("case/snapshots.xdmf").read_text()
