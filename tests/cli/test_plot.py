"""larmor plot."""

import os
import sys
from pathlib import Path

import larmor as lm
import numpy as np
import pytest
from helpers import ROOT, fields
from larmor.plot.page import Choices, draw_page
from PIL import Image


def panels(folder, **choices):
    """By title, less the time."""
    figure = draw_page(lm.open(folder), Choices(**choices))
    return {axes.get_title().split(" at ")[0]: axes for axes in figure.axes}


def test_a_dynamo_s_page_has_its_rate_spectra_mean_field_and_slices(larmor):
    # A force-free field in a fluid at rest decays as exp(-eta k² t).
    Path("decay.toml").write_text("""model = "induction"
        grid.cells = [4, 4, 32]
        parameters.eta = 0.5
        initial = { ax = "2 * sin(z)", ay = "cos(z)" }
        time.end = 4
        output = { series_every = 0.1, spectra_every = 1, averages_every = 1, slices_every = 1 }""")
    larmor("run", "decay.toml")
    found = panels("decay")
    brms = r"$B_\mathrm{rms}$"
    assert list(found) == [brms, "Spectra", f"Mean $B_y$ over {brms}", "$B_x$", "$B_y$"]
    assert found[brms].get_legend_handles_labels()[1][-1] == "decay rate 0.5"
    assert found["Spectra"].get_legend_handles_labels()[1][0] == "magnetic"
    z = (np.arange(32) + 0.5) * 2 * np.pi / 32
    mean = found[f"Mean $B_y$ over {brms}"].collections[0].get_array().reshape(32, -1)
    np.testing.assert_allclose(mean, np.outer(2 * np.cos(z) / 2.5**0.5, np.ones(5)), atol=5e-3)
    picture = found["$B_y$"].images[0]
    np.testing.assert_allclose(picture.get_array()[:, 0], 2 * np.exp(-2) * np.cos(z), atol=1e-5)
    assert picture.get_clim() == pytest.approx(np.array([-2, 2]) * np.exp(-2), rel=0.01)
    assert (picture.origin, found["$B_y$"].get_ylabel()) == ("lower", "$z$")
    assert list(panels("decay", series=["abm"], fields=["jx"]))[::3] == ["abm", "$j_x$"]
    both = panels("decay", series=["abm", "brms"], fit=(1, 3))
    assert (len(both["abm"].lines), len(both[brms].lines)) == (1, 2), "only brms is fitted"


def test_any_model_is_drawn_from_what_it_wrote(larmor):
    larmor("run", "growth.toml", "initial.c=x")
    found = panels("growth", fit=(0, 2))
    assert list(found) == ["cmax", "c"]
    assert found["cmax"].get_legend_handles_labels()[1][-1] == "decay rate 1"
    np.testing.assert_array_equal(found["c"].lines[0].get_ydata(), fields("growth")["c"].ravel())

    larmor("run", ROOT / "config/heat.toml", "grid.cells=[16,8,1]", "time.steps=2")
    picture = panels("heat")["T"].images[0]
    assert picture.get_array().shape == (8, 16)
    assert picture.get_clim() == (picture.get_array().min(), picture.get_array().max())


@pytest.mark.parametrize("setting", ["time.steps=0", "initial.ux=0", "grid.cells=[12,1,1]"])
def test_bare_runs_are_drawn_without_a_warning(larmor, setting):
    words = ["forcing.kind=none", "output.slices_planes={x=0,z=0}", setting]
    larmor("run", "analysed.toml", *words)
    assert larmor("plot", "analysed").stderr == ""
    assert np.std(Image.open("analysed/summary.png").convert("L")) > 10


def test_a_power_law_is_drawn_in_logarithmic_time_and_printed(larmor, capsys):
    from larmor.plot import main

    # dc/dt = −c³ has c = (1 + 2t)^(−1/2).
    words = ["parameters.power=3", "time.end=1000", "output.series_every=1"]
    larmor("run", "growth.toml", *words)
    assert panels("growth")["cmax"].get_xscale() == "log"
    assert panels("growth", time="linear")["cmax"].get_xscale() == "linear"
    for options in ([], ["--time=log", "--fit", "100", "1000"]):
        assert main("larmor", ["growth", *options]) == 0
        exponent = capsys.readouterr().out.split("p = ")[1].split()[0]
        assert float(exponent) == pytest.approx(0.5, abs=0.01)


def test_a_user_s_own_profiles_are_drawn(larmor):
    averages = "output.averages={wave='sin(z)', pair='vec3(z, 2*z, 0)'}"
    larmor("run", "analysed.toml", averages, "output.averages_axes=['z', 'xy']")
    figure = draw_page(lm.open("analysed"), Choices())
    curves = {axes.get_title().split(" at ")[0]: axes.lines for axes in figure.axes if axes.lines}
    z = (np.arange(6) + 0.5) * 2 * np.pi / 6
    np.testing.assert_allclose(curves["Mean wave"][0].get_xydata().T, [z, np.sin(z)], atol=1e-12)
    np.testing.assert_allclose(curves["Mean pair"][1].get_ydata(), 2 * z)
    assert "Mean pair" not in panels("analysed", profiles=["wave"])
    with pytest.raises(lm.OutputError, match="averages have no 'emf'"):
        panels("analysed", profiles=["emf"])


