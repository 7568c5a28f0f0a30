"""larmor plan."""

import json
import math

import pytest


@pytest.fixture
def plan(larmor):
    def figures(nodes, devices, *words):
        machine = ["--nodes", str(nodes), "--devices-per-node", str(devices)]
        return json.loads(larmor("plan", *words, *machine, "--json").stdout)

    return figures


@pytest.mark.parametrize(
    "words, efficiency", [([], 0.355), (["grid.cells=512"], 0.731), (["grid.cells=1024"], 1)]
)
def test_the_published_efficiencies(plan, words, efficiency):
    assert plan(16, 4, *words)["model_efficiency"] == pytest.approx(efficiency, abs=5e-4)


def test_the_model_takes_the_rates_and_the_order(plan):
    figures = plan(8, 2, "grid.order=2", "--compute-ns", "0.5", "--link-ns", "10")
    computing, sending = 0.5 * 128**3 / 2, 10 * 2 * (130**3 - 128**3)
    assert figures["model_efficiency"] == pytest.approx(computing / sending)


def test_bytes_on_and_off_the_node(plan):
    figures = plan(2, 2, "grid.cells=[32,32,512]")
    assert (figures["node_grid"], figures["device_grid"]) == ([1, 1, 2], [1, 1, 2])
    # A side of 8 fields, and the 8 edges that grad div reads across z for each of u and A.
    side = 8 * (8 * 3 * 32 * 32 + 2 * 8 * 9 * 32)
    assert (figures["on_node_bytes"], figures["off_node_bytes"]) == (side, side)
    assert figures["messages"] == 2


WALLED = ["boundary.z=symmetric", "grid.cells=64"]


@pytest.mark.parametrize(("nodes", "devices"), [(4, 1), (1, 4), (4, 2)])
def test_between_walls_the_figures_are_those_of_an_inner_rank(plan, nodes, devices):
    split = f"parallel.ranks=[1,1,{nodes * devices}]"
    assert plan(nodes, devices, *WALLED, split)["messages"] == 2


def test_two_parts_between_walls_share_one_side_and_are_preferred(plan):
    figures = plan(2, 1, "boundary.z=symmetric", "grid.cells=[128,128,96]")
    assert (figures["node_grid"], figures["messages"]) == ([1, 1, 2], 1)


def test_the_forecast_has_an_exchange_for_each_substep(plan):
    three, two = (plan(8, 1, f"time.scheme={name}")["forecast"] for name in ["rk3", "ssp_rk2"])
    assert two["communication_s"] == pytest.approx(2 / 3 * three["communication_s"])


def test_the_peak_memory_counts_a_draining_snapshot(plan):
    without, with_them = (
        plan(1, 1, "growth.toml", "grid.cells=64", *words)["peak_memory_bytes"]
        for words in [[], ["output.snapshot_every=1"]]
    )
    assert with_them - without == 8 * 64**3


def test_a_million_devices_with_no_compiler_and_no_memory(plan, monkeypatch):
    monkeypatch.setenv("LARMOR_CXX", "/nonexistent")
    figures = plan(250_000, 4, "grid.cells=51200", "parallel.device=cuda")
    assert math.prod(figures["node_grid"]) == 250_000
    assert math.prod(figures["device_grid"]) == 4
    # Two copies of eight doubles, and halos.
    assert 128 < figures["memory_bytes"] / math.prod(figures["device_cells"]) < 160


def test_a_case_and_its_manual_split(plan, tmp_path):
    case = tmp_path / "slab.toml"
    case.write_text('model = "mhd"\n[grid]\ncells = [50, 20, 1]\n[parallel]\nranks = [3, 2, 1]\n')
    figures = plan(1, 6, str(case))
    assert (figures["device_grid"], figures["device_cells"]) == ([3, 2, 1], [17, 10, 1])
    assert figures["off_node_bytes"] == 0


def test_several_ranks_print_one_plan(larmor):
    text = larmor("plan", "--nodes", "16", "--devices-per-node", "4", ranks=2).stdout
    assert text.count("35.5%") == 1


@pytest.mark.parametrize(
    "words, message",
    [
        ("--nodes 7 --devices-per-node 1 grid.cells=[4,6,5]", "7 parts along y"),
        ("--nodes 2 --devices-per-node 2 parallel.ranks=[1,1,2]", "is for 2 ranks, not 4"),
        ("--nodes 0 --devices-per-node 4", "from 1 to"),
        ("--nodes 2", "--devices-per-node is required"),
        ("--nodes 2 --devices-per-node 1 --compute-ns 0", "--compute-ns must be positive"),
        ("--nodes 2 --devices-per-node 1 --link-ns nan", "--link-ns must be 0 or more"),
    ],
)
def test_bad_input(refused, words, message):
    assert message in refused("plan", *words.split())
