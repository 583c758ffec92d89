"""Small data sets in each format."""

from pathlib import Path

from program import flags_of, run_cases, shakedown

SHAPES = {
    "npz": {"workload": "unet3d", "record_bytes": 40000, "record_stdev": 9000, "files": 24},
    "records": {"workload": "resnet50", "record_bytes": 3000, "samples_per_file": 50, "files": 12},
    "record": {"workload": "cosmoflow", "record_bytes": 20000, "record_stdev": 500, "files": 24},
    "jpeg": {"workload": "retinanet", "record_bytes": 9000, "files": 24},
}
UNPACED = {"data_dir": "data", "batch": 2, "step_seconds": 0, "epochs": 1, "transfer_bytes": "8K"}


def generate(shape, status=0, launch=None, **changes):
    flags = flags_of({"data_dir": "data"} | SHAPES[shape] | changes)
    return shakedown("generate", "storage", *flags, status=status, **(launch or {}))


def storage(shape, **changes):
    (case,) = run_cases("storage", **UNPACED | SHAPES[shape] | changes)
    return case


def train_files(folder="data"):
    return sorted(path for path in Path(folder, "train").rglob("*") if path.is_file())
