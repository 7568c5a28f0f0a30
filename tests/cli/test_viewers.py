"""Viewers put each value of a snapshot at its own place."""

from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest

CASE = """
model = "ramp.ac"
grid = { cells = [8, 6, 4], size = [1, 3, 5], origin = [-1, 0, 2] }
initial = { c = "x + 10 * y + 100 * z" }
time = { dt = 0.5, steps = 1 }
output = { snapshot_every = 0.5 }
"""


@pytest.fixture
def index(larmor):
    Path("ramp.ac").write_text("field c;\nddt c = 2;\n")
    Path("ramp.toml").write_text(CASE)
    larmor("run", "ramp.toml")
    return Path("ramp/snapshots.xdmf")


def test_the_index_describes_the_files(index):
    grids = ElementTree.parse(index).findall(".//Grid[@GridType='Uniform']")
    assert [float(grid.find("Time").get("Value")) for grid in grids] == [0, 0.5]
    for grid in grids:
        items = grid.findall(".//DataItem")
        assert [item.text.split(":")[1] for item in items] == ["/x", "/y", "/z", "/fields/c"]
        for item in items:
            path, name = item.text.split(":")
            with h5py.File(index.parent / path) as file:
                assert item.get("Dimensions") == " ".join(map(str, file[name].shape))
                assert int(item.get("Precision")) == file[name].dtype.itemsize


def test_vtk_reads_the_axes_in_order(index):
    reader = pytest.importorskip("vtkmodules.vtkIOXdmf2").vtkXdmfReader()
    reader.SetFileName(str(index))
    reader.UpdateInformation()
    reader.UpdateTimeStep(0.5)
    grid = reader.GetOutputDataObject(0)
    points = np.array([grid.GetPoint(i) for i in range(grid.GetNumberOfPoints())])
    values = grid.GetPointData().GetArray("c")

    assert grid.GetDimensions() == (8, 6, 4)
    assert points[[0, -1]].tolist() == [[-0.9375, 0.25, 2.625], [-0.0625, 2.75, 6.375]]
    read = [values.GetValue(i) for i in range(len(points))]
    np.testing.assert_allclose(read, points @ [1, 10, 100] + 1, rtol=1e-14)
