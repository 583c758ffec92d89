"""Choosing a GPU, doing without one, and reading its sensors."""

import os
import shutil
import subprocess
from pathlib import Path

import h5py
import pytest
from program import (
    EMULATED,
    PROGRAM,
    TEST_BUILD,
    gbdt,
    in_private_mounts,
    read_cases,
    refusal,
    run_cases,
    shakedown,
)

SMALL = {"rows": "1k", "features": 4, "rounds": 2}
SMALL_RUN = ["run", "gbdt", "--rows=1k", "--features=4", "--rounds=2", "--output=out.h5"]


def showing(script):
    """Emulated GPUs that differ by rank, as a scheduler's binding makes them."""
    return {
        "program": EMULATED,
        "inner": (
            "sh",
            "-c",
            f'r=$OMPI_COMM_WORLD_RANK; {script}; export EMULATED_GPUS; exec "$@"',
            "sh",
        ),
    }


@pytest.mark.parametrize(
    ("visible", "taken"),
    [("a,b,c,d", ["a", "b", "c"]), ("$r", ["0", "1", "2"]), ("a,b", ["a", "b", "a"])],
)
def test_ranks_take_their_own_gpu_or_are_flagged(visible, taken):
    case = gbdt(ranks=3, launch=showing(f"EMULATED_GPUS={visible}"), **SMALL)
    with h5py.File("out.h5") as file:
        assert list(file["ranks/device_uuid"].asstr()) == [f"GPU-{name}" for name in taken]
    is_shared = len(set(taken)) < 3
    assert case.attributes["device"] == "cuda"
    assert ("shared_gpu" in case.flags) == is_shared
    assert ("nccl_version" in case.attributes) != is_shared
    assert case.metrics["communication_seconds"] > 0


def test_a_rank_without_a_gpu_is_an_error_that_names_its_host():
    launch = showing('EMULATED_GPUS=$r; [ "$r" != 1 ] || EMULATED_GPUS=')
    message = refusal(*SMALL_RUN, ranks=3, **launch)
    assert f"none (no GPU is visible) on {os.uname().nodename}" in message
    assert gbdt(ranks=3, launch=launch, device="cpu", **SMALL).attributes["status"] == "passed"


def test_without_a_gpu_cuda_is_refused_and_auto_says_why():
    cause = refusal(*SMALL_RUN, "--device=cuda", ranks=2).removeprefix("shakedown: --device cuda: ")
    assert any(word in cause for word in ("driver", "no GPU is visible", "built without CUDA"))
    assert f"--device auto chose the CPU: {cause}" in shakedown(*SMALL_RUN).stderr
    assert read_cases()[0].attributes["device"] == "cpu"


def test_the_program_needs_none_of_nvidias_libraries_and_has_no_emulator():
    needed = subprocess.run(["ldd", PROGRAM], capture_output=True, text=True, check=True).stdout
    assert not any(name in needed for name in ("libcuda", "libcublas", "libnccl", "libnvidia"))
    assert b"EMULATED_GPUS" not in Path(PROGRAM).read_bytes()
    shutil.copy(PROGRAM, "alone")
    assert "built without CUDA" in refusal(*SMALL_RUN, "--device=cuda", program="./alone")
    assert "chose the CPU" in shakedown(*SMALL_RUN, program="./alone").stderr


def test_a_cuda_build_runs_with_nvidias_libraries_hidden():
    modules = [
        Path(PROGRAM).parent / f"libshakedown_{name}.so" for name in ("cuda", "cublas", "nccl")
    ]
    if not all(module.exists() for module in modules):
        pytest.skip("this build has no CUDA")
    needed = subprocess.run(["ldd", *modules], capture_output=True, text=True, check=True).stdout
    cached = subprocess.run(
        ["/sbin/ldconfig", "-p"], capture_output=True, text=True, check=True
    ).stdout
    names = ("libcuda.", "libcublas", "libnccl", "libnvidia-ml")
    hidden = {
        word
        for word in (needed + cached).split()
        if word.startswith("/") and Path(word).name.startswith(names)
    }
    assert hidden
    outer = in_private_mounts("; ".join(f"mount --bind /dev/null {path}" for path in hidden))
    assert (
        "chose the CPU: no NVIDIA driver"
        in shakedown(*SMALL_RUN, ranks=2, outer=outer, program=PROGRAM).stderr
    )


def test_a_case_too_large_for_the_gpu_is_refused_with_what_fits():
    assert "of GPU memory for each rank" in refusal("run", "gbdt", "--rows=8M", program=EMULATED)
    assert "--gpu-memory" in refusal("plan", "gbdt", "--device=cuda")
    message = refusal("plan", "gbdt", "--rows=1G", "--gpu-memory=80G", "--memory=1T")
    fitting = message.split("; ")[1].removesuffix(" would fit").split()
    assert (
        "chose the GPU"
        in shakedown("plan", "gbdt", *fitting, "--gpu-memory=80G", "--memory=1T").stdout
    )


def with_sensors(seconds, throttle, visible="0,1", **more):
    environment = more | {
        "LD_LIBRARY_PATH": str(TEST_BUILD / "fake_nvml"),
        "FAKE_THROTTLE": throttle,
        "EMULATED_GPUS": visible,
    }
    launch = {"program": EMULATED, "environment": environment}
    (case,) = run_cases(
        "roofline", ranks=2, launch=launch, probe="transfer", array_bytes="1M", seconds=seconds
    )
    return case


@pytest.mark.parametrize(("visible", "gpus"), [("0,1", 2), ("0", 1)])
def test_sensors_are_read_once_for_each_gpu(visible, gpus):
    case = with_sensors(0.6, "0x5", visible)
    assert case.metrics["gpu_power_watts"] == 250 * gpus
    assert case.metrics["gpu_energy_joules"] / case.metrics["wall_seconds"] == pytest.approx(
        250 * gpus, rel=0.2
    )
    steady = {
        "gpu_utilisation": 0.8,
        "gpu_clock_hz": 1.7e9,
        "gpu_memory_clock_hz": 2.6e9,
        "gpu_memory_bytes": 3000,
    }
    assert {name: case.metrics[name] for name in steady} == pytest.approx(steady)
    assert "gpu_temperature_celsius" not in case.metrics
    assert case.attributes["gpu_throttle_reasons"] == "power_cap"
    assert case.samples["gpu_power_watts"].shape == (1, 2, len(case.samples["millisecond"]))


def test_heat_is_flagged():
    case = with_sensors(0.01, "0x40", FAKE_CELSIUS="91")
    assert case.metrics["gpu_temperature_celsius"] == 91
    assert "throttled" in case.flags
    assert case.attributes["gpu_throttle_reasons"] == "heat"
