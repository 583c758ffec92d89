"""Times one of PyTorch's trainings, in a process of its own, and prints its samples per second."""

import argparse
import math
import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional
from torch_networks import COUNTS, ClickModel, Forecaster, learn

SLOT_ROWS = [
    *(203931, 18598, 14092, 7012, 18977, 4, 6385, 1245, 49, 186213, 71328, 67288, 11),
    *(2168, 7338, 61, 4, 932, 15, 204515, 141526, 199433, 60919, 9137, 71, 34),
]
WIDE_ROWS = [278899, 355877]
BATCHES = 4  # in memory, so PyTorch pays nothing for its input

Training = tuple[Callable[[int], Tensor], list[torch.optim.Optimizer]]


def forecasting(options: argparse.Namespace) -> Training:
    model = Forecaster(8, options.hidden, 2)
    windows = torch.randn(BATCHES, options.window, options.batch, 8)
    return (
        lambda i: functional.mse_loss(model(windows[i]).float(), windows[i, -1, :, 1]),
        model.optimisers(1e-3),
    )


def skewed_rows(sizes: list[int], batch: int) -> Tensor:
    rows = torch.tensor(sizes)
    drawn = (torch.rand(BATCHES, batch, len(sizes)) * (rows + 1).log()).exp().long() - 1
    return drawn.minimum(rows - 1) + rows.cumsum(0) - rows


def clicking(options: argparse.Namespace) -> Training:
    is_dlrm = options.model == "dlrm"
    model = ClickModel(
        options.model,
        sum(SLOT_ROWS),
        sum(WIDE_ROWS),
        128 if is_dlrm else 16,
        [1024, 1024, 512, 256] if is_dlrm else [1024, 1024],
        "none" if is_dlrm else options.dropout,
    )
    counts = torch.rand(BATCHES, options.batch, COUNTS)
    rows, wide = skewed_rows(SLOT_ROWS, options.batch), skewed_rows(WIDE_ROWS, options.batch)
    labels = (torch.rand(BATCHES, options.batch) < 0.25).float()
    return (
        lambda i: functional.binary_cross_entropy_with_logits(
            model(counts[i], rows[i], wide[i]).float(), labels[i]
        ),
        model.optimisers(0.1 if is_dlrm else 1e-3),
    )


def samples_per_second(flags: list[str]) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="lstm")
    parser.add_argument("--hidden", type=int)
    parser.add_argument("--window", type=int)
    parser.add_argument("--batch", type=int)
    parser.add_argument("--precision")
    parser.add_argument("--dropout", default="cheap")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seconds", type=float, default=1)
    options = parser.parse_args(flags)
    torch.set_flush_denormal(True)
    torch.set_default_device(options.device)
    loss_of, optimisers = (forecasting if options.model == "lstm" else clicking)(options)

    def step(index: int) -> None:
        with torch.autocast(options.device, torch.bfloat16, enabled=options.precision == "bf16"):
            loss = loss_of(index % BATCHES)
        learn(loss, optimisers)

    def seconds_of(steps: int) -> float:
        start = time.perf_counter()
        for index in range(steps):
            step(index)
        if options.device == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter() - start

    seconds_of(2)
    steps = max(2, math.ceil(options.seconds / seconds_of(1)))
    return float(steps * options.batch / seconds_of(steps))


if __name__ == "__main__":
    print(samples_per_second(sys.argv[1:]))
