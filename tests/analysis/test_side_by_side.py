"""Who is ranked against whom."""

import pytest
from made_up import LAYOUT, Made, all_reduce, by_label, figures, findings, storage, training, write
from program import shakedown


def test_systems_devices_and_precisions_stand_against_the_best():
    small = write("small", training([40, 42, 44]), training([20, 21, 22], simd="avx512"))
    large = write("large", training([6.9, 7, 7.1], device="cuda", precision="bf16", loss=0.6))
    ratios = figures(small, large)["train_seconds_against_best"]
    assert ratios == {("small", 0): 6, ("small", 1): 3, ("large", 0): 1}
    said = findings(small, large)
    assert "large is the fastest, at 7 s: 3.00× as fast as small (avx512)" in said
    assert "Its model is worse, though: test logloss 0.60000 against 0.50000" in said
    (row,) = [
        line for line in shakedown("report", small, large).stdout.splitlines() if "(avx2)" in line
    ]
    assert row.split()[-5:] == ["42", "s", "±4.8%", "6.00×", "0.50000"]


def test_different_work_is_never_ranked():
    files = write("a", training(1, rows=1000)), write("b", training(50, rows=9000))
    assert "train_seconds_against_best" not in figures(*files)
    said = findings(*files)
    assert "no other system did the same work as a and b" in said
    assert "fastest" not in said


def test_an_exchange_among_more_ranks_is_other_work():
    files = [
        write(label, all_reduce(8, seconds, ranks))
        for label, seconds, ranks in [("two", 1e-6, 2), ("many", 9e-6, 64), ("more", 18e-6, 64)]
    ]
    assert by_label(figures(*files)["seconds_against_best"]) == {"many": 1, "more": 2}


def test_sizes_that_were_rounded_down_to_nothing_are_not_ranked():
    cases = [all_reduce(size, seconds, 2) for size, seconds in [(0, 1e-8), (0, 2e-8), (32, 1e-6)]]
    assert "seconds_against_best" not in figures(write("a", *cases))
    assert "all_reduce of 32 B on 2 ranks, latency" in findings("a.h5", write("b", *cases))


def test_a_file_under_two_names_is_not_its_own_rival():
    assert "train_seconds_against_best" not in figures(write("a", training(1)), "./a.h5")


def test_a_cache_is_not_taken_for_the_memorys_ceiling():
    def probe(rate, flags=""):
        return Made("roofline", "roofline", LAYOUT, {"triad_bytes_per_second": rate}, flags=flags)

    trained = training(1).but({"memory_bytes_per_second": 20e9})
    file = write("a", trained, probe(40e9), probe(400e9, "fits_in_cache"))
    assert figures(file)["share_of_memory_ceiling"] == pytest.approx({("a", 0): 0.5})


@pytest.mark.parametrize(
    "fault", [{"status": "failed"}, {"status": "interrupted"}, {"flags": "injected_fault"}]
)
def test_an_unsound_case_cannot_win(fault):
    files = write("a", training(1).but(**fault)), write("b", training(10)), write("c", training(20))
    assert by_label(figures(*files)["train_seconds_against_best"]) == {"b": 1, "c": 2}
    assert "not ranked" in shakedown("report", *files).stdout


@pytest.mark.parametrize(("first", "second"), [([10, 11, 14], [12, 13, 15]), (10, 10.3)])
def test_a_lead_within_the_noise_is_not_called(first, second):
    assert "too close to call" in findings(
        write("a", training(first)), write("b", training(second))
    )


def test_a_finding_carries_its_flags():
    files = write("a", training(1).but(flags="throttled")), write("b", training(2))
    assert "flagged throttled" in findings(*files)
    series = write("c", training(2), training(3, threads=8).but(flags="throttled"))
    assert "0.67× that speed. These figures are flagged throttled" in findings(series)


def test_storage_classes_are_kept_apart_and_divided_by_clients():
    a = write("a", storage(40), storage(160, clients=16))
    b = write("b", storage(20), storage(200, clients=4))
    found = figures(a, b)
    assert found["accelerators_per_client"] == {
        ("a", 0): 40,
        ("a", 1): 10,
        ("b", 0): 20,
        ("b", 1): 50,
    }
    assert found["bytes_per_second_per_client"]["a", 1] == 30e9
    assert found["accelerators_against_best"] == {
        ("a", 0): 1,
        ("a", 1): 1.25,
        ("b", 0): 2,
        ("b", 1): 1,
    }
    said = findings(a, b)
    assert "single-client, in accelerators kept busy: a feeds 40; b feeds 20." in said
    assert "multi-client, in accelerators kept busy: b feeds 200 (50 for each of 4 clients)" in said


def test_storage_bounds_are_not_taken_for_results():
    files = [
        write("cached", storage(99).but(flags="upper_bound")),
        write("limited", storage(8).but(flags="lower_bound")),
        write(
            "fixed",
            *(storage(n, asked=n) for n in (2, 4)),
            storage(8, asked=8, utilisation=0.6).but(status="failed"),
        ),
    ]
    said = findings(*files)
    assert "limited feeds at least 8; fixed feeds at least 4." in said
    assert "cached reached 99, which a cache" in said
    assert "accelerators_against_best" not in figures(*files)
