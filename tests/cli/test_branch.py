"""larmor branch."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_same_fields, contents, fields, particles, series

CASE = """
model = "mhd"
grid.cells = 8
parameters = { nu = 0.02, eta = 0.02, entropy = false }
time.steps = 3

[initial]
ux = "0.1 * sin(y)"
rho = "1 + 0.1 * cos(z)"
a = { rms = 0.01, shell = [1, 2] }
time = 2
"""


@pytest.fixture
def parent(larmor):
    Path("case.toml").write_text(CASE)
    larmor("run", "case.toml", "-o", "parent")
    return fields("parent")


def test_a_branch_starts_at_zero_from_its_parent_s_state(larmor, parent):
    before = contents("parent")
    started = larmor("branch", "parent", "time.steps=0", "parameters.eta=0.01", "-o", "new")
    assert not started.stderr
    assert_same_fields("parent", "new")
    assert (series("new")["step"][0], series("new")["t"][0]) == (0, 0)
    assert series("new")["epsM"][0] == pytest.approx(series("parent")["epsM"][-1] / 2)
    assert contents("parent") == before

    larmor("branch", "parent", "parameters.eta=0.01", "-o", "whole", ranks=2)
    shutil.rmtree("parent")
    larmor("run", "new/case.toml", "time.steps=3", "--resume")
    assert_same_fields("whole", "new")
    larmor("branch", "new", "time.steps=0", "-o", "grandchild")
    assert_same_fields("new", "grandchild")


def test_a_finer_branch_keeps_every_wave(larmor, parent):
    """To within the remainder of six-point interpolation, for the wave of amplitude 0.1."""
    larmor("branch", "parent", "grid.cells=16", "time.steps=0", "-o", "new")
    coarse, fine = (np.abs(np.fft.fftn(u) / u.size) for u in (parent["ux"], fields("new")["ux"]))
    assert np.abs(fine[:4, :4, :4] - coarse[:4, :4, :4]).max() < 0.1 * 0.005 * (np.pi / 4) ** 6


def test_initial_gives_only_the_fields_that_the_parent_lacks(larmor, parent):
    models = 'model=["mhd","passive_scalar","tracers"]'
    words = [models, "particles.count=5", "initial.cc=ux", "parameters.entropy=true"]
    result = larmor("branch", "parent", *words, "initial.ux=1", "time.steps=0", "-o", "new")
    assert "initial.ux has no effect" in result.stderr
    assert "lacks ss, which start at zero" in result.stderr
    new = fields("new")
    np.testing.assert_equal(new, parent | {"cc": parent["ux"], "ss": np.zeros((8, 8, 8))})
    larmor("branch", "new", "seed=7", "-o", "next")
    np.testing.assert_equal(particles("next"), particles("new"))


def test_a_sheared_branch_keeps_its_faces_whole(larmor):
    Path("case.toml").write_text(CASE)
    larmor("run", "case.toml", "grid.shear=-0.7", "time.dt=0.1", "-o", "parent")
    assert "torn" not in larmor("branch", "parent", "-o", "new").stderr
    assert series("new")["t"][0] == pytest.approx(2.3 - 1 / 0.7)
    larmor("run", "parent/case.toml", "time.steps=6", "--resume")
    for name, values in fields("new").items():
        assert np.abs(values - fields("parent")[name]).max() < 1e-14


def test_a_sheared_branch_is_refined_smoothly_up_to_its_faces(larmor):
    Path("case.toml").write_text(
        "model = 'heat'\ngrid = { cells = [24, 24, 1], shear = -0.3, origin = '-pi' }\n"
        "initial = { T = 'sin(0.3 * x + y)', time = 1 }\ntime = { steps = 0, end = 2 }"
    )
    larmor("run", "case.toml", "-o", "parent")
    larmor("branch", "parent", "grid.cells=[48,48,1]", "time.end=0.5", "-o", "new")
    x = (np.arange(48) + 0.5) * np.pi / 24 - np.pi
    exact = np.sin(0.3 * x + x[:, None])
    assert np.abs(fields("new")["T"][0] - exact).max() < 0.006 * (np.pi / 12) ** 6


def test_a_branch_may_drop_fields_and_particles(larmor, parent):
    larmor("branch", "parent", "model=[mhd,tracers]", "particles.count=3", "-o", "traced")
    larmor("branch", "traced", "model=mhd", "parameters.magnetic=false", "-o", "plain")
    assert (sorted(fields("plain")), particles("plain")) == (["lnrho", "ux", "uy", "uz"], {})


def test_mistakes_change_nothing(refused, parent):
    assert "not the folder of a run" in refused("branch", "nowhere", "-o", "new")
    assert "no checkpoint" in refused("branch", ".", "-o", "new")
    assert "--output is required" in refused("branch", "parent")
    assert "folder of its own" in refused("branch", "parent", "-o", "parent/", "--overwrite")
    assert "'eta'" in refused("branch", "parent", "parameters.eat=1", "-o", "new")
    assert "larmor run" in refused("branch", "parent", "initial.file=a.h5", "-o", "new")
