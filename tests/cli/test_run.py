"""What a run writes, and when."""

import os
import pty
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    TIMEOUT,
    assert_same_fields,
    assert_same_run,
    attribute,
    command,
    contents,
    environment,
    fields,
    series,
    snapshots,
)


def test_the_series_has_the_first_step_the_scheduled_ones_and_the_last(larmor):
    larmor("run", "growth.toml", "output.series_every=0.7", "time.end=2.05")
    rows = series("growth")
    assert list(rows) == ["step", "t", "dt", "cmax"]
    assert list(rows["t"]) == [0, 0.75, 1.5, 2.05]
    assert list(rows["step"]) == [0, 6, 12, 17]
    assert rows["cmax"] == pytest.approx(np.exp(-rows["t"]), rel=3e-4)
    assert attribute("growth/checkpoint.h5", "time") == 2.05


def test_the_first_of_end_and_steps_wins(larmor):
    larmor("run", "growth.toml", "time.steps=3", "-o", "steps")
    larmor("run", "growth.toml", "time.steps=0", "-o", "none")
    larmor("run", "growth.toml", "time.steps=99", "time.dt=0.1", "time.end=0.7", "-o", "end")
    assert list(series("steps")["step"]) == [0, 3]
    assert list(series("none")["step"]) == [0]
    assert list(series("end")["step"]) == [0, 7]


def test_the_step_lags_the_limit_by_one(larmor):
    larmor("run", "flow.toml", "output.series_every=1e-9", "output.snapshot_every=1e-9")
    rows = series("flow")
    limits = []
    for path in snapshots("flow"):
        u = fields(path)
        rate = (12 * abs(u["ux"]) + 8 * abs(u["uy"]) + 6 * abs(u["uz"])) / (2 * np.pi)
        limits.append(0.9 / (5 + rate.max()))
    assert rows["dt"] == pytest.approx(limits[:1] + limits[:-1], rel=1e-14)
    assert np.diff(rows["t"]) == pytest.approx(rows["dt"][:-1], rel=1e-12)


def test_dt_max_caps_the_step(larmor):
    larmor("run", "flow.toml", "time.dt_max=0.03125")
    assert series("flow")["t"][-1] == 20 * 0.03125


def test_output_never_changes_the_solution(larmor):
    larmor("run", "flow.toml")
    busy = ["series_every=0.01", "snapshot_every=0.3", "checkpoint_every=0.7", "timeline=true"]
    larmor("run", "flow.toml", *(f"output.{setting}" for setting in busy), "-o", "busy")
    assert_same_fields("flow", "busy")
    assert "traceEvents" in Path("busy/timeline.json").read_text()


def test_snapshots_hold_named_expressions(larmor):
    larmor(
        "run",
        "growth.toml",
        "output.snapshot_every=1",
        "output.snapshot_fields={ twice = '2 * c' }",
        "output.snapshot_precision=single",
    )
    assert [attribute(path, "time") for path in snapshots("growth")] == [0, 1, 2]
    last = fields(snapshots("growth")[-1])
    assert list(last) == ["twice"]
    assert np.array_equal(last["twice"], np.float32(2 * fields("growth")["c"]))
    assert "000002.h5" in Path("growth/snapshots.xdmf").read_text()


def test_time_advances_in_single_precision_far_from_zero(larmor):
    late = ["grid.precision=single", "initial.time=1e5", "time.dt=1e-3", "time.end=100000.01"]
    larmor("run", "growth.toml", *late, "output.series_every=1e-4")
    assert np.diff(series("growth")["t"]) == pytest.approx([1e-3] * 10, rel=1e-6)


def test_a_model_of_next_rules_steps_by_one(larmor):
    Path("shift.ac").write_text("field c;\nnext c = c[-1, 0, 0];\n")
    Path("shift.toml").write_text(
        "model = 'shift.ac'\ngrid.cells = [8, 1, 1]\ninitial.c = 'x < dx ? 1 : 0'\ntime.end = 3\n"
    )
    larmor("run", "shift.toml")
    assert list(fields("shift")["c"].ravel()) == [0, 0, 0, 1, 0, 0, 0, 0]
    assert list(series("shift")["step"]) == [0, 3]


def test_stop_when_finishes_at_a_row_and_stays_finished(larmor):
    words = ["run", "growth.toml", "output.series_every=0.5", "time.stop_when=cmax < 0.3"]
    assert "time.stop_when" in larmor(*words).stdout
    assert series("growth")["t"][-1] == 1.5
    before = contents("growth")
    assert "already finished" in larmor(*words, "--resume").stdout
    assert contents("growth") == before


def test_a_diagnostic_of_the_case_joins_or_replaces_the_models(larmor):
    larmor("run", "growth.toml", "diagnostics.total=sum(c)", "diagnostics.cmax=2 * max(c)")
    first = {name: column[0] for name, column in series("growth").items()}
    assert first == {"step": 0, "t": 0, "dt": 0.125, "cmax": 2, "total": 8}


