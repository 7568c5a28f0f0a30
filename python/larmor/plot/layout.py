"""Rows of panels as a figure, and a figure as a file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from larmor.errors import OutputError
from larmor.files import replacing
from larmor.plot.style import SETTINGS, literal

Panel = Callable[[Any], object]  # takes matplotlib's axes

FORMATS = (".png", ".pdf", ".svg")
PANEL_INCHES = (4.0, 4.1)
MOST_IN_ROW = 4
LEGEND_INCHES = (0.7, 0.1, 0.3)  # of an entry's line and gaps, of a letter, and of a row


def styled() -> Any:
    return matplotlib.rc_context(SETTINGS)


def in_rows(panels: list[Panel]) -> list[list[Panel]]:
    """As few as hold them, and about equally long."""
    rows = -(-len(panels) // MOST_IN_ROW)
    ends = [-(-len(panels) * row // max(rows, 1)) for row in range(rows + 1)]
    return [panels[ends[row] : ends[row + 1]] for row in range(rows)]


def _add_legend(figure: Figure, colours: dict[str, Any]) -> None:
    """Below the panels, in a strip by which the figure grows."""
    labels = [literal(label) for label in colours]
    lines = [Line2D([], [], color=colour, linewidth=3) for colour in colours.values()]
    width, height = figure.get_size_inches()
    gaps, letter, row = LEGEND_INCHES
    columns = max(1, int(width / (gaps + letter * max(map(len, labels)))))
    strip = row * -(-len(labels) // columns) + 0.15
    figure.set_size_inches(width, height + strip)
    below = strip / (height + strip)
    figure.get_layout_engine().set(rect=(0, below, 1, 1 - below))
    figure.legend(lines, labels, loc="lower center", ncol=columns)


def lay_out(rows: list[list[Panel]], heading: str, colours: dict[str, Any] | None = None) -> Figure:
    """With `colours`, one legend says which run has each."""
    width, height = PANEL_INCHES
    size = (max(width * max(map(len, rows)) + 0.5, 6), height * len(rows) + 0.5)
    figure = Figure(size, layout="constrained")
    figure.get_layout_engine().set(w_pad=0.12, h_pad=0.1)
    figure.suptitle(heading, fontsize=17)
    for row, part in zip(rows, figure.subfigures(len(rows), squeeze=False).flat, strict=True):
        for draw, axes in zip(row, part.subplots(1, len(row), squeeze=False).flat, strict=True):
            draw(axes)
    if colours:
        _add_legend(figure, colours)
    return figure


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise OutputError(f"the page's name must end in {', '.join(FORMATS)}, and {path} doesn't")


def save(figure: Figure, path: Path) -> None:
    with replacing(path) as partial:
        figure.savefig(partial)
