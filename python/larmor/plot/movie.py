"""A movie of slices, with a frame for each record."""

import subprocess
from pathlib import Path

import matplotlib
import xarray as xr
from matplotlib.animation import FFMpegWriter, PillowWriter
from matplotlib.figure import Figure

from larmor.errors import OutputError
from larmor.files import replacing
from larmor.plot.sections import SectionView
from larmor.plot.style import SETTINGS

DPI = 100
PANEL_INCHES = (5, 4)  # whole, so that the frame has the even sides that H.264 needs


def movie_path(folder: Path, name: str) -> Path:
    has_ffmpeg = FFMpegWriter.isAvailable()
    path = Path(name) if name else folder / ("movie.mp4" if has_ffmpeg else "movie.gif")
    if path.suffix not in (".gif", ".mp4"):
        raise OutputError(f"the movie's name must end in .mp4 or .gif, and {path} doesn't")
    if path.suffix == ".mp4" and not has_ffmpeg:
        raise OSError("an .mp4 needs ffmpeg, which is not on PATH; a .gif doesn't")
    return path


def write_movie(sections: xr.Dataset, path: Path, fps: int) -> None:
    fields = list(sections.data_vars.values())
    rows = 1 if len(fields) <= 3 else 2
    columns = -(-len(fields) // rows)
    writer = PillowWriter(fps) if path.suffix == ".gif" else FFMpegWriter(fps)
    with matplotlib.rc_context(SETTINGS), replacing(path) as partial:
        # A fixed layout keeps the panels still while their labels change.
        figure = Figure((PANEL_INCHES[0] * columns, PANEL_INCHES[1] * rows))
        margins = {"left": 0.14 / columns, "right": 1 - 0.2 / columns, "wspace": 0.5}
        margins |= {"bottom": 0.15 / rows, "top": 1 - 0.12 / rows, "hspace": 0.37}
        grid = figure.add_gridspec(rows, columns, **margins)
        views = [SectionView(figure.add_subplot(grid[i]), field) for i, field in enumerate(fields)]
        try:
            with writer.saving(figure, str(partial), DPI):
                for index in range(sections.sizes["t"]):
                    for view in views:
                        view.show(index)
                    writer.grab_frame()
        except subprocess.CalledProcessError as error:
            raise OSError(f"ffmpeg could not write {path}: {error.stderr}") from None
