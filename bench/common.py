"""Running Shakedown from a benchmark script, and reporting ratios."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import h5py

PROGRAM = Path(__file__).resolve().parent.parent / "build" / "shakedown"


def flags_of(parameters: dict[str, object]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in parameters.items()]


def run_shakedown(benchmark: str, ranks: int = 1, **parameters: object) -> dict[str, float]:
    """The metrics of one case."""
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    with tempfile.TemporaryDirectory() as folder:
        results = f"{folder}/results.h5"
        command = [*launcher, str(PROGRAM), "run", benchmark, *flags_of(parameters), "-o", results]
        done = subprocess.run(
            command, env=os.environ | as_root, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        with h5py.File(results) as file:
            summary = file["summary"]
            return dict(zip(summary["metric"].asstr()[:], summary["value"][:], strict=True))


def interleave(contenders: dict[str, Callable[[], float]], repeats: int) -> dict[str, float]:
    """Each one's median. They take turns, so that drift in the machine reaches all alike."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, measure in contenders.items():
            samples[name].append(measure())
    return {name: statistics.median(values) for name, values in samples.items()}


def print_heading(columns: Sequence[str]) -> None:
    print()
    print_row(columns)
    print_row(["---"] * len(columns))


def print_row(cells: Sequence[object]) -> None:
    """A row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
