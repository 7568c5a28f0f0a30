"""The probe, and what `plan` makes of it, against the formulas of docs/scaling.md."""

import json
import re
from pathlib import Path

import pytest

NETWORK = """
[off_node]
latency_us = 100
message_us = 10
gb_per_s = {}
cpu_ns_per_byte = 0
[allreduce]
ranks = 2
median_us = 7
"""
TWO_NODES = ["grid.cells=[64,64,128]", "parallel.ranks=[1,1,2]", "--nodes=2"]
RATES = ["--devices-per-node=1", "--compute-ns=30", "--copy-gb-per-s=10"]


@pytest.fixture
def plan(larmor):
    return lambda *words: json.loads(larmor("plan", *words, "--json").stdout)


@pytest.mark.parametrize(("gb_per_s", "overlap"), [(0.01, True), (100, True), (100, False)])
def test_the_link_is_hidden_by_the_inner_update_alone(plan, gb_per_s, overlap):
    Path("net.toml").write_text(NETWORK.format(gb_per_s))
    found = plan(*TWO_NODES, *RATES, "--network=net.toml", f"parallel.overlap={overlap}".lower())
    sent = found["off_node_bytes"]
    computation = 30e-9 * 64**3
    link = 110e-6 + sent / (1e9 * gb_per_s)
    inner = overlap * computation / 3 * (64 - 6) / 64
    step = computation + 3 * (4 * sent / 10e9 + max(link - inner, 0)) + 7e-6
    assert found["forecast"]["step_s"] == pytest.approx(step, rel=1e-12)
    assert found["forecast"]["efficiency"] == pytest.approx(computation / step, rel=1e-12)


def test_cost_and_storage_follow_from_the_case(plan):
    words = ["config.toml", "--nodes=1", "--devices-per-node=1", "--compute-ns=2"]
    Path("config.toml").write_text("model = 'mhd'\ngrid.cells = 100\ntime.end = 36\n")
    assert plan(*words)["device_hours"] is None
    found = plan(*words, "time.dt=1e-3", "output.snapshot_every=4")
    assert found["steps"] == 36_000
    assert found["device_hours"] == pytest.approx(36_000 * 2e-3 / 3600)
    assert found["storage_bytes"]["snapshots"] == 10 * 8 * 8 * 100**3


def test_the_curve_goes_to_a_million_devices(plan):
    curve = plan("grid.cells=16384", "--nodes=16", "--devices-per-node=4", "--curve")["curve"]
    assert [point["devices"] for point in curve] == [2**n for n in range(21)]
    assert curve[0]["forecast"]["efficiency"] == 1 > curve[-1]["forecast"]["efficiency"] > 0


def test_the_probe_times_both_links_for_plan(larmor, plan):
    said = larmor("doctor", "--ranks-per-node=2", "--save-network=net.toml", ranks=3).stdout
    assert re.search(
        r"ok +on a node +latency .*\nok +between nodes +latency .*\nok +allreduce", said
    )
    assert plan(*TWO_NODES, *RATES, "--network=net.toml")["network"] == "net.toml"


def test_a_bad_network_is_refused(refused):
    words = ["plan", *TWO_NODES, *RATES, "--network=net.toml"]
    assert "can't be read" in refused(*words)
    Path("net.toml").write_text(NETWORK.format(0))
    assert "off_node.gb_per_s must be a number" in refused(*words)
    assert "one rank has no network" in refused("doctor", "--save-network=other.toml")
