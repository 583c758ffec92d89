"""Faults of the machine end any benchmark soon, with a clear message and a file that opens."""

import os
import signal
import time
from pathlib import Path

import pytest
from program import (
    finish,
    in_private_mounts,
    rank_processes,
    read_cases,
    refusal,
    run_attributes,
    shakedown,
    start,
    wait_until,
)

FIRST = '[[case]]\nbenchmark = "gbdt"\nrows = 500\nrounds = 2\n'
ENDLESS = {
    "gbdt": 'rows = "5k"\nrounds = "1M"',
    "word2vec": 'words = "100k"\nepochs = "100k"',
    "lstm": 'preset = "tiny"\nsteps = "1M"',
    "recsys": 'hidden = 32\nmax_rows = 100\nsteps = "1M"',
    "roofline": 'array_bytes = "1M"\nseconds = 100',
    "collectives": 'bytes = "1M"\nrepeats = 1000',
    "storage": 'workload = "retinanet"\nrecord_bytes = 9000\nfiles = 96\nepochs = 1000',
    "checkpoint": "scale = 1e-4\nrepeats = 1000",
    "health": 'array_bytes = "1M"\nseconds = 100',
}


@pytest.mark.parametrize("benchmark", ENDLESS)
def test_a_killed_rank_ends_the_job_and_the_file_keeps_the_earlier_case(benchmark):
    Path("s.toml").write_text(f'{FIRST}[[case]]\nbenchmark = "{benchmark}"\n{ENDLESS[benchmark]}\n')
    process = start("run", "s.toml", "-o", "out.h5", ranks=2)
    wait_until(lambda: Path("out.h5").exists() and run_attributes().get("running_case") == 1)
    time.sleep(0.3)
    os.kill(rank_processes(process)[-1], signal.SIGKILL)
    assert "signal 9" in finish(process, status=128 + signal.SIGKILL).stderr
    assert [case.attributes["status"] for case in read_cases()] == ["passed"]
    assert "unfinished" in shakedown("report", "out.h5").stdout


@pytest.mark.parametrize(
    ("options", "cause"), [("ro", "Read-only file system"), ("size=8k", "of disk")]
)
def test_an_output_folder_that_cannot_be_written_is_refused_before_any_work(options, cause):
    Path("results").mkdir()
    mounted = in_private_mounts(f"mount -t tmpfs -o {options} none results")
    assert cause in refusal("run", "quick", "-o", "results/out.h5", ranks=2, outer=mounted)


@pytest.mark.parametrize(
    ("benchmark", "flags"),
    [
        ("gbdt", ["--rows=500", "--rounds=2", "--save-model=full/model.json"]),
        ("word2vec", ["--words=9k", "--save-model=full/model.txt"]),
        ("lstm", ["--preset=tiny", "--steps=2", "--save-model=full/model.h5"]),
        ("lstm", ["--preset=tiny", "--steps=2", "--scratch-dir=full"]),
        ("recsys", ["--hidden=9", "--max-rows=9", "--steps=2", "--save-model=full/model.h5"]),
    ],
)
def test_a_disk_that_fills_during_a_case_fails_that_case(benchmark, flags):
    Path("full").mkdir()
    mounted = in_private_mounts(
        "mount -t tmpfs -o size=20m none full; "
        "(until [ -e out.h5 ]; do sleep 0.01; done; fallocate -l 20m full/other) & :"
    )
    slow_first = (
        '[[case]]\nbenchmark = "roofline"\nprobe = "memory"\narray_bytes = "1M"\nseconds = 0.2\n'
    )
    keys = "".join(
        f'{name[2:]} = "{value}"\n' for name, value in (flag.split("=") for flag in flags)
    )
    Path("s.toml").write_text(f'{slow_first}[[case]]\nbenchmark = "{benchmark}"\n{keys}')
    stderr = shakedown("run", "s.toml", "-o", "out.h5", ranks=2, outer=mounted, status=3).stderr
    assert stderr.count("No space left on device") == 1, stderr
    assert [case.attributes["status"] for case in read_cases()] == ["passed", "failed"]


@pytest.mark.parametrize(
    "flags",
    [
        ["gbdt", "--rows=30M"],
        ["word2vec", "--vocabulary=5M", "--words=1000M"],
        ["lstm", "--batch=8k"],
        ["recsys", "--tables=kaggle"],
        ["roofline", "--array-bytes=1G"],
        ["collectives", "--bytes=2G"],
    ],
    ids=lambda flags: flags[0],
)
def test_a_limit_on_memory_is_planned_for(flags):
    limited = ("prlimit", f"--as={2 << 30}")
    assert "of memory for each rank" in refusal("run", *flags, "-o", "out.h5", inner=limited)
