"""Times the trainers on shapes that nothing was tuned to, and every other command."""

import tempfile
import time

from common import PROGRAM, flags_of, output_of, print_heading, print_row, run_shakedown

USUAL: dict[str, dict[str, object]] = {
    "gbdt": {"rows": "300k", "rounds": 20},
    "word2vec": {"words": "3M", "epochs": 1},
    "lstm": {"hidden": 128, "steps": 19, "test_windows": 64},
    "recsys": {"steps": 12, "test_rows": 512},
}
EVERYWHERE: list[dict[str, object]] = [{}, {"simd": "avx2"}, {"ranks": 2}, {"ranks": 4}]
ODD: dict[str, list[dict[str, object]]] = {
    "gbdt": [{"features": 1000, "rows": "30k"}, {"features": 7}, {"rows": "2k"}, {"rows": "3M"}],
    "word2vec": [{"dim": 37}, {"dim": 513}, {"window": 15, "negative": 20}, {"words": "30M"}],
    "lstm": [
        {"batch": 7},
        {"hidden": 333},
        {"inputs": 1000},
        {"batch": 640},
        {"window": 640},
        {"hidden": 1024, "layers": 1, "batch": 16, "window": 25},
        {"rows": "2500k", "series_memory": 0},
    ],
    "recsys": [
        {"batch": 7, "steps": 19},
        {"hidden": 333, "dim": 10},
        {"batch": 20480, "steps": 3},
        {"embedding_update": "global"},
        {"model": "dlrm", "dim": 16},
        {"model": "dlrm", "ranks": 2},
    ],
}


def train(benchmark: str, change: dict[str, object]) -> None:
    parameters = USUAL[benchmark] | change
    if "train" in change:
        parameters = {k: v for k, v in parameters.items() if k not in ("rows", "words")}
    found = run_shakedown(benchmark, int(str(parameters.pop("ranks", 1))), **parameters)
    print_row(
        [
            benchmark,
            "from a file" if "train" in change else " ".join(flags_of(change)),
            *(f"{found[f'{part}_seconds']:.3f}" for part in ("setup", "train", "wall")),
            f"{found['operations_per_second'] / 1e9:.1f}",
            f"{found['peak_rss_bytes'] / 2**20:.0f}",
        ]
    )


def seconds_of(*arguments: object) -> str:
    start = time.perf_counter()
    output_of([PROGRAM, *arguments])
    return f"{time.perf_counter() - start:.2f}"


def main(folder: str) -> None:
    sizes = {
        "gbdt": "--rows=300k",
        "word2vec": "--words=3M",
        "lstm": "--rows=250k",
        "recsys": "--steps=100",
    }
    print_heading(["Command", "Seconds"])
    for name, size in sizes.items():
        print_row(
            [f"generate {name}", seconds_of("generate", name, size, "-o", f"{folder}/{name}.tsv")]
        )
        print_row([f"plan {name} of it", seconds_of("plan", name, f"--train={folder}/{name}.tsv")])
    results = f"{folder}/sweep.h5"
    print_row(["plan quick", seconds_of("plan", "quick")])
    print_row(["sweep", seconds_of("sweep", "gbdt", "--rows=2k", "--ranks=1,2,4", "-o", results)])
    print_row(["report", seconds_of("report", results, "--format=html")])
    print_row(["compare", seconds_of("compare", results, results)])
    print_heading(["", "Change", "Set-up, s", "Training, s", "All, s", "G operations/s", "MiB"])
    for name in USUAL:
        from_file: dict[str, object] = {"train": f"{folder}/{name}.tsv"}
        for change in [*EVERYWHERE, from_file, *ODD[name]]:
            train(name, change)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
