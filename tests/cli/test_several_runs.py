"""Several runs, opened and drawn together."""

from pathlib import Path

import larmor as lm
import numpy as np
import pytest
from larmor.plot import main
from larmor.plot.choices import Choices
from larmor.plot.comparison import draw_comparison


def test_runs_are_labelled_by_what_differs_and_drawn_together(larmor, capsys):
    larmor("run", "growth.toml", "parameters.rate=-0.5", "-o", "slow")
    larmor("run", "growth.toml", "parameters.rate=-2", "time.end=1", "-o", "fast")
    larmor("run", "growth.toml", "parameters.rate=-2.0", "time.end=1", "-o", "again")
    runs = lm.open("slow", "fast")
    assert runs.labels == lm.open([Path("slow"), "fast"]).labels == ["rate = -0.5", "rate = -2"]
    assert [run.folder.name for run in runs] == ["slow", "fast"]
    assert runs["rate = -2"] is runs[1]
    assert lm.open("fast", "again").labels == ["fast", "again"]
    assert lm.open(["slow"]).labels == ["slow"]

    series = runs.series
    assert (series.cmax.dims, list(series.rate.values)) == (("run", "row"), [-0.5, -2])
    np.testing.assert_allclose(series.cmax, np.exp(series.rate * series.t), rtol=2e-3)
    assert runs.time_average().dt.sel(statistic="mean").values == pytest.approx(0.125)

    figure = draw_comparison(runs, Choices())
    assert [text.get_text() for text in figure.legends[0].get_texts()] == runs.labels
    assert [line.get_xdata()[-1] for line in figure.axes[0].lines] == [2, 1]
    assert main("larmor", ["slow", "fast", "--fit", "0", "2"]) == 0
    assert "rate = -0.5: cmax has the growth rate -0.5" in capsys.readouterr().out
    assert Path("comparison.png").exists()
    for words, message in [
        (["slow", "./slow"], "slow is named twice"),
        (["slow", "absent"], "absent doesn't exist"),
        (["slow", "fast", "--movie"], "one run"),
        (["slow", "fast", "--series", "brms"], "slow: the series has no 'brms'"),
    ]:
        assert main("larmor", words) == 2
        assert message in capsys.readouterr().err


def test_runs_of_different_models_share_a_page(larmor):
    larmor("run", "growth.toml")
    larmor("run", "analysed.toml")
    runs = lm.open("growth", "analysed")
    assert runs.labels == ["growth", "analysed"]
    assert runs.series.urms.sel(run="growth").isnull().all()
    titles = [axes.get_title() for axes in draw_comparison(runs, Choices()).axes]
    assert titles == ["cmax", r"$u_\mathrm{rms}$", "Last kinetic spectrum"]
