import pytest

pytest.register_assert_rewrite("program")


@pytest.fixture(scope="session")
def cluster():
    from cluster import namespace_cluster

    with namespace_cluster(nodes=4) as made:
        yield made


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _leave_nothing_running():
    yield
    from program import end_all_started

    end_all_started()
