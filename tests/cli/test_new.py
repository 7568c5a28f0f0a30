"""`larmor new`."""

from pathlib import Path

from helpers import ROOT

CASES = sorted(ROOT.glob("config/*.toml"))


def settings(text):
    return [line for line in text.splitlines() if not line.startswith("#")]


def test_every_case_is_listed_with_its_first_sentence(larmor):
    lines = larmor("new").stdout.split("\n\n")[0].splitlines()
    summaries = dict(line.split(maxsplit=1) for line in lines)
    assert summaries.keys() == {case.stem for case in CASES}
    assert summaries["benchmark"].endswith("with no forcing or output")


def test_every_copy_is_valid_away_from_the_checkout(larmor):
    for case in CASES:
        larmor("new", case.stem)
        text = Path(case.name).read_text()
        assert settings(text) == settings(case.read_text())
        assert f"config/{case.name}" not in text
        larmor("plan", case.name, "--nodes=1", "--devices-per-node=1")


def test_the_copy_goes_where_it_is_told(larmor):
    larmor("new", "dynamo.toml", "-o", "study/first.toml")
    assert "larmor run first.toml" in Path("study/first.toml").read_text()
    larmor("new", "roberts", "-o", "study", ranks=2)
    assert sorted(path.name for path in Path("study").iterdir()) == ["first.toml", "roberts.toml"]


def test_nothing_is_overwritten_and_a_wrong_name_is_explained(refused):
    Path("dynamo.toml").write_text("mine")
    assert "exists already" in refused("new", "dynamo")
    assert Path("dynamo.toml").read_text() == "mine"
    assert "did you mean 'roberts'" in refused("new", "robers")
    assert "lists them" in refused("new", "xyzzy")
