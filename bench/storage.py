"""Times the storage client beside fio, and beside DLIO, on the same files."""

import argparse
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common import (
    PROGRAM,
    Figures,
    flags_of,
    interleave,
    interleave_all,
    output_of,
    print_heading,
    print_row,
    run_shakedown,
)

# About 4 GB of each.
FILES = {"unet3d": 28, "resnet50": 32, "cosmoflow": 1400, "retinanet": 12000, "bert": 4}
# Readers in all, a few or many. Each tool's best counts.
DEPTHS = (4, 16, 64)


def generate(folder: Path, workload: str) -> Path:
    flags = flags_of(
        {"workload": workload, "files": FILES[workload], "data_dir": folder / workload}
    )
    output_of([PROGRAM, "generate", "storage", *flags])
    return folder / workload


def ours(data: Path, **parameters: object) -> Figures:
    unpaced = {"workload": data.name, "data_dir": data, "step_seconds": 0, "epochs": 1}
    return run_shakedown("storage", 1, **unpaced | parameters)


def fio(kind: str, *arguments: str) -> float:
    """Huge pages for its buffers, as ours have, make far fewer pieces of each request."""
    huge_pages = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
    report = output_of(["fio", "--output-format=json", *arguments], environment=huge_pages)
    return float(json.loads(report[report.index("{") :])["jobs"][0][kind]["bw_bytes"])


