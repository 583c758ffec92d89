"""The models are XGBoost's, and the same however the work is divided."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
import xgboost
from pinned import PINNED, PINNED_SHA256, model_bytes, model_hash
from program import gbdt, public_data, shakedown, simd_targets
from sklearn.metrics import log_loss, roc_auc_score


@pytest.mark.parametrize(("ranks", "threads"), [(None, 1), (None, 5), (2, 1), (3, 2), (7, 1)])
def test_the_pinned_model_comes_from_any_ranks_and_threads(ranks, threads):
    assert model_hash(ranks=ranks, threads=threads, **PINNED) == PINNED_SHA256


def test_the_pinned_model_comes_from_every_simd_target():
    targets = simd_targets()
    assert "scalar" in targets
    for target in targets:
        assert model_hash(simd=target, **PINNED) == PINNED_SHA256, target


@pytest.mark.parametrize("budget", ["0", "200K"])
def test_the_pinned_model_comes_from_any_memory_budget(budget):
    assert model_hash(ranks=2, histogram_memory=budget, **PINNED) == PINNED_SHA256


@pytest.mark.parametrize("objective", ["logistic", "squared"])
def test_generated_files_give_the_generators_model_and_losses(objective):
    data = {"rows": 5000, "features": 9, "missing": 0.1}
    shakedown(
        "generate",
        "gbdt",
        *(f"--{k}={v}" for k, v in data.items()),
        "--objective",
        objective,
        "-o",
        "d.tsv",
    )
    Path("d.gz").write_bytes(gzip.compress(Path("d.tsv").read_bytes()))
    model = {"objective": objective, "rounds": 8, "bins": 256}
    direct = gbdt(**data, **model)
    for ranks, train in [(None, "d.tsv"), (3, "d.tsv"), (4, "d.gz")]:
        read = gbdt(ranks=ranks, train=train, test="d.test.tsv", **model)
        for name in ("model_hash", "work_key"):
            assert read.attributes[name] == direct.attributes[name]
        for name in direct.metrics:
            if name.startswith("test_"):
                assert read.metrics[name] == direct.metrics[name]


def save_table(name, features, labels):
    np.savetxt(name, np.column_stack([labels, features]), delimiter=",", fmt="%.9g")


def few_valued_table(rows, objective, seed):
    """Fewer distinct values than bins, so that XGBoost's cuts are ours."""
    random = np.random.default_rng(seed)
    features = random.integers(-10, 10, (rows, 6)).astype(np.float32) / 4
    signal = features[:, 0] * features[:, 1] / 2 + features[:, 2] + random.normal(size=rows)
    features[random.random(features.shape) < [0.2, 0, 0.1, 0, 0.5, 0]] = np.nan
    labels = signal if objective == "squared" else signal > 0.3
    return features, labels.astype(np.float32)


@pytest.mark.parametrize(
    ("objective", "rules"),
    [
        ("logistic", {}),
        ("squared", {}),
        ("logistic", {"lambda": 5, "alpha": 2, "gamma": 3, "min_child_weight": 40}),
    ],
)
def test_given_the_same_cuts_the_trees_are_xgboosts(objective, rules):
    features, labels = few_valued_table(20000, objective, seed=1)
    save_table("train.csv", features, labels)
    gbdt(train="train.csv", objective=objective, depth=4, rounds=5, save_model="m.json", **rules)
    name = {"logistic": "binary:logistic", "squared": "reg:squarederror"}[objective]
    data = xgboost.DMatrix(features, labels)
    peer = xgboost.train({"objective": name, "max_depth": 4, "eta": 0.1, **rules}, data, 5)
    ours = xgboost.Booster(model_file="m.json")
    margins = [model.predict(data, output_margin=True) for model in (ours, peer)]
    np.testing.assert_allclose(*margins, atol=1e-4)


