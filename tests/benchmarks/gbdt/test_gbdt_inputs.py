"""Odd shapes, users' tables, and memory."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from program import flags_of, gbdt, refusal, shakedown


@pytest.mark.parametrize("rows", [1, 2, 40])
def test_fewer_rows_than_ranks(rows):
    shape = {
        "rows": rows,
        "features": 3,
        "rounds": 4,
        "min_child_weight": 0,
        "objective": "squared",
    }
    alone, spread = gbdt(**shape), gbdt(ranks=5, **shape)
    assert spread.attributes["model_hash"] == alone.attributes["model_hash"]


def test_a_file_shorter_than_the_job():
    Path("t.csv").write_text("1,2\n0,3\n")
    case = gbdt(ranks=5, train="t.csv", test="t.csv", min_child_weight=0, rounds=5)
    assert (case.attributes["rows"], case.metrics["test_auc"]) == (2, 1)


def test_all_values_missing_gives_the_constant_model():
    case = gbdt(rows=1000, features=4, missing=1, rounds=3)
    assert case.metrics["leaves_per_tree"] == 1
    assert case.metrics["test_logloss"] == pytest.approx(case.metrics["baseline_logloss"], abs=1e-5)


def test_one_class_has_no_auc():
    Path("t.csv").write_text("0,1\n0,2\n0,3\n")
    case = gbdt(train="t.csv", test="t.csv")
    assert case.metrics["test_logloss"] < 2e-6
    assert "test_auc" not in case.metrics


def available_bytes():
    return 1024 * int(re.search(r"MemAvailable: +(\d+)", Path("/proc/meminfo").read_text())[1])


def test_more_than_2_to_the_32_cells():
    if available_bytes() < 12e9:
        pytest.skip("needs 12 GB of memory")
    # Its checks replay the last row from raw values, and add up every feature's histogram.
    case = gbdt(rows="4250k", features=1024, test_rows="50k", depth=2, rounds=2, bins=2)
    assert case.attributes["rows"] * case.attributes["features"] > 2**32
    assert case.metrics["test_logloss"] < case.metrics["baseline_logloss"]


def planned_bytes(ranks, parameters):
    plan = shakedown("plan", "gbdt", *flags_of(parameters), ranks=ranks).stdout
    number, prefix = re.search(r"x \d+ +([\d.]+) ([MG])iB", plan).groups()
    return float(number) * 2 ** {"M": 20, "G": 30}[prefix]


@pytest.mark.parametrize(
    ("ranks", "shape"),
    [
        (None, {"rows": "1k", "features": 10}),
        (None, {"rows": "1M", "features": 100}),
        (2, {"rows": "1M", "features": 100, "depth": 12}),
        (None, {"rows": "5M", "features": 7, "depth": 1}),
        (None, {"rows": "100k", "features": 300, "depth": 3, "missing": 0.2}),
        (3, {"rows": "20k", "features": 2000, "bins": 256, "depth": 16, "min_child_weight": 20}),
        (None, {"rows": "200k", "instances": 2}),
    ],
)
def test_the_plan_predicts_peak_memory(ranks, shape):
    shape = {**shape, "rounds": 1}
    used = gbdt(ranks=ranks, **shape).metrics["peak_rss_bytes"]
    assert planned_bytes(ranks, shape) == pytest.approx(used, rel=0.15)


@pytest.mark.parametrize("ranks", [None, 2])
def test_the_plan_predicts_peak_memory_from_a_file(ranks):
    shakedown("generate", "gbdt", "--rows=400k", "--features=60")
    shape = {"train": "gbdt.csv", "test": "gbdt.test.csv", "rounds": 1}
    used = gbdt(ranks=ranks, **shape).metrics["peak_rss_bytes"]
    assert planned_bytes(ranks, shape) == pytest.approx(used, rel=0.15)


def test_deep_trees_on_wide_data_keep_to_the_budget():
    shape = {"rows": 2000, "features": 3000, "bins": 256, "rounds": 1, "histogram_memory": "64M"}
    shallow, deep = gbdt(depth=2, **shape), gbdt(depth=16, **shape)
    assert deep.metrics["leaves_per_tree"] > 64
    assert deep.metrics["peak_rss_bytes"] - shallow.metrics["peak_rss_bytes"] < 64 * 2**20


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(300, 3)).round(3), columns=["a", "b", "c"])
    frame.insert(0, "y", (frame.a + frame.b > 0).astype(int))
    frame.loc[::7, "b"] = np.nan
    return frame


def test_tables_as_people_save_them_give_one_model(table):
    def model(text, **flags):
        Path("t.csv").write_text(text)
        case = gbdt(train="t.csv", rounds=5, **flags)
        return case.attributes["model_hash"], case.attributes["rows"], case.attributes["features"]

    clean = model(table.to_csv(index=False, header=False))
    assert clean[1:] == (300, 3)
    assert model(table.to_csv()) == clean
    assert model(table.to_csv(index=False, sep=";", decimal=",", na_rep="NA"), ranks=3) == clean
    assert model(table.to_csv(index=False, lineterminator=",\r\n")) == clean
    assert model(table[["a", "b", "c", "y"]].to_csv(index=False), target="Y") == clean
    assert model(table.assign(note="a, b").to_csv(index=False), ignore="note") == clean
    assert model(table.assign(y=2 * table.y - 1).to_csv(index=False)) == clean
    libsvm = [
        f"{row[0]:.0f} " + " ".join(f"{i}:{x}" for i, x in enumerate(row[1:]) if not np.isnan(x))
        for row in table.to_numpy()
    ]
    assert model("\n".join(libsvm), ranks=2) == clean


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,1,1", "the label in column 1 is 2, not 0 or 1"),
        ("-1,1,1", "the label in column 1 is -1, not 0 or 1"),
        (",1,1", "the label in column 1 is missing"),
        ("1,-inf,1", '"-inf" in column 2 is infinite'),
    ],
)
def test_a_bad_row_far_into_the_file_is_named_once(row, cause):
    Path("t.csv").write_text("1,0.25,0.125\n0,0.75,0.375\n" * 100_000 + row + "\n")
    assert f"t.csv, line 200001: {cause}" in refusal(
        "run", "gbdt", "--train=t.csv", "--output=o.h5", ranks=3
    )
    assert not Path("o.h5").exists()


def test_validation_must_have_the_same_features(table):
    table.to_csv("train.csv", index=False)
    arguments = ["run", "gbdt", "--train=train.csv", "--test=test.csv"]
    table[["y", "b", "a", "c"]].to_csv("test.csv", index=False)
    assert "same features in the same order" in refusal(*arguments)
    table[["y", "a", "b"]].to_csv("test.csv", index=False)
    assert "2 features, but train.csv has 3" in refusal(*arguments)


def test_a_libsvm_file_that_turns_out_too_wide_is_refused():
    Path("t.svm").write_text("1 1:1\n0 2:1\n" * 500_000 + "1 4000000:1\n")
    assert "1000001 rows of 4000001 features need" in refusal("run", "gbdt", "--train=t.svm")
