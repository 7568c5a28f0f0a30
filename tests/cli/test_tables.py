"""table(), and initial states given as T or rho."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_same_fields, fields, particles, series, write_case

RUN = ["run", "case.toml"]
KNOTS, VALUES = [-0.25, 0.125, 0.5, 1.5], [1.5, -0.002, 12.25, 3.0]
CLEAN = "".join(f"{knot} {value}\n" for knot, value in zip(KNOTS, VALUES, strict=True))
CENTRES = (np.arange(8) + 0.5) / 8
PROFILE = """
    grid = { cells = [4, 1, 8], size = 1, origin = 0 }
    initial.c = 'table("t.dat", z, 2)'
    time = { dt = 0.25, steps = 0 }
"""

AS_SAVED = {
    "commas": CLEAN.replace(" ", ", "),
    "tabs": CLEAN.replace(" ", "\t\t"),
    "spreadsheet": "\ufeffz,c,\r\n,,\r\n" + CLEAN.replace(" ", ",").replace("\n", ",\r\n") + ",,",
    "semicolons": "sep=;\nz;c\n" + CLEAN.replace(" ", ";").replace(".", ","),
    "decimal commas": CLEAN.replace(" ", "\t").replace(".", ","),
    "quoted": "".join(f'"{row}"\n'.replace(" ", '","') for row in CLEAN.splitlines()),
    "titled": "A model of 2020, version 3\n\nz [Mm]\tc\n----  ---\n" + CLEAN + "\n\n",
    "comments": "# z c\n% made by hand\n" + CLEAN.replace("\n", " ! a row\n// 1 2\n"),
    "fortran": " 4\n -2.5D-1  1.5d0\n 1.25E-01 -2.0-003\n +.5 1.225D+01\n 1.5 3.\n",
    "falling": "".join(reversed(CLEAN.splitlines(keepends=True))),
    "typeset": CLEAN.replace("-", "−").replace(" ", "\u00a0"),
    "labelled": CLEAN.replace("\n", " core\n"),
    "notes": "z,c,note\n"
    + CLEAN.replace(" ", ",").replace("\n", ",\n").replace(",\n", ",1st zone\n", 1),
    "words": "z 3He a b c\n" + CLEAN.replace("\n", " x y z\n"),
    "numbered": "1 2\nz c\n" + CLEAN,
}


@pytest.fixture
def profile():
    write_case("field c; next c = c;", PROFILE)
    Path("t.dat").write_text(CLEAN)


def test_a_table_reads_as_people_save_it(larmor, profile):
    larmor(*RUN, "-o", "clean")
    assert fields("clean")["c"][:, 0, 0] == pytest.approx(np.interp(CENTRES, KNOTS, VALUES), 1e-14)
    saved = {name: text.encode() for name, text in AS_SAVED.items()}
    for name, text in (saved | {"utf-16": CLEAN.encode("utf-16")}).items():
        Path("t.dat").write_bytes(text)
        larmor(*RUN, "-o", name)
        assert_same_fields("clean", name)


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("0 1\n0.5 2\n0.4 3\n1 4\n", ":3:", "turns back"),
        ("0 1\n0.5 2\n0.5 3\n1 4\n", ":3:", "repeats"),
        ("0 1 5\n0.5 2\n1 4 5\n", ":2:", "2 columns"),
        ("0,1,5\n0.5,,5\n1,4,5\n", ":2:", "column 2 is empty"),
        ("0 1\n0.5 2.o\n1 4\n", ":2:", "'2.o'"),
        ("0 1\n0.5 nan\n1 4\n", ":2:", "'nan'"),
        ("O.0 1\n0.01 2\n1 4\n", ":1:", "'O.0'"),
        ("0;1,500\n1;2,500\n", ":1:", "thousands"),
        ("0 1\n0.5 2\nz c\n1 4\n", ":3:", "no row of numbers"),
        (",z,c\n0,0,1\n1,5,2\n", ":1:", "no heading"),
        (" z c\n0 0.0 1.0\n1 5.0 2.0\n", ":1:", "no heading"),
        ("0,1\n0.3,13.0\n0.4,14.0\n1.0,20.0\n", ":1:", "count the columns"),
        ("z\tflag\tc\n0\t\t1\n1\t\t2\n", ":2:", "column 2 is empty"),
        ("0\t\t1\n1\t2\t\n", ":1:", "column 2 is empty"),
        ("0\t1\n1\t3 000\n", ":2:", "thousands"),
        ("z c\n0 1\n", "", "two rows"),
        ("0\n1\n", ":1:", "two columns"),
        ("# z c\n0 1\n0.9 2\n", "", "0.9375, but the first column of t.dat goes from 0 (line 2)"),
    ],
)
def test_a_doubtful_table_is_refused_at_its_line(refused, profile, text, place, cause):
    Path("t.dat").write_text(text)
    message = refused(*RUN)
    assert "t.dat" + place in message
    assert cause in message


def test_a_column_has_a_number_or_a_heading(larmor, refused, profile):
    Path("t.dat").write_text("# z  a  b\n#-1 1 0\n0 1 2\n1 1 4\n")
    larmor(*RUN, "initial.c=table('t.dat', z, 'b')")
    assert fields("case")["c"][:, 0, 0] == pytest.approx(2 + 2 * CENTRES)
    other = [*RUN, "-o", "other"]
    assert "headings are z, a, b" in refused(*other, "initial.c=table('t.dat', z, 'c')")
    assert "1 to 3" in refused(*other, "initial.c=table('t.dat', z, 4)")
    assert "none.dat" in refused(*other, "initial.c=table('none.dat', z, 2)")
    assert "only table()" in refused(*other, "initial.c=sin('t.dat')")


def test_only_the_chosen_side_of_a_condition_must_be_in_range(larmor, profile):
    larmor(*RUN, "initial.c=z < 0.5 ? table('t.dat', 3 * z, 2) : 7")
    expected = np.where(CENTRES < 0.5, np.interp(3 * CENTRES, KNOTS, VALUES), 7)
    assert fields("case")["c"][:, 0, 0] == pytest.approx(expected)


EVERYWHERE = """
    field c, d, e;
    fn f(value) = table("t.dat", value, 2);
    boundary c = 2 * f(x + t) - mirror(c);
    next d = f(c) + f(t) + f(x * z);
    next e = c[0, 0, 1] + ddz(table("line.dat", z, 2));
    particles dots;
    field dots.seen;
    next dots.seen = f(dots.id / 10);