@pytest.mark.parametrize("bins", [16, 256])
def test_xgboost_predicts_from_the_saved_model_what_was_reported(bins):
    random = np.random.default_rng(2)
    features = (random.normal(size=(9000, 5)) * [1, 1e-20, 1e20, 1, 1]).astype(np.float32)
    labels = features[:, 0] + features[:, 1] * 1e20 + random.normal(size=9000) > 0
    features[random.random(9000) < 0.1 + 0.3 * labels, 3] = np.nan
    features[6000::3, 0] = np.nan  # missing in validation only
    save_table("train.csv", features[:6000], labels[:6000])
    save_table("test.csv", features[6000:], labels[6000:])
    case = gbdt(
        ranks=3, train="train.csv", test="test.csv", bins=bins, rounds=20, save_model="m.json"
    )

    predicted = xgboost.Booster(model_file="m.json").predict(xgboost.DMatrix(features))
    expected = {
        "train_logloss": log_loss(labels[:6000], predicted[:6000].astype(float)),
        "test_logloss": log_loss(labels[6000:], predicted[6000:].astype(float)),
        "test_auc": roc_auc_score(labels[6000:], predicted[6000:]),
    }
    assert {name: case.metrics[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert case.samples["test_logloss"][0, -1] == case.metrics["test_logloss"]


def test_an_outlier_does_not_drown_the_other_rows():
    features, labels = few_valued_table(50000, "squared", seed=3)
    save_table("test.csv", features[1:], labels[1:])
    features[0], labels[0] = 100, 1e5
    save_table("train.csv", features, labels)
    case = gbdt(train="train.csv", test="test.csv", objective="squared", rounds=60)
    peer = xgboost.train({"max_depth": 6, "eta": 0.1}, xgboost.DMatrix(features, labels), 60)
    errors = peer.predict(xgboost.DMatrix(features[1:])) - labels[1:]
    assert case.metrics["test_rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=0.03)


def test_generated_data_follows_the_articles_recipe():
    shakedown("generate", "gbdt", "--rows=40k", "--objective=squared", "-o", "data")
    table = np.loadtxt("data/train.csv", delimiter=",")
    features, margins = table[:, 1:], table[:, 0]
    assert (features.mean(), features.var()) == pytest.approx((1 / 2, 1 / 12), abs=1e-3)
    design = np.column_stack([features, np.ones(len(features))])
    weights = np.linalg.lstsq(design, margins, rcond=None)[0]
    assert 19 <= np.sum(np.abs(weights[:-1]) > 0.08) <= 25
    assert np.abs(weights[:-1]).max() < 1.06
    assert np.std(margins - design @ weights) == pytest.approx(1, abs=0.02)


# XGBoost 3.4.2 with 64 bins, eta 0.1 and 100 rounds: training loss, test loss, test AUC.
@pytest.mark.parametrize(
    ("files", "depth", "expected", "tolerance"),
    [
        ("higgs7k.{}.tsv", 2, (0.55737, 0.53692, 0.82164), 0.015),
        ("higgs7k.{}.tsv", 6, (0.30711, 0.50544, 0.83064), 0.015),
        ("agaricus.{}.libsvm", 2, (0.01321, 0.01362, 1.0), 0.001),
        ("agaricus.{}.libsvm", 6, (0.00088, 0.00095, 1.0), 0.0001),
        ("wdbc.{}.csv", 2, (0.02420, 0.07091, 0.99799), 0.005),
        ("wdbc.{}.csv", 6, (0.01064, 0.06035, 0.99799), 0.005),
    ],
)
def test_public_data_gives_xgboosts_losses(files, depth, expected, tolerance):
    train, test = (public_data("gbdt") / files.format(part) for part in ("train", "test"))
    case = gbdt(ranks=2, train=train, test=test, bins=64, depth=depth, rounds=100)
    got = [case.metrics[name] for name in ("train_logloss", "test_logloss", "test_auc")]
    assert got == pytest.approx(expected, abs=tolerance)


def test_a_constant_model_is_valid_json_that_predicts_the_mean():
    Path("train.csv").write_text("1,5,\n0,5,\n0,5,NA\n0,5,\n")
    model = json.loads(model_bytes(train="train.csv", rounds=3))
    assert len(model["learner"]["gradient_booster"]["model"]["trees"]) == 3
    rows = xgboost.DMatrix(
        np.ones((1, int(model["learner"]["learner_model_param"]["num_feature"])))
    )
    assert xgboost.Booster(model_file="model.json").predict(rows) == pytest.approx(0.25, abs=1e-4)
