"""Times the trainers' all-reduce beside Open MPI's, and the harness beside a bare loop."""

import argparse
from functools import partial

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
    seconds = interleave_all(
        [partial(measure, name, *way) for name, way in ways.items()], options.repeats
    )
    print_heading(["Size", "Shared, µs", "MPI, µs", "Tuned MPI, µs", "Ratio", "Ratio in place"])
    for size in sizes:
        times = [
            [seconds[f"{name} {size} {placement}"] for name in ways] for placement in PLACEMENTS
        ]
        ratios = [f"{min(peers) / ours:.2f}" for ours, *peers in times]
        print_row(
            [
                size,
                *(
                    f"{1e6 * time:.3f}".rstrip("0") if time < 1e-4 else f"{1e6 * time:.0f}"
                    for time in times[0]
                ),
                *ratios,
            ]
        )


def compare_with_bare_loop(options: argparse.Namespace) -> None:
    """Ratios are of neighbouring runs, since a virtual machine's cores move near and far."""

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
