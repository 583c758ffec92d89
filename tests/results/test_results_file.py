"""The file opens with no code of ours, and with every later version of ours."""

import re
import shutil
from pathlib import Path

import h5py
import pandas as pd
import pytest
import xarray as xr
from program import ROOT, refusal, run_cases, shakedown

FIXTURE = ROOT / "tests" / "fixtures" / "schema-1.h5"


@pytest.fixture
def _results():
    run_cases("gbdt", ranks=2, rows="2k", depth="2,3", rounds=5, repeats=3, label="Zürich")


@pytest.mark.usefixtures("_results")
def test_h5py_and_pandas_read_it():
    with h5py.File("out.h5") as file:
        assert file.attrs["label"] == "Zürich"
        assert file.attrs["schema_version"] == 1
        assert file["cases/1"].attrs["depth"] == 3
        assert file["cases/1"].attrs["learning_rate"] == 0.1
        assert len(file["ranks/cpu_mask"]) == 2
        summary = pd.DataFrame({name: column[:] for name, column in file["summary"].items()})
    assert summary.case.dtype == "int64"
    assert summary[summary.metric == b"steps"].value.tolist() == [5, 5]


@pytest.mark.usefixtures("_results")
@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
@pytest.mark.filterwarnings("ignore:numpy.ndarray size changed")
def test_xarray_reads_it_with_named_dimensions(engine):
    with xr.open_datatree("out.h5", engine=engine) as tree:
        assert tree["cases/0/step_seconds"].sizes == {"repeat": 3, "rank": 2, "step": 5}
        assert tree["cases/0/metrics/train_seconds"].dims == ("repeat",)
        assert "test_auc" in set(tree["summary"].to_dataset().to_dataframe().metric)


@pytest.mark.usefixtures("_results")
def test_the_manuals_examples_run_and_agree(capsys):
    manual = (ROOT / "docs" / "results.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    _, with_pandas, with_xarray = names = [{} for _ in examples]
    for example, own in zip(examples, names, strict=True):
        exec(example, own)
    assert "Zürich 3 [" in capsys.readouterr().out
    seconds = with_pandas["table"].loc["train_seconds", 2]
    assert float(with_xarray["seconds"]) == pytest.approx(seconds)


def test_a_file_of_schema_1_opens_whole():
    report = shakedown("report", FIXTURE, "--format=csv").stdout
    Path("report.csv").write_text(report)
    table = pd.read_csv("report.csv", converters={"value": float})
    with h5py.File(FIXTURE) as file:
        assert table.value.tolist() == file["summary/value"][:].tolist()
    assert table.label.unique().tolist() == ["fixture"]
    assert table.depth.unique().tolist() == [2, 3]


def test_other_files_are_refused_with_the_cause():
    assert "No such file" in refusal("report", "absent.h5")
    Path("text.h5").write_text("not HDF5")
    assert "text.h5 is not a results file" in refusal("report", "text.h5")
    Path("cut.h5").write_bytes(FIXTURE.read_bytes()[:9000])
    assert "truncated" in refusal("report", "cut.h5")
    h5py.File("foreign.h5", "w").close()
    assert "not written by shakedown" in refusal("report", "foreign.h5")
    shutil.copy(FIXTURE, "newer.h5")
    with h5py.File("newer.h5", "r+") as file:
        file.attrs["schema_version"] = 99
    assert "use a newer shakedown" in refusal("report", "newer.h5")
