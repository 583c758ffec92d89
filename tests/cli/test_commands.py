import csv
import io
import json
from pathlib import Path

import pytest
from program import read_cases, refusal, run_cases, shakedown

TINY = ["gbdt", "--rows=100", "--rounds=2"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["rnu", "quick"], "did you mean run?"),
        (["run", "qiuck"], "did you mean quick?"),
        (["run", "gbdt", "--dpeth", "3"], "did you mean --depth?"),
        (["run", "gbdt", "--learning_rate=1"], "did you mean --learning-rate?"),
        (["run", "gbdt", "--depth", "17"], "use 1 to 16"),
        (["run", "gbdt", "--depth", "2", "6"], "commas and no spaces"),
        (["run", "gbdt", "--rows", "ten"], "not a whole number"),
        (["run", "gbdt", "--learning-rate", "nan"], "not a number"),
        (["run", "gbdt", "--simd", "avx2,sse4"], "not a choice"),
        (["run", "gbdt", "--train", "absent.csv"], "No such file"),
        (["run", "gbdt", "-o", "absent/out.h5"], "No such file"),
        (["run", "absent.toml"], "No such file"),
        (["run"], "needs a benchmark"),
        (["report", "a.h5", "--format", "cvs"], "did you mean csv?"),
    ],
)
def test_a_bad_command_names_the_remedy(arguments, expected):
    assert expected in refusal(*arguments)


@pytest.mark.parametrize("flag", ["--dpeth=3", "--depth=99"])
def test_an_error_is_printed_once_for_all_ranks(flag):
    assert "--depth" in refusal("run", "gbdt", flag, ranks=3)


@pytest.mark.parametrize("benchmark", ["gbdt", "word2vec", "lstm", "recsys"])
def test_generate_takes_no_input(benchmark):
    Path("mine.csv").write_text("1,2\n0,3\n")
    assert "--train is for reading" in refusal("generate", benchmark, "--train=mine.csv")


def test_list_and_help_come_from_the_declarations():
    assert "xgboost-article" in shakedown("list").stdout
    assert "--min-child-weight" in shakedown("list", "gbdt").stdout
    assert "--min-child-weight" in shakedown("run", "gbdt", "--help").stdout
    article = shakedown("list", "xgboost-article").stdout
    assert article.count("rows=9M test_rows=1M features=100 bins=64") == 11


def test_the_quick_suite_passes_and_says_where_its_results_are():
    stdout = shakedown("run", "quick").stdout
    (path,) = Path("outputs").glob("*.h5")
    assert stdout == f"{shakedown('report', path).stdout}\nResults are in {path}\n"
    assert {case.attributes["status"] for case in read_cases(path)} == {"passed"}


def test_plan_runs_nothing():
    assert (
        "500 rounds on 9000000 x 100" in shakedown("plan", "xgboost-article", "--memory=64G").stdout
    )
    assert not list(Path().iterdir())


def test_a_suite_saved_on_windows_finds_its_data_beside_it():
    Path("study").mkdir()
    Path("study/t.csv").write_text("1,2\n0,3\n")
    suite = '\ufeff[[case]]\r\nbenchmark = "gbdt"\r\ntrain = "t.csv"\r\ndepth = [1, 2]\r\n'
    Path("study/s.toml").write_bytes(suite.encode())
    assert [case.attributes["depth"] for case in run_cases("study/s.toml")] == [1, 2]


@pytest.mark.parametrize(
    "arguments",
    [["run", *TINY, "-o"], ["run", *TINY, "--save-model"], ["generate", "gbdt", "--rows=9", "-o"]],
)
def test_nothing_is_overwritten_without_force(arguments):
    Path("mine.csv").write_text("precious")
    assert "--force" in refusal(*arguments, "mine.csv")
    assert Path("mine.csv").read_text() == "precious"
    shakedown(*arguments, "mine.csv", "--force")
    assert Path("mine.csv").read_bytes() != b"precious"


def test_not_even_force_overwrites_an_input():
    Path("t.csv").write_text("1,2\n0,3\n")
    assert "is an input" in refusal("run", "gbdt", "--train=t.csv", "--output=./t.csv", "--force")


def test_reports_agree_and_keep_a_label_as_text():
    label = '=cmd("a,b")\x1b[2J'
    (case,) = run_cases("gbdt", rows=100, rounds=2, label=label)
    rows = json.loads(shakedown("report", "out.h5", "--format=json").stdout)
    assert {row["metric"]: row["value"] for row in rows} == case.metrics
    assert (rows[0]["label"], rows[0]["rows"]) == (label, 100)

    shakedown("report", "out.h5", "out.h5", "--output=both.csv")
    cells = list(csv.DictReader(io.StringIO(Path("both.csv").read_text())))
    assert [float(row["value"]) for row in cells] == 2 * [row["value"] for row in rows]
    assert cells[0]["label"] == "'" + label
    assert "\x1b" not in shakedown("report", "out.h5").stdout
