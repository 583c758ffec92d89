"""Times the roofline beside plain loops and the matrix libraries called directly."""

import argparse

from common import interleave_all, print_heading, print_row, run_peer, run_shakedown

PEERS = {
    "Triad, GB/s": ("triad_bytes_per_second", ["triad_plain", "triad_non_temporal"]),
    "fp64 product, GFLOP/s": ("gemm_fp64_flops", ["openblas_fp64"]),
    "fp32 product, GFLOP/s": ("gemm_fp32_flops", ["openblas_fp32", "onednn_fp32"]),
    "fp32 product against the peak": ("gemm_fp32_flops", ["fma_fp32"]),
    "bf16 product, GFLOP/s": ("gemm_bf16_flops", ["onednn_bf16"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--array-bytes", type=int, default=256 << 20)
    parser.add_argument("--matrix", type=int, default=3072)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--openblas-core", default="SkylakeX", help="its best for this CPU")
    options = parser.parse_args()
    sizes = {"array_bytes": options.array_bytes, "matrix": options.matrix}
    has_bf16 = "gemm_bf16_flops" in run_shakedown("roofline", probe="gemm", matrix=8, seconds=0.001)
    core = {"OPENBLAS_CORETYPE": options.openblas_core}
    rates = interleave_all(
        [
            lambda: run_shakedown("roofline", **sizes),
            lambda: run_peer("ceilings", *sizes.values(), int(has_bf16), environment=core),
        ],
        options.repeats,
    )
    print_heading(["", "Shakedown", "Best peer", "Its rate", "Ratio"])
    for title, (metric, peers) in PEERS.items():
        if metric in rates:
            best = max(peers, key=rates.__getitem__)
            ours, theirs = rates[metric] / 1e9, rates[best] / 1e9
            print_row([title, f"{ours:.1f}", best, f"{theirs:.1f}", f"{ours / theirs:.3f}"])


if __name__ == "__main__":
    main()
