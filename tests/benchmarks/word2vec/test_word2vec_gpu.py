import pytest
from program import on_device, run_cases


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_gpu_learns_as_the_cpu_does(ranks):
    shape = {
        "words": "60k",
        "vocabulary": 64,
        "dim": 16,
        "epochs": 1,
        "sample": 0,
        "window": 2,
        "ranks": ranks,
        "merges": 40,
    }
    (gpu,) = run_cases("word2vec", **shape, **on_device("cuda"))
    (cpu,) = run_cases("word2vec", **shape, replicas=ranks or 1)
    assert gpu.metrics["trained_words"] == 60_000
    assert gpu.metrics["train_loss"] == pytest.approx(cpu.metrics["train_loss"], rel=0.02)
    assert gpu.metrics["train_loss"] < 0.7 * gpu.metrics["baseline_loss"]
