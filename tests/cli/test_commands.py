"""check, bench, verify and doctor."""

import json
import re
from pathlib import Path

import pytest
from helpers import ROOT

SMALL = ["grid.cells=16", "grid.order=6"]

# The tutorial's cases need its models, and test_manual.py runs them.
PAGES_WITH_CASES = [
    page
    for page in sorted(ROOT.glob("docs/*.md"))
    if b"```toml" in page.read_bytes() and page.name != "tutorial.md"
]


def test_help_and_version(larmor):
    assert re.fullmatch(r"larmor \d+\.\d+\.\d+\n", larmor("--version", ranks=2).stdout)
    overview = larmor("--help").stdout
    assert all(name in overview for name in ["run", "check", "bench", "verify", "doctor", "75"])
    assert "--resume" in larmor("run", "--help").stdout


def test_check_prints_the_plan_and_writes_nothing(larmor):
    before = sorted(Path().iterdir())
    plan = larmor("check", "flow.toml", "parallel.ranks=[1,1,2]", ranks=2).stdout
    for text in ["ux uy uz", "12 x 8 x 6 cells", "2 as 1 x 1 x 2", "memory", "kernels", "valid"]:
        assert plan.count(text) == 1
    assert sorted(Path().iterdir()) == before


@pytest.mark.parametrize("case", sorted(ROOT.glob("config/*.toml")), ids=lambda path: path.name)
def test_every_shipped_case_is_valid(larmor, case):
    assert (
        "model_efficiency"
        in larmor("plan", case, "--nodes=1", "--devices-per-node=1", "--json").stdout
    )


@pytest.mark.parametrize("page", PAGES_WITH_CASES, ids=lambda path: path.name)
def test_every_documented_case_is_valid(larmor, page):
    """An example without a model is a part of an MHD case."""
    for name in ("strat.dat", "cooling.dat"):
        Path(name).write_text("z T rho\n-9 1 1\n9 2 2\n")
    for text in re.findall(r"```toml\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        model = "" if re.search("^model =", text, re.MULTILINE) else "model = 'mhd'\n"
        Path("example.toml").write_text(model + text, encoding="utf-8")
        larmor("plan", "example.toml", "--nodes=1", "--devices-per-node=1")


def test_bench_of_a_case_includes_its_diagnostics_and_writes_nothing(larmor):
    before = sorted(Path().iterdir())
    result = json.loads(larmor("bench", "flow.toml", "--steps=30", "--json", ranks=2).stdout)
    assert result["device_ns_per_cell_step"] == 2 * result["ns_per_cell_step"]
    assert 0 < result["diagnostics_ns_per_cell_step"] < result["ns_per_cell_step"]
    assert (result["steps"], result["cells"]) == (30, [12, 8, 6])
    assert sorted(Path().iterdir()) == before


def test_the_standard_bench_reports_the_median(larmor):
    result = json.loads(larmor("bench", *SMALL, "--steps=5", "--json").stdout)
    percentiles = list(result["percentiles"].values())
    assert percentiles == sorted(percentiles)
    assert result["ns_per_cell_step"] == result["percentiles"]["50"] > 0
    assert "ns per cell per step" in larmor("bench", *SMALL, "--steps=1").stdout


def test_verify_passes_at_the_spacing_of_a_large_grid(larmor):
    as_at_256 = ["grid.cells=16", "grid.size=2 * pi / 16", "grid.order=6", "grid.precision=double"]
    assert "Passed" in larmor("verify", *as_at_256).stdout


def test_verify_passes_alike_on_any_ranks(larmor):
    one = json.loads(larmor("verify", *SMALL, "--json").stdout)
    assert one["passed"] is True
    assert 0 < one["ulps"] <= 2
    assert [result["precision"] for result in one["results"]] == ["double", "single"]
    assert len(one["results"][0]["fields"]) == 8
    many = larmor("verify", *SMALL, "grid.precision=double", "--json", ranks=16).stdout
    assert json.loads(many)["results"] == one["results"][:1]


def test_a_planted_wrong_coefficient_fails_verify(larmor):
    model = (ROOT / "dsl_samples/mhd.ac").read_text()
    assert "grad_div(u) / 3" in model
    Path("wrong.ac").write_text(model.replace("grad_div(u) / 3", "grad_div(u) / 3.000001"))
    words = ["verify", *SMALL, "grid.precision=double", "model=wrong.ac"]
    result = larmor(*words, "--json", status=1)
    assert json.loads(result.stdout)["passed"] is False
    assert "verification failed" in result.stderr
    failed = [
        line.split()[0] for line in larmor(*words, status=1).stdout.splitlines() if "FAILED" in line
    ]
    assert failed == ["ux", "uy", "uz"]


def test_doctor_tries_a_run(larmor):
    report = larmor("doctor").stdout
    for subject in ["CPU", r"C\+\+ compiler", "MPI", "HDF5", "kernel cache", "trial run"]:
        assert re.search(rf"^ok +{subject} ", report, re.MULTILINE), report
    assert "NVRTC" in report
