"""A test on several ranks fails when any one of them does."""

import os
import subprocess


def test_a_failure_on_rank_one_fails_the_job():
    program = f"{os.environ['LARMOR_BIN_DIR']}/test_support"
    options = ["--gtest_also_run_disabled_tests", "--gtest_filter=*FailsOnRankOne"]
    command = [os.environ["MPIEXEC"], "-n", "2", program, *options]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    assert "FailsOnRankOne on rank 1" in result.stderr
