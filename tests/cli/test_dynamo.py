"""The demo: the expected figures are the Pencil Code's."""

import numpy as np
import pytest
from helpers import ROOT, series


def test_the_helical_dynamo_grows_at_the_known_rate(larmor):
    output = larmor("run", ROOT / "config/dynamo.toml").stdout
    assert "98 wave vectors, mean |k| 3.13416" in output
    assert output.count("brms") > 15
    rows = series("dynamo")
    assert len(rows["t"]) == 201
    kinematic = rows["t"] >= 50
    rate = np.polyfit(rows["t"][kinematic], np.log(rows["brms"][kinematic]), 1)[0]
    assert rate == pytest.approx(0.035, rel=0.25)
    assert rows["urms"][kinematic].mean() == pytest.approx(0.255, rel=0.1)
    assert rows["oum"][kinematic].min() > 0
