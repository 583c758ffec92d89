import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from parity import assert_same_curve, curve_of, first_weights, read_model
from program import flags_of, public_data, refusal, run_cases, shakedown, simd_targets
from torch_networks import Forecaster, learn

torch.set_num_threads(1)
SMALL = {"hidden": 20, "window": 6, "batch": 17, "steps": 50, "precision": "fp32"}


def lstm(**parameters):
    (case,) = run_cases("lstm", **parameters)
    return case


def write_series(rows=400):
    """With a date, a text column, and gaps that run across the parts that ranks read."""
    draws = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            "date": pd.date_range("2020-01-01", periods=rows, freq="h"),
            "load": (50 + 9 * np.sin(np.arange(rows) / 3) + draws.normal(size=rows)).round(2),
            "sky": draws.choice(["clear", "rain"], rows),
            "wind": draws.normal(size=rows).round(2),
            "flat": 7,
        }
    )
    table.loc[[0, 1, 2, 40, 41, 133, 134, 135, 136, 200, 390], "load"] = np.nan
    table.loc[[*range(9), *range(100, 290)], "wind"] = np.nan
    table.to_csv("series.csv", index=False, na_rep="NA")
    return table[["load", "wind", "flat"]][3:]


def test_training_follows_pytorch_from_the_same_weights_and_batches():
    table = write_series()
    split = len(table) - round(0.2 * len(table))
    filled = table.ffill()
    mean, deviation = filled[:split].mean(), filled[:split].std(ddof=0).replace(0, 1)
    values = torch.tensor(((filled - mean) / deviation).fillna(0).to_numpy(), dtype=torch.float32)
    targets = torch.tensor([row for row in range(6, len(table)) if table["load"].notna().iloc[row]])
    shape = SMALL | {"train": "series.csv", "shuffle": "no", "learning_rate": 0.01}
    model = Forecaster(3, 20, 2)
    start = first_weights("lstm", **shape)
    model.load_state_dict({name: torch.tensor(start[name]) for name in model.state_dict()})

    def loss_of(rows):
        windows = values[rows + torch.arange(-6, 0)[:, None]]
        return torch.nn.functional.mse_loss(model(windows), values[rows, 0])

    optimisers, losses = model.optimisers(0.01), []
    for rows in (targets[targets < split].split(17) * 3)[:50]:
        losses.append((loss := loss_of(rows)).item())
        learn(loss, optimisers)

    case = lstm(**shape, save_model="last.h5")
    assert_same_curve(case.samples["train_loss"][0], losses)
    tested = targets[targets >= split]
    unit = deviation["load"]
    assert case.metrics["test_rmse"] == pytest.approx(
        unit * loss_of(tested).item() ** 0.5, rel=1e-3
    )
    steps = (values[tested, 0] - values[tested - 1, 0]).square().mean().item()
    assert case.metrics["baseline_rmse"] == pytest.approx(unit * steps**0.5, rel=1e-5)
    last = read_model("last.h5")
    for name, wanted in model.state_dict().items():
        np.testing.assert_allclose(last[name], wanted, atol=1e-3)
    assert case.attributes["data"] == (
        "predicts load from load, wind, flat; leaves out date (time), sky (text)"
    )


def test_ranks_threads_and_streaming_give_the_same_curve():
    write_series()
    shape = SMALL | {"train": "series.csv"}
    alone = lstm(**shape, threads=1)
    for more in ({"ranks": 2}, {"ranks": 3, "series_memory": 0}, {"threads": 3}):
        case = lstm(**shape, **more, scratch_dir=".")
        assert_same_curve(case.samples["train_loss"][0], alone.samples["train_loss"][0])
        assert case.attributes["work_key"] == alone.attributes["work_key"]
    assert not list(Path().glob("*.scratch"))


def test_a_rank_may_have_no_sample_and_nodes_agree(cluster):
    shape = SMALL | {"batch": 2, "steps": 12, "rows": 300}
    assert_same_curve(
        curve_of("lstm", **shape, threads=1, **cluster_launch(cluster)), curve_of("lstm", **shape)
    )


def cluster_launch(cluster):
    launch = cluster.launch([2, 1])
    return {"ranks": launch.pop("ranks"), "launch": launch}


def test_every_target_and_library_gives_the_same_curve():
    wanted = curve_of("lstm", **SMALL, matrix_library="onednn")
    for target in simd_targets():
        case = lstm(**SMALL, simd=target)
        assert_same_curve(case.samples["train_loss"][0], wanted)
        assert (case.attributes["matrix_kernels"] == "plain loops") == (target == "scalar")


@pytest.mark.parametrize("precision", ["fp32", "auto"])
def test_onednn_never_falls_back_to_its_reference_loops(precision):
    flags = ["--hidden=200", "--window=2", "--batch=37", "--steps=1", f"--precision={precision}"]
    log = shakedown(
        "run", "lstm", *flags, "--matrix-library=onednn", environment={"DNNL_VERBOSE": "1"}
    ).stdout
    assert ",matmul," in log
    assert ",matmul,ref" not in log


