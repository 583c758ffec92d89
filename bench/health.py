"""How often health is right: on simulated fleets, and on four nodes made of network namespaces.

The nodes need root. They share one core, and Linux gives each session an equal part of it, so a
busy process in one node's session starves that node alone.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import Any

import h5py
from common import BUILD, PROGRAM, flags_of, output_of, print_heading, print_row

sys.path.append(str(BUILD.parent / "tests" / "support"))
clusters = import_module("cluster")
programs = import_module("program")

# Arrays that fit in a cache would differ by several percent with where their pages lie.
SIZES = {"array_bytes": "16M", "matrix": 128, "model_rows": "2k", "link_bytes": "2M"}
BUSY_BESIDE_NODE_2 = """
if [ "$(hostname)" = node2 ]; then sh -c "while kill -0 $$ 2>/dev/null; do :; done" & fi
"""


def simulate(nodes: int, ranks_per_node: int, seed: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [BUILD / "tests/simulated_fleet", nodes, ranks_per_node, seed, f"{folder}/f.h5"]
        lines = output_of(command).split()
    return {name: float(value) for name, value in (line.split("=") for line in lines)}


def report_simulations(runs: int) -> None:
    print_heading(
        ["Nodes", "Ranks", "Found", "False alarms", "Most seconds", "Memory, MB", "File, MB"]
    )
    for nodes, ranks_per_node, seeds in [(1024, 1, runs), (2048, 1, 1), (4096, 1, 1), (512, 8, 1)]:
        fleets = [simulate(nodes, ranks_per_node, seed) for seed in range(seeds)]
        totals = {name: sum(fleet[name] for fleet in fleets) for name in fleets[0]}
        print_row(
            [
                nodes,
                nodes * ranks_per_node,
                f"{totals['found']:.0f} of {totals['slow']:.0f}",
                f"{totals['false_alarms']:.0f}",
                f"{max(fleet['seconds'] for fleet in fleets):.2f}",
                f"{fleets[0]['peak_rss_bytes'] / 1e6:.0f}",
                f"{fleets[0]['file_bytes'] / 1e6:.1f}",
            ]
        )


def named_nodes(cluster: Any, prelude: str, seconds: float) -> set[str]:
    """Every node in a finding, be it only as one end of a link."""
    core = str(max(os.sched_getaffinity(0)))
    inner = ("taskset", "-c", core, "setsid", "--wait", "sh", "-c", prelude + 'exec "$@"', "sh")
    launch = cluster.launch((1, 1, 1, 1))
    environment = os.environ | programs.LAUNCHER_ENVIRONMENT | launch.pop("environment")
    with tempfile.TemporaryDirectory() as folder:
        flags = flags_of({**SIZES, "seconds": seconds, "device": "cpu", "output": f"{folder}/h.h5"})
        command = programs.command_of(
            ["run", "health", *flags], program=PROGRAM, inner=inner, **launch
        )
        subprocess.run(command, env=environment, capture_output=True, timeout=120, check=False)
        with h5py.File(f"{folder}/h.h5") as file:
            evidence = file["cases/0/details"].attrs["evidence"]
    findings = evidence.partition("Tested ")[0]
    print(findings, end="", file=sys.stderr)
    return set(re.findall(r"node\d", findings))


def report_namespaces(scenario: str, runs: int, seconds: float) -> None:
    is_sick = scenario == "sick"
    expected = {"node2", "node3"} if is_sick else set()
    with clusters.namespace_cluster(nodes=4) as cluster:
        fault: AbstractContextManager[None] = (
            cluster.throttled(3, "200mbit") if is_sick else nullcontext()
        )
        with fault:
            named = [
                named_nodes(cluster, BUSY_BESIDE_NODE_2 * is_sick, seconds) for _ in range(runs)
            ]
    print_heading(["Four nodes", "Runs", "Sick nodes all named", "Healthy nodes named"])
    print_row(
        [
            "one starved and one throttled" if is_sick else "all healthy",
            runs,
            sum(expected <= nodes for nodes in named) if is_sick else "-",
            sum(len(nodes - expected) for nodes in named),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", choices=["simulated", "sick", "healthy"])
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=0.3, help="of each probe")
    options = parser.parse_args()
    if options.scenario == "simulated":
        report_simulations(options.runs)
    else:
        report_namespaces(options.scenario, options.runs, options.seconds)


if __name__ == "__main__":
    main()
