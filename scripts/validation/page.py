"""Writing a check's findings into docs/validation.md."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter
from PIL import Image

from . import CHECKS
from .findings import Findings, Picture, Plot
from .runs import ROOT

PAGE = ROOT / "docs/validation.md"
HEADER = "| check | quantity | expected | measured | |\n|---|---|---|---|---|\n"


def record(name: str, findings: Findings) -> None:
    replace_rows(name, findings)
    if findings.panels:
        draw(findings.panels, ROOT / "docs/figures" / f"{name}.png")


def replace_rows(name: str, findings: Findings) -> None:
    before, rest = PAGE.read_text(encoding="utf-8").split(HEADER)
    table, after = ("\n" + rest).split("\n\n", 1)
    lines = [line for line in table.splitlines() if line and f"| `{name}` |" not in line]
    for row in findings.rows:
        verdict = "ok" if row.passed else "**failed**"
        lines.append(
            f"| `{name}` | {row.quantity} | {row.expected} | {row.measured:.4g} | {verdict} |"
        )
    lines.sort(key=lambda line: list(CHECKS).index(line.split("`")[1]))
    PAGE.write_text(before + HEADER + "\n".join(lines) + "\n\n" + after, encoding="utf-8")


def draw(panels: list[Plot | Picture], path: Path) -> None:
    figure = Figure(figsize=(4.2 * len(panels), 3.2), layout="constrained")
    for number, panel in enumerate(panels, 1):
        axes = figure.add_subplot(1, len(panels), number)
        if isinstance(panel, Plot):
            draw_plot(axes, panel)
        else:
            image = axes.imshow(panel.values, origin="lower", cmap="magma")
            axes.set(title=panel.title, xticks=[], yticks=[])
            figure.colorbar(image, ax=axes)
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=80)
    # A palette makes the file a third of the size.
    Image.open(path).convert("RGB").quantize(128).save(path, optimize=True)


def draw_plot(axes: Axes, plot: Plot) -> None:
    for curve in plot.curves:
        axes.plot(curve.x, curve.y, curve.style, label=curve.label, linewidth=1.2, markersize=4)
    axes.set(xlabel=plot.x_label, ylabel=plot.y_label)
    if "x" in plot.logarithmic:
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
    if "y" in plot.logarithmic:
        axes.set_yscale("log")
    axes.legend(fontsize="small", frameon=False)
