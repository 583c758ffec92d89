"""The rules of measurement, seen from outside."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from program import gbdt, in_private_mounts, refusal, run_attributes, run_cases, shakedown

SMALL = {"rows": "20k", "features": 10, "rounds": 20}
CPUS = len(os.sched_getaffinity(0))


def test_time_is_the_slowest_ranks_and_its_parts_add_up():
    case = gbdt(ranks=3, repeats=1, **SMALL)
    metrics, steps = case.metrics, case.samples["step_seconds"]
    assert steps.shape == (1, 3, 20)
    by_rank = steps[0].sum(axis=1)
    assert metrics["train_seconds"] == pytest.approx(by_rank.max())
    assert metrics["samples_per_second"] == pytest.approx(20_000 * 20 / by_rank.max())
    compute = by_rank - case.samples["communication_seconds"][0].sum(axis=1)
    assert metrics["compute_seconds"] == pytest.approx(compute.max())
    parts = sum(metrics[f"{part}_seconds"] for part in ("compute", "communication", "input_wait"))
    assert parts == pytest.approx(by_rank[compute.argmax()])
    assert metrics["wall_seconds"] > metrics["train_seconds"]


def test_peak_memory_is_each_cases_own():
    large, small = run_cases("gbdt", rows="500k,1k", rounds=1)
    assert small.metrics["peak_rss_bytes"] < large.metrics["peak_rss_bytes"] / 2


def test_stop_at_ends_at_the_first_round_that_reaches_the_target():
    curve = gbdt(**SMALL).samples["test_logloss"][0]
    reached = gbdt(ranks=2, stop_at=float(curve[7]), **SMALL)
    assert reached.metrics["steps"] == 8
    assert reached.metrics["seconds_to_target"] == reached.metrics["train_seconds"]
    missed = gbdt(stop_at=0.01, **SMALL)
    assert "seconds_to_target" not in missed.metrics
    assert "target_missed" in missed.flags


def test_weak_scaling_fixes_the_rows_of_each_rank():
    weak = gbdt(ranks=3, scaling="weak", **SMALL)
    strong = gbdt(**SMALL | {"rows": "60k"})
    assert weak.attributes["rows"] == 60_000
    assert weak.attributes["work_key"] == strong.attributes["work_key"]
    assert weak.attributes["model_hash"] == strong.attributes["model_hash"]


def test_work_keys_differ_when_the_work_does():
    cases = run_cases("gbdt", rows=500, rounds=2, seed="1,2", depth="2,3", missing="0,0.5")
    assert len({case.attributes["work_key"] for case in cases}) == 8


@pytest.mark.parametrize(("ranks", "instances"), [(None, 3), (4, 2), (2, 2), (2, 6)])
def test_instances_each_train_the_whole_model(ranks, instances):
    case = gbdt(ranks=ranks, instances=instances, **SMALL)
    metrics = case.metrics
    assert case.attributes["model_hash"] == gbdt(**SMALL).attributes["model_hash"]
    seconds = metrics["setup_seconds"] + metrics["train_seconds"]
    assert metrics["models_per_hour"] == pytest.approx(3600 * instances / seconds)
    samples = instances * 20_000 * 20
    assert metrics["samples_per_second"] == pytest.approx(samples / metrics["train_seconds"])


def test_instances_need_equal_shares():
    assert "cannot share 3 ranks equally" in refusal("run", "gbdt", "--instances=2", ranks=3)


def test_default_threads_share_the_cpus_and_more_are_flagged():
    alone, pair = gbdt(**SMALL), gbdt(ranks=2, **SMALL)
    assert pair.attributes["threads"] == max(1, alone.attributes["threads"] // 2)
    assert "oversubscribed" not in alone.flags
    assert "oversubscribed" in gbdt(threads=CPUS + 1, **SMALL).flags


@pytest.mark.skipif(CPUS < 2, reason="needs two cores")
def test_mpiruns_binding_is_pointed_out():
    arguments = ["run", "gbdt", "--rows=1k", "--force", "--output=out.h5"]
    bound = shakedown(*arguments, ranks=1, launcher_flags=())
    assert "--bind-to none" in bound.stderr
    assert "idle_cores" in bound.stdout
    assert "threads=1" in bound.stdout
    assert "--bind-to" not in shakedown(*arguments, ranks=1).stderr


def test_openmp_binding_does_not_shrink_the_mask():
    bound = gbdt(launch={"environment": {"OMP_PROC_BIND": "true"}}, **SMALL)
    assert bound.attributes["threads"] == gbdt(**SMALL).attributes["threads"]


def test_processes_that_mpi_does_not_join_are_stopped():
    message = refusal("run", "quick", environment={"SLURM_STEP_NUM_TASKS": "4"})
    assert "started 4 processes but MPI sees only one" in message
    shakedown("plan", "quick", environment={"SLURM_NTASKS": "4"})


def test_what_is_absent_is_an_error():
    absent = "sse4" if os.uname().machine == "aarch64" else "neon"
    assert "has only" in refusal("run", "quick", "--simd", absent, ranks=2)
    assert "not a choice" in refusal("run", "quick", "--precision=bf16")


def test_cached_input_is_flagged():
    Path("t.csv").write_text("1,2\n0,3\n" * 200_000)
    assert "page_cache" in gbdt(train="t.csv", repeats=2, rounds=1).flags


def test_a_case_that_cannot_fit_is_refused_with_a_size_that_would():
    message = refusal("run", "gbdt", "--rows=1k,100G", "--output=out.h5")
    assert "case 1" in message
    assert not Path("out.h5").exists()
    target = ["plan", "gbdt", "--nodes=2", "--ranks=8", "--memory=16G"]
    size = re.search(r"--rows (\d+)M would fit", refusal(*target, "--rows=10G"))[1]
    shakedown(*target, f"--rows={size}M")
    refusal(*target, f"--rows={int(size) * 1.1:.0f}M")


def test_a_table_too_large_for_the_disk_is_refused():
    assert "of disk" in refusal("generate", "gbdt", "--rows=1T")


def test_only_listed_variables_are_stored():
    variables = {"NCCL_DEBUG": "WARN", "AWS_SECRET": "hunter2", "UCX_AUTH_TOKEN": "hunter2"}
    gbdt(launch={"environment": variables}, **SMALL)
    stored = Path("out.h5").read_bytes()
    assert b"NCCL_DEBUG" in stored
    assert b"hunter2" not in stored


def test_repeats_are_all_kept():
    case = gbdt(repeats=3, **SMALL)
    totals = case.samples["step_seconds"].sum(axis=(1, 2))
    assert case.metrics["train_seconds"] == pytest.approx(np.median(totals))
    assert run_attributes()["status"] == "complete"


def test_folders_of_one_file_system_share_its_room():
    entry = '[[case]]\nbenchmark = "storage"\nworkload = "cosmoflow"\nfiles = 16\n'
    entry += 'data_dir = "small/{}"\n'
    Path("small").mkdir()
    mounted = in_private_mounts("mount -t tmpfs -o size=64m none small")
    Path("suite.toml").write_text(entry.format("a"))
    shakedown("plan", "suite.toml", outer=mounted)
    Path("suite.toml").write_text(entry.format("a") + entry.format("b"))
    assert "of disk" in refusal("plan", "suite.toml", outer=mounted)


def test_networks_tested_on_other_data_have_other_work_keys():
    series = run_cases("lstm", preset="tiny", steps=1, test_windows="8,9")
    clicks = run_cases("recsys", hidden=9, max_rows=9, steps=1, test_rows="500,600")
    assert len({case.attributes["work_key"] for case in series + clicks}) == 4