def test_the_folder_is_enough_to_repeat_the_run(larmor):
    Path("models").mkdir()
    Path("models/flow.ac").write_text('import "../flow.ac";\n')
    larmor("run", "flow.toml", "model=models/flow.ac", "seed=5")
    shutil.move("flow", "moved")
    shutil.rmtree("models")
    Path("flow.ac").unlink()
    larmor("run", "moved/case.toml", "-o", "again")
    assert_same_run("moved", "again")
    log = Path("moved/run.log").read_text()
    assert "32 wave vectors" in log
    assert "nu = 0.2" in log


def test_a_used_folder_is_refused_and_overwrite_spares_other_files(larmor):
    larmor("run", "growth.toml", "output.snapshot_every=0.5", "output.checkpoint_every=1")
    Path("growth/notes.txt").write_text("mine")
    before = contents("growth")
    assert "--resume" in larmor("run", "growth.toml", status=2).stderr
    larmor("run", "growth.toml", "--overwrite", "parameters.rat=1", status=2)
    Path("link.h5").symlink_to("growth/snapshots/000001.h5")
    for own_input in ["initial.file=growth/checkpoint.h5", "initial.file=link.h5"]:
        result = larmor("run", "growth.toml", "--overwrite", own_input, status=2)
        assert "would delete" in result.stderr
    assert contents("growth") == before

    larmor("run", "growth.toml", "--overwrite", "time.steps=1")
    assert list(series("growth")["step"]) == [0, 1]
    assert not snapshots("growth")
    assert not Path("growth/checkpoint.previous.h5").exists()
    assert Path("growth/notes.txt").read_text() == "mine"


def test_mod_of_a_field_has_the_sign_of_the_divisor(larmor):
    multiples = "initial.c=floor(x / dx + 1) / 2"
    larmor("run", "growth.toml", multiples, "time.steps=0", "diagnostics.low=min(mod(c, 0.1))")
    assert series("growth")["low"][0] >= 0


def test_any_snapshot_shows_that_a_folder_is_used(refused):
    Path("growth/snapshots").mkdir(parents=True)
    Path("growth/snapshots/000007.h5").write_text("kept")
    assert "000007.h5" in refused("run", "growth.toml")


def test_an_interrupt_during_the_start_calls_off_an_overwrite(larmor):
    larmor("run", "growth.toml")
    before = contents("growth")
    compiler = Path("interrupting-c++").resolve()
    compiler.write_text('#!/bin/sh\nkill -INT $PPID\nexec c++ "$@"\n')
    compiler.chmod(0o755)
    env = {"LARMOR_CXX": str(compiler), "LARMOR_CACHE_DIR": "empty-cache"}
    result = larmor("run", "growth.toml", "parallel.device=cpu", "--overwrite", status=4, env=env)
    assert "Nothing was changed" in result.stdout
    assert contents("growth") == before


def test_inputs_copied_from_another_run_are_the_users(larmor):
    larmor("run", "growth.toml")
    shutil.copytree("growth/model_source", "next/model_source")
    Path("next/model_source/mine.ac").write_text("field d;")
    edited = Path("growth/case.toml").read_text() + "# why this run\n"
    Path("next/case.toml").write_text(edited)
    larmor("run", "next/case.toml", "time.steps=1", "-o", "next")
    assert Path("next/model_source/mine.ac").exists()
    larmor("run", "next/case.toml", "time.steps=2", "-o", "next", "--resume")
    assert Path("next/case.toml").read_text() == edited
    assert "steps = 2" in Path("next/case.used.toml").read_text()


def test_a_run_beside_the_users_own_case_leaves_it_alone(larmor):
    shutil.copy("growth.toml", "case.toml")
    larmor("run", "case.toml", "time.steps=1", "-o", ".")
    assert Path("case.toml").read_text() == Path("growth.toml").read_text()
    assert "steps = 1" in Path("case.used.toml").read_text()


def test_progress_is_a_few_plain_lines_from_one_rank(larmor):
    output = larmor("run", "flow.toml", "time.steps=300", ranks=2).stdout
    lines = [line for line in output.splitlines() if line.startswith("step ")]
    assert 15 <= len(lines) <= 22
    assert all(word in lines[5] for word in ["urms", "steps/s", "left"])
    assert "\033" not in output
    assert output.count("Finished") == 1


def test_progress_on_a_terminal_is_one_line():
    reader, writer = pty.openpty()
    words = command(["run", "flow.toml", "time.steps=300"])
    subprocess.run(words, stdout=writer, check=True, timeout=TIMEOUT, env=environment())
    output = ""
    while "Finished" not in output:
        output += os.read(reader, 65536).decode()
    os.close(reader)
    os.close(writer)
    (line,) = [line for line in output.split("\n") if "urms" in line]
    assert line.count("\r\033[K") >= 2
