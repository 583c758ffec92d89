"""Made-up systems that between them have every kind of result."""

from pathlib import Path

import numpy as np
from made_up import LAYOUT, Made, all_reduce, storage, training, write

PLANS = [
    "price_per_hour = {price}",
    "price_per_hour = {price}\nbilling_increment_seconds = 60",
    "price_per_month = {price}e2",
]


def trainings(speed, layout):
    for depth in (2, 6, 12):
        for nodes in (1, 2, 4, 8) if depth == 12 else (1,):
            exchange = 9 * np.log2(nodes) * speed**-0.3
            seconds = (400 * depth / speed / nodes + exchange) * np.array([0.98, 1, 1.03])
            shape = {"rows": 10**8, "depth": depth, "ranks": nodes, "nodes": nodes} | layout
            case = training(seconds, 40, exchange, exchange / 4, 0.62 - depth / 200, **shape)
            memory = (20 + 1.3**depth) * 2**30 / nodes * (1 + speed / 40)
            case.metrics |= {"peak_rss_bytes": memory, "peak_device_bytes": memory}
            case.metrics |= {"operations_per_second": 3e10 * speed * nodes}
            case.metrics |= {"memory_bytes_per_second": 2e10 * speed * nodes}
            if layout["device"] == "cuda":
                busy = 0.8 + speed / 200 + 0.05 * np.sin(np.arange(60) * speed)
                case.metrics["gpu_utilisation"] = busy.mean()
                watched = np.broadcast_to(busy, (3, nodes, 60))
                case.samples["gpu_utilisation"] = ("repeat,rank,millisecond", watched)
            yield case


def health(hosts):
    pairs = [(a, b) for a in range(len(hosts)) for b in range(len(hosts)) if a != b]
    rates = [6e9 if 2 in pair else 24e9 for pair in pairs]
    columns = {
        "from": [a for a, _ in pairs],
        "to": [b for _, b in pairs],
        "bytes_per_second": rates,
    }
    samples = {f"link_{name}": ("repeat,step", [values]) for name, values in columns.items()}
    details = {"verdict": "reject", "exclude": hosts[2], "evidence": f"{hosts[2]} is slow\nagain"}
    return Made("health", "health", LAYOUT, {"suspect_nodes": 1}, "failed", "", details, samples)


def write_fleet(labels):
    """The arguments of a report on them all."""
    prices = 'currency = "USD"\n'
    paths = []
    for index, label in enumerate(labels):
        speed = 1.3 ** ((5 * index + 9) % 12)
        layout = {"device": "cuda" if speed > 5 else "cpu"}
        hosts = [f"{label}-{node}" for node in range(8)]
        ceilings = {"triad_bytes_per_second": 9e10 * speed, "gemm_fp32_flops": 2e12 * speed}
        cases = [
            *trainings(speed, layout),
            Made("roofline", "roofline probe=all", LAYOUT | layout, ceilings),
            *(all_reduce(16**n, 2e-5 + 16**n / (4e9 * speed), 8, 8, "mpi") for n in range(1, 8)),
            storage(round(2 * speed)),
            storage(round(11 * speed), clients=8),
            *([health(hosts)] if index % 6 == 0 else []),
        ]
        paths.append(write(label, *cases, path=f"{index}.h5", hosts=hosts))
        terms = PLANS[index % 3].format(price=round(0.8 * speed**1.2 * (1 + index % 4), 1))
        prices += f"[systems.'{label}']\n{terms}\n"
    Path("prices.toml").write_text(prices)
    return [*paths, "--prices=prices.toml"]