def test_the_beijing_series_is_predicted_better_than_by_its_last_value():
    shape = {"layers": 1, "hidden": 32, "window": 24, "batch": 128, "epochs": 5}
    beijing = public_data("lstm/beijing_pm25.csv")
    for case in run_cases(
        "lstm", **shape, train=beijing, learning_rate=2e-3, precision="fp32,auto"
    ):
        assert (case.attributes["train_windows"], case.attributes["test_windows"]) == (33072, 8661)
        assert case.metrics["baseline_rmse"] == pytest.approx(22.136, abs=5e-4)
        assert case.metrics["test_rmse"] < 21.3
        assert case.samples["train_loss"][0][-259:].mean() == pytest.approx(0.0676, abs=1e-3)


def test_a_generated_file_trains_as_the_generator_does():
    shakedown("generate", "lstm", "--rows=900", "-o", "made.csv")
    made, direct = lstm(**SMALL, train="made.csv"), lstm(**SMALL, rows=900)
    assert made.attributes["work_key"] == direct.attributes["work_key"]
    assert made.metrics["test_rmse"] == direct.metrics["test_rmse"]


def test_a_test_file_is_matched_by_names_and_scaled_as_the_training_one():
    table = write_series()
    table[["flat", "wind", "load"]].to_csv("later.tsv", sep="\t", index=False)
    same, swapped = (
        lstm(**SMALL, train="series.csv", test=name) for name in ("series.csv", "later.tsv")
    )
    assert same.metrics["test_rmse"] == swapped.metrics["test_rmse"]


def test_operations_follow_the_published_formula():
    case = lstm(preset="tiny", steps=3)
    each = case.metrics["operations_per_second"] / case.metrics["samples_per_second"]
    assert each == pytest.approx(8 * 40 * (2 * 8 + 9 * 40) * 24)


def test_it_stops_at_the_first_evaluation_that_reaches_the_target():
    case = lstm(preset="tiny", steps=500, stop_at=1, evaluate_every=5)
    errors = case.samples["test_rmse"][0]
    *before, last = errors[~np.isnan(errors)]
    assert min(before) > 1 >= last
    assert case.metrics["steps"] == case.samples["evaluated_step"][0][len(before)] < 500
    parts = case.metrics["train_seconds"] + case.metrics["evaluation_seconds"]
    assert case.metrics["seconds_to_target"] == pytest.approx(parts)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"inject": "corrupt"}, "before training"),
        ({"inject": "corrupt", "ranks": 2, "steps": 3}, "differs from the first rank's"),
        ({"optimiser": "sgd", "learning_rate": 1e6}, "diverged"),
    ],
)
def test_a_wrong_training_fails(fault, cause):
    assert cause in lstm(**(SMALL | fault), status=1).attributes["message"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--precision=fp16"], "needs a GPU"),
        (["--precision=bf16", "--simd=scalar"], "no instructions"),
        (["--steps=1", "--epochs=1"], "not both"),
        (["--preset=tiy"], "did you mean tiny"),
        (["--train=series.csv", "--target=sky"], "holds text"),
        (["--train=series.csv", "--window=390"], 'too few values of "load" to train on'),
        (["--train=series.csv", "--test-share=1e-6"], "to test on"),
        (["--hidden=16k", "--batch=1M"], "of memory"),
    ],
)
def test_what_cannot_run_is_refused(flags, cause):
    write_series()
    assert cause in refusal("run", "lstm", *flags, "-o", "out.h5")


@pytest.mark.parametrize("cell", ["\u22123", "(3)", "3-", "1 021", "3%", "$3"])
def test_a_column_of_oddly_written_numbers_is_refused_and_not_left_out(cell):
    Path("odd.csv").write_text("a,b\n" + f"1,{cell}\n" * 99)
    assert 'line 2: "' + cell in refusal("run", "lstm", "--train=odd.csv")


@pytest.mark.parametrize("cell", ["2020-01-31", "31.01.2020", "1/31/20", "13:00", "A4"])
def test_dates_and_words_are_left_out_under_any_name(cell):
    Path("dated.csv").write_text("when,b\n" + "".join(f"{cell},{i % 7}\n" for i in range(99)))
    assert lstm(train="dated.csv", hidden=4, window=2).attributes["data"].endswith("when (text)")


def test_a_row_of_totals_is_refused():
    Path("summed.csv").write_text("day,b\n" + "1,2\n" * 99 + "Total,198\n")
    assert "line 101" in refusal("run", "lstm", "--train=summed.csv")


def test_the_plan_gives_the_memory():
    shape = {"hidden": 200, "batch": 200, "steps": 1, "test_windows": 8, "threads": 2}
    plan = shakedown("plan", "lstm", *flags_of(shape)).stdout
    planned = float(re.search(r"units +([\d.]+) MiB", plan)[1]) * 2**20
    assert lstm(**shape).metrics["peak_rss_bytes"] == pytest.approx(planned, rel=0.15)
