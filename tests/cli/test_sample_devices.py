"""The shipped models on several ranks, on the CUDA doubles and under the real NVRTC."""

import re
import runpy
import subprocess
from pathlib import Path

import pytest
from helpers import LARMOR, ROOT, TIMEOUT, assert_same_run, series

MATRIX = runpy.run_path(str(ROOT / "scripts" / "layout-matrix"))

# Parameters that switch on every term, and rough initial fields.
SAMPLES = {
    "heat": (["kappa=2 + cos(x + z)", "source=sin(y + t)"], ["T=noise()"]),
    "acoustic": (["speed=2 + sin(y)"], ["p=noise()"]),
    "passive_scalar": (
        ["entropy=false", "magnetic=false", "nu=0.01", "kappa=0.01", "mean_gradient=[1,2,3]"],
        ["cc=noise()", "lnrho=0.1 * noise()"],
    ),
    "cahn_hilliard": ([], ["c=0.5 * noise()"]),
    "image_filter": ([], ["image=uniform()"]),
    "life": ([], ["alive=floor(1.5 * uniform())"]),
    "ideal_mhd": (
        ["pressure_floor=0.3"],
        [
            "rho=1 + uniform()",
            "mom=vec3(noise(), noise(), noise())",
            "b=edge_curl(0.3 * vec3(noise(), noise(), noise()))",
            "energy=total_energy(0.3 + uniform())",
        ],
    ),
    "induction": (["eta=0.1", "u=[sin(y),sin(z),sin(x)]"], ["ax=noise()"]),
}
TESTED_ELSEWHERE = {"mhd", "testfield", "mean_field", "rotating_shell"}
TESTED_ELSEWHERE |= {"self_gravity", "incompressible_mhd", "boussinesq", "tracers", "dust"}


def test_no_model_is_left_out():
    assert {path.stem for path in ROOT.glob("dsl_samples/*.ac")} - TESTED_ELSEWHERE == set(SAMPLES)


@pytest.mark.parametrize("model", SAMPLES)
def test_the_bits_do_not_depend_on_ranks_or_device(larmor, model):
    parameters, initial = SAMPLES[model]
    Path("own.toml").write_text(f"model = '{model}'\ngrid.cells = [11, 9, 8]\ntime.steps = 3\n")
    words = ["run", "own.toml", *(f"parameters.{setting}" for setting in parameters)]
    words += [f"initial.{setting}" for setting in initial]
    larmor(*words, "parallel.device=cpu", "-o", "one")
    diagnostics = list(series("one").values())[3:]
    assert any(column[0] != column[-1] for column in diagnostics)

    words.append("parallel.ranks=[2,2,2]")
    larmor(*words, "parallel.device=cpu", "-o", "eight", ranks=8)
    assert_same_run("one", "eight")
    doubles = MATRIX["environment_for"](MATRIX["Layout"]((2, 2, 2), overlap=True, seed=1))
    larmor(*words, "parallel.device=cuda", "-o", "doubles", ranks=8, env=doubles)
    assert_same_run("one", "doubles")


@pytest.mark.parametrize("model", SAMPLES)
def test_the_real_nvrtc_compiles_every_kernel(model):
    words = [LARMOR.with_name("acc"), model, "--emit", "report", *SAMPLES[model][0]]
    result = subprocess.run(words, capture_output=True, text=True, timeout=TIMEOUT)
    assert result.returncode == 0, result.stderr
    if absent := re.search("are left out: (.*)", result.stdout):
        pytest.skip(absent[1])
    kernels = result.stdout.split("\nkernel ")[1:]
    assert kernels
    for kernel in kernels:
        registers = re.findall(r" B +(\d+) +\d+ B +\d+ B +\d+%", kernel)
        assert registers and all(int(count) > 0 for count in registers), kernel
