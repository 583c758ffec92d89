import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import h5py
from program import (
    LAUNCHER_ENVIRONMENT,
    finish,
    read_cases,
    refusal,
    run_attributes,
    shakedown,
    simd_targets,
    start,
    wait_until,
)

SMALL = ["sweep", "gbdt", "--rows=2k", "--features=5", "--output=out.h5"]


def column(name):
    return [case.attributes.get(name) for case in read_cases()]


def test_every_point_lands_in_one_file():
    best = simd_targets()[0]
    shakedown(
        *SMALL, "--rounds=2", "--depth=2,3", "--ranks=1,3", "--threads=1", f"--simd={best},scalar"
    )
    assert column("depth") == [2] * 4 + [3] * 4
    assert column("ranks") == [1, 3] * 4
    assert column("simd") == [best, best, "scalar", "scalar"] * 2
    assert len(set(column("model_hash"))) == 2
    assert not any("idle_cores" in flags for flags in column("flags"))
    assert run_attributes()["status"] == "complete"
    assert [path.name for path in Path().iterdir()] == ["out.h5"]


def test_weak_scaling_grows_with_the_ranks():
    shakedown(*SMALL, "--rounds=2", "--ranks=1,2", "--scaling=weak")
    assert column("rows") == [2000, 4000]


def test_a_point_is_bound_to_a_core_for_each_thread():
    shakedown(*SMALL, "--rounds=2", "--threads=1")
    with h5py.File("out.h5") as file:
        assert len(file["ranks/cpu_mask"].asstr()[0].replace("-", ",").split(",")) <= 2
        assert file["ranks/default_threads"][0] <= 2
    whole = len(os.sched_getaffinity(0))
    shakedown(*SMALL, "--rounds=2", f"--threads={whole}", "--force")
    with h5py.File("out.h5") as file:
        assert (
            file["ranks/default_threads"][0] > whole // 2 or "oversubscribed" in column("flags")[0]
        )


def test_it_survives_a_failed_point():
    shakedown(*SMALL, "--rounds=2", "--ranks=3,2", "--instances=2", status=2)
    assert column("status") == ["failed", "passed"]
    shakedown(*SMALL, "--rounds=2", "--ranks=2,1", "--inject=none,crash", "--force", status=3)
    assert column("status") == ["passed", "passed", "failed", "failed"]
    assert run_attributes()["status"] == "failed"


def test_a_users_text_stays_text():
    label = 'it\'s $(touch ran); `touch ran` "x"'
    (line,) = shakedown(*SMALL, "--rounds=2", "--label", label, "--dry-run").stdout.splitlines()
    assert not list(Path().iterdir())
    assert f"--label={label}" in shlex.split(line)
    subprocess.run(
        line, shell=True, check=True, capture_output=True, env=os.environ | LAUNCHER_ENVIRONMENT
    )
    assert run_attributes("out.h5.point-1")["label"] == label
    assert "--force" in refusal(*SMALL, "--rounds=2", "--label", label)
    shakedown(*SMALL, "--rounds=2", "--label", label, "--force")
    assert run_attributes()["label"] == label
    assert not Path("ran").exists()


def test_a_signal_keeps_what_is_done():
    process = start(*SMALL, "--rounds=2,1M", "--ranks=2,1")
    wait_until(
        lambda: any(
            run_attributes(path).get("running_case") == 1 for path in Path().glob("*.point-*")
        )
    )
    time.sleep(0.3)
    process.send_signal(signal.SIGINT)
    finish(process, status=4)
    assert column("status") == ["passed", "interrupted"]


def test_mistakes_are_refused_before_any_launch():
    assert "without a launcher" in refusal(*SMALL, ranks=2)
    assert "--ranks" in refusal(*SMALL, "--ranks=1,x")
    assert "did you mean scalar" in refusal(*SMALL, "--simd=scaler")
    assert "same model" in refusal(*SMALL, "--save-model=m.json")
    assert "need --launcher slurm" in refusal(*SMALL, "--nodes=1,2")
    assert "drop --ranks" in refusal(*SMALL, "--launcher=slurm", "--gpus=1", "--ranks=2")
