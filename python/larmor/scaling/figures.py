"""Draws a study's results."""

from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .results import SPLIT, Result

KEY = {
    "ideal": {"linestyle": ":"},
    "model": {"linestyle": "--"},
    "oversubscribed": {"linestyle": "", "marker": "o", "markerfacecolor": "white"},
}


def by_series(results: list[Result]) -> list[list[Result]]:
    return [list(run) for _, run in groupby(results, key=lambda result: result.point.series)]


def new_figure(results: list[Result], title: str, width: float, height: float = 4.4) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    devices = sorted({result.report["device"] for result in results})
    figure.suptitle(f"{title}\n{'; '.join(devices)}", fontsize=10)
    return figure


def label_ranks(axes: Axes, results: list[Result], quantity: str) -> None:
    ranks = sorted({result.point.ranks for result in results})
    axes.set_xscale("log", base=2)
    axes.set_xticks(ranks, labels=list(map(str, ranks)))
    axes.set(xlabel="ranks", ylabel=quantity)
    axes.grid(alpha=0.3)


def draw_curve(
    axes: Axes, run: list[Result], value: Callable[[Result], float], colour: str
) -> None:
    ranks = [result.point.ranks for result in run]
    axes.plot(ranks, list(map(value, run)), "o-", color=colour, label=run[0].point.series.label())
    for result in run:
        if result.report["oversubscribed"]:
            axes.plot(result.point.ranks, value(result), color=colour, **KEY["oversubscribed"])


def scaling_figure(results: list[Result]) -> Figure:
    figure = new_figure(results, f"{results[0].point.series.kind.capitalize()} scaling", 11)
    time, efficiency = figure.subplots(1, 2)
    for index, run in enumerate(by_series(results)):
        colour = f"C{index}"
        draw_curve(time, run, lambda result: result.ns, colour)
        draw_curve(efficiency, run, lambda result: 100 * result.efficiency, colour)
        ranks = [result.point.ranks for result in run]
        low, high = ([result.report["percentiles"][p] for result in run] for p in ("10", "90"))
        time.fill_between(ranks, low, high, color=colour, alpha=0.15, linewidth=0)
        ideal = [result.ns * result.efficiency for result in run]
        model = [result.forecast_ns or float("nan") for result in run]
        time.plot(ranks, ideal, color=colour, **KEY["ideal"])
        time.plot(ranks, model, color=colour, **KEY["model"])
        shares = [100 * best / ns for best, ns in zip(ideal, model, strict=True)]
        efficiency.plot(ranks, shares, color=colour, **KEY["model"])
    efficiency.axhline(100, color="grey", **KEY["ideal"])
    efficiency.set_ylim(bottom=0)
    time.set_yscale("log")
    label_ranks(time, results, "ns per cell per step (band: 10th to 90th percentile)")
    label_ranks(efficiency, results, "efficiency, %")
    key = [Line2D([], [], color="grey", label=name, **style) for name, style in KEY.items()]
    handles = time.get_legend_handles_labels()[0] + key
    efficiency.legend(handles=handles, fontsize=8, loc="upper left", bbox_to_anchor=(1.01, 1))
    return figure


def split_figure(results: list[Result]) -> Figure:
    runs = by_series(results)
    columns = min(len(runs), 4)
    rows = -(-len(runs) // columns)
    title = "Where a step's time goes (* oversubscribed)"
    if results[0].report["split"]["launches_only"]:
        title += "; on a GPU, computation and packing are only the launches"
    figure = new_figure(results, title, max(7, 3.4 * columns), 1 + 3 * rows)
    for index, run in enumerate(runs):
        axes = figure.add_subplot(rows, columns, index + 1)
        names = [f"{item.point.ranks}{'*' * item.report['oversubscribed']}" for item in run]
        below = [0.0] * len(run)
        for part in SPLIT:
            heights = [item.report["split"][part] * item.point.ranks for item in run]
            axes.bar(names, heights, bottom=below, label=part)
            below = [bottom + height for bottom, height in zip(below, heights, strict=True)]
        series = run[0].point.series
        axes.set_title(f"{series.kind}: {series.label()}", fontsize=9)
        axes.set(xlabel="ranks", ylabel="a rank's ns per cell per step")
    figure.axes[0].legend(fontsize=8, loc="lower left")
    return figure


def energy_figure(results: list[Result]) -> Figure:
    figure = new_figure(results, f"Energy, by {results[0].report['energy_source']}", 7)
    axes = figure.subplots()
    for index, run in enumerate(by_series(results)):
        draw_curve(axes, run, lambda result: result.report["cell_updates_per_joule"], f"C{index}")
    label_ranks(axes, results, "cell updates a joule")
    axes.set_ylim(bottom=0)
    axes.legend(fontsize=8)
    return figure


def draw_all(results: list[Result], folder: Path) -> Iterator[Path]:
    """Writes each figure that some result has the numbers for."""
    for name, draw, chosen in [
        ("strong", scaling_figure, [r for r in results if r.point.series.kind == "strong"]),
        ("weak", scaling_figure, [r for r in results if r.point.series.kind == "weak"]),
        ("split", split_figure, [r for r in results if "split" in r.report]),
        ("energy", energy_figure, [r for r in results if "cell_updates_per_joule" in r.report]),
    ]:
        if chosen:
            draw(chosen).savefig(folder / f"{name}.png", dpi=130)
            yield folder / f"{name}.png"
