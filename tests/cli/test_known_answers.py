"""The quick forms of the checks that scripts/validate runs in full."""

import sys

import pytest
from helpers import LARMOR, ROOT

sys.path.insert(0, str(ROOT / "scripts"))
from validation import CHECKS
from validation.runs import Runner, Unavailable

# The helical dynamo and the walls have tests of their own, and the turbulent runs, the circular
# wave and the field loop take minutes.
QUICK = [
    "pencil_code",
    "roberts",
    "alfven_wave",
    "sound_wave",
    "convection",
    "varying_eta",
    "conservation",
    "ou_forcing",
    "shearing_wave",
    "mri",
    "alpha_shear",
    "roberts_test_fields",
    "shell_decay",
    "shell_viscosity",
    "shell_sound",
    "taylor_couette",
    "solar_dynamo",
    "across_poles",
    "shell_convection",
    "shell_dynamo",
    "jeans",
    "sheet",
    "incompressible_wave",
    "taylor_green",
    "rayleigh_benard",
    "settling",
    "back_reaction",
    "ryu_jones_2a",
    "ryu_jones_4a",
    "brio_wu",
    "linear_wave",
    "orszag_tang",
    "rotor",
    "blast",
]


@pytest.mark.parametrize("name", QUICK)
def test_known_answer(name, tmp_path):
    try:
        rows = CHECKS[name](Runner(LARMOR, tmp_path, quick=True)).rows
    except Unavailable as reason:
        pytest.skip(str(reason))
    assert rows
    assert [str(row) for row in rows if not row.passed] == []


def test_the_page_shows_every_check_passing():
    page = (ROOT / "docs/validation.md").read_text(encoding="utf-8")
    for name in CHECKS:
        rows = [line for line in page.splitlines() if line.startswith(f"| `{name}` |")]
        assert rows and all(row.endswith("| ok |") for row in rows), name
