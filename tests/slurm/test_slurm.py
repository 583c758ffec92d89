"""The batch scripts and sweeps, against a real controller and two real nodes."""

import signal
from itertools import pairwise
from pathlib import Path

import h5py
import pytest
from gated import gated_suite, open_gate, wait_at_gate
from program import EMULATED, PROGRAM, finish, read_cases, run_attributes, wait_until
from slurm_cluster import slurm_cluster

TREES = ["gbdt", "--rows=2k", "--features=5", "--threads=1"]
SWEEP = ["sweep", *TREES, "--launcher=slurm"]


@pytest.fixture(scope="module")
def running_slurm():
    with slurm_cluster() as made:
        yield made


@pytest.fixture
def slurm(running_slurm):
    yield running_slurm
    running_slurm.run("scancel", "--me")
    for log in Path().glob("outputs/*.log"):
        print(log.read_text())  # shown if the test fails


def results_of(job):
    (path,) = Path("outputs").glob(f"*-{job}.h5")
    return path


def column(path, name):
    return [case.attributes.get(name) for case in read_cases(path)]


def of_ranks(path, name):
    with h5py.File(path) as file:
        return list(file["ranks"][name].asstr())


def spy_on_steps():
    """A program that notes what Slurm gave it, and then becomes the real one."""
    spy = Path("spy").resolve()
    spy.write_text(
        '#!/bin/sh\necho "$SLURM_CPUS_PER_TASK cpus, gpus $CUDA_VISIBLE_DEVICES" >>steps\n'
        'exec "$REAL" "$@"\n'
    )
    spy.chmod(0o755)
    return {"SHAKEDOWN_PROGRAM": str(spy)}


def test_a_cpu_job_shares_out_whole_nodes_among_ranks_that_are_one_job(slurm):
    options = ["--nodes=2", "--ntasks-per-node=2"]
    environment = spy_on_steps() | {"REAL": PROGRAM}
    job = slurm.submit("cpu", *TREES, "--rounds=2", options=options, environment=environment)
    assert slurm.wait(job) == 0
    assert of_ranks(results_of(job), "host") == ["n1", "n1", "n2", "n2"]
    assert [line[:6] for line in Path("steps").read_text().splitlines()] == ["2 cpus"] * 4
    assert column(results_of(job), "device") == ["cpu"]
    assert run_attributes(results_of(job))["job"] == job
    assert "Results are in" in results_of(job).with_suffix(".log").read_text()


def test_ranks_get_the_jobs_environment_whatever_srun_inherits(slurm):
    # What sbatch --export=NONE leaves for srun, without the login shell that it would start.
    environment = spy_on_steps() | {"REAL": "true", "SRUN_EXPORT_ENV": "NONE"}
    assert slurm.wait(slurm.submit("cpu", environment=environment)) == 0


def test_a_gpu_job_has_a_rank_for_each_gpu_and_each_sees_them_all(slurm):
    environment = spy_on_steps() | {"REAL": EMULATED}
    probe = ["roofline", "--probe=transfer", "--array-bytes=64K", "--seconds=0.01"]
    job = slurm.submit("gpu", *probe, options=["--nodes=2"], environment=environment)
    assert slurm.wait(job) == 0
    assert Path("steps").read_text().splitlines() == ["2 cpus, gpus 0,1"] * 4
    assert column(results_of(job), "device") == ["cuda"]


def test_each_element_of_an_array_has_its_own_file(slurm):
    small = ["--workload=retinanet", "--files=48", "--batch=4", "--step-seconds=0.05"]
    job = slurm.submit("storage", *small, "--utilisation=0", options=["--array=0-1%1"])
    assert [slurm.wait(f"{job}_{element}") for element in (0, 1)] == [0, 0]
    assert [column(path, "status") for path in Path("outputs").glob("*.h5")] == [["passed"]] * 2


def test_acceptance_names_a_node_that_sbatch_then_leaves_out(slurm):
    small = ["--seconds=0.02", "--array-bytes=1M", "--matrix=64", "--model-rows=1k", "--threads=1"]
    lenient = ["--link-seconds=0.01", "--tolerance=0.85", "--retests=0", "--device=cpu"]
    job = slurm.submit("acceptance", *small, *lenient, "--inject=corrupt")
    assert slurm.wait(job) == 1
    (exclude,) = column(results_of(job), "exclude")
    assert exclude == "n2"
    assert slurm.run("srun", f"--exclude={exclude}", "hostname").stdout == "n1\n"


def test_scancel_leaves_a_saved_run(slurm):
    job = slurm.submit("cpu", gated_suite(), options=["--nodes=2"])
    wait_at_gate("outputs/*.h5")
    slurm.run("scancel", job)
    slurm.wait(job)
    assert run_attributes(results_of(job))["status"] == "interrupted"
    assert column(results_of(job), "status")[0] == "passed"


