"""larmor scan."""

import csv
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import larmor as lm
import pytest
from helpers import LARMOR, MPIEXEC, TIMEOUT, command, contents, environment, series, wait_for
from larmor.scan import main
from larmor.scan.curves import curves_of
from larmor.scan.figure import draw_figure
from larmor.scan.record import Scan
from larmor.scan.results import Choices, gather
from larmor.scan.values import read_lists

# An α² dynamo at k = 1 grows at the rate α − η, so it is critical at η = α, where Rm = 1/α.
MODEL = """import calculus;
param alpha = 0.25;
param eta = 1;
param runaway = 0;
field b;
ddt b = (alpha - eta) * b + runaway * b * b;
diagnostic brms = rms(b);
diagnostic Rm = max(1 / eta + 0 * b);
"""
CASE = """model = "alpha.ac"
grid = { cells = [8, 1, 1], order = 2 }
initial.b = 1
time = { dt = 0.0625, end = 8 }
output.series_every = 0.25
"""
TWO = "parameters.eta=0.1,0.5"


@pytest.fixture
def scan(capsys, monkeypatch):
    """In this process, which saves importing the libraries each time. Gives what was printed."""
    Path("alpha.ac").write_text(MODEL)
    Path("alpha.toml").write_text(CASE)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")

    def call(*words, status=0, case="alpha.toml", program=LARMOR, draws=False):
        with monkeypatch.context() as patch:
            if not draws:  # the figure takes longer than the runs
                patch.setattr("larmor.scan.report.write_figure", lambda *_: None)
            found = main(str(program), [case, *words])
        printed = "".join(capsys.readouterr())
        assert found == status, printed
        return printed

    return call


