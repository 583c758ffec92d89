import re
from pathlib import Path

import numpy as np
import pytest
from program import flags_of, gbdt, in_private_mounts, read_cases, refusal, run_cases, shakedown
from small_data import SHAPES, UNPACED, storage, train_files


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "how",
    [
        {"accelerators": 2},
        {"accelerators": 6, "ranks": 4, "io": "buffered", "engine": "pread", "buffer_bytes": "16K"},
        {"accelerators": 3, "ranks": 5, "feeders": 2, "verify": "all"},
        {"accelerators": 2, "ranks": 4, "feeders": 3, "buffer_bytes": "8K"},
    ],
)
def test_every_epoch_reads_every_byte_once(shape, how):
    case = storage(shape, epochs=3, **how)
    size = sum(path.stat().st_size for path in train_files())
    by_rank = case.samples["bytes_read"][0]
    assert list(by_rank.sum(axis=0)) == [size] * 3
    assert by_rank[how.get("feeders", 9) :].sum() == 0
    seconds = case.samples["epoch_seconds"][0].max(axis=0)
    samples = SHAPES[shape]["files"] * SHAPES[shape].get("samples_per_file", 1)
    assert case.metrics["samples_per_second"] == pytest.approx(np.mean(samples / seconds))
    assert case.metrics["bytes_per_second"] == pytest.approx(np.mean(size / seconds))
    assert case.metrics["p50_read_seconds"] <= case.metrics["p99_read_seconds"]
    if shape == "npz":
        assert len(set(by_rank[0])) > 1 or "ranks" not in how, "epochs shuffle files across ranks"


@pytest.mark.parametrize("how", [{}, {"io": "none"}, {"ranks": 3, "feeders": 1}])
def test_no_step_is_shorter_than_the_step_time(how):
    case = storage("jpeg", step_seconds=0.02, utilisation=0, accelerators=2, **how)
    assert case.metrics["steps_per_epoch"] == 6
    assert case.metrics["run_seconds"] >= 6 * 0.02
    assert 0 < case.metrics["utilisation"] <= 1
    assert Path("data").exists() == (how != {"io": "none"})


def test_a_missed_target_exits_1_and_names_the_slow_rank():
    case = storage(
        "jpeg", status=1, ranks=3, files=120, step_seconds=0.02, utilisation=0.5, inject="slow"
    )
    assert case.attributes["limit"] == "slow_rank"
    assert re.search(r"below the target of 50%.*rank 2 take", case.attributes["message"])


def test_a_search_that_runs_out_of_data_says_at_least():
    case = storage(
        "record", accelerators="max", batch=1, files=65, step_seconds=0.01, utilisation=0.01
    )
    assert case.metrics["accelerators"] == 3
    assert case.attributes["verdict"] == "at least 3 accelerators, as an upper bound"
    assert case.attributes["limit"] == "data_set"
    assert {"lower_bound", "upper_bound"} <= set(case.flags)


def test_a_search_finds_a_planted_limit():
    """Each read takes 20 ms of the one thread, so four accelerators get 62% of what they want."""
    slow = {"inject": "slow", "threads": 1, "transfer_bytes": "1M", "prefetch": 2, "readers": 1}
    case = storage(
        "jpeg",
        accelerators="max",
        batch=1,
        files=80,
        step_seconds=0.05,
        utilisation=0.65,
        steps=10,
        server_cache=0,
        **slow,
    )
    assert 1 <= case.metrics["accelerators"] <= 3
    assert case.metrics["utilisation"] >= 0.65
    assert case.attributes["limit"] == "bandwidth"
    assert "upper_bound" not in case.flags


@pytest.mark.parametrize("io", ["direct", "buffered"])
def test_reads_come_from_the_storage(io):
    probe = storage("npz")
    if probe.attributes["file_system"] not in ("ext4", "xfs", "btrfs"):
        pytest.skip("the scratch folder is not on a disk")
    assert probe.attributes["io"] == "direct"
    for path in train_files():
        path.read_bytes()
    case = storage("npz", io=io, epochs=3)
    assert case.metrics["cached_fraction"] < 0.02
    assert (case.attributes["protocol"], case.attributes["client_class"]) == (
        "local",
        "single-client",
    )


