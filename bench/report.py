"""Times `shakedown report` on 200 files of 1,000 summary rows, in each format."""

import tempfile
import time
from functools import partial
from pathlib import Path

from common import PROGRAM, flags_of, interleave, output_of, print_heading, print_row

FILES = 200
# 48 cases of 21 or more metrics.
CASES = {"rows": 2000, "features": 8, "depth": "1,2,3,4,5,6,7,8", "bins": "8,16,32,64,128,256"}


def write_files(folder: Path) -> list[object]:
    """Copies of one run, each under a label and a price of its own."""
    first = folder / "first.h5"
    flags = flags_of(CASES | {"rounds": 100, "repeats": 3, "label": "system-000", "device": "cpu"})
    output_of([PROGRAM, "run", "gbdt", *flags, "-o", first])
    rows = output_of([PROGRAM, "report", first, "--format=csv"]).count("\n") - 1
    print(f"{FILES} files of {rows} summary rows and {first.stat().st_size >> 10} KiB")
    labels = [f"system-{index:03}" for index in range(FILES)]
    for label in labels:
        (folder / label).write_bytes(first.read_bytes().replace(b"system-000", label.encode()))
    prices = folder / "prices.toml"
    prices.write_text("".join(f"[systems.{label}]\nprice_per_hour = 2\n" for label in labels))
    return [*(folder / label for label in labels), "--prices", prices]


def seconds_for(arguments: list[object], output: Path) -> float:
    start = time.perf_counter()
    output_of([PROGRAM, "report", *arguments, "--force", "-o", output])
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        arguments = write_files(folder)
        outputs = {kind: folder / f"report.{kind}" for kind in ("text", "csv", "json", "html")}
        timers = {kind: partial(seconds_for, arguments, path) for kind, path in outputs.items()}
        print_heading(["format", "seconds", "MB written"])
        for kind, seconds in interleave(timers, repeats=3).items():
            print_row([kind, f"{seconds:.2f}", f"{outputs[kind].stat().st_size / 1e6:.1f}"])


if __name__ == "__main__":
    main()
