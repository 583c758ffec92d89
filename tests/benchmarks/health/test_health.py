import signal
import subprocess
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from program import (
    EMULATED,
    TEST_BUILD,
    finish,
    flags_of,
    in_private_mounts,
    read_cases,
    refusal,
    run_attributes,
    run_cases,
    shakedown,
    start,
    wait_until,
)

SMALL = {
    "seconds": 0.04,
    "array_bytes": "256K",
    "matrix": 64,
    "model_rows": "1k",
    "threads": 1,
    "link_bytes": "256K",
    "link_seconds": 0.01,
}
# Other programs share this machine, so only what is several times slower may count.
LENIENT = {"tolerance": 0.7, "link_tolerance": 0.7, "retests": 8}


@pytest.fixture
def cluster(cluster):
    with cluster.with_port_speed("160mbit"):
        yield cluster


def health(status=0, launch=None, **parameters):
    launch = dict(launch or {})
    ranks = launch.pop("ranks", None)
    (case,) = run_cases("health", status, ranks, launch, **SMALL | LENIENT | parameters)
    return case


def links_of(case):
    names = ("link_from", "link_to", "link_bytes_per_second")
    return {(a, b): rate for a, b, rate in zip(*(case.samples[n][0] for n in names), strict=True)}


def test_healthy_nodes_are_uniform_and_then_meet_their_own_baseline(cluster):
    launch = cluster.launch((1, 1, 1))
    case = health(launch=launch)
    assert (case.attributes["verdict"], case.attributes["exclude"]) == ("uniform", "")
    assert set(links_of(case)) == set(permutations(range(3), 2))
    assert case.metrics["suspect_nodes"] == 0
    assert case.metrics["least_gemm_fp32_flops"] == case.samples["gemm_fp32_flops"].min()

    Path("out.h5").rename("day-one.h5")
    wide = {"tolerance": 0.85, "link_tolerance": 0.85}
    assert health(launch=launch, baseline="day-one.h5", **wide).attributes["verdict"] == "accept"
    other_sizes = flags_of(SMALL | {"matrix": 32, "baseline": "day-one.h5"})
    assert "has no figures for" in refusal("run", "health", *other_sizes)


def test_a_throttled_node_is_named_by_its_sending(cluster):
    with cluster.throttled(3, "8mbit"):
        case = health(1, cluster.launch((2, 2, 2, 2)), retests=3, link_bytes="64K")
    assert case.attributes["exclude"] == "node3"
    assert "node3: its network is bad when it sends, on 3 of 3" in case.attributes["evidence"]
    assert "--exclude=node3" in case.attributes["message"]
    # The bucket of the limit lets 64 KiB through at once.
    assert all(rate < 2 * 1e6 for (a, _), rate in links_of(case).items() if a == 2)


def test_one_throttled_pair_is_a_link_and_no_node(cluster):
    with cluster.throttled(2, "8mbit", only_to=4):
        case = health(1, cluster.launch((1, 1, 1, 1)), link_bytes="128K")
    assert (case.attributes["verdict"], case.attributes["exclude"]) == ("reject", "")
    assert case.attributes["evidence"].startswith("link from node2 to node4")
    assert case.metrics["suspect_links"] == 1


@pytest.mark.parametrize(
    ("fault", "ranks", "evidence"),
    [
        ("slow-rank", (1, 1, 1), ["node node3: triad_bytes_per_second is"]),
        ("slow-rank", (2, 2), ["of node2 (rank 3): triad_bytes_per_second is"]),
        ("slow-link", (1, 1, 1), ["node node3: its network is bad"]),
        ("corrupt", (1, 1, 1), ["fails the checksum in 1 of 64 rows", "model has the hash"]),
    ],
)
def test_a_planted_fault_is_caught_and_flagged(cluster, fault, ranks, evidence):
    case = health(1, cluster.launch(ranks), inject=fault, retests=4)
    assert case.attributes["exclude"] == f"node{len(ranks)}"
    assert all(text in case.attributes["evidence"] for text in evidence)
    assert "injected_fault" in case.flags
    assert "without --inject" in refusal("plan", "health", "--baseline=out.h5")


