"""Results files with chosen figures, for machines that the tests do not have."""

import json
from dataclasses import dataclass, field

import h5py
import numpy as np
from program import shakedown

UNITS = {
    "bytes_per_second": "B/s",
    "_per_second": "1/s",
    "_flops": "FLOP/s",
    "seconds": "s",
    "seconds_per_step": "s",
    "seconds_to_target": "s",
    "_bytes": "B",
    "_joules": "J",
}
HEADLINES = {"train_seconds", "samples_per_second", "test_logloss", "triad_bytes_per_second"}
HEADLINES |= {"gemm_fp32_flops", "accelerators", "seconds", "bus_bytes_per_second"}
LAYOUT = {"ranks": 1, "nodes": 1, "threads": 4, "device": "cpu", "simd": "avx2"}


@dataclass
class Made:
    benchmark: str
    work_key: str
    parameters: dict
    metrics: dict
    status: str = "passed"
    flags: str = ""
    details: dict = field(default_factory=dict)
    samples: dict = field(default_factory=dict)  # each is (axes, values)

    def but(self, metrics=None, **changes):
        self.metrics |= metrics or {}
        self.metrics = {name: value for name, value in self.metrics.items() if value is not None}
        self.__dict__.update(changes)
        return self


def training(seconds, setup=0, communication=0, waiting=0, loss=0.5, rows=1000, **parameters):
    """`seconds` has a value for each repeat, or is one."""
    seconds = np.atleast_1d(np.asarray(seconds, float))
    parameters = LAYOUT | {"rows": rows, "depth": 6, "precision": "fp32"} | parameters
    steps = 10
    figures = {
        "train_seconds": seconds,
        "steps": steps,
        "seconds_per_step": seconds / steps,
        "samples_per_second": rows * steps / seconds,
        "compute_seconds": seconds - communication,
        "communication_seconds": communication,
        "input_wait_seconds": 0,
        "imbalance_seconds": waiting,
        "setup_seconds": setup,
        "test_logloss": loss,
        "wall_seconds": seconds + setup,
    }
    metrics = {name: np.broadcast_to(value, seconds.shape) for name, value in figures.items()}
    each = np.broadcast_to(
        seconds[:, None, None] / steps, (len(seconds), parameters["ranks"], steps)
    )
    curve = np.tile(loss + 0.2 * np.linspace(1, 0, steps) ** 2, (len(seconds), 1))
    samples = {"step_seconds": ("repeat,rank,step", each), "test_logloss": ("repeat,step", curve)}
    key = f"gbdt data=1 rows={rows} depth={parameters['depth']}"
    key += "".join(f" {name}={parameters[name]}" for name in parameters.keys() & {"stop_at"})
    return Made("gbdt", key, parameters, metrics, samples=samples)


def all_reduce(size, seconds, ranks, nodes=1, via="shared"):
    layout = {"op": "all_reduce", "via": via, "bytes": size, "ranks": ranks, "nodes": nodes}
    bus = 2 * (ranks - 1) / ranks * size / np.asarray(seconds)
    key = f"collectives op=all_reduce type=float bytes={size}"
    return Made(
        "collectives", key, LAYOUT | layout, {"seconds": seconds, "bus_bytes_per_second": bus}
    )


def storage(accelerators, clients=1, asked="max", utilisation=0.95):
    kind = "multi-client" if clients > 1 else "single-client"
    parameters = {"workload": "unet3d", "accelerator": "h100", "utilisation": 0.9}
    parameters |= {"accelerators": str(asked), "nodes": clients, "ranks": clients}
    metrics = {"accelerators": accelerators, "utilisation": utilisation}
    metrics |= {"bytes_per_second": 3e9 * accelerators, "samples_per_second": 20 * accelerators}
    counts = sorted(
        {1, max(1, accelerators // 2), accelerators, accelerators + 1, 2 * accelerators}
    )
    trials = " ".join(f"{n}:{min(0.99, 0.905 * accelerators / n):.3f}" for n in counts)
    details = {"clients": clients, "client_class": kind, "limit": "bandwidth"}
    details |= {"trials": trials} if asked == "max" else {}
    key = f"storage format=npz accelerators={asked} {kind}"
    return Made("storage", key, LAYOUT | parameters, metrics, details=details)


def write_case(group, case):
    group.attrs.update(case.parameters)
    for name in ("benchmark", "status", "work_key", "flags"):
        group.attrs[name] = getattr(case, name)
    group.attrs["message"] = "" if case.status == "passed" else "its check failed"
    group.create_group("details").attrs.update(case.details)
    for name, (axes, values) in case.samples.items():
        group[name] = np.asarray(values, float)
        group[name].attrs.update({"units": "1", "axes": axes})
        for axis, length in zip(axes.split(","), group[name].shape, strict=True):
            if axis not in group:
                group[axis] = np.arange(length) * (100 if axis == "millisecond" else 1) + (
                    axis == "step"
                )


def write_metrics(file, cases):
    rows = [(index, *metric) for index, case in enumerate(cases) for metric in case.metrics.items()]
    names = [name for _, name, _ in rows]
    units = [
        next((unit for end, unit in UNITS.items() if name.endswith(end)), "1") for name in names
    ]
    repeats = [
        (row, value) for row, (*_, values) in enumerate(rows) for value in np.atleast_1d(values)
    ]
    file["summary/case"] = np.array([index for index, *_ in rows], int)
    file["summary/metric"] = np.array(names, h5py.string_dtype())
    file["summary/unit"] = np.array(units, h5py.string_dtype())
    file["summary/headline"] = np.array([name in HEADLINES for name in names], int)
    file["repeats/row"] = np.array([row for row, _ in repeats], int)
    file["repeats/value"] = np.array([value for _, value in repeats], float)


def write(label, *cases, path=None, hosts=("node1",), machine=None, **run):
    path = path or f"{label}.h5"
    with h5py.File(path, "w") as file:
        file.attrs.update({"program": "shakedown", "schema_version": 1, "label": label})
        file.attrs.update({"status": "complete", "planned_cases": len(cases)})
        file.attrs.update({"start_time": "2026-03-01T10:00:00Z", "version": "0.1.0"} | run)
        file.create_group("environment")
        ranks = file.create_group("ranks", track_order=True)
        ranks["rank"] = np.arange(len(hosts))
        ranks["host"] = list(hosts)
        for column, value in (
            {"cpu_model": "Some CPU", "memory_bytes": 2**38} | (machine or {})
        ).items():
            ranks[column] = [value] * len(hosts)
        groups = file.create_group("cases", track_order=True)
        for index, case in enumerate(cases):
            write_case(groups.create_group(str(index), track_order=True), case)
        write_metrics(file, cases)
    return path


def figures(*arguments):
    """Every figure of a report, by metric and then by label and case."""
    found = {}
    for row in json.loads(shakedown("report", *arguments, "--format=json").stdout):
        found.setdefault(row.get("metric"), {})[row["label"], row["case"]] = row.get("value")
    return found


def by_label(figure):
    return {label: value for (label, _), value in figure.items()}


def findings(*arguments):
    text = shakedown("report", *arguments).stdout.partition("== Findings ==")[2]
    return " ".join(text.split())
