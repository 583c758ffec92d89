"""Times the CUDA paths beside PyTorch, and beside XGBoost's CUDA build if that is installed."""

import importlib.util
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from common import (
    Figures,
    interleave,
    interleave_all,
    print_heading,
    print_row,
    run_cases,
    run_shakedown,
)

ROWS = 10_000_000
ROUNDS = 100
REPEATS = 3
MATRIX = 8192
ARRAY_BYTES = 1 << 30


def seconds_of(work: Callable[[], object], duration: float = 0.5) -> float:
    work()
    torch.cuda.synchronize()
    start, times = time.perf_counter(), 0
    while time.perf_counter() - start < duration:
        for _ in range(4):
            work()
        torch.cuda.synchronize()
        times += 4
    return (time.perf_counter() - start) / times


def torch_ceilings() -> Figures:
    x, y, out = torch.rand(3, ARRAY_BYTES // 8, dtype=torch.float64, device="cuda")
    rates = {
        "triad_bytes_per_second": 3
        * ARRAY_BYTES
        / seconds_of(partial(torch.add, x, y, alpha=3, out=out))
    }
    types = {
        "fp64": torch.float64,
        "fp32": torch.float32,
        "tf32": torch.float32,
        "bf16": torch.bfloat16,
        "fp16": torch.float16,
    }
    for name, dtype in types.items():
        torch.backends.cuda.matmul.allow_tf32 = name == "tf32"
        a, b, c = 2 * torch.rand(3, MATRIX, MATRIX, dtype=dtype, device="cuda") - 1
        rates[f"gemm_{name}_flops"] = 2 * MATRIX**3 / seconds_of(partial(torch.mm, a, b.T, out=c))
    return {f"torch {name}": rate for name, rate in rates.items()}


def compare_ceilings() -> None:
    ours = partial(
        run_shakedown,
        "roofline",
        device="cuda",
        seconds=0.5,
        matrix=MATRIX,
        array_bytes=ARRAY_BYTES,
    )
    rates = interleave_all([ours, torch_ceilings], REPEATS)
    print_heading(["", "Shakedown", "PyTorch", "Ratio"])
    for name, rate in rates.items():
        if peer := rates.get(f"torch {name}"):
            print_row([name, f"{rate:.4g}", f"{peer:.4g}", f"{rate / peer:.3f}"])
        elif "_to_" in name:
            print_row([name, f"{rate:.4g}", "", ""])


def xgboost_rows() -> Any:
    """The generator's recipe with PyTorch's random numbers: the same work, on other rows."""
    import xgboost

    features = torch.rand(ROWS, 100, device="cuda")
    margins = features[:, :25] @ (2 * torch.rand(25, device="cuda") - 1) - 1
    labels = torch.bernoulli(torch.sigmoid(margins + torch.randn_like(margins)))
    return xgboost.QuantileDMatrix(features, labels, max_bin=64)


def xgboost_round(rows: Any, depth: int) -> float:
    import xgboost

    rules = {
        "device": "cuda",
        "objective": "binary:logistic",
        "max_bin": 64,
        "max_depth": depth,
        "eta": 0.1,
    }
    booster = xgboost.Booster(rules, [rows])
    return seconds_of(lambda: booster.update(rows, booster.num_boosted_rounds()), duration=1)


def our_round(depth: int) -> float:
    return run_shakedown("gbdt", device="cuda", rows=ROWS, depth=depth, rounds=ROUNDS)[
        "seconds_per_step"
    ]


def compare_trees() -> None:
    rows = xgboost_rows() if importlib.util.find_spec("xgboost") else None
    print_heading(["Depth", "Shakedown, ms", "XGBoost, ms", "Ratio"])
    for depth in (2, 6, 12):
        contenders: dict[str, Callable[[], float]] = {"ours": partial(our_round, depth)}
        if rows is not None:
            contenders["peer"] = partial(xgboost_round, rows, depth)
        ours, *peer = interleave(contenders, REPEATS).values()
        beside = (
            [f"{1e3 * peer[0]:.2f}", f"{peer[0] / ours:.2f}"] if peer else ["not installed", ""]
        )
        print_row([depth, f"{1e3 * ours:.2f}", *beside])


def time_word2vec() -> None:
    article = {"words": "200M", "vocabulary": "600k", "min_count": 30, "epochs": 4}
    print_heading(["word2vec", "M words/s", "Loss", "Topics recovered"])
    for device in ("cuda", "cpu"):
        found = run_shakedown("word2vec", 1, device=device, **article)
        print_row(
            [
                device,
                f"{found['words_per_second'] / 1e6:.1f}",
                f"{found['train_loss']:.3f}",
                found["topic_recovery"],
            ]
        )


def time_nccl() -> None:
    ranks, sizes = torch.cuda.device_count(), ["8", "1M", "256M"]
    cases = run_cases(
        "collectives", {"device": "cuda", "via": "nccl", "bytes": ",".join(sizes)}, ranks
    )
    print_heading([f"all_reduce, {ranks} GPUs", "µs", "Bus GB/s"])
    for size, case in zip(sizes, cases, strict=True):
        print_row(
            [size, f"{1e6 * case['seconds']:.1f}", f"{case['bus_bytes_per_second'] / 1e9:.1f}"]
        )


if __name__ == "__main__":
    print(torch.cuda.get_device_name(), "PyTorch", torch.__version__)
    compare_trees()
    compare_ceilings()
    time_word2vec()
    time_nccl()
