import numpy as np
import pytest
from parity import assert_same_curve, curve_of
from program import on_device

SHAPE = {"hidden": 20, "layers": 2, "dim": 16, "batch": 131, "steps": 3, "max_rows": 40}
SHAPE |= {"test_rows": 40, "evaluate_every": 9}


@pytest.mark.parametrize(
    ("model", "update", "ranks", "gpus"),
    [("wdl", "local", 2, "0,1"), ("dcn", "global", 2, "0"), ("dlrm", "local", None, "0")],
)
def test_a_gpu_follows_the_cpu(model, update, ranks, gpus):
    shape = SHAPE | {"model": model, "embedding_update": update, "precision": "fp32"}
    launch = on_device("cuda", environment={"EMULATED_GPUS": gpus})
    assert_same_curve(
        curve_of("recsys", **shape, ranks=ranks, **launch), curve_of("recsys", **shape)
    )


@pytest.mark.parametrize(("model", "precision"), [("dcn", "fp16"), ("dlrm", "bf16")])
def test_a_gpu_stays_close_in_16_bits(model, precision):
    gpu = curve_of("recsys", **SHAPE, model=model, precision=precision, **on_device("cuda"))
    np.testing.assert_allclose(
        gpu, curve_of("recsys", **SHAPE, model=model, precision="fp32"), rtol=0.02
    )
