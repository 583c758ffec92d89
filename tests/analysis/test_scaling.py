"""Speed-ups, the point where they stop paying, and predictions against points held out."""

import math

import numpy as np
import pytest
from made_up import all_reduce, figures, findings, training, write
from program import read_cases, shakedown


def values(found, name):
    return list(found[name].values())


def predicted(found, ranks, kind=""):
    (seconds,) = values(found, f"predicted_{kind}train_seconds_on_{ranks}_ranks")
    return seconds


def test_a_real_sweep_gives_speed_ups_over_threads_and_ranks():
    shakedown(
        "sweep",
        "gbdt",
        "--rows=4k",
        "--rounds=2",
        "--ranks=1,2",
        "--threads=1,2",
        "--label=a",
        "-o",
        "out.h5",
    )
    seconds = [case.metrics["train_seconds"] for case in read_cases()]
    found = figures("out.h5")
    assert found["speed_up_over_threads"]["a", 1] == pytest.approx(seconds[0] / seconds[1])
    assert found["efficiency_over_ranks"]["a", 3] == pytest.approx(seconds[1] / seconds[3] / 2)


@pytest.mark.parametrize(
    "size",
    [
        ("gbdt", "--rows=4k", "--rounds=2"),
        ("word2vec", "--words=200k", "--vocabulary=500", "--epochs=1"),
    ],
)
def test_a_real_weak_sweep_is_one_series_though_its_work_grows(size):
    shakedown("sweep", *size, "--scaling=weak", "--ranks=1,2", "--threads=1", "-o", "out.h5")
    one, two = (case.metrics["train_seconds"] for case in read_cases())
    found = figures("out.h5")
    assert values(found, "efficiency_over_ranks") == pytest.approx([1, one / two], rel=0.01)
    assert "train_seconds_against_best" not in found


def test_the_point_where_more_stops_paying_and_why():
    points = [(1, 80, 0), (2, 42, 2), (4, 25, 5), (8, 20, 10), (16, 25, 20)]
    file = write(
        "a",
        *(
            training(t, communication=c, waiting=c / 10, ranks=n, device="cuda", threads=32 // n)
            for n, t, c in points
        ),
    )
    assert values(figures(file), "efficiency_over_gpus") == pytest.approx(
        [1, 80 / 84, 0.8, 0.5, 0.2]
    )
    said = findings(file)
    assert "more stops paying after 4 GPUs (3.20× the speed of 1 GPU, 80% efficient)" in said
    assert "8 GPUs gives 1.25× that speed, where communication takes 50% of a step" in said
    rows = [line.split() for line in shakedown("report", file).stdout.splitlines()]
    assert ["8", "20", "s", "4.00×", "50%", "45%", "50%", "0.0%", "5.0%"] in rows


def test_ranks_that_share_the_same_cores_are_not_expected_to_gain():
    file = write("a", training(10, ranks=1, threads=8), training(8, ranks=2, threads=4))
    assert values(figures(file), "efficiency_over_ranks") == [1, 1.25]
    assert "fastest on 2 ranks" in findings(file)


@pytest.mark.parametrize(
    "other",
    [
        training(5, ranks=2, rows=500),
        training(5, ranks=2, simd="avx512"),
        training(5, ranks=2).but(status="failed"),
        training(5, ranks=2, scaling="weak"),
    ],
)
def test_what_differs_in_more_than_ranks_is_no_series(other):
    assert "speed_up_over_ranks" not in figures(write("a", training(10), other))


def test_weak_points_need_the_same_work_for_each_rank():
    cases = [training(10, ranks=n, rows=1000, scaling="weak") for n in (1, 2)]
    assert "speed_up_over_ranks" not in figures(write("a", *cases))


def ring(ranks, size, latency, bandwidth):
    return 2 * (ranks - 1) * (latency + size / ranks / bandwidth)


def cluster_exchange(ranks, size):
    """Nodes of 4 ranks, joined by a network far slower than their memory."""
    return ring(ranks, size, 1e-6, 2e10) if ranks <= 4 else ring(ranks, size, 2e-5, 1e9)


def cluster_run(ranks, noise=1.0):
    exchange = 2000 * cluster_exchange(ranks, 2**20)
    seconds = (2 + 400 / ranks) * noise + exchange
    return training(seconds, communication=exchange, ranks=ranks, nodes=math.ceil(ranks / 4))


def truth(ranks):
    return cluster_run(ranks).metrics["train_seconds"][0]


def test_predictions_meet_points_held_out_of_a_law_that_is_not_the_models():
    noise = 1 + 0.01 * np.random.default_rng(1).standard_normal(5)
    found = figures(write("a", *map(cluster_run, (1, 2, 4, 8, 16), noise)))
    # Four ranks on one node say nothing of the network, but eight do.
    assert abs(values(found, "prediction_error")[0]) < 0.05
    assert predicted(found, 32) == pytest.approx(truth(32), rel=0.1)
    assert predicted(found, 64) == pytest.approx(truth(64), rel=0.2)


def test_measured_collectives_carry_a_prediction_over_the_edge_of_the_node():
    trained = write("a", *map(cluster_run, (1, 2, 4)))
    best_case = predicted(figures(trained), 16, "best_case_")
    assert best_case < 0.9 * truth(16)
    assert not [name for name in figures(trained) if name.endswith("32_ranks")]
    assert "Prediction for 8 ranks: at best" in findings(trained)
    exchanges = [
        all_reduce(size, cluster_exchange(ranks, size), ranks, math.ceil(ranks / 4))
        for ranks in (2, 4, 8, 32)
        for size in (8, 2**10, 2**20, 2**28)
    ]
    found = figures(trained, write("a", *exchanges, path="network.h5"))
    assert predicted(found, 32) == pytest.approx(truth(32), rel=0.02)
    assert predicted(found, 16) == pytest.approx(truth(16), rel=0.05)
    elsewhere = figures(trained, write("b", *exchanges))
    assert predicted(elsewhere, 16, "best_case_") == best_case


def test_a_model_that_misses_its_held_out_point_predicts_nothing():
    file = write(
        "a", *(training(seconds, ranks=ranks) for ranks, seconds in [(1, 80), (2, 40), (4, 40)])
    )
    assert not [name for name in figures(file) if name.startswith("predicted")]
    assert "the model missed the held-out 4 ranks by 50%" in shakedown("report", file).stdout


def test_oversubscribed_points_are_not_built_on():
    file = write("a", training(80), training(80, ranks=2).but(flags="oversubscribed"))
    assert not [name for name in figures(file) if name.startswith("predicted")]
    assert "more threads than CPUs" in findings(file)
