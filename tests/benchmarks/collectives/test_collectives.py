import numpy as np
import pytest
from program import EMULATED, HAS_REAL_GPU, on_device, read_cases, refusal, run_cases, shakedown

AMONG_ALL = "all_reduce,all_gather,reduce_scatter,broadcast,reduce,alltoall,sendrecv,barrier"
EVERY_OP = AMONG_ALL + ",latency,bandwidth"
FACTORS = {"all_reduce": 4 / 3, "all_gather": 2 / 3, "reduce_scatter": 2 / 3, "alltoall": 2 / 3}


@pytest.mark.parametrize(("device", "via"), [("cpu", "auto"), ("cuda", "auto"), ("cuda", "mpi")])
def test_every_operation_delivers_and_is_counted(device, via):
    cases = run_cases(
        "collectives",
        ranks=3,
        op=EVERY_OP,
        bytes="8,600K",
        iters=3,
        root=1,
        via=via,
        **on_device(device),
    )
    for case in cases:
        metrics = case.metrics
        assert metrics["wrong_elements"] == metrics.get("in_place_wrong_elements", 0) == 0
        rate = case.attributes["bytes"] / metrics["seconds"]
        assert metrics["algorithm_bytes_per_second"] == pytest.approx(rate)
        assert metrics["bus_bytes_per_second"] == pytest.approx(
            rate * FACTORS.get(case.attributes["op"], 1)
        )
        assert metrics["seconds"] == np.nanmax(case.samples["seconds"])
        assert metrics["mean_seconds"] == pytest.approx(np.nanmean(case.samples["seconds"]))
        assert metrics["p99_seconds"] == np.nanmax(case.samples["step_seconds"])
    if not HAS_REAL_GPU:
        assert cases[0].attributes["via"] == (
            "nccl" if (device, via) == ("cuda", "auto") else "mpi"
        )


def test_nccl_runs_with_one_gpu():
    cases = run_cases(
        "collectives",
        op=AMONG_ALL,
        bytes="8,1M",
        type="float,bfloat16",
        iters=3,
        via="nccl",
        **on_device("cuda"),
    )
    assert {case.attributes["via"] for case in cases} == {"nccl"}
    assert {case.metrics["wrong_elements"] for case in cases} == {0}


@pytest.mark.parametrize("ranks", [2, 11])
def test_every_type_sums_exactly(ranks):
    types = "float,double,bfloat16,half,int8,int32,int64"
    cases = run_cases(
        "collectives", ranks=ranks, via="mpi,shared", type=types, bytes="24,300K", iters=2
    )
    assert [case.metrics["wrong_elements"] for case in cases] == [0] * 28


def test_wrong_data_fails_every_operation():
    ops = EVERY_OP.replace("barrier,", "")
    cases = run_cases(
        "collectives",
        status=1,
        ranks=2,
        op=ops,
        bytes=64,
        iters=1,
        root=1,
        peer=0,
        inject="corrupt",
    )
    failed = [case.attributes["op"] for case in cases if case.metrics["wrong_elements"] == 1]
    assert failed == ops.split(",")[:-1]  # in the last, rank 1 only sends


def test_it_takes_the_flags_and_prints_the_table_of_nccl_tests():
    flags = "-b 8 -e 1M -f 4 -g 1 -n 5 -w 1 -d int32 --op all_gather --format nccl-tests -o out.h5"
    table = shakedown("run", "collectives", *flags.split(), ranks=2).stdout
    assert table == shakedown("report", "out.h5", "--format=nccl-tests").stdout
    rows = [line for line in table.splitlines() if not line.startswith("#")]
    assert {len(row) for row in rows} == {12 + 14 + 10 + 8 + 8 + 2 * 33}
    cells = [row.split() for row in rows]
    assert [int(row[0]) for row in cells] == [0, *(8 * 4**step for step in range(1, 9))]
    assert cells[-1][1:5] == ["65536", "int32", "none", "-1"]
    assert float(cells[-1][5]) == pytest.approx(
        1e6 * read_cases()[-1].metrics["mean_seconds"], abs=0.5
    )
    assert float(cells[-1][7]) == pytest.approx(float(cells[-1][6]) / 2, abs=0.01)
    assert "# Out of bounds values : 0 OK" in table


def test_what_cannot_run_is_refused():
    assert "needs two ranks" in refusal("run", "collectives", "--op=latency")
    assert "only --op all_reduce" in refusal("run", "collectives", "--op=reduce", "--via=shared")
    assert "below --min-bytes" in refusal("run", "collectives", "-b", "1M", "-e", "1K")
    assert "more than 10000 cases" in refusal("run", "collectives", "-e", "1G", "-i", "8")
    assert "would fit" in refusal("run", "collectives", "-e", "1T")
    one_gpu = {"program": EMULATED, "environment": {"EMULATED_GPUS": "0"}}
    assert "ranks share a GPU" in refusal(
        "run", "collectives", "--via=nccl", "--bytes=8", ranks=2, **one_gpu
    )


def test_across_nodes_it_counts_what_the_network_carried(cluster):
    launch = cluster.launch((2, 2))
    cases = run_cases(
        "collectives", ranks=launch.pop("ranks"), launch=launch, via="shared", bytes="1M", iters=10
    )
    # Each node must send half the buffer to be summed, and half as sums. There are 36 operations.
    assert cases[0].metrics["socket_bytes"] == pytest.approx(2 * 36 * 2**20, rel=0.1)
    assert cases[0].attributes["first_node_sent"].startswith("eth0=")
    assert "rdma_bytes" not in cases[0].metrics
