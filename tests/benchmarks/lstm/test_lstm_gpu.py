import numpy as np
import pytest
from parity import assert_same_curve, curve_of
from program import on_device, run_cases

# An epoch is three batches, and the last is short.
SHAPE = {"hidden": 12, "window": 3, "batch": 64, "rows": 190, "steps": 8, "learning_rate": 0.01}


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_gpu_follows_the_cpu(ranks):
    gpu = curve_of("lstm", **SHAPE, precision="fp32", ranks=ranks, **on_device("cuda"))
    assert_same_curve(gpu, curve_of("lstm", **SHAPE, precision="fp32"))


def test_a_gpu_stays_close_in_every_precision():
    wanted = curve_of("lstm", **SHAPE, precision="fp32")
    for case in run_cases("lstm", **SHAPE, precision="tf32,bf16,fp16", **on_device("cuda")):
        np.testing.assert_allclose(case.samples["train_loss"][0], wanted, rtol=5e-3)


def test_a_gpu_skips_steps_whose_fp16_gradient_overflows():
    (case,) = run_cases("lstm", **SHAPE, precision="fp16", loss_scale=2**22, **on_device("cuda"))
    assert 0 < case.metrics["skipped_steps"] < 8
    assert np.isfinite(case.metrics["test_rmse"])