def table(folder="alpha_scan"):
    with Path(folder, "scan.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def column(name):
    return [row[name] for row in table()]


def script(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(f"#!/bin/bash\n{text}\n")
    Path(name).chmod(0o755)
    return Path(name).resolve()


def test_one_command_finds_the_critical_rm(scan, larmor):
    printed = larmor("scan", "alpha.toml", "parameters.eta=0.4,1/8,0.2", "--jobs=2").stdout
    eta, rm = re.search(r"zero at eta = (\S+).* critical Rm = (\S+)", printed).groups()
    assert (float(eta), float(rm)) == pytest.approx((0.25, 4), rel=1e-4)
    assert column("parameters.eta") == ["0.2", "0.4", "1/8"]
    assert [float(rate) for rate in column("growth_rate")] == pytest.approx([0.05, -0.15, 0.125])
    assert [float(rm) for rm in column("mean_Rm")] == pytest.approx([5, 2.5, 8])
    assert Path("alpha_scan/scan.png").exists()

    results = gather(Scan.load(Path("alpha_scan")), Path("alpha_scan"), Choices())
    panels = draw_figure(results, curves_of(results), "").axes
    marks = [
        line.get_xydata()[0] for one in panels for line in one.lines if "zero" in line.get_label()
    ]
    assert [list(mark) for mark in marks] == [pytest.approx([x, 0], rel=1e-4) for x in (0.25, 4)]
    assert lm.open("alpha_scan").labels == ["eta = 0.2", "eta = 0.4", "eta = 1/8"]


def test_combinations_get_a_crossing_each_and_text_stays_text(scan):
    printed = scan("parameters.alpha=-(0-0.2),max(0.3,0)", TWO, "--fit", "1", "5", draws=True)
    crossings = re.findall(r"With eta = (\S+), the growth rate of brms is (\w+)", printed)
    assert crossings == [("0.1", "positive"), ("0.5", "not")]
    assert column("parameters.alpha") == ["'-(0-0.2)"] * 2 + ["max(0.3,0)"] * 2
    rates = [float(rate) for rate in column("growth_rate")]
    assert rates == pytest.approx([0.1, -0.3, 0.2, -0.2], rel=1e-5)
    assert set(column("fit_end")) == {"5.0"}


def test_commas_in_brackets_and_quotes_don_t_split():
    lists = read_lists(["a=[1,2],[3,4]", "b={x=1,y=2}", 'c=\'p,q\',"r\\",s",f(1,g(2,3))'])
    assert lists == {
        "a": ["[1,2]", "[3,4]"],
        "b": ["{x=1,y=2}"],
        "c": ["'p,q'", '"r\\",s"', "f(1,g(2,3))"],
    }


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["parameters.eta=0.1"], "two or more values"),
        (["parameters.eta=0.1,", "0.2"], "a value is missing"),
        (["parameters.eta=0,05"], "decimals with a point"),
        (["parameters.eta=0.1,1e-1"], "1e-1 comes twice"),
        (["parameters.eta=max(1,2"], "lacks a closing )"),
        ([TWO, "parameters.eta=1"], "given twice"),
        ([TWO, "parameters={eta=1}"], "would replace the values of parameters.eta"),
        ([TWO, "seed"], "'seed' is not KEY=VALUE"),
        (["parameters.eta=0.1,nonsense"], "with eta = nonsense: "),
        (["parameters.etta=1,2"], "'etta'"),
        (["parameters.etta=1,2", "--slurm"], "'etta'"),
        ([TWO, "--fit", "3", "1"], "START of --fit"),
        ([TWO, "--minutes=5"], "needs --slurm"),
        ([TWO, "--slurm", "--ranks=6"], "don't fill whole nodes"),
        ([TWO, "--ranks=2", "--launcher=absent"], "can't find the launcher"),
        ([TWO, "-o", "."], "holds no scan"),
        ([TWO, "--collect"], "holds no scan"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(scan, words, message):
    before = sorted(Path().rglob("*"))
    assert message in scan(*words, status=2)
    assert sorted(Path().rglob("*")) == before


def test_a_second_scan_adds_and_extends_but_never_mixes(scan, larmor):
    scan(TWO, "seed=3")
    first = contents("alpha_scan/eta=0.1")
    Path("alpha.toml").write_text("# A comment changes nothing.\n" + CASE)
    assert "1 of 2 runs" in scan("seed=3", "parameters.eta=1e-1,0.3")
    assert column("parameters.eta") == ["0.1", "0.3", "0.5"]
    assert contents("alpha_scan/eta=0.1") == first

    before = contents("alpha_scan")
    for words, message in [
        ([TWO, "seed=4"], "given seed=3, and this command has seed=4"),
        ([TWO], "has no seed"),
        ([TWO, "seed=3", "parameters.alpha=1,2"], "doesn't vary parameters.alpha"),
        (["seed=3,4"], "varies parameters.eta"),
        ([TWO, "seed=3", "time.end=4"], "has time.end=4"),
    ]:
        assert message in scan(*words, status=2)
    for name, text in [("alpha.toml", CASE), ("alpha.ac", MODEL)]:
        Path(name).write_text(text.replace("0.25", "0.5"))
        assert re.search("its case had|alpha.ac has changed", scan(TWO, "seed=3", status=2))
        Path(name).write_text(text)
    assert contents("alpha_scan") == before

    scan(TWO, "seed=3", "time.end=10")
    assert column("t") == ["10.0", "8.0", "10.0"]
    assert column("state") == ["finished", "unfinished", "finished"]
    larmor("run", "alpha.toml", "-o", "alpha_scan/eta=0.3", "--overwrite")
    assert "run outside the scan" in scan(case="alpha_scan", status=2)
    scan("--collect", case="alpha_scan", status=1)
    assert (table()[1]["state"], table()[1]["growth_rate"]) == ("altered", "")


def test_a_failed_member_is_reported_and_the_rest_run(scan):
    words = ["parameters.runaway=50,0,1e-9"]
    dying = script("dying", f'[[ $1 = run && $* = *1e-9* ]] && kill -9 $$\nexec "{LARMOR}" "$@"')
    printed = scan(*words, status=1, program=dying, draws=True)
    assert column("state") == ["finished", "failed", "diverged"]
    assert "runaway = 1e-9, failed: it was killed" in printed
    assert table()[2]["message"] and not table()[2]["mean_brms"]
    assert "1 of 3 runs" in scan(*words, status=3)
    assert column("state") == ["finished", "finished", "diverged"]


def test_ranks_go_through_the_launcher(scan):
    # That split is refused on any other number of ranks.
    scan(TWO, "parallel.ranks=[2,1,1]", "--ranks=2", f"--launcher={shlex.quote(MPIEXEC)}")
    assert column("state") == ["finished"] * 2


def test_an_interrupted_or_paused_scan_goes_on_from_its_checkpoints(scan):
    words = ["parameters.eta=0.25,1/4", "time.end=1e9"]
    job = subprocess.Popen(command(["scan", "alpha.toml", *words]), env=environment())
    try:
        wait_for(lambda: job.poll() is not None or Path("alpha_scan/eta=0.25/series.csv").exists())
        assert "in use by another scan" in scan(*words, status=2)
    finally:
        job.send_signal(signal.SIGINT)
        assert job.wait(TIMEOUT) == 4
    assert not Path("alpha_scan/eta=1_4/series.csv").exists()
    stopped = series("alpha_scan/eta=0.25")["step"][-1]

    scan(*words, "time.walltime=0.001", status=75)
    assert column("state") == ["paused", "paused"]
    assert f"at step {stopped:.0f}," in Path("alpha_scan/eta=0.25/member.log").read_text()


def test_a_slurm_array_runs_each_member_and_requeues_a_paused_one(scan):
    scan(TWO, "--slurm", "--ranks=8", "--jobs=1", "--minutes=10", "-o", "on gpus")
    text = Path("on gpus/jobs/array.sh").read_text()
    for option in ("array=0-1%1", "nodes=2", "gpus-per-node=4", "time=10", "signal=USR1@120"):
        assert f"#SBATCH --{option}\n" in text
    assert "parallel.device=cuda" in text

    scan(TWO, "--slurm", "--gpus-per-node=0")
    assert "gpu" not in Path("alpha_scan/jobs/array.sh").read_text()
    called = Path("called").resolve()
    script("bin/scontrol", f'echo "scontrol $*" >> "{called}"')
    srun = 'while [[ $1 = --* ]]; do shift; done\n[[ $SLURM_JOB_ID = 41 ]] && exit 75\nexec "$@"'
    script("bin/srun", srun)
    tasks = f"""echo "sbatch $*" >> "{called}"
        for job in 41:0 42:1 43:0; do
            SLURM_JOB_ID=${{job%:*}} SLURM_ARRAY_TASK_ID=${{job#*:}} "${{@: -1}}"
            echo "status $?" >> "{called}"
        done"""
    folder = script("bin/sbatch", tasks).parent
    env = environment({"PATH": f"{folder}:{os.environ['PATH']}"})
    subprocess.run(["alpha_scan/submit.sh", "--account=a"], env=env, check=True, timeout=TIMEOUT)
    assert called.read_text().splitlines() == [
        "sbatch --account=a jobs/array.sh",
        "scontrol requeue 41",
        *(f"status {status}" for status in (75, 0, 0)),
    ]
    assert [float(rate) for rate in column("growth_rate")] == pytest.approx([0.15, -0.25], 1e-5)


def test_a_saturated_field_gives_no_threshold(scan):
    # b stays at (α − η) / |runaway| = 1, or creeps towards a level just below.
    energies = ["diagnostics.emag=mean(b*b)", "diagnostics.ekin=max(1+0*b)"]
    printed = scan("parameters.eta=0.149,0.151", "parameters.runaway=-0.1", *energies)
    assert "saturated" in printed and "zero" not in printed
