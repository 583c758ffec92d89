from program import HAS_REAL_GPU, on_device, run_cases


def test_a_sound_gpu_gets_every_bit_right():
    tiny = {} if HAS_REAL_GPU else {"model_rows": 500, "array_bytes": "16K", "matrix": 16}
    (case,) = run_cases("health", seconds=0.05, **tiny, **on_device("cuda"))
    assert case.attributes["verdict"] == "too few nodes to tell"
    assert case.metrics["least_gemm_bf16_flops"] > 0
    assert case.metrics["least_host_to_device_bytes_per_second"] > 0