def test_a_requeued_job_does_only_what_is_missing(slurm):
    job = slurm.submit("cpu", gated_suite())
    wait_at_gate("outputs/*.h5")
    slurm.run("scancel", "--signal=USR1", job)
    assert slurm.wait(job) == 4
    first = read_cases(results_of(job))[0]

    open_gate()
    slurm.requeue(job)
    assert slurm.wait(job) == 0
    assert column(results_of(job), "status") == ["passed"] * 3
    assert read_cases(results_of(job))[0].metrics == first.metrics


def test_a_sweep_runs_its_points_as_jobs_in_turn_and_keeps_text_as_text(slurm):
    label = 'it\'s $(touch ran); `touch ran` "x"\n#SBATCH --hold'
    path = Path("100%j of $HOME/out.h5")
    path.parent.mkdir()
    arguments = ["--rounds=2", "--nodes=1,2", "--ranks=2", "--label", label, "-o", path]
    stderr = slurm.run(PROGRAM, *SWEEP, *arguments, "--sbatch=--comment=mine").stderr
    assert stderr.count("[1/1] gbdt") == 2
    assert (column(path, "nodes"), column(path, "ranks")) == ([1, 2], [2, 4])
    assert len(set(column(path, "model_hash"))) == 1
    assert run_attributes(path)["label"] == label
    assert sorted(Path().rglob("*")) == [path.parent, path]

    listing = ["--states=all", "--noheader", "--name=shakedown-point", "--sort=i", "-o", "%S %e %k"]
    jobs = [line.split() for line in slurm.run("squeue", *listing).stdout.splitlines()]
    mine = [job for job in jobs if job[2] == "mine"]
    assert len(mine) == 2
    assert all(first[1] <= second[0] for first, second in pairwise(mine))


def test_a_sweep_within_a_job_goes_over_gpus(slurm):
    probe = ["roofline", "--probe=transfer", "--array-bytes=64K", "--seconds=0.01"]
    environment = {"SHAKEDOWN_PROGRAM": EMULATED}
    job = slurm.submit("sweep", *probe, "--gpus=1,2", "--nodes=2", environment=environment)
    assert slurm.wait(job) == 0
    assert column(results_of(job), "ranks") == [2, 4]
    assert column(results_of(job), "device") == ["cuda", "cuda"]


def test_a_sweep_within_a_job_passes_the_warning_on(slurm):
    job = slurm.submit("sweep", gated_suite(), "--threads=1", "--nodes=1,2")
    wait_at_gate("outputs/*.point-1")
    slurm.run("scancel", "--batch", "--signal=USR1", job)
    assert slurm.wait(job) == 4
    assert column(results_of(job), "status") == ["passed", "interrupted"]


def test_an_interrupted_sweep_cancels_its_job_and_resumes(slurm):
    arguments = [*SWEEP, "--rounds=2", "--nodes=1,2", "-o", "out.h5"]
    # While one node is taken, the second point has to wait.
    blocker = slurm.run("sbatch", "--parsable", "-w", "n2", "-o", "/dev/null", "--wrap=sleep 600")
    sweep = slurm.start(PROGRAM, *arguments)
    waiting = ["squeue", "--noheader", "--states=pending", "-o", "%D"]
    wait_until(lambda: slurm.run(*waiting).stdout == "2\n")
    sweep.send_signal(signal.SIGINT)
    finish(sweep, status=4)
    assert slurm.run(*waiting).stdout == ""
    (first,) = read_cases()

    slurm.run("scancel", blocker.stdout.strip())
    assert "Launch 1" not in slurm.run(PROGRAM, *arguments, "--resume").stderr
    assert column("out.h5", "nodes") == [1, 2]
    assert read_cases()[0].metrics == first.metrics


def test_a_sweep_has_the_exit_status_of_its_job(slurm):
    done = slurm.run(PROGRAM, *SWEEP, "--rounds=5", "--inject=corrupt", "-o", "out.h5", status=1)
    assert "ended as FAILED" in done.stderr
    assert column("out.h5", "status") == ["failed"]


def test_a_point_that_slurm_cannot_run_is_refused_before_any_other(slurm):
    stderr = slurm.run(PROGRAM, *SWEEP, "--nodes=1,3", "-o", "out.h5", status=2).stderr
    assert "Slurm refuses" in stderr
    assert not list(Path().iterdir())


def test_near_its_time_limit_a_job_saves_and_exits_4(slurm):
    job = slurm.submit("cpu", gated_suite(), options=["--nodes=2"])
    wait_at_gate("outputs/*.h5")
    # The controller looks at time limits twice a minute.
    slurm.run("scontrol", "update", f"JobId={job}", "TimeLimit=2")
    assert slurm.wait(job) == 4
    assert column(results_of(job), "status") == ["passed", "interrupted"]

    open_gate()
    again = slurm.submit("cpu", "gated.toml", "--resume", results_of(job), options=["--nodes=2"])
    assert slurm.wait(again) == 0
    assert column(results_of(job), "status") == ["passed"] * 3
    assert run_attributes(results_of(job))["resumed"].split()[1] == again
