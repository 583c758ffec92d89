"""Logs in MLPerf's format, against the file that they are made from."""

import json

import h5py
import numpy as np
from made_up import all_reduce, training, write
from program import refusal, run_cases, shakedown


def logs_of(path):
    logs = {}
    for line in shakedown("report", path, "--format=mllog").stdout.splitlines():
        prefix, text = line.split(" ", 1)
        event = json.loads(text)
        assert prefix == ":::MLLOG"
        assert list(event) == ["namespace", "time_ms", "event_type", "key", "value", "metadata"]
        logs.setdefault((event["metadata"]["case"], event["metadata"]["repeat"]), []).append(event)
    return logs


def events(log, key):
    return [event for event in log if event["key"] == key]


def test_each_repeat_of_a_real_training_is_a_log():
    label = 'a "b"\n:::MLLOG'
    cases = run_cases("gbdt", rows="20k", rounds=4, stop_at="0.9,0.01", repeats=2, label=label)
    logs = logs_of("out.h5")
    assert list(logs) == [(0, 0), (0, 1), (1, 0), (1, 1)]
    times = [event["time_ms"] for log in logs.values() for event in log]
    assert times == sorted(times)
    for (index, repeat), log in logs.items():
        once = ["init_start", "init_stop", "run_start", "block_start", "block_stop", "run_stop"]
        assert [event["key"] for event in log if event["key"] in once] == once
        assert log[-1]["metadata"]["status"] == ["success", "aborted"][index]
        assert [event["value"] for event in events(log, "submission_platform")] == [label]
        assert [event["value"] for event in events(log, "train_samples")] == [20000]
        losses = [event["value"] for event in events(log, "eval_accuracy")]
        assert losses == cases[index].samples["test_logloss"][repeat].tolist()


def test_the_clock_runs_from_the_set_up_and_sparse_evaluations_keep_their_steps():
    case = training(50, setup=7).but({"evaluation_seconds": 2})
    gap = [np.nan] * 8
    case.samples["test_logloss"] = ("repeat,step", [[0.7, 0.5, *gap]])
    case.samples["evaluated_step"] = ("repeat,step", [[4, 10, *gap]])
    (log,) = logs_of(write("a", case)).values()
    (start,) = (event["time_ms"] for event in events(log, "run_start"))
    assert start == np.datetime64("2026-03-01T10:00:00", "ms").astype(int)
    assert log[-1]["time_ms"] - start == 59000
    assert [
        (event["time_ms"] - start, event["metadata"]["samples_count"], event["value"])
        for event in events(log, "eval_accuracy")
    ] == [(28000, 4000, 0.7), (59000, 10000, 0.5)]


def test_every_evaluation_is_kept_when_steps_are_stored_together():
    shape = {"layers": 1, "hidden": 4, "window": 2, "batch": 2, "rows": 400, "test_windows": 8}
    (case,) = run_cases(
        "lstm", **shape, steps=1500, evaluate_every=500, repeats=100, threads=1, learning_rate=0.002
    )
    assert len(case.samples["step"]) < 1500
    evaluations = events(logs_of("out.h5")[0, 0], "eval_accuracy")
    assert [event["metadata"]["samples_count"] for event in evaluations] == [1000, 2000, 3000]


def test_an_evaluation_among_steps_stored_together_has_its_own_time():
    case = training(100).but({"steps": 100})
    gap = [np.nan] * 8
    case.samples["test_logloss"] = ("repeat,step", [[0.7, 0.5, *gap]])
    case.samples["evaluated_step"] = ("repeat,step", [[25, 100, *gap]])
    with h5py.File(write("a", case), "r+") as file:
        file["cases/0/step"][:] = np.arange(10, 101, 10)
    (log,) = logs_of("a.h5").values()
    times = [event["time_ms"] - log[0]["time_ms"] for event in events(log, "eval_accuracy")]
    assert times == [25000, 100000]


def test_a_file_without_a_training_is_refused():
    assert "no case is a training" in refusal(
        "report", write("a", all_reduce(8, 1, 2)), "--format=mllog"
    )
