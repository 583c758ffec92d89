import gzip
from pathlib import Path

import numpy as np
import pytest
from parity import read_model
from program import public_data, refusal, run_cases, shakedown

SHAPE = {"hidden": 16, "dim": 4, "batch": 64, "precision": "fp32"}


def result_of(path, **more):
    (case,) = run_cases("recsys", **SHAPE, train=path, **more)
    return case.attributes["work_key"], case.metrics["test_logloss"]


@pytest.fixture
def rows():
    shakedown("generate", "recsys", "--batch=300", "--steps=1", "-o", "made.tsv")
    fields = [line.split("\t") for line in Path("made.tsv").read_text().splitlines()]
    for row in fields[::3]:
        row[2], row[3], row[20], row[38], row[39] = "-2", "", "", "", ""
    return fields


def text_of(rows, separator="\t", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def test_a_log_as_people_save_it_gives_the_clean_result(rows):
    clean = text_of(rows)
    header = ["label", *(f"I{i}" for i in range(1, 14)), *(f"C{i}" for i in range(1, 27))]
    from_pandas = [[cell and cell + ".0" for cell in row[:14]] + row[14:] for row in rows]
    numbers = [
        [int(cell or 0) for cell in row[:14]] + [int(cell or "80000000", 16) for cell in row[14:]]
        for row in rows
    ]
    Path("clean.tsv").write_text(clean)
    wanted = result_of("clean.tsv")
    binary = np.array(numbers).astype("<u4").tobytes()
    for name, saved in {
        "stripped.txt": "\n".join(line.rstrip() for line in clean.splitlines()).encode(),
        "windows.txt": text_of(rows, end="\r\n\r\n").encode("utf-8-sig"),
        "mac.txt": text_of(rows, end="\r").encode(),
        "pandas.csv": text_of([header, *from_pandas], ",").encode(),
        "quoted.csv": text_of([[f'"{cell}"' for cell in row] for row in rows], ";").encode(),
        "packed.gz": gzip.compress(clean.encode()),
        "raw.bin": binary,
        "packed.bin.gz": gzip.compress(binary),
    }.items():
        Path(name).write_bytes(saved)
        assert result_of(name) == wanted, name
    shared_out = result_of("raw.bin", ranks=3, threads=1)
    assert shared_out == result_of("packed.bin.gz", ranks=3, threads=1)
    assert shared_out[1] == pytest.approx(wanted[1], rel=1e-4)


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        (0, "2", "the label is not 0 or 1"),
        (4, "many", '"many" in field 5 is not a number'),
        (4, "1.382", "not a whole number"),
        (15, "1.23E+10", "has a spreadsheet taken it"),
        (15, "123456789", "up to 8 hexadecimal digits"),
        (39, "a\tb", "more than 40 fields"),
    ],
)
def test_a_broken_line_is_named(rows, field, value, cause):
    rows[250][field] = value
    Path("bad.tsv").write_text(text_of(rows))
    message = refusal("run", "recsys", "--train=bad.tsv")
    assert "bad.tsv, line 251: " in message
    assert cause in message


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.tsv", b"", "no examples"),
        ("table.csv", b"1,2,3\n0,4,5\n", "3 fields; a click log has"),
        ("wide.tsv", "1\t2\n".encode("utf-16"), "UTF-16"),
        ("short.bin", bytes(170), "row 2: cut short"),
        ("text.bin", b"0123" * 40, "not 0 or 1"),
    ],
)
def test_another_kind_of_file_is_refused(name, content, cause):
    Path(name).write_bytes(content)
    assert cause in refusal("run", "recsys", f"--train={name}")


def test_a_long_log_is_sized_from_its_start_and_a_late_fault_ends_all_ranks():
    shakedown("generate", "recsys", "--batch=2000", "--steps=90", "-o", "long.tsv")
    flags = ["--train=long.tsv", "--hidden=16", "--dim=4", "--model=dcn", "--threads=1"]
    shakedown("run", "recsys", *flags, "--save-model=model.h5", "-o", "whole.h5")
    with open("long.tsv") as file:
        distinct = len({line.split("\t")[14] for line in file})
    assert len(read_model("model.h5")["embedding.0.weight"]) == pytest.approx(distinct, rel=0.1)
    with open("long.tsv", "a") as file:
        file.write("cut\n")
    done = shakedown("run", "recsys", *flags, "--steps=85", "-o", "out.h5", ranks=2, status=2)
    assert done.stderr.count("long.tsv, line 180001") == 1


def test_the_kaggle_rows_have_their_known_keys():
    whole = public_data("recsys/criteo_kaggle_1999.tsv")
    (case,) = run_cases("recsys", **SHAPE, model="dcn", train=whole)
    assert case.metrics["embedding_rows"] == 13091 + 26  # and one in each slot for unseen keys
    Path("first.tsv").write_text("".join(whole.read_text().splitlines(keepends=True)[:1000]))
    assert result_of(public_data("recsys/criteo_kaggle_ragged_1000.tsv")) == result_of("first.tsv")
