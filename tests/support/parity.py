"""Setting a network's loss curve beside another."""

import h5py
import numpy as np
from program import run_cases


def first_weights(benchmark, **parameters):
    """Those that a training with these parameters starts from."""
    rules = {"steps": 1, "learning_rate": 0, "save_model": "first.h5"}
    run_cases(benchmark, **(parameters | rules))
    return read_model("first.h5")


def read_model(path):
    with h5py.File(path) as file:
        return {name: values[:] for name, values in file.items()}


def curve_of(benchmark, **parameters):
    (case,) = run_cases(benchmark, **parameters)
    return case.samples["train_loss"][0]


def assert_same_curve(found, wanted):
    assert len(found) == len(wanted)
    np.testing.assert_allclose(found[:10], wanted[:10], rtol=0, atol=1e-5)
    np.testing.assert_allclose(found, wanted, rtol=0, atol=2e-3)
