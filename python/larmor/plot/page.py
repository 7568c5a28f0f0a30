"""The summary page: the history above, and the latest fields below."""

from functools import partial

from matplotlib.figure import Figure

from larmor.errors import OutputError
from larmor.outputs.records import SYSTEM
from larmor.outputs.run import Run
from larmor.plot.choices import Choices, Gatherer
from larmor.plot.layout import MOST_IN_ROW, Panel, in_rows, lay_out
from larmor.plot.panels import averages_panels, histogram_panels, structure_panels
from larmor.plot.particles import particle_panels, path_panels
from larmor.plot.profiles import profile_panels
from larmor.plot.sections import SectionView, choose_sections, column_density, shell_sections
from larmor.plot.series import series_panels
from larmor.plot.spectra import spectra_panels
from larmor.plot.style import literal, symbol


def _section_panels(run: Run, choices: Choices) -> list[Panel]:
    fields = list(choose_sections(run, choices.fields, choices.plane).data_vars.values())
    if fields[0].attrs.get(SYSTEM) == "spherical" and not (choices.fields or choices.plane):
        fields = views if len(views := shell_sections(run)) > 1 else fields
    return [partial(SectionView, field=field.isel(t=[-1]).load()) for field in fields]


def _rows(run: Run, choices: Choices, findings: list[str]) -> list[list[Panel]]:
    gather = Gatherer()
    asked = choices.series or choices.fit or choices.time
    above = gather(series_panels, run, choices, findings, required=asked)
    for make in (spectra_panels, averages_panels, histogram_panels, structure_panels):
        if len(above) < MOST_IN_ROW:
            above += gather(make, run)
    above += gather(profile_panels, run, choices.profiles, required=choices.profiles)
    below = gather(_section_panels, run, choices, required=choices.fields or choices.plane)
    if below and not choices.fields:
        for column in gather(column_density, run, choices.plane):
            below[MOST_IN_ROW - 1 :] = []
            below.insert(0, partial(SectionView, field=column))
    particles = gather(particle_panels, run, choices.plane)
    particles += gather(path_panels, run, choices.plane)
    if not (above or particles or below):
        raise next(iter(gather.failures), OutputError(f"{run.folder} has nothing to draw yet"))
    gather.warn()
    if len(above + particles + below) <= 3:
        return [above + particles + below]
    if len(above + particles) <= MOST_IN_ROW:
        return in_rows(above + particles) + in_rows(below)
    return in_rows(above) + in_rows(particles) + in_rows(below)


def _heading(run: Run) -> str:
    parts = [literal(run.folder.resolve().name)]
    try:
        parts.append(" × ".join(f"{n}" for n in run.latest_state().attrs["cells"] if n > 1))
        values = run.constants | run.parameters
    except OutputError:
        return parts[0]
    for name in ("Ra", "nu", "eta", "kappa"):
        if isinstance(value := values.get(name), int | float) and value > 0:
            parts.append(f"{symbol(name)} = {value:.3g}")
    return "   ·   ".join(filter(None, parts))


def draw_page(run: Run, choices: Choices, findings: list[str] | None = None) -> Figure:
    """Adds a sentence about each fit to `findings`."""
    return lay_out(_rows(run, choices, [] if findings is None else findings), _heading(run))
