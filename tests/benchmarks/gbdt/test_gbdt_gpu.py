"""On a GPU, boosted trees give the CPU's model, byte for byte."""

import re
from pathlib import Path

import pytest
from pinned import PINNED, PINNED_SHA256, model_hash
from program import GPU_PROGRAM, gbdt, on_device, public_data, shakedown

ONE_GPU = {"EMULATED_GPUS": "0", "CUDA_VISIBLE_DEVICES": "0"}


@pytest.mark.parametrize(("ranks", "environment"), [(None, {}), (3, {}), (2, ONE_GPU)])
def test_the_pinned_model_comes_from_the_gpu(ranks, environment):
    device = on_device("cuda", environment=environment)
    assert model_hash(ranks=ranks, **device, **PINNED) == PINNED_SHA256


def expect_the_cpus_results(ranks=None, **parameters):
    gpu, cpu = gbdt(ranks=ranks, **on_device("cuda"), **parameters), gbdt(**parameters)
    assert gpu.attributes["device"] == "cuda"
    for name in ("model_hash", "work_key"):
        assert gpu.attributes[name] == cpu.attributes[name]
    for name in cpu.metrics:
        if name.endswith(("logloss", "rmse", "auc")):
            assert gpu.metrics[name] == cpu.metrics[name]
    work = [
        case.metrics["memory_bytes_per_second"] * case.metrics["train_seconds"]
        for case in (gpu, cpu)
    ]
    assert work[0] == pytest.approx(work[1])


@pytest.mark.parametrize(
    "shape",
    [
        {"rows": "4k", "features": 100},
        {"rows": "2k", "features": 131, "bins": 256, "missing": 0.2, "objective": "squared"},
        {"rows": "1k", "features": 3, "depth": 16, "min_child_weight": 0, "ranks": 2},
        {"rows": "3k", "features": 40, "histogram_memory": 0, "ranks": 2},
        {"rows": 2, "features": 1, "min_child_weight": 0, "ranks": 3},
        {"rows": "2k", "features": 5, "missing": 1},
    ],
)
def test_any_shape_gives_the_cpus_results(shape):
    expect_the_cpus_results(rounds=3, **shape)


def test_sums_past_32_bits_give_the_cpus_results():
    """One bin holds far more rows, each with the largest gradient, than a block can add up."""
    Path("t.csv").write_text("1,0\n" * 500_000 + "-1,1\n" * 500_000)
    expect_the_cpus_results(train="t.csv", objective="squared", depth=1, rounds=2)


def test_public_data_gives_the_cpus_results():
    train, test = (public_data("gbdt") / f"agaricus.{part}.libsvm" for part in ("train", "test"))
    expect_the_cpus_results(ranks=2, train=train, test=test, rounds=5)


@pytest.mark.parametrize(("ranks", "instances"), [(None, 3), (4, 2)])
def test_instances_train_side_by_side(ranks, instances):
    shape = {"rows": "2k", "features": 9, "rounds": 3}
    case = gbdt(ranks=ranks, instances=instances, **on_device("cuda"), **shape)
    assert case.attributes["model_hash"] == gbdt(**shape).attributes["model_hash"]


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_wrong_sum_is_caught(ranks):
    case = gbdt(status=1, ranks=ranks, rows="2k", rounds=2, inject="corrupt", **on_device("cuda"))
    assert "did not add up" in case.attributes["message"]


@pytest.mark.parametrize(
    ("rows", "features", "depth"), [("50k", 10, 2), ("2k", 300, 6), ("1k", 20, 12)]
)
def test_the_plan_gives_the_device_memory(rows, features, depth):
    shape = {"rows": rows, "features": features, "depth": depth, "rounds": 1}
    flags = [f"--{name}={value}" for name, value in shape.items()]
    plan = shakedown("plan", "gbdt", *flags, "--device=cuda", program=GPU_PROGRAM).stdout
    _, planned = re.findall(r"([\d.]+) MiB", plan.splitlines()[3])
    peak = gbdt(**on_device("cuda"), **shape).metrics["peak_device_bytes"]
    assert peak == pytest.approx(float(planned) * 2**20, rel=0.01)
