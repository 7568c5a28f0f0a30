"""Particles in Python, on the page and in viewers."""

from pathlib import Path

import larmor as lm
import numpy as np
import pytest
from larmor.plot.page import Choices, draw_page

# A uniform flow carries each particle along a straight line, and `age` is the time.
MODEL = """import calculus;
field vec3 u;
ddt u = vec3(0, 0, 0);
particles beads;
field beads.age;
ddt beads.position = sample(u, beads);
ddt beads.age = 1;
"""
CASE = """model = ["beads.ac", "tracers"]
grid = { cells = [8, 6, 4], size = [1, 2, 3], order = 2 }
initial.u = [0.5, -0.25, 0.125]
particles = { beads = { count = 20 }, tracers = { count = 7 } }
time = { dt = 0.25, end = 1 }
[output]
snapshot_every = 0.5
trajectories_every = 0.25
trajectories_count = 10
trajectories = { flow = "u" }
"""
FLOW, SIZE = np.array([0.5, -0.25, 0.125]), np.array([1, 2, 3])


@pytest.fixture
def run(larmor):
    Path("beads.ac").write_text(MODEL)
    Path("beads.toml").write_text(CASE)
    larmor("run", "beads.toml")
    return lm.open("beads")


def carried(start, t):
    return (np.asarray(start) + np.multiply.outer(t, FLOW)[..., None, :]) % SIZE


def test_trajectories_snapshots_and_the_checkpoint_hold_the_same_particles(run, larmor):
    beads = run.trajectories["beads"]
    assert dict(beads.position.sizes) == {"t": 5, "particle": 10, "axis": 3}
    np.testing.assert_allclose(beads.position, carried(beads.position[0], beads.t.values))
    np.testing.assert_allclose(beads.age.isel(particle=[7, 2]).T, [beads.t] * 2)
    np.testing.assert_allclose(beads.flow.sel(axis="y"), -0.25)
    np.testing.assert_array_equal(run.particles["beads"].position[:10], beads.position[-1])
    stored = run.snapshot_particles["tracers"].position
    np.testing.assert_array_equal(stored, run.trajectories["tracers"].position[::2])
    assert list(run.checkpoint) == list(run.snapshots) == ["ux", "uy", "uz"]
    with pytest.raises(lm.OutputError, match="only beads, tracers"):
        run.trajectories["dust"]

    larmor("run", "beads.toml", "time.end=1.5", "output.trajectories_count=12", "--resume")
    missing = run.trajectories["beads"].age.isnull().sum("particle")
    assert list(missing.values) == [2] * 5 + [0] * 2


def test_the_page_shows_each_species_and_some_paths(run):
    panels = {axes.get_title().split(" $t$")[0]: axes for axes in draw_page(run, Choices()).axes}
    for species, particles in run.particles.items():
        drawn = panels[f"{species} at"].collections[0].get_offsets()
        np.testing.assert_array_equal(drawn, particles.position.sel(axis=["x", "z"]))
    for line in panels["Paths of beads since"].lines:
        steps = np.diff(line.get_xydata(), axis=0)
        np.testing.assert_allclose(steps[~np.isnan(steps[:, 0])] / FLOW[::2], 0.25)


def test_vtk_reads_the_trajectories_and_a_snapshot_with_particles(run):
    xdmf = pytest.importorskip("vtkmodules.vtkIOXdmf2")

    def read(name):
        reader = xdmf.vtkXdmfReader()
        reader.SetFileName(str(run.folder / name))
        reader.UpdateInformation()
        reader.UpdateTimeStep(0.5)
        return reader.GetOutputDataObject(0)

    blocks = read("trajectories.xdmf")
    assert blocks.GetNumberOfBlocks() == 2
    for number, species in enumerate(run.trajectories.values()):
        cloud = blocks.GetBlock(number)
        points = [cloud.GetPoint(i) for i in range(cloud.GetNumberOfPoints())]
        np.testing.assert_allclose(points, carried(species.position[0], 0.5), rtol=1e-6)
        assert cloud.GetNumberOfCells() == len(points)
        assert cloud.GetPointData().GetArray("flow").GetTuple3(3) == pytest.approx(FLOW)
    assert blocks.GetBlock(0).GetPointData().GetArray("age").GetRange() == pytest.approx((0.5, 0.5))

    grid = read("snapshots.xdmf")
    assert grid.GetDimensions() == (8, 6, 4)
    assert grid.GetPointData().GetArray("uy").GetRange() == (-0.25, -0.25)
