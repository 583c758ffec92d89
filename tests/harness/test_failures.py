"""Signals, kills, hangs and wrong answers."""

import os
import random
import signal
import time
from pathlib import Path

import pytest
from program import (
    finish,
    rank_processes,
    read_cases,
    run_attributes,
    run_cases,
    shakedown,
    start,
    wait_until,
)

SMALL = ["--rows=5k", "--features=5", "--output=out.h5"]


def start_second_case(**launch):
    process = start("run", "gbdt", *SMALL, "--rounds=3,1M,3", **launch)
    wait_until(lambda: Path("out.h5").exists() and run_attributes().get("running_case") == 1)
    time.sleep(0.5)
    return process


@pytest.mark.parametrize(
    ("ranks", "number"),
    [(None, signal.SIGUSR1), (None, signal.SIGTERM), (None, signal.SIGINT), (2, signal.SIGUSR1)],
)
def test_a_signal_saves_and_exits_4(ranks, number):
    process = start_second_case(ranks=ranks)
    process.send_signal(number)
    finish(process, status=4)
    assert run_attributes()["status"] == "interrupted"
    assert [case.attributes["status"] for case in read_cases()] == ["passed", "interrupted"]


def test_a_signal_to_one_rank_stops_all():
    process = start_second_case(ranks=3)
    os.kill(rank_processes(process)[-1], signal.SIGUSR1)
    finish(process, status=4)
    assert read_cases()[1].attributes["status"] == "interrupted"


def test_after_a_kill_at_any_moment_the_file_holds_every_finished_case():
    seeds = ",".join(map(str, range(1, 2000)))
    moments = random.Random(1)
    for _ in range(12):
        Path("out.h5").unlink(missing_ok=True)
        process = start("run", "gbdt", *SMALL, "--rounds=1", "--seed", seeds)
        wait_until(Path("out.h5").exists)
        time.sleep(moments.uniform(0, 0.3))
        process.kill()
        begun = finish(process, status=-signal.SIGKILL).stderr.count("/1999]")
        cases = read_cases()
        assert len(cases) >= begun - 1
        assert all("test_auc" in case.metrics for case in cases)
        assert "unfinished" in shakedown("report", "out.h5").stdout


@pytest.mark.parametrize(("ranks", "culprit"), [(None, 0), (3, 2)])
def test_the_watchdog_names_the_rank_and_its_phase(ranks, culprit):
    arguments = ["run", "gbdt", *SMALL, "--inject=none,hang", "--timeout=2"]
    stderr = shakedown(*arguments, ranks=ranks, status=3).stderr
    assert f'rank {culprit}: no progress for 2 s in phase "case 1, gbdt: training"' in stderr
    assert len(read_cases()) == 1


def test_the_watchdog_leaves_a_long_run_alone():
    process = start("run", "gbdt", *SMALL, "--rounds=1M", "--timeout=2")
    time.sleep(4)
    process.send_signal(signal.SIGUSR1)
    finish(process, status=4)


def test_a_rank_that_fails_alone_ends_the_job():
    stderr = shakedown("run", "gbdt", *SMALL, "--inject=crash", ranks=3, status=3).stderr
    assert stderr.count("rank 2: --inject crash") == 1


@pytest.mark.parametrize(("ranks", "instances"), [(None, 1), (3, 1), (4, 2)])
def test_a_wrong_sum_fails_its_case_and_the_suite_goes_on(ranks, instances):
    failed, passed = run_cases(
        "gbdt",
        status=1,
        ranks=ranks,
        instances=instances,
        rows="5k",
        rounds=5,
        inject="corrupt,none",
    )
    assert failed.attributes["status"] == "failed"
    assert "did not add up" in failed.attributes["message"]
    assert "injected_fault" in failed.flags
    assert failed.metrics["steps"] == 5
    assert passed.attributes["status"] == "passed"
    assert run_attributes()["status"] == "failed"


@pytest.mark.parametrize(("rounds", "cause"), [(3, "no better than a constant"), (500, "diverged")])
def test_a_model_that_gets_worse_fails(rounds, cause):
    shape = {"rows": "2k", "features": 5, "objective": "squared", "learning_rate": 10}
    (case,) = run_cases("gbdt", status=1, ranks=2, rounds=rounds, **shape)
    assert cause in case.attributes["message"]
