"""Runs the program the way its users do, and reads what it leaves."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import h5py
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("SHAKEDOWN_PROGRAM", str(ROOT / "build" / "shakedown"))
TEST_BUILD = Path(PROGRAM).parent / "tests"
# scripts/gpu-check sets this, and the same tests then run on the real GPU.
HAS_REAL_GPU = "SHAKEDOWN_REAL_GPU" in os.environ
EMULATED = str(TEST_BUILD / "shakedown_emulated")
GPU_PROGRAM = PROGRAM if HAS_REAL_GPU else EMULATED

LAUNCHER_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # Tests run more ranks and threads than there are cores, so nothing may spin.
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMP_WAIT_POLICY": "passive",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^tcp,openib,ofi,uct",
}
UNBOUND = ("--oversubscribe", "--bind-to", "none")


def command_of(arguments, ranks=None, launcher_flags=UNBOUND, program=PROGRAM, outer=(), inner=()):
    """`outer` is a command that wraps the launcher, and `inner` one that wraps each rank."""
    launcher = ["mpirun", *launcher_flags, "-n", str(ranks)] if ranks else []
    return [*outer, *launcher, *inner, program, *map(str, arguments)]


started = []


def start(*arguments, environment=None, **launch):
    # A GPU is used only by the tests that ask for it.
    hidden = {} if "program" in launch else {"CUDA_VISIBLE_DEVICES": ""}
    process = subprocess.Popen(
        command_of(arguments, **launch),
        env=os.environ | LAUNCHER_ENVIRONMENT | hidden | (environment or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    started.append(process)
    return process


def end_all_started():
    while started:
        process = started.pop()
        process.terminate()
        try:
            process.wait(timeout=10)
        except subprocess.TimeoutExpired:
            process.kill()


def finish(process, status=0):
    stdout, stderr = process.communicate(timeout=300)
    assert status in (None, process.returncode), stdout + stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def shakedown(*arguments, status=0, **launch):
    return finish(start(*arguments, **launch), status)


def refusal(*arguments, **launch):
    """The one message with which the program exits 2."""
    stderr = shakedown(*arguments, status=2, **launch).stderr
    (message,) = [line for line in stderr.splitlines() if line.startswith("shakedown: ")]
    return message


def flags_of(parameters):
    return [f"--{name.replace('_', '-')}={value}" for name, value in parameters.items()]


@dataclass
class Case:
    attributes: dict
    metrics: dict
    samples: dict

    @property
    def flags(self):
        return self.attributes["flags"].split(",")


def read_cases(path="out.h5"):
    with h5py.File(path) as file:
        summary = file["summary"]
        rows = list(
            zip(summary["case"][:], summary["metric"].asstr()[:], summary["value"][:], strict=True)
        )
        return [
            Case(
                dict(group.attrs) | dict(group["details"].attrs),
                {metric: value for case, metric, value in rows if case == int(name)},
                {key: item[:] for key, item in group.items() if isinstance(item, h5py.Dataset)},
            )
            for name, group in file["cases"].items()
        ]


def run_attributes(path="out.h5"):
    with h5py.File(path) as file:
        return dict(file.attrs)


def run_cases(benchmark, status=0, ranks=None, launch=None, **parameters):
    arguments = ["run", benchmark, *flags_of(parameters), "-o", "out.h5", "--force"]
    shakedown(*arguments, status=status, ranks=ranks, **(launch or {}))
    return read_cases()


def gbdt(**parameters):
    (case,) = run_cases("gbdt", **parameters)
    return case


def on_device(device, **launch):
    """The arguments of run_cases that put it on a CPU, or on the GPU that the tests have."""
    return {
        "device": device,
        "launch": launch | ({"program": GPU_PROGRAM} if device == "cuda" else {}),
    }


def in_private_mounts(script):
    """A wrapper that runs `script` first, in a mount namespace that nothing else sees."""
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True, check=False).returncode:
        pytest.skip("mount namespaces cannot be made here")
    return ("unshare", "--mount", "sh", "-ec", script + '; exec "$@"', "sh")


def rank_processes(launcher):
    tasks = Path(f"/proc/{launcher.pid}/task").iterdir()
    return [int(pid) for task in tasks for pid in (task / "children").read_text().split()]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def simd_targets():
    lines = shakedown("list").stdout.splitlines()
    return next(line for line in lines if line.startswith("SIMD")).split(": ")[1].split()


def public_data(name):
    folder = os.environ.get("SHAKEDOWN_TEST_DATA")
    if not folder:
        pytest.skip("SHAKEDOWN_TEST_DATA does not name the folder of public data")
    return Path(folder) / name
