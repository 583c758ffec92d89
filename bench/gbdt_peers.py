"""XGBoost and LightGBM, set up to do the same work as Shakedown as fast as they can."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import lightgbm
import numpy as np
import pyarrow
import pyarrow.csv
import xgboost
from common import PROGRAM, flags_of
from numpy.typing import NDArray

FEATURES = 100
LEARNING_RATE = 0.1


@dataclass
class Table:
    features: NDArray[np.float32]
    labels: NDArray[np.float32]


def read_table(path: Path) -> NDArray[np.float32]:
    names = [str(column) for column in range(FEATURES + 1)]
    batches = pyarrow.csv.open_csv(
        path,
        pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 24),
        convert_options=pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pyarrow.float32()), null_values=[]
        ),
    )
    return np.concatenate([batch.to_tensor().to_numpy() for batch in batches])


def generated_tables(cache: Path, rows: int, missing: float) -> tuple[Table, Table]:
    """The very rows that Shakedown generates for itself: training, then validation."""
    folder = cache / f"gbdt-{rows}-{missing}"
    if not (folder / "test.npy").exists():
        flags = flags_of({"rows": rows, "missing": missing, "features": FEATURES})
        command = [str(PROGRAM), "generate", "gbdt", *flags, "--force", "-o", f"{folder}/"]
        subprocess.run(command, check=True, capture_output=True)
        for part in ("train", "test"):
            np.save(folder / f"{part}.npy", read_table(folder / f"{part}.csv"))
            (folder / f"{part}.csv").unlink()
    train, test = (np.load(folder / f"{part}.npy", mmap_mode="r") for part in ("train", "test"))
    return (
        Table(np.ascontiguousarray(train[:, 1:]), train[:, 0].copy()),
        Table(np.ascontiguousarray(test[:, 1:]), test[:, 0].copy()),
    )


def seconds_per_round(add_round: Callable[[int], object], rounds: int) -> float:
    """The first round allocates, and is left out. The peers do not validate; Shakedown does."""
    add_round(0)
    start = time.perf_counter()
    for index in range(1, rounds + 1):
        add_round(index)
    return (time.perf_counter() - start) / rounds


class XGBoost:
    def __init__(self, train: Table, bins: int, threads: int) -> None:
        self.bins = bins
        start = time.perf_counter()
        self.data = xgboost.QuantileDMatrix(
            train.features, train.labels, max_bin=bins, nthread=threads
        )
        self.binning_seconds = time.perf_counter() - start

    def parameters(self, depth: int, threads: int) -> dict[str, object]:
        return {
            "objective": "binary:logistic",
            "tree_method": "hist",
            "max_bin": self.bins,
            "max_depth": depth,
            "eta": LEARNING_RATE,
            "nthread": threads,
        }

    def time(self, depth: int, threads: int, rounds: int) -> float:
        booster = xgboost.Booster(self.parameters(depth, threads), [self.data])
        return seconds_per_round(lambda index: booster.update(self.data, index), rounds)

    def test_logloss(self, test: Table, depth: int, threads: int, rounds: int) -> float:
        booster = xgboost.train(self.parameters(depth, threads), self.data, rounds)
        margins = booster.inplace_predict(test.features, predict_type="margin").astype(np.float64)
        return float(np.mean(np.logaddexp(0, margins) - test.labels * margins))


class QuantizedLightGBM:
    def __init__(self, train: Table, bins: int) -> None:
        # With 256 bins and a code for missing values, LightGBM would need two bytes a cell.
        self.shared = {"max_bin": min(bins, 255), "min_data_in_leaf": 1, "verbose": -1}
        self.data = lightgbm.Dataset(train.features, train.labels, params=self.shared).construct()

    def time(self, depth: int, threads: int, rounds: int, layout: str) -> float:
        parameters = {
            **self.shared,
            "objective": "binary",
            "use_quantized_grad": True,
            f"force_{layout}_wise": True,
            "max_depth": depth,
            "num_leaves": 2**depth,
            "learning_rate": LEARNING_RATE,
            "lambda_l2": 1,
            "min_sum_hessian_in_leaf": 1,
            "num_threads": threads,
        }
        booster = lightgbm.Booster(parameters, self.data)
        return seconds_per_round(lambda _: booster.update(), rounds)
