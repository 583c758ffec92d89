import re

import numpy as np
import pytest
import torch
from parity import assert_same_curve, curve_of, first_weights, read_model
from program import flags_of, public_data, run_cases, shakedown, simd_targets
from sklearn.metrics import log_loss, roc_auc_score
from torch_networks import ClickModel, learn

torch.set_num_threads(1)
MODELS = ["wdl", "dcn", "dlrm"]
SMALL = {"hidden": 40, "layers": 2, "dim": 16, "batch": 131, "steps": 50, "precision": "fp32"}


def recsys(**parameters):
    (case,) = run_cases("recsys", **parameters)
    return case


@pytest.fixture(params=["generated", "criteo"])
def log(request):
    if request.param == "criteo":
        return public_data("recsys/criteo_kaggle_1999.tsv")
    shakedown("generate", "recsys", "--batch=500", "--steps=2", "-o", "clicks.tsv")
    return "clicks.tsv"


def table_of(weights, name, keys):
    """All slots' weights together, and each example's rows of them."""
    slots = [weights[f"{name}.{slot}.weight"] for slot in range(keys.shape[1])]
    rows = []
    for slot, first in enumerate(np.cumsum([0, *map(len, slots[:-1])])):
        known = {key: row for row, key in enumerate(weights[f"{name}.{slot}.keys"])}
        rows.append([first + known[key] for key in keys[:, slot]])
    return torch.tensor(np.concatenate(slots)), torch.tensor(rows).T


def torch_model(name, weights, path, hidden, sparse):
    with open(path) as file:
        fields = [line.rstrip("\n").split("\t") for line in file]
    labels = torch.tensor([float(line[0]) for line in fields])
    counts = torch.tensor([[max(float(cell or 0), 0) for cell in line[1:14]] for line in fields])
    keys = np.array([[int(cell or "80000000", 16) for cell in line[14:]] for line in fields])
    state = {key: torch.tensor(values) for key, values in weights.items()}
    state["embedding.weight"], rows = table_of(weights, "embedding", keys)
    state["wide.weight"], wide = torch.empty(0), rows
    if name == "wdl":
        state["wide.weight"], wide = table_of(
            weights, "wide", keys[:, 0:4:2] << 32 | keys[:, 1:4:2]
        )
    rows_and_dim = (
        len(state["embedding.weight"]),
        len(state["wide.weight"]),
        state["embedding.weight"].shape[1],
    )
    model = ClickModel(name, *rows_and_dim, hidden, sparse=sparse)
    model.load_state_dict({key: state[key] for key in model.state_dict()})
    return model, (counts.log1p(), rows, wide), labels


@pytest.mark.parametrize(
    ("name", "update"), [("wdl", "local"), ("wdl", "global"), ("dcn", "local"), ("dlrm", "local")]
)
def test_training_follows_pytorch_from_the_same_weights_and_batches(name, update, log):
    shape = {"model": name, "train": log, "test": log, "dropout": 0, "embedding_update": update}
    shape |= {"batch": 192, "steps": 50, "precision": "fp32", "evaluate_every": 50}
    hidden = [1024, 1024, 512, 256] if name == "dlrm" else [1024, 1024]
    start = first_weights("recsys", **shape)
    model, inputs, labels = torch_model(name, start, log, hidden, update == "local")
    optimisers, losses = model.optimisers(0.1 if name == "dlrm" else 1e-3), []
    for step, rows in enumerate((torch.arange(len(labels)).split(192) * 10)[:50], 1):
        if update == "global":  # HugeCTR's epsilon, in the terms of PyTorch's
            optimisers[1].param_groups[0]["eps"] = 1e-7 / (1 - 0.999**step) ** 0.5
        logits = model(*(part[rows] for part in inputs))
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, labels[rows])
        losses.append(loss.item())
        learn(loss, optimisers)

    case = recsys(**shape, save_model="last.h5")
    assert_same_curve(case.samples["train_loss"][0], losses)
    saved, _, _ = torch_model(name, read_model("last.h5"), log, hidden, True)
    clicks = saved(*inputs).detach().double().sigmoid()
    assert case.metrics["test_auc"] == pytest.approx(roc_auc_score(labels, clicks), abs=1e-4)
    assert case.metrics["test_logloss"] == pytest.approx(log_loss(labels, clicks), abs=1e-5)


@pytest.mark.parametrize("name", MODELS)
def test_any_number_of_ranks_gives_the_same_curve_and_tables(name):
    # Each pass ends in a batch of three, so some of five ranks have no sample.
    shakedown("generate", "recsys", "--batch=496", "--steps=1", "-o", "clicks.tsv")
    shape = SMALL | {"model": name, "train": "clicks.tsv", "test_rows": 100, "dropout": 0.5}
    shape |= {"save_model": "model.h5", "embedding_update": "global" if name == "dcn" else "local"}
    wanted, tables = curve_of("recsys", **shape, threads=3), read_model("model.h5")
    for ranks in (2, 3, 5):
        assert_same_curve(curve_of("recsys", **shape, ranks=ranks, threads=1), wanted)
        for key, values in read_model("model.h5").items():
            np.testing.assert_allclose(values, tables[key], atol=3e-3)


def test_more_ranks_than_slots_and_rows_share_the_tables():
    shape = SMALL | {"steps": 3, "max_rows": 2, "test_rows": 131, "threads": 1}
    assert_same_curve(curve_of("recsys", **shape, ranks=27), curve_of("recsys", **shape))


def test_every_target_gives_the_same_curve():
    shape = SMALL | {"model": "dlrm", "steps": 10, "max_rows": 100, "test_rows": 131}
    wanted = curve_of("recsys", **shape, matrix_library="onednn")
    for target in simd_targets():
        assert_same_curve(curve_of("recsys", **shape, simd=target), wanted)


@pytest.mark.parametrize("name", MODELS)
def test_the_planted_signal_is_found_and_bf16_ends_with_fp32(name):
    shape = {"model": name, "layers": 2, "hidden": 128, "dim": 16, "batch": 512, "steps": 400}
    full, low = run_cases("recsys", **shape, precision="fp32,auto", evaluate_every=400)
    assert 0.6 < full.metrics["test_auc"] < full.metrics["best_auc"]
    assert low.metrics["test_auc"] == pytest.approx(full.metrics["test_auc"], abs=0.002)


def test_a_rank_that_learns_wrongly_fails_the_case():
    case = recsys(**SMALL, max_rows=100, test_rows=131, inject="corrupt", status=1)
    assert case.attributes["status"] == "failed"


def test_each_rank_holds_only_its_share_of_the_tables_as_planned():
    shape = {"model": "dlrm", "batch": 1024, "steps": 2, "test_rows": 512, "threads": 1}
    peaks = []
    for ranks in (1, 3):
        plan = shakedown("plan", "recsys", *flags_of(shape), f"--ranks={ranks}").stdout
        peaks.append(recsys(**shape, ranks=ranks).metrics["peak_rss_bytes"])
        planned = float(re.search(r"rows +([\d.]+) MiB", plan)[1]) * 2**20
        assert peaks[-1] == pytest.approx(planned, rel=0.15)
    assert peaks[1] < peaks[0] / 2
