"""Times whole steps of lstm and recsys beside PyTorch, which has its best settings."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from common import (
    PROGRAM,
    Figures,
    flags_of,
    interleave,
    output_of,
    print_heading,
    print_row,
    run_shakedown,
)

# With these, glibc keeps freed tensors' pages for the next step.
KEEPING_MALLOC = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "17000000000"}
LSTM_SHAPES = [(40, 24, 32), (128, 64, 64), (256, 64, 64), (512, 64, 64), (512, 64, 256)]
MODELS = ["wdl", "dcn", "dlrm"]
Case = Mapping[str, object]


def torch_rate(case: Case, stock: bool = False, **more: object) -> float:
    flags = flags_of({**case, **more, "dropout": "stock" if stock else "cheap"})
    if case["device"] == "cuda":  # starting PyTorch again would take longer than the timing
        from torch_step import samples_per_second

        return samples_per_second([*flags, "--seconds=0.3"])
    script = Path(__file__).with_name("torch_step.py")
    return float(output_of([sys.executable, script, *flags], 1, {} if stock else KEEPING_MALLOC))


def our_rate(benchmark: str, case: Case, ranks: int = 1, **more: object) -> Callable[[], float]:
    """Of as many steps as take about a second; less on a GPU, whose time is short."""

    def measure(steps: int) -> Figures:
        return run_shakedown(benchmark, ranks, **case, **more, steps=steps, evaluate_every="1M")

    seconds = 0.3 if case["device"] == "cuda" else 1
    steps = max(5, round(seconds / measure(3)["seconds_per_step"]))
    return lambda: measure(steps)["samples_per_second"]


def compare_lstm(device: str, repeats: int) -> None:
    print_heading(
        [
            "Hidden, window, batch",
            "bf16",
            "PyTorch",
            "Ratio to its best",
            "fp32",
            "PyTorch",
            "Ratio",
        ]
    )
    for hidden, window, batch in LSTM_SHAPES:
        case = {"hidden": hidden, "window": window, "batch": batch, "device": device}
        contenders: dict[str, Callable[[], float]] = {}
        for precision in ("bf16", "fp32"):
            contenders[precision] = our_rate("lstm", case, precision=precision, test_windows=64)
            contenders[f"torch {precision}"] = partial(torch_rate, case, precision=precision)
        low, peer_low, full, peer_full = interleave(contenders, repeats).values()
        print_row(
            [
                f"{hidden}, {window}, {batch}",
                *(f"{low:.0f}", f"{peer_low:.0f}", f"{low / max(peer_low, peer_full):.2f}"),
                *(f"{full:.0f}", f"{peer_full:.0f}", f"{full / peer_full:.2f}"),
            ]
        )


def compare_recsys(device: str, repeats: int) -> None:
    print_heading(["Model", "Batch", "Shakedown", "PyTorch at its best", "Ratio", "Stock", "Ratio"])
    for model in MODELS:
        for batch in (512, 2048, 16384):
            case = {"model": model, "batch": batch, "device": device, "precision": "bf16"}
            contenders: dict[str, Callable[[], float]] = {
                "ours": our_rate("recsys", case, test_rows=2048),
                "best": partial(torch_rate, case),
                "stock": partial(torch_rate, case, stock=True),
            }
            ours, *peers = interleave(contenders, repeats).values()
            beside = [cell for peer in peers for cell in (f"{peer:.0f}", f"{ours / peer:.2f}")]
            print_row([model, batch, f"{ours:.0f}", *beside])


def compare_layouts(device: str, repeats: int) -> None:
    print_heading(
        ["Model", "2 ranks x 1 thread over 1 x 2", "From text over generated", "Input wait"]
    )
    with tempfile.TemporaryDirectory() as folder:
        log = f"{folder}/clicks.tsv"
        output_of([PROGRAM, "generate", "recsys", "--steps=150", "-o", log])
        for model in MODELS:
            case = {"model": model, "device": device, "test_rows": 2048}
            contenders = {
                "threads": our_rate("recsys", case, threads=2),
                "ranks": our_rate("recsys", case, ranks=2, threads=1),
                "text": our_rate("recsys", case, threads=2, train=log),
            }
            threads, ranks, text = interleave(contenders, repeats).values()
            found = run_shakedown("recsys", 1, **case, train=log, steps=50)
            waited = found["input_wait_seconds"] / found["train_seconds"]
            print_row([model, f"{ranks / threads:.2f}", f"{text / threads:.2f}", f"{waited:.2%}"])


def compare_libraries(device: str, repeats: int) -> None:
    print_heading(["Own tiles over oneDNN", "bf16", "fp32"])
    for benchmark, name, value in [
        *(("lstm", "preset", preset) for preset in ("tiny", "medium")),
        *(("recsys", "model", model) for model in ("wdl", "dlrm")),
    ]:
        ratios = []
        for precision in ("bf16", "fp32"):
            case = {name: value, "precision": precision, "device": device}
            contenders = {
                library: our_rate(benchmark, case, matrix_library=library)
                for library in ("own", "onednn")
            }
            own, onednn = interleave(contenders, repeats).values()
            ratios.append(f"{own / onednn:.2f}")
        print_row([f"{benchmark} {value}", *ratios])


if __name__ == "__main__":
    parts = {
        "lstm": compare_lstm,
        "recsys": compare_recsys,
        "layouts": compare_layouts,
        "libraries": compare_libraries,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    parts[options.part](options.device, options.repeats)
