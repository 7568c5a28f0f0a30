import math
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import DATA, TIMEOUT, assert_same_run, command, environment, on_doubles, wait_for

# Compiling kernels is most of these tests' time, and -O1 gives the same bits a third sooner.
# These files keep the flags that users get, and so does every test outside this folder.
FULLY_OPTIMIZED = {"accuracy", "dynamo", "kernel_cache", "known_answers", "layouts"}


@pytest.fixture(autouse=True)
def compiler_flags(request, monkeypatch):
    if request.path.stem.removeprefix("test_") not in FULLY_OPTIMIZED:
        monkeypatch.setenv("LARMOR_CXXFLAGS", os.environ.get("LARMOR_CXXFLAGS", "-O1"))


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """Each test works in a folder of its own, with the small models and cases at hand."""
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def larmor():
    """Runs the program to its end, and checks the exit status."""

    def call(*words, ranks=1, status=0, env=None, **options):
        result = subprocess.run(
            command(words, ranks),
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            env=environment(env),
            **options,
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return call


@pytest.fixture
def refused(larmor):
    """Checks that the input is refused and that nothing is written. Gives the message."""

    def call(*words, **options):
        before = sorted(Path().iterdir())
        result = larmor(*words, status=2, **options)
        assert sorted(Path().iterdir()) == before
        return result.stderr

    return call


@pytest.fixture
def same_bits(larmor):
    """Checks that a run split in these parts repeats the one in the folder `one`."""

    def check(words, parts, *more, seed=None, direct=False):
        env = None if seed is None else on_doubles(seed, direct)
        more += (f"parallel.ranks={list(parts)}", f"parallel.device={'cuda' if env else 'cpu'}")
        larmor(*words, *more, "-o", "other", "--overwrite", ranks=math.prod(parts), env=env)
        assert_same_run("one", "other")

    return check


@pytest.fixture
def running():
    """Starts a run of flow.toml that goes on until it is stopped, and waits for its first steps."""
    jobs = []

    def start(*words, ranks=1):
        words = ["run", "flow.toml", "time.steps=1000000000", *words]
        job = subprocess.Popen(
            command(words, ranks),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=environment(),
        )
        jobs.append(job)

        def stepping():
            assert job.poll() is None, job.stdout.read()
            return Path("flow/series.csv").exists() and Path("flow/series.csv").stat().st_size > 200

        wait_for(stepping)
        return job

    yield start
    for job in jobs:
        if job.poll() is None:
            job.terminate()
            job.communicate(timeout=TIMEOUT)
