from pathlib import Path

import pytest
from program import in_private_mounts, refusal, run_cases, shakedown


def checkpoint(**parameters):
    (case,) = run_cases("checkpoint", data_dir="data", **parameters)
    return case


@pytest.mark.parametrize(
    ("model", "total", "ranks", "io"),
    [
        ("llama3-8b", 112425623552, None, "auto"),
        ("llama3-8b", 112425623552, 11, "buffered"),
        ("llama3-405b", 5682508791808, 3, "auto"),
    ],
)
def test_it_writes_reads_back_and_removes_only_its_own(model, total, ranks, io):
    Path("data").mkdir()
    Path("data/mine.pt").write_text("mine")
    case = checkpoint(model=model, scale=8e7 / total, ranks=ranks, io=io)
    assert case.metrics["checkpoint_bytes"] == pytest.approx(8e7, rel=1e-4)
    for phase in ("write", "read"):
        slowest = case.samples[f"{phase}_seconds"].max()
        assert (
            case.metrics[f"{phase}_bytes_per_second"] == case.metrics["checkpoint_bytes"] / slowest
        )
    if case.attributes["file_system"] in ("ext4", "xfs"):
        # Pages that had not been synced could not have been dropped.
        assert case.metrics["cached_fraction"] < 0.02
    assert list(Path("data").iterdir()) == [Path("data/mine.pt")]


def test_damage_is_found_by_another_rank():
    case = checkpoint(status=1, ranks=2, scale=1e-4, inject="corrupt")
    assert (
        "zero_pp_rank_0_mp_rank_0_model_states.pt is corrupt near byte"
        in case.attributes["message"]
    )
    assert not list(Path("data").iterdir())


def test_a_full_disk():
    Path("data").mkdir()
    flags = ["run", "checkpoint", "--data-dir=data", "--scale=1e-4"]
    assert "of disk" in refusal(
        *flags, outer=in_private_mounts("mount -t tmpfs -o size=1m none data")
    )
    no_inodes = in_private_mounts("mount -t tmpfs -o nr_inodes=9 none data")
    assert (
        "_states.pt: No space left" in shakedown(*flags, ranks=2, outer=no_inodes, status=3).stderr
    )


def test_across_nodes(cluster):
    launch = cluster.launch((2, 1))
    assert "--data-dir" in refusal("run", "checkpoint", **launch)
    assert (
        checkpoint(ranks=launch.pop("ranks"), launch=launch, scale=1e-4).attributes["clients"] == 2
    )