"""


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_table_takes_fields_times_and_particles(larmor, same_bits, profile, precision):
    write_case(
        EVERYWHERE,
        PROFILE + "particles.count = 9\nboundary.z = { d = 'symmetric', e = 'symmetric' }",
    )
    Path("line.dat").write_text("0 0\n1 3\n")
    run = [*RUN, "initial.c=z", "time.steps=2", f"grid.precision={precision}"]
    larmor(*run, "-o", "one")

    def f(value):
        return np.interp(value, KNOTS, VALUES)

    z, x = np.meshgrid(CENTRES, (np.arange(4) + 0.5) / 4, indexing="ij")
    above = np.vstack([z[1:], 2 * f(x[:1] + 0.25) - z[-1:]])
    tolerance = 1e-13 if precision == "double" else 2e-5
    assert np.abs(fields("one")["d"][:, 0] - f(z) - f(0.25) - f(x * z)).max() < tolerance
    assert np.abs(fields("one")["e"][:, 0] - above - 3).max() < tolerance
    assert particles("one")["dots/seen"] == pytest.approx(f(np.arange(9) / 10), 1e-13)
    if precision == "double":
        same_bits(run, (2, 1, 1), seed=1)


@pytest.mark.parametrize("argument", ["t", "c"])
def test_a_run_that_leaves_the_table_stops(larmor, profile, argument):
    write_case(f'field c, d; ddt c = 1; ddt d = table("t.dat", {argument}, 2);', PROFILE)
    larmor(*RUN, "initial.c=0", "time.steps=6", "-o", "within")
    stopped = larmor(*RUN, "initial.c=0", "time.steps=9", status=3)
    assert "model.ac:2" in stopped.stderr
    assert "to 1.5 (line 4)" in stopped.stderr


def test_a_run_keeps_its_tables(larmor, profile):
    Path("source/other").mkdir(parents=True)
    write_case(
        'field c; param k = 0; ddt c = k + table("other/t.dat", z, 2); diagnostic s = mean(c);',
        PROFILE + "parameters.k = 'table(\"t.dat\", x, 2)'",
    )
    Path("source/other/t.dat").write_text("0 1\n1 2\n")
    for name in ("case.toml", "model.ac", "t.dat"):
        shutil.move(name, "source")
    larmor("run", "source/case.toml", "time.steps=4", "-o", "whole")
    larmor("run", "source/case.toml", "time.steps=2", "-o", "first")
    shutil.rmtree("source")
    shutil.move("first", "moved")
    for steps in (3, 4):
        resumed = larmor("run", "moved/case.toml", f"time.steps={steps}", "--resume")
        assert resumed.stdout.count("changed") == 1
        assert not resumed.stderr
    assert_same_fields("whole", "moved")
    assert series("whole")["s"][-1] > series("whole")["s"][0]


GAS = """
model = "mhd"
grid = { cells = [1, 1, 8], size = 1, origin = 0 }
parameters = { magnetic = false, nu = 0.01, cs0 = 0.7, rho0 = 2, cp = 2.5, gamma = 1.4 }
time.steps = 0
"""


def density_and_temperature(folder):
    lnrho, entropy = (fields(folder)[name][:, 0, 0] for name in ("lnrho", "ss"))
    sound_speed2 = 0.49 * np.exp(1.4 * entropy / 2.5) * (np.exp(lnrho) / 2) ** 0.4
    return np.array([np.exp(lnrho), sound_speed2 / (0.4 * 2.5)])


def test_a_gas_can_be_given_by_density_and_temperature(larmor, refused):
    Path("case.toml").write_text(GAS)
    larmor(*RUN, "initial.T=1 + z", "initial.rho=3 / T", "-o", "first")
    expected = np.array([3 / (1 + CENTRES), 1 + CENTRES])
    assert density_and_temperature("first") == pytest.approx(expected, 1e-14)

    larmor(*RUN, "initial.file=first/checkpoint.h5", "initial.T=2 * T", "initial.rho=5 * rho")
    assert density_and_temperature("case") == pytest.approx(expected * [[5], [2]], 1e-14)

    other = [*RUN, "-o", "other"]
    assert "by 'rho' and by 'lnrho'" in refused(*other, "initial.rho=1", "initial.lnrho=0")
    assert "use lnrho" in refused(*other, "initial.rho={rms=0.1,shell=[6,7]}")
    assert "'T'" in refused(*other, "initial.T=1", "parameters.entropy=false")
