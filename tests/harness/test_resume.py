"""Continuing a run or a sweep from its results file."""

import signal
from pathlib import Path

import h5py
import pytest
from gated import gated_suite, open_gate, wait_at_gate
from program import finish, read_cases, refusal, run_attributes, shakedown, start

TREES = ["gbdt", "--rows=2k", "--features=5", "--threads=1"]


def column(name):
    return [case.attributes.get(name) for case in read_cases()]


def cut_short(*arguments, number=signal.SIGUSR1, watched="out.h5"):
    """Stops a gated suite in its second case, and returns the figures of its first."""
    process = start(*arguments, "-o", "out.h5")
    wait_at_gate(watched)
    process.send_signal(number)
    finish(process, status=-number if number == signal.SIGKILL else 4)
    open_gate()
    return read_cases()[0].metrics


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGKILL])
def test_a_stopped_run_keeps_its_cases_and_its_models(number):
    arguments = ["run", gated_suite(), "--save-model=model.json"]
    first = cut_short(*arguments, number=number)
    began = run_attributes()["start_time"]
    Path("model-2.json").write_text("mine")
    assert "model-2.json exists" in refusal(*arguments, "--resume", "out.h5")
    Path("model-2.json").unlink()

    assert shakedown(*arguments, "--resume", "out.h5").stderr.count("/3]") == 2
    assert column("status") == ["passed"] * 3
    assert read_cases()[0].metrics == first
    assert (run_attributes()["status"], run_attributes()["start_time"]) == ("complete", began)
    assert len(list(Path().glob("model-*.json"))) == 3


def test_a_failed_check_is_kept_and_still_counts():
    arguments = ["run", *TREES, "--rounds=5", "--inject=corrupt,none", "-o", "out.h5", "--resume"]
    shakedown(*arguments, status=1)
    before = read_cases()
    shakedown(*arguments, status=1)
    assert [case.metrics for case in read_cases()] == [case.metrics for case in before]


def test_a_case_that_could_not_run_is_tried_again_in_its_place():
    Path("t.csv").write_text("1,2\n0,3\n" * 150_000 + "1,oops\n")
    Path("s.toml").write_text(
        '[[case]]\nbenchmark = "gbdt"\ntrain = "t.csv"\n[[case]]\nbenchmark = "gbdt"\nrows = 99\n'
    )
    shakedown("run", "s.toml", "--rounds=2", "-o", "out.h5", status=2)
    assert column("status") == ["failed", "passed"]
    Path("t.csv").write_text("1,2\n0,3\n")
    shakedown("run", "s.toml", "--rounds=2", "--resume=out.h5")
    assert (column("status"), column("rows")) == (["passed", "passed"], [2, 99])


def test_another_run_is_refused_and_the_file_is_untouched():
    shakedown("run", *TREES, "--rounds=2", "-o", "out.h5")
    saved = Path("out.h5").read_bytes()
    assert "other cases" in refusal("run", *TREES, "--rounds=3", "--resume=out.h5", "--force")
    assert "2 ranks" in refusal("run", *TREES, "--rounds=2", "--resume=out.h5", ranks=2)
    assert "scalar" in refusal("run", *TREES, "--rounds=2", "--resume=out.h5", "--simd=scalar")
    assert "other cases" in refusal("sweep", *TREES, "--rounds=2", "--resume=out.h5")
    assert Path("out.h5").read_bytes() == saved
    with h5py.File("out.h5", "r+") as file:
        file.attrs["commit"] = "0000000"
    assert "with that build" in refusal("run", *TREES, "--rounds=2", "--resume=out.h5")
    assert "no file" in refusal("run", *TREES, "--resume=absent.h5")
    assert "needs the results file" in refusal("run", *TREES, "--resume")


def test_cases_on_other_hosts_say_so(cluster):
    cut_short("run", gated_suite())
    of_script = ["--resume", "-o", "ignored.h5"]
    shakedown("run", *of_script, "gated.toml", "--resume", "out.h5", **cluster.launch((1,)))
    assert column("hosts") == [None, "node1", "node1"]


def test_a_sweep_goes_on_within_the_point_at_which_it_stopped():
    arguments = ["sweep", gated_suite(), "--threads=1", "--ranks=1,2"]
    first = cut_short(*arguments, watched="out.h5.point-1")
    Path("out.h5.point-1").rename("aside")
    assert "without its files" in refusal(*arguments, "--resume=out.h5")
    Path("aside").rename("out.h5.point-1")

    assert shakedown(*arguments, "--resume=out.h5").stderr.count("/3]") == 5
    assert (column("status"), column("ranks")) == (["passed"] * 6, [1, 2] * 3)
    assert read_cases()[0].metrics == first
    assert "Launch" not in shakedown(*arguments, "--resume=out.h5").stderr
    assert not list(Path().glob("*.point-*"))


def test_a_sweep_merges_no_file_of_another():
    shakedown("run", *TREES, "--rounds=2", "-o", "out.h5.point-1")
    stderr = shakedown("sweep", *TREES, "--rounds=3", "-o", "out.h5", "--resume", status=2).stderr
    assert "cannot continue out.h5.point-1" in stderr
    assert [path.name for path in Path().iterdir()] == ["out.h5.point-1"]