def test_memory_posing_as_storage_is_flagged():
    Path("data").mkdir()
    launch = {"outer": in_private_mounts("mount -t ramfs none data")}
    case = storage("npz", launch=launch, storage_description="=RAM")
    assert (case.attributes["io"], case.metrics["cached_fraction"]) == ("buffered", 1)
    assert "page_cache" in case.flags
    assert case.attributes["storage_description"] == "=RAM"
    flags = flags_of(UNPACED | SHAPES["npz"])
    assert "refuses it" in refusal("run", "storage", *flags, "--io=direct", **launch)


def test_ten_million_files_take_no_memory():
    """Only the files that a short epoch asks for are made."""
    Path("data/train").mkdir(parents=True)
    flags = flags_of(UNPACED | {"workload": "retinanet", "steps": 2, "verify": "all"})
    missing = ["data/train/img_00000000_of_10000000.jpeg"]
    while missing:
        Path(missing[0]).write_bytes(b"picture")
        done = shakedown("run", "storage", *flags, "--force", "--output=out.h5", status=None)
        missing = re.findall(r"(\S+): cannot open it: No such file", done.stderr)
    (case,) = read_cases()
    assert (case.attributes["files"], case.metrics["bytes_read"]) == (10**7, 4 * 7)
    assert case.metrics["peak_rss_bytes"] < 128e6


def test_a_profile_of_your_own_and_a_step_from_a_training():
    Path("mine, new.toml").write_text(
        'file_format = "jpeg"\nrecord_bytes = 5000\nusual_files = 40\nutilisation = 0\n'
        "[accelerators]\nmine = { batch = 2, step_seconds = 0.001 }\n"
    )
    (case,) = run_cases("storage", workload="mine, new.toml", data_dir="data")
    assert (case.attributes["accelerator"], case.metrics["steps_per_epoch"]) == ("mine", 20)
    step = gbdt(rows="2k", rounds=3).metrics["seconds_per_step"]
    Path("out.h5").rename("trained.h5")
    (case,) = run_cases(
        "storage", workload="mine, new.toml", data_dir="data", step_from="trained.h5"
    )
    assert case.attributes["step_seconds"] == step
    Path("bad.toml").write_text("record_bytes = 5\nreader = 3\n")
    assert "line 2, reader: unknown key; did you mean readers?" in refusal(
        "run", "storage", "--workload=bad.toml"
    )
    assert "no step time for" in refusal("run", "storage", "--workload=bert", "--accelerator=H100")


@pytest.mark.parametrize(
    ("flags", "files"),
    [
        ("--accelerators=36 --nodes=18 --memory=16G", 126000),
        ("--workload=cosmoflow --accelerators=64 --nodes=16 --memory=98G", 2976198),
        ("--accelerator=v100 --memory=256G", 9375),
    ],
)
def test_the_plan_gives_the_size_that_the_rules_need(flags, files):
    plan = shakedown(
        "plan", "storage", "--rules=mlperf", "--data-dir=.", *flags.split(), status=None
    )
    assert f"{files} files" in plan.stdout


def test_the_rules_are_enforced():
    assert "--rules mlperf needs" in refusal("run", "storage", "--rules=mlperf", "--files=100")
    assert "takes 5 runs" in refusal("run", "storage", "--rules=mlperf", "--repeats=1")
    assert "does not allow --batch" in refusal("run", "storage", "--rules=mlperf", "--batch=1")


def test_across_nodes_it_needs_a_folder_and_feeds_over_the_network(cluster):
    launch = cluster.launch((1, 1, 1))
    assert "--data-dir" in refusal("run", "storage", **launch)
    case = storage(
        "npz", ranks=launch.pop("ranks"), launch=launch, feeders=2, accelerators=2, files=200
    )
    assert case.attributes["client_class"] == "multi-client"
    assert case.metrics["socket_bytes"] == pytest.approx(case.metrics["bytes_read"], rel=0.1)
