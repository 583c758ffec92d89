"""Times the trainers' all-reduce beside Open MPI's, and the harness beside a bare loop.

Ratios are of neighbouring runs, since a virtual machine's cores move near and far.
"""

import argparse
from itertools import product

from common import (
    Figures,
    interleave_all,
    print_heading,
    print_row,
    run_cases,
    run_peer,
    run_shakedown,
)

SIZES = "8,64,1K,8K,32K,128K,1M,4M,16M,64M,256M"
SEGMENTED_RING = {
    "OMPI_MCA_coll_tuned_use_dynamic_rules": "1",
    "OMPI_MCA_coll_tuned_allreduce_algorithm": "5",
    "OMPI_MCA_coll_tuned_allreduce_algorithm_segmentsize": "262144",
}
PLACEMENTS = ("seconds", "in_place_seconds")


def compare_sizes(options: argparse.Namespace) -> None:
    sizes = options.sizes.split(",")

    def measure(name: str, via: str, environment: dict[str, str]) -> Figures:
        parameters = {"via": via, "bytes": options.sizes, "type": options.type}
        cases = run_cases("collectives", parameters, options.ranks, environment)
        return {
            f"{name} {size} {placement}": case[placement]
            for size, case in zip(sizes, cases, strict=True)
            for placement in PLACEMENTS
        }

    ways = {"shared": ("shared", {}), "default": ("mpi", {}), "tuned": ("mpi", SEGMENTED_RING)}

    def turn() -> Figures:
        seconds: Figures = {}
        for name, way in ways.items():
            seconds |= measure(name, *way)
        for size, placement in product(sizes, PLACEMENTS):
            ours, *peers = (seconds[f"{name} {size} {placement}"] for name in ways)
            seconds[f"ratio {size} {placement}"] = min(peers) / ours
        return seconds

    found = interleave_all([turn], options.repeats)
    print_heading(["Size", "Shared, µs", "MPI, µs", "Tuned MPI, µs", "Ratio", "Ratio in place"])
    for size in sizes:
        times = [f"{1e6 * found[f'{name} {size} seconds']:.5g}" for name in ways]
        ratios = [f"{found[f'ratio {size} {placement}']:.2f}" for placement in PLACEMENTS]
        print_row([size, *times, *ratios])


def compare_with_bare_loop(options: argparse.Namespace) -> None:
    def pair() -> Figures:
        ours = run_shakedown("collectives", options.ranks, via="mpi", bytes=8, iters="300k")
        bare = run_peer("bare_all_reduce", ranks=options.ranks)
        return {state: ours["seconds"] / seconds for state, seconds in bare.items()}

    for state, ratio in interleave_all([pair], options.repeats).items():
        print(f"8 bytes, the harness over a bare loop, {state}: {ratio:.3f}")


def compare_overlap(options: argparse.Namespace) -> None:
    seconds = interleave_all([lambda: run_peer("overlap", ranks=options.ranks)], options.repeats)
    print_heading(["", "Alone, ms", "Left after other work, ms"])
    for name in ("shared", "mpi"):
        print_row(
            [name, *(f"{1e3 * seconds[f'{name}_{part}']:.2f}" for part in ("alone", "exposed"))]
        )


def main() -> None:
    comparisons = {
        "sizes": compare_sizes,
        "overhead": compare_with_bare_loop,
        "overlap": compare_overlap,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comparison", choices=comparisons)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--sizes", default=SIZES)
    parser.add_argument("--type", default="float")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    comparisons[options.comparison](options)


if __name__ == "__main__":
    main()