def fio_read(data: Path, direct: bool, depth: int, engine: str) -> float:
    """Each job reads its share of the files, whole. fio drops a file's cache as it opens it."""
    files = sorted((data / "train").iterdir())
    jobs = min(depth if engine == "psync" else 2, len(files))
    block = min(1 << 20, files[0].stat().st_size // 4096 * 4096)
    with tempfile.TemporaryDirectory() as folder:
        text = (
            f"[global]\nrw=read\nbs={block}\ndirect={int(direct)}\nioengine={engine}\n"
            f"iodepth={depth // jobs}\n"
            "file_service_type=sequential\nopenfiles=1\nthread\ngroup_reporting\n"
        )
        for job in range(jobs):
            text += f"[{job}]\n" + "".join(f"filename={file}\n" for file in files[job::jobs])
        Path(folder, "jobs.fio").write_text(text)
        return fio("read", "--readonly", f"{folder}/jobs.fio")


def our_read(data: Path, io: str, depth: int) -> float:
    return ours(data, io=io, readers=depth, prefetch=max(8, depth))["bytes_per_second"]


def compare_reading(options: argparse.Namespace) -> None:
    print_heading(["Files", "I/O", "Shakedown, GB/s", "fio, GB/s", "Ratio"])
    for workload in options.workloads or ["unet3d", "cosmoflow", "retinanet"]:
        data = generate(options.folder, workload)
        for io in ("direct", "buffered"):
            contenders = {
                f"ours {depth}": partial(our_read, data, io, depth) for depth in DEPTHS
            } | {
                f"fio {engine} {depth}": partial(fio_read, data, io == "direct", depth, engine)
                for depth in DEPTHS
                for engine in ("psync", "io_uring")
            }
            rates = interleave(contenders, options.repeats)
            own, peer = (
                max(rate for name, rate in rates.items() if name.startswith(tool))
                for tool in ("ours", "fio")
            )
            print_row([workload, io, f"{own / 1e9:.2f}", f"{peer / 1e9:.2f}", f"{own / peer:.2f}"])


def compare_writing(options: argparse.Namespace) -> None:
    scratch = Path(tempfile.mkdtemp(dir=options.folder))

    def cleared() -> Path:
        shutil.rmtree(scratch)
        scratch.mkdir()
        os.sync()
        return scratch

    def generation(workload: str) -> float:
        folder, start = cleared(), time.perf_counter()
        data = generate(folder, workload)
        seconds = time.perf_counter() - start
        return sum(file.stat().st_size for file in (data / "train").iterdir()) / seconds

    def fio_write(engine: str, jobs: int, depth: int, **shape: object) -> float:
        job = {"name": "w", "directory": cleared(), "rw": "write", "direct": 1, "end_fsync": 1}
        way = {"ioengine": engine, "numjobs": jobs, "iodepth": depth}
        shape = shape or {"bs": "4M", "size": f"{4096 // jobs}M"}
        flags = [f"--{name}={value}" for name, value in (job | way | shape).items()]
        return fio("write", *flags, "--group_reporting")

    like_retinanet = {
        "bs": "316k",
        "filesize": "316k",
        "nrfiles": FILES["retinanet"] // 8,
        "create_on_open": 1,
        "openfiles": 1,
        "file_service_type": "sequential",
        "fallocate": "none",
    }
    workloads = options.workloads or list(FILES)
    contenders: dict[str, Callable[[], float]] = {
        **{f"generate {name}": partial(generation, name) for name in workloads},
        "checkpoint": lambda: run_shakedown("checkpoint", data_dir=cleared(), scale=0.04)[
            "write_bytes_per_second"
        ],
        "fio psync": partial(fio_write, "psync", 8, 1),
        "fio io_uring": partial(fio_write, "io_uring", 2, 8),
        "fio, files like retinanet's": partial(fio_write, "psync", 8, 1, **like_retinanet),
    }
    rates = interleave(contenders, options.repeats)
    shutil.rmtree(scratch)
    best = max(rate for name, rate in rates.items() if name.startswith("fio"))
    print_heading(["", "GB/s", "Ratio to fio's best"])
    for name, rate in rates.items():
        print_row([name, f"{rate / 1e9:.2f}", f"{rate / best:.2f}"])


def dlio_cpu_seconds(python: str, data: Path, epochs: int) -> float:
    """Of a whole run with no compute time, its workers included."""
    profile = {"bert": "bert_v100"}.get(data.name, f"{data.name}_h100")
    settings = {
        "workflow.generate_data": False,
        "workflow.checkpoint": False,
        "dataset.data_folder": data,
        "dataset.num_files_train": FILES[data.name],
        "train.epochs": epochs,
        "train.computation_time": 0,
        "output.folder": data.parent / "dlio-output",
    }
    overrides = [f"++workload.{name}={value}" for name, value in settings.items()]
    before = os.times()
    output_of(
        [
            python,
            "-m",
            "dlio_benchmark.main",
            f"workload={profile}",
            f"hydra.run.dir={data.parent / 'dlio-output'}",
            *overrides,
        ]
    )
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def dlio_epoch(python: str, data: Path) -> Figures:
    """A run of three epochs less a run of one, halved, which leaves its start-up out."""
    return {"dlio": (dlio_cpu_seconds(python, data, 3) - dlio_cpu_seconds(python, data, 1)) / 2}


def compare_cpu(options: argparse.Namespace) -> None:
    print_heading(
        [
            "Workload",
            "Shakedown, CPU s/GB",
            "DLIO, CPU s/GB",
            "Ratio",
            "Samples per CPU s",
            "DLIO's",
        ]
    )
    for workload in options.workloads or ["unet3d", "resnet50", "cosmoflow", "bert"]:
        data = generate(options.folder, workload)
        contenders = [partial(ours, data, epochs=3), partial(dlio_epoch, options.dlio_python, data)]
        figures = interleave_all(contenders, options.repeats)
        gigabytes, own = figures["bytes_read"] / 3e9, figures["client_cpu_seconds"] / 3
        samples = gigabytes * 1e9 * figures["samples_per_second"] / figures["bytes_per_second"]
        costs = (own, figures["dlio"])
        print_row(
            [
                workload,
                *(f"{cost / gigabytes:.3f}" for cost in costs),
                f"{costs[1] / own:.1f}",
                *(f"{samples / cost:.0f}" for cost in costs),
            ]
        )


def time_control(options: argparse.Namespace) -> None:
    control = {"workload": "cosmoflow", "io": "none", "epochs": 1, "steps": 1000}
    for ranks in (1, 2):
        reached = interleave_all(
            [partial(run_shakedown, "storage", ranks, **control)], options.repeats
        )["utilisation"]
        print(f"No I/O at 3.5 ms, {ranks} ranks: {reached:.2%}")


def main() -> None:
    comparisons = {
        "read": compare_reading,
        "write": compare_writing,
        "cpu": compare_cpu,
        "control": time_control,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comparison", choices=comparisons)
    parser.add_argument("--folder", type=Path, default=PROGRAM.parent / "bench-data")
    parser.add_argument("--workloads", nargs="+", choices=FILES)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--dlio-python", default="python3", help="one that has DLIO installed")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    comparisons[options.comparison](options)


if __name__ == "__main__":
    main()
