"""compare as a guard: it fails on what got worse, and not on noise."""

import numpy as np
import pytest
from made_up import Made, all_reduce, training, write
from program import refusal, run_cases, shakedown

STEADY = np.array([9.9, 10, 10.1])


def compared(base, new, *flags, exits=0, **run):
    files = write("a", *base, path="base.h5"), write("a", *new, path="new.h5", **run)
    return " ".join(shakedown("compare", *files, *flags, status=exits).stdout.split())


@pytest.mark.parametrize(
    ("seconds", "status", "verdict"),
    [
        (1.2 * STEADY, 1, "+20.0% ±2.3% REGRESSION"),
        (0.8 * STEADY, 0, "-20.0% ±2.3% better"),
        (1.04 * STEADY, 0, "+4.0% ±2.3% no change"),
        ([8, 12, 17], 0, "cannot tell: noise"),
        ([5, 10, 20], 0, "cannot tell: noise"),
        (30, 0, "cannot tell a change from noise with one repeat"),
    ],
)
def test_verdicts_on_time(seconds, status, verdict):
    assert verdict in compared([training(STEADY)], [training(seconds)], exits=status)


def test_the_tolerance_can_be_set():
    compared([training(STEADY)], [training(1.2 * STEADY)], "--tolerance=0.25")
    compared([training(STEADY)], [training(1.04 * STEADY)], "--tolerance=0.02", exits=1)


def test_a_rate_is_worse_when_it_falls_and_a_loss_when_it_rises():
    fast, slow = ([all_reduce(2**24, factor * STEADY / 1e3, 8)] for factor in (1, 2))
    assert "-50.0% ±2.3% REGRESSION" in compared(fast, slow, exits=1)
    assert "better" in compared(slow, fast)
    worse = compared([training(STEADY)], [training(STEADY, loss=0.51)], exits=1)
    assert "test logloss 0.50000 0.51000 +2.0% ±0.0% REGRESSION" in worse


def test_noise_in_many_figures_rarely_raises_an_alarm_and_a_real_loss_does():
    random = np.random.default_rng(2)

    def sweep(slower=1.0):
        noise = np.exp(0.04 * random.standard_normal((40, 5)))
        return [
            all_reduce(size + 1, (slower if size == 7 else 1) * noise[size], 8)
            for size in range(40)
        ]

    def alarms(slower):
        pairs = ((write("a", *sweep()), write("b", *sweep(slower))) for _ in range(10))
        return sum(shakedown("compare", *pair, status=None).returncode for pair in pairs)

    assert alarms(1) <= 1
    assert alarms(1.3) == 10


def test_cases_are_matched_by_work_and_layout_not_by_order():
    base = [training(STEADY), training(STEADY / 2, ranks=2), training(STEADY, depth=3)]
    said = compared(base, [training(STEADY / 2, ranks=2), training(99 * STEADY, depth=9), base[0]])
    assert "Within the tolerance: 4 figures" in said
    assert "depth 3 only the base has this work" in said
    assert "depth 9 only the new run has this work" in said


def test_a_gpu_that_is_no_longer_found_is_a_regression_with_its_cause():
    said = compared(
        [training(STEADY, device="cuda")],
        [training(9 * STEADY)],
        exits=1,
        version="0.2.0",
        machine={"kernel": "6.9", "cpu_model": "Other CPU"},
    )
    for difference in (
        "gbdt device cuda cpu",
        "version 0.1.0 0.2.0",
        "cpu_model Some CPU Other CPU",
    ):
        assert difference in said


@pytest.mark.parametrize(
    ("new", "run", "expected"),
    [
        ([training(STEADY).but(status="failed")], {}, "REGRESSION: failed"),
        ([Made("gbdt", "", {}, {}, "failed")], {}, "REGRESSION: failed"),
        ([], {"status": "running", "planned_cases": 1}, "REGRESSION: the new run ended before it"),
    ],
)
def test_what_passed_and_no_longer_does_is_a_regression(new, run, expected):
    assert expected in compared([training(STEADY)], new, exits=1, **run)


def test_a_target_that_is_no_longer_reached_is_a_regression():
    base = training(STEADY, stop_at=0.5).but({"seconds_to_target": STEADY})
    new = training(STEADY, stop_at=0.5).but(flags="target_missed")
    assert "has no time to the target" in compared([base], [new], exits=1)


def test_real_files_and_bad_commands():
    run_cases("gbdt", rows=500, rounds=2, repeats=2)
    assert "hardware and software are the same" in shakedown("compare", "out.h5", "out.h5").stdout
    assert "no passed case of the same work" in refusal(
        "compare", "out.h5", write("a", training(1))
    )
    assert "two results files" in refusal("compare", "out.h5")
    assert "No such file" in refusal("compare", "out.h5", "absent.h5")
