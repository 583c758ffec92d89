"""Reports of what the networks and health really store, which made-up files only imitate."""

import json
import re
from pathlib import Path

import pytest
from made_up import figures, findings
from program import read_cases, shakedown

SUITE = """
[defaults]
threads = 1
layers = 1
hidden = 16
batch = 32
steps = 6
evaluate_every = 2
array_bytes = "1M"
matrix = 64
seconds = 0.01

[[case]]
benchmark = "lstm"
window = 4
rows = 4000

[[case]]
benchmark = "recsys"
max_rows = 100
test_rows = 256

[[case]]
benchmark = "health"
model_rows = 500
"""
TRAININGS = [("lstm", "test_rmse"), ("recsys wdl", "test_auc")]


def run(label, *flags):
    Path("suite.toml").write_text(SUITE)
    shakedown("run", "suite.toml", f"--label={label}", "-o", f"{label}.h5", *flags)
    return f"{label}.h5"


def test_two_systems_are_ranked_priced_and_drawn():
    files = run("a"), run("b")
    Path("prices.toml").write_text(
        "[systems.a]\nprice_per_hour = 3600\n[systems.b]\nprice_per_hour = 7200"
    )
    found = figures(*files, "--prices=prices.toml")
    for index in range(len(TRAININGS)):
        a, b = (read_cases(file)[index].metrics for file in files)
        best = min(a["train_seconds"], b["train_seconds"])
        ratio = found["train_seconds_against_best"]["b", index]
        assert ratio == pytest.approx(b["train_seconds"] / best)
        cost = 2 * (b["setup_seconds"] + b["train_seconds"])
        assert found["cost"]["b", index] == pytest.approx(cost)
    assert ("b", 2) not in found["cost"]

    page = shakedown("report", *files, "--prices=prices.toml", "--format=html").stdout
    assert not re.search(r"\b(nan|inf)\b", page)
    assert "The verdict on a and b:</b> too few nodes to tell." in page
    charts = re.findall("<figcaption><b>(.*?)</b>", page)
    for work, quality in TRAININGS:
        for kind in ("training time", "cost against time", "train loss", quality.replace("_", " ")):
            assert f"{work}: {kind}" in charts


def test_a_log_has_each_evaluation_and_ends_at_the_stored_quality():
    lines = shakedown("report", run("a"), "--format=mllog").stdout.splitlines()
    events = [json.loads(line.split(" ", 1)[1]) for line in lines]
    assert {event["metadata"]["case"] for event in events} == {0, 1}
    for index, (_, quality) in enumerate(TRAININGS):
        own = [e for e in events if (e["key"], e["metadata"]["case"]) == ("eval_accuracy", index)]
        assert [event["metadata"]["samples_count"] for event in own] == [64, 128, 192]
        assert own[-1]["value"] == pytest.approx(read_cases("a.h5")[index].metrics[quality])


def test_a_run_has_the_quality_of_the_one_before():
    # So short a time may change by any factor.
    files = run("a", "--repeats=2"), run("b", "--repeats=2")
    said = " ".join(shakedown("compare", *files, status=None).stdout.split())
    for work, quality in TRAININGS:
        name = quality.replace("_", " ")
        assert re.search(rf"{work} {name} (\S+) \1 [+-]0.0% ±0.0% no change", said)
    assert "with no figure to compare: 1 case" in said


@pytest.mark.parametrize("scaling", ["strong", "weak"])
def test_a_sweep_gives_a_series_for_each_network(scaling):
    Path("suite.toml").write_text(SUITE)
    points = ["--ranks=1,2", "--threads=1", f"--scaling={scaling}"]
    shakedown("sweep", "suite.toml", *points, "--label=a", "-o", "out.h5")
    cases = read_cases()
    found = figures("out.h5")["speed_up_over_ranks"]
    for first in (0, 2):
        one, two = (case.metrics["samples_per_second"] for case in cases[first : first + 2])
        assert found["a", first + 1] == pytest.approx(two / one)
    way = "weakly over" if scaling == "weak" else "over"
    assert findings("out.h5").count(f"on a, {way} ranks:") == len(TRAININGS)
