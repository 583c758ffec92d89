"""Running Shakedown and its peers from a benchmark script, and reporting ratios."""

import json
import os
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
PROGRAM = Path(os.environ.get("SHAKEDOWN_PROGRAM", BUILD / "shakedown"))

Figures = dict[str, float]


def flags_of(parameters: Mapping[str, object]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in parameters.items()]


def output_of(
    command: Sequence[object], ranks: int = 1, environment: Mapping[str, str] | None = None
) -> str:
    launcher = ["mpirun", "--oversubscribe", "-n", str(ranks)] if ranks > 1 else []
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    done = subprocess.run(
        [*launcher, *map(str, command)],
        env={**os.environ, **as_root, **(environment or {})},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done.stdout


def run_cases(
    benchmark: str,
    parameters: Mapping[str, object],
    ranks: int = 1,
    environment: Mapping[str, str] | None = None,
) -> list[Figures]:
    """The metrics of each case. It sees no GPU unless the parameters name a device."""
    flags = flags_of({**parameters, "format": "json"})
    if "device" not in parameters:
        environment = {"CUDA_VISIBLE_DEVICES": "", **(environment or {})}
    with tempfile.TemporaryDirectory() as folder:
        rows = output_of(
            [PROGRAM, "run", benchmark, *flags, "-o", f"{folder}/results.h5"], ranks, environment
        )
    cases: dict[int, Figures] = defaultdict(dict)
    for row in json.loads(rows):
        cases[row["case"]][row["metric"]] = row["value"]
    return list(cases.values())


def run_shakedown(benchmark: str, ranks: int = 1, **parameters: object) -> Figures:
    (only,) = run_cases(benchmark, parameters, ranks)
    return only


def run_peer(
    name: str, *arguments: object, ranks: int = 1, environment: Mapping[str, str] | None = None
) -> Figures:
    """Builds a program of bench/peers/, and reads the NAME=VALUE lines that it prints."""
    output_of(["cmake", "--build", BUILD, "--target", name])
    lines = output_of(
        [BUILD / "bench" / "peers" / name, *arguments], ranks, environment
    ).splitlines()
    return {key: float(value) for key, value in (line.split("=") for line in lines)}


def interleave_all(contenders: Sequence[Callable[[], Figures]], repeats: int) -> Figures:
    """Each figure's median. They take turns, so that drift in the machine reaches all alike."""
    samples: dict[str, list[float]] = defaultdict(list)
    for _ in range(repeats):
        for measure in contenders:
            for name, value in measure().items():
                samples[name].append(value)
    return {name: statistics.median(values) for name, values in samples.items()}


def interleave(contenders: Mapping[str, Callable[[], float]], repeats: int) -> Figures:
    return interleave_all(
        [lambda: {name: measure() for name, measure in contenders.items()}], repeats
    )


def print_heading(columns: Sequence[str]) -> None:
    print()
    print_row(columns)
    print_row(["---"] * len(columns))


def print_row(cells: Sequence[object]) -> None:
    """A row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
