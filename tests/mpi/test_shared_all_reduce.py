"""The trainers' all-reduce, on every shape of job. all_reduce_check.cpp has the checks."""

import pytest
from program import TEST_BUILD, gbdt, in_private_mounts, run_cases, shakedown


def check(**launch):
    lines = shakedown(program=str(TEST_BUILD / "all_reduce_check"), **launch).stdout.splitlines()
    return dict(line.split("=") for line in lines)


@pytest.mark.parametrize("ranks", [1, 2, 3, 7])
def test_on_one_node(ranks):
    found = check(ranks=ranks)
    assert found["has_window"] == "true"
    assert float(found["cpu_share_while_waiting"]) < 0.3


@pytest.mark.parametrize("ranks", [2, 3])
def test_a_result_that_bypasses_the_caches(ranks):
    (case,) = run_cases("collectives", ranks=ranks, via="shared", bytes="17M", iters=1)
    assert case.metrics["wrong_elements"] == 0


@pytest.mark.parametrize("ranks_by_node", [(1, 1), (2, 2), (1, 3), (5, 2, 3)])
def test_on_uneven_nodes(cluster, ranks_by_node):
    assert check(**cluster.launch(ranks_by_node))["has_window"] == "true"


@pytest.mark.parametrize(("size", "has_window"), [("512k", "true"), ("64k", "false")])
def test_with_little_shared_memory(size, has_window):
    launch = {
        "outer": in_private_mounts(f"mount -t tmpfs -o size={size} none /dev/shm"),
        # Open MPI's own segments would not fit either.
        "environment": {
            "OMPI_MCA_btl_vader_backing_directory": ".",
            "OMPI_MCA_btl_sm_backing_directory": ".",
        },
    }
    assert check(ranks=3, **launch)["has_window"] == has_window
    case = gbdt(ranks=3, launch=launch, rows="3k", rounds=3)
    assert ("no_shared_memory" in case.flags) == (has_window == "false")


def test_training_across_nodes_gives_the_model_of_one_rank(cluster):
    shape = {"rows": "20k", "depth": 8, "rounds": 4}
    launch = cluster.launch((3, 1, 2))
    spread = gbdt(ranks=launch.pop("ranks"), launch=launch, **shape)
    assert spread.attributes["nodes"] == 3
    assert spread.attributes["model_hash"] == gbdt(**shape).attributes["model_hash"]
