import json
from pathlib import Path

import pytest
from program import on_device, run_cases, shakedown, simd_targets

TINY = {"array_bytes": "64K", "matrix": 40, "seconds": 0.01}
LOOPS = {f"{loop}_bytes_per_second" for loop in ("copy", "scale", "add", "triad", "dot")}


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_it_gives_the_ceilings_of_all_ranks_together(device):
    (case,) = run_cases("roofline", ranks=2, **TINY, **on_device(device))
    expected = LOOPS | {"gemm_fp64_flops", "gemm_fp32_flops"}
    if device == "cuda":
        expected |= {f"gemm_{name}_flops" for name in ("tf32", "bf16", "fp16")}
        expected |= {"host_to_device_bytes_per_second", "device_to_host_bytes_per_second"}
    assert expected <= set(case.metrics)
    for name in LOOPS:
        assert case.metrics[name] == pytest.approx(2 * case.samples[name].min())
    assert "fits_in_cache" in case.flags


def test_the_libraries_keep_to_the_simd_target():
    allowed = {
        "avx512": ("SkylakeX", "avx512", "avx10"),
        "avx2": ("Haswell", "avx2"),
        "sse4": ("Nehalem", "sse41"),
        "scalar": ("plain",),
    }
    for target in set(simd_targets()) & set(allowed):
        (case,) = run_cases("roofline", simd=target, **TINY)
        for name in ("gemm_fp64_library", "gemm_fp32_library"):
            assert any(word.lower() in case.attributes[name].lower() for word in allowed[target])
        assert target == "avx512" or "gemm_bf16_flops" not in case.metrics


def test_a_training_is_shown_as_a_share_of_the_ceilings_of_the_same_threads():
    Path("s.toml").write_text(
        '[[case]]\nbenchmark = "gbdt"\nrows = 1000\nfeatures = 10\n'
        "depth = 1\nrounds = 4\nthreads = [1, 2]\n"
        '[[case]]\nbenchmark = "roofline"\narray_bytes = "64K"\n'
        "matrix = 40\nseconds = 0.01\nthreads = 1\n"
    )
    rows = json.loads(shakedown("run", "s.toml", "--format=json").stdout)
    value = {(row["case"], row["metric"]): row["value"] for row in rows}
    # A stump sums every cell once, for its gradient and for its Hessian.
    assert value[0, "operations_per_second"] * value[0, "train_seconds"] == pytest.approx(
        2 * 1000 * 10 * 4
    )
    share = value[0, "memory_bytes_per_second"] / value[2, "triad_bytes_per_second"]
    assert value[0, "share_of_memory_ceiling"] == pytest.approx(share)
    assert (0, "share_of_gemm_ceiling") in value
    assert (1, "share_of_memory_ceiling") not in value