def test_a_node_with_less_memory_is_rejected(cluster):
    Path("meminfo").write_text("MemTotal: 1000000 kB\nMemAvailable: 900000 kB\n")
    shrink = f"[ $(hostname) != node1 ] || mount --bind {Path('meminfo').resolve()} /proc/meminfo"
    case = health(1, cluster.launch((1, 1)) | {"inner": in_private_mounts(shrink)})
    assert case.attributes["exclude"] == "node1"
    assert case.attributes["evidence"].startswith("node node1: memory_bytes is 976.6 MiB")


def test_one_node_cannot_tell_but_floors_can():
    assert health().attributes["verdict"] == "too few nodes to tell"
    Path("floors.toml").write_text("triad_bytes_per_second = 1e15\n")
    case = health(1, baseline="floors.toml", retests=1)
    assert "below the baseline's floor of 1.000 PB/s, over 2 tests" in case.attributes["evidence"]
    assert "below the baseline's floor" in " ".join(shakedown("report", "out.h5").stdout.split())


def test_the_scalar_target_checks_its_product_in_fp32():
    case = health(1, simd="scalar", inject="corrupt")
    assert "its fp32 product fails the checksum in 1 of" in case.attributes["evidence"]
    assert "gemm_bf16_flops" not in case.samples


def on_emulated_gpus(launch, script):
    """`script` sets each rank's environment."""
    inner = (
        "sh",
        "-c",
        f'export LD_LIBRARY_PATH={TEST_BUILD}/fake_nvml; {script}; exec "$@"',
        "sh",
    )
    tiny = {"model_rows": 500, "array_bytes": "16K", "matrix": 16, "seconds": 0.01, "retests": 0}
    return {"launch": launch | {"program": EMULATED, "inner": inner}} | tiny


def test_gpus_are_probed_and_linked_through_nccl(cluster):
    script = "export EMULATED_GPUS=$(hostname)a,$(hostname)b FAKE_THROTTLE=0x40"
    case = health(None, **on_emulated_gpus(cluster.launch((2, 2)), script))
    for name in (
        "gemm_bf16_flops",
        "device_to_host_bytes_per_second",
        "node_all_reduce_bytes_per_second",
    ):
        assert np.all(case.samples[name] > 0)
    assert case.samples["loaded_gpu_clock_hz"].tolist() == [[1.7e9] * 4]
    assert case.attributes["links"].startswith("NCCL, 2 ranks")
    assert not any(
        word in case.attributes["evidence"] for word in ("wrong", "fail", "hash", "changed")
    )


def test_a_node_with_fewer_gpus_is_rejected(cluster):
    script = "export EMULATED_GPUS=$(hostname)a; [ $(hostname) = node2 ] || EMULATED_GPUS=a,b"
    case = health(1, **on_emulated_gpus(cluster.launch((1, 1)), script))
    assert case.attributes["exclude"] == "node2"
    assert "gpus is 1, 50.0% below its fellows' 2" in case.attributes["evidence"]


def test_a_signal_leaves_no_verdict():
    process = start("run", "health", *flags_of(SMALL | {"seconds": 1000}), "-o", "out.h5", ranks=2)
    wait_until(Path("out.h5").exists)
    process.send_signal(signal.SIGUSR1)
    finish(process, status=4)
    assert run_attributes()["status"] == "interrupted"
    assert not any("verdict" in case.attributes for case in read_cases())


def test_bad_requests_are_refused():
    assert "no link to slow" in refusal("run", "health", "--inject=slow-link")
    assert "No such file" in refusal("run", "acceptance", "--baseline=absent.toml")


def test_sixty_four_ranks_finish():
    case = health(None, {"ranks": 64}, retests=0, seconds=0.002)
    assert case.samples["gemm_fp32_flops"].shape == (1, 64)
    assert "Tested 64 ranks" in case.attributes["evidence"]
    assert ("took turns" in case.attributes["evidence"]) == ("oversubscribed" in case.flags)
    assert "hash" not in case.attributes["evidence"]


def simulate(nodes):
    command = [TEST_BUILD / "simulated_fleet", str(nodes), "1", "1", "fleet.h5"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return {name: float(value) for name, value in (line.split("=") for line in lines)}


def test_large_fleets_are_judged_rightly_in_linear_space():
    small, large = simulate(1024), simulate(4096)
    for fleet in (small, large):
        assert fleet["found"] == fleet["slow"] > 50
        assert fleet["false_alarms"] == 0
    for size in ("file_bytes", "peak_rss_bytes"):
        assert large[size] < min(4.1 * small[size], 1e9)
