"""Times boosted trees beside XGBoost and quantized LightGBM, on the same rows and cores."""

import argparse
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import lightgbm
import xgboost
from common import PROGRAM, interleave, print_heading, print_row, run_shakedown
from gbdt_peers import QuantizedLightGBM, XGBoost, generated_tables


def our_metric(metric: str, ranks: int = 1, **parameters: object) -> float:
    return run_shakedown("gbdt", ranks, **parameters)[metric]


def compare_rounds(options: argparse.Namespace) -> None:
    threads, rounds = options.threads, options.rounds
    shape = {"rows": options.rows, "bins": options.bins, "missing": options.missing}
    train, _ = generated_tables(options.cache, options.rows, options.missing)
    xgb = XGBoost(train, options.bins, threads)
    ours = run_shakedown("gbdt", rounds=1, threads=threads, **shape)
    print(
        f"Binning: XGBoost {xgb.binning_seconds:.2f} s; Shakedown's whole set-up, generating "
        f"included, {ours['setup_seconds']:.2f} s: "
        f"{xgb.binning_seconds / ours['setup_seconds']:.1f}x. "
        f"Peak memory {ours['peak_rss_bytes'] / 1e9:.2f} GB."
    )
    lgb = QuantizedLightGBM(train, options.bins)
    names = ["Shakedown", "XGBoost", "LightGBM by row", "LightGBM by column"]
    print_heading(["Depth", *(f"{name}, ms" for name in names), "Ratio to the fastest"])
    for depth in options.depths:
        case = {"depth": depth, "threads": threads, "rounds": rounds}
        contenders = [
            partial(our_metric, "seconds_per_step", **shape, **case),
            partial(xgb.time, **case),
            partial(lgb.time, layout="row", **case),
            partial(lgb.time, layout="col", **case),
        ]
        medians = interleave(dict(zip(names, contenders, strict=True)), options.repeats)
        own, *peers = medians.values()
        times = [f"{1e3 * seconds:.1f}" for seconds in (own, *peers)]
        print_row([depth, *times, f"{min(peers) / own:.2f}"])


def compare_quality(options: argparse.Namespace) -> None:
    shape = {"rows": options.rows, "bins": options.bins, "missing": options.missing}
    train, test = generated_tables(options.cache, options.rows, options.missing)
    xgb = XGBoost(train, options.bins, options.threads)
    print_heading(["Depth", "Shakedown", "XGBoost", "Difference"])
    for depth in options.depths:
        case = {"depth": depth, "threads": options.threads, "rounds": 500}
        own = our_metric("test_logloss", **shape, **case)
        peer = xgb.test_logloss(test, **case)
        print_row([depth, f"{own:.5f}", f"{peer:.5f}", f"{own - peer:+.1e}"])


def compare_ranks_with_threads(options: argparse.Namespace) -> None:
    print_heading(["Depth", "Ranks, ms", "Threads, ms", "Ranks over threads"])
    for depth in options.depths:
        case = {"rows": options.rows, "depth": depth, "rounds": options.rounds}
        measure = partial(our_metric, "seconds_per_step", **case)
        contenders = {
            "ranks": partial(measure, ranks=options.threads, threads=1),
            "threads": partial(measure, threads=options.threads),
        }
        ranks, threads = interleave(dict(contenders), options.repeats).values()
        print_row([depth, f"{1e3 * ranks:.1f}", f"{1e3 * threads:.1f}", f"{ranks / threads:.3f}"])


def time_reader(options: argparse.Namespace) -> None:
    """Nine-digit numbers, as `generate` writes them, or the user's own --table."""
    with tempfile.TemporaryDirectory() as folder:
        table = options.table or f"{folder}/train.csv"
        if not options.table:
            command = [str(PROGRAM), "generate", "gbdt", f"--rows={options.rows}", "-o", folder]
            subprocess.run(command, check=True, capture_output=True)
        cpus = sorted(os.sched_getaffinity(0))
        print_heading(["Cores", "MB/s"])
        for cores in sorted({1, options.threads}):
            os.sched_setaffinity(0, cpus[:cores])
            measure = partial(our_metric, "read_bytes_per_second", train=table, rounds=1)
            rate = interleave({"reader": measure}, options.repeats)["reader"]
            print_row([cores, f"{rate / 1e6:.0f}"])


def main() -> None:
    comparisons = {
        "rounds": compare_rounds,
        "quality": compare_quality,
        "ranks": compare_ranks_with_threads,
        "reader": time_reader,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comparison", choices=comparisons)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--bins", type=int, default=64)
    parser.add_argument("--missing", type=float, default=0.0)
    parser.add_argument("--depths", type=int, nargs="+", default=[2, 6, 12])
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--table", type=Path)
    parser.add_argument("--cache", type=Path, default=PROGRAM.parent / "bench-data")
    options = parser.parse_args()
    print(f"XGBoost {xgboost.__version__}, LightGBM {lightgbm.__version__}")
    comparisons[options.comparison](options)


if __name__ == "__main__":
    main()