def test_spectra_of_any_strength_lie_within_their_axes(larmor):
    spectra = "output.spectra={kinetic='u', faint='1e-12 * u', single='sin(2 * x)'}"
    larmor("run", "analysed.toml", spectra)
    axes = panels("analysed")["Spectra"]
    low, high = axes.get_ylim()
    assert len(axes.lines) == 3
    for line in axes.lines:
        assert low < np.nanmin(line.get_ydata()) and np.nanmax(line.get_ydata()) < high
    (single,) = [line for line in axes.lines if line.get_label() == "single"]
    assert (single.get_marker(), np.nansum(single.get_ydata())) == ("o", pytest.approx(0.25))


def test_a_collapse_shows_its_column_density(larmor):
    words = ["grid.cells=8", "parameters.four_pi_G=0.1", "initial.lnrho=log(2+sin(y)+cos(x)/2)"]
    larmor("run", ROOT / "config/jeans.toml", *words, "time.steps=0")
    x = (np.arange(8) + 0.5) * 2 * np.pi / 8
    column = panels("jeans")["column density"].images[0].get_array()
    np.testing.assert_allclose(column, [2 * np.pi * (2 + np.cos(x) / 2)] * 8)


def test_a_movie_has_a_frame_for_each_record(larmor):
    larmor("run", "analysed.toml")
    larmor("plot", "analysed", "--movie", "u.gif", "--fields", "ux", "-o", "page.pdf")
    assert Image.open("u.gif").n_frames == lm.open("analysed").slices["xy"].sizes["t"] > 2
    assert Path("page.pdf").read_bytes().startswith(b"%PDF")


def test_a_damaged_output_costs_only_its_panel(larmor):
    larmor("run", "analysed.toml")
    for output in ("spectra", "slices"):
        Path(f"analysed/{output}/000000.h5").write_bytes(b"\x89HDF")
    errors = larmor("plot", "analysed").stderr.splitlines()
    assert len(errors) == 2
    assert all(line.startswith("warning: ") and "000000.h5 is damaged" in line for line in errors)
    assert Path("analysed/summary.png").exists()


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["absent"], 2, "absent doesn't exist"),
        (["flow", "--fields", "Bx"], 2, "no field 'Bx', only ux, uy, uz"),
        (["flow", "--series", "brms"], 2, "no 'brms', only dt, urms"),
        (["flow", "--movie"], 2, "output.slices_every"),
        (["flow", "-o", "page.txt"], 2, "must end in .png"),
        (["flow", "-o", "absent/page.png"], 1, "can't write absent/page.png"),
    ],
)
def test_what_can_t_be_drawn_gets_one_line(larmor, capsys, words, status, message):
    from larmor.plot import main

    larmor("run", "flow.toml")
    before = sorted(Path().rglob("*"))
    assert main("larmor", words) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("error: ") and message in line
    assert sorted(Path().rglob("*")) == before


def test_a_missing_library_is_named(larmor):
    Path("bare").write_text(f'#!/bin/sh\nexec {sys.executable} -I -S "$@"\n')
    Path("bare").chmod(0o755)
    errors = larmor("plot", ".", status=1, env={"LARMOR_PYTHON": os.path.realpath("bare")}).stderr
    assert errors.startswith("error: this command needs xarray")


def test_a_shell_is_drawn_round_with_its_degrees_and_a_butterfly(larmor):
    larmor("run", "shell.toml")
    found = panels("shell")
    assert found["Spectra"].get_xlabel() == "$l$"
    (butterfly,) = [axes for title, axes in found.items() if title.startswith(r"Mean $B_\phi$")]
    assert butterfly.get_ylabel().startswith("latitude")
    assert sorted(butterfly.get_ylim()) == pytest.approx([-90, 90])
    for name in ("T", r"$B_\phi$"):
        radii = np.linalg.norm(found[name].collections[0].get_coordinates(), axis=-1)
        assert [radii.min(), radii.max()] == pytest.approx([1, 2], abs=0.01)
    across, up = found["$B_r$"].collections[0].get_coordinates().T
    assert np.max(across**2 / 8 + up**2 / 2) == pytest.approx(1)

    state = lm.open("shell").checkpoint
    weights = state["weight_x"] * state["weight_y"] * state["weight_z"]
    assert float(np.exp(state["lnrho"]).weighted(weights).mean()) == pytest.approx(1, 1e-13)
    with pytest.raises(lm.OutputError, match="snapshot_fields"):
        lm.magnetic_field(state)


def test_logarithmic_outputs_joint_histograms_and_structure_functions(larmor):
    Path("wave.toml").write_text("""model = "growth.ac"
        constants.height = 2
        grid.cells = [16, 1, 1]
        initial.c = "height * sin(x)"
        time = { dt = 0.125, end = 2 }
        [output]
        series_every = { first = 0.2, per_decade = 5 }
        histograms_every = 10
        histograms.pairs = { of = "c", against = "x", bins = [4, 2] }
        structure_every = 10
        structure = ["c"]
        structure_orders = [2]""")
    larmor("run", "wave.toml")
    run = lm.open("wave")
    assert run.constants["height"] == 2
    squares = run.structure["x"].c.isel(t=0).sel(order=2)
    np.testing.assert_allclose(squares, 4 * (1 - np.cos(squares.l)), atol=1e-12)
    joint = run.histograms["pairs"].isel(t=0)
    assert joint.attrs["constant_height"] == "2"
    assert joint.counts.where(joint.centres > 0).sum("bin").values.tolist() == [8, 0]

    found = panels("wave")
    assert found["cmax"].get_xscale() == "log"
    assert {"Joint histogram", "Structure of c"} <= set(found)
