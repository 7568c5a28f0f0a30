"""Several runs on one page, each in its own colour."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import xarray as xr
from matplotlib.figure import Figure

from larmor.errors import MissingOutput, OutputError
from larmor.outputs.run import Run
from larmor.outputs.runs import Runs
from larmor.plot.choices import Choices, Gatherer
from larmor.plot.layout import Panel, in_rows, lay_out
from larmor.plot.profiles import choose_profiles, label_profile
from larmor.plot.sections import SectionView, choose_sections
from larmor.plot.series import (
    History,
    column_groups,
    draw_fit,
    finding,
    has_log_time,
    set_time_scale,
    set_value_scale,
)
from larmor.plot.spectra import draw_spectrum, middle_spectra, names_to_draw
from larmor.plot.style import literal, run_colours, symbol

Part = TypeVar("Part")
Curves = dict[str, xr.DataArray]  # by the run's label

MOST_SECTIONS = 8


class _Comparison:
    def __init__(self, runs: Runs, choices: Choices) -> None:
        self.runs, self.choices = runs, choices
        self.colours = dict(zip(runs.labels, run_colours(len(runs)), strict=True))
        self.gather = Gatherer()

    def of_each(
        self, read: Callable[[Run], list[Part]], required: object = False
    ) -> list[tuple[str, Part]]:
        """What was asked for by name must be in every run, or the page would mislead."""
        found = []
        for label, run in self.runs.items():
            try:
                found += [(label, part) for part in self.gather(read, run, required=required)]
            except OutputError as error:
                raise OutputError(f"{run.folder}: {error}") from None
        return found

    def series_panels(self, findings: list[str]) -> list[Panel]:
        choices = self.choices
        required = choices.series or choices.fit or choices.time
        tables = dict(self.of_each(lambda run: [run.series], required))
        log = any(has_log_time(self.runs[label], one, choices) for label, one in tables.items())
        histories, names = {}, []
        for label, series in tables.items():
            try:
                own = [
                    name for group in column_groups(series, choices.series, log) for name in group
                ]
                histories[label] = History.of(series, own, choices, log)
            except OutputError as error:
                raise OutputError(f"{self.runs[label].folder}: {error}") from None
            names += own
            findings += [f"{label}: {finding(*item)}" for item in histories[label].fits.items()]

        def draw(axes: Any, name: str) -> None:
            holders = {label: one for label, one in histories.items() if name in one.series}
            for label, history in holders.items():
                history.draw(axes, name, self.colours[label], "")
            fits = [history.fits[name] for history in holders.values() if name in history.fits]
            for fit in fits:
                draw_fit(axes, fit)
            set_value_scale(axes, [one.series[name].values for one in holders.values()], bool(fits))
            set_time_scale(axes, log)
            axes.set_title(symbol(name))

        return [partial(draw, name=name) for name in dict.fromkeys(names)]

    def spectra_panels(self) -> list[Panel]:
        def read(run: Run) -> list[tuple[str, xr.DataArray]]:
            latest = middle_spectra(run).isel(t=-1).load()
            return [(title, latest[name]) for name, title in names_to_draw(latest).items()]

        def draw(axes: Any, title: str, curves: Curves) -> None:
            for label, spectrum in curves.items():
                draw_spectrum(axes, spectrum, color=self.colours[label])
            axes.set_title(f"Last {title} spectrum")

        return self._by_title(self.of_each(read), draw)

    def profile_panels(self) -> list[Panel]:
        def read(run: Run) -> list[tuple[str, xr.DataArray]]:
            chosen = [one for group in choose_profiles(run, self.choices.profiles) for one in group]
            curves = [one.isel(t=-1).load() for one in chosen if one.ndim == 2]
            return [(f"{one.name} {one.dims[0]}", one) for one in curves]

        def draw(axes: Any, _: str, curves: Curves) -> None:
            for label, profile in curves.items():
                axes.plot(profile[profile.dims[0]], profile, color=self.colours[label])
                label_profile(axes, profile)
                axes.set_title(f"Last mean {symbol(str(profile.name))}")

        return self._by_title(self.of_each(read, self.choices.profiles), draw)

    def section_rows(self) -> list[list[Panel]]:
        """Each field that was asked for, or else one that all runs have, side by side."""
        fields, plane = self.choices.fields, self.choices.plane
        if len(self.runs) > MOST_SECTIONS and not (fields or plane):
            return []
        found = self.of_each(lambda run: [choose_sections(run, fields, plane)], fields or plane)
        common = [name for _, one in found[:1] for name in one if all(name in s for _, s in found)]
        magnetic = [name for name in common if str(name).startswith("B")]

        def draw(axes: Any, label: str, field: xr.DataArray) -> None:
            SectionView(axes, field)
            axes.set_title(f"{literal(label)}\n{axes.get_title('left')}", loc="left")

        rows = []
        for name in fields or (magnetic or common)[:1]:
            views = [(label, one[name].isel(t=[-1]).load()) for label, one in found]
            rows += in_rows([partial(draw, label=label, field=field) for label, field in views])
        return rows

    @staticmethod
    def _by_title(
        found: list[tuple[str, tuple[str, xr.DataArray]]], draw: Callable[[Any, str, Curves], None]
    ) -> list[Panel]:
        panels: dict[str, Curves] = {}
        for label, (title, values) in found:
            panels.setdefault(title, {})[label] = values
        return [partial(lambda item, axes: draw(axes, *item), item) for item in panels.items()]


def draw_comparison(runs: Runs, choices: Choices, findings: list[str] | None = None) -> Figure:
    page = _Comparison(runs, choices)
    curves = page.series_panels([] if findings is None else findings)
    curves += page.spectra_panels() + page.profile_panels()
    rows = in_rows(curves) + page.section_rows()
    if not rows:
        raise next(iter(page.gather.failures), MissingOutput("these runs have nothing to draw yet"))
    page.gather.warn()
    homes = {run.folder.resolve().parent for run in runs}
    heading = f"{len(runs)} runs" + (f" in {homes.pop().name}" if len(homes) == 1 else "")
    return lay_out(rows, literal(heading), page.colours)
