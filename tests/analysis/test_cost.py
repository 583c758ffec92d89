"""Costs against sums done by hand."""

import re
from pathlib import Path

import pytest
from made_up import by_label, figures, findings, training, write
from program import ROOT, refusal, run_cases, shakedown

HOUR = 3600


def priced(text):
    Path("prices.toml").write_text(text)
    return "--prices=prices.toml"


def test_the_word2vec_articles_hours_give_the_ranking_worked_out_by_hand():
    # The hours are the ends of the article's ranges for the original C. The prices are made up.
    offers = {
        "4-vcpu": (3.8, "price_per_hour = 0.20"),
        "16-vcpu": (0.8, "price_per_hour = 0.80"),
        "16-vcpu-by-the-hour": (1.2, "price_per_hour = 0.70\nbilling_increment_seconds = 3600"),
        "32-vcpu": (0.6, "price_per_hour = 1.60"),
        "40-vcpu": (0.5, "price_per_hour = 2.00"),
        "dedicated": (4.0, "price_per_month = 65\nsetup_fee = 96\ncontract_months = 12"),
    }
    files = [write(label, training(hours * HOUR)) for label, (hours, _) in offers.items()]
    prices = priced(
        "".join(f"[systems.{label}]\n{terms}\n" for label, (_, terms) in offers.items())
    )
    by_hand = {"dedicated": 0.40, "16-vcpu": 0.64, "4-vcpu": 0.76, "32-vcpu": 0.96}
    by_hand |= {"40-vcpu": 1.00, "16-vcpu-by-the-hour": 1.40}
    found = figures(*files, prices)
    assert by_label(found["cost"]) == pytest.approx(by_hand)
    table = shakedown("report", *files, prices).stdout.split("against cheapest\n")[1]
    assert [line.split()[0] for line in table.splitlines()[:6]] == list(by_hand)
    # 73 a month buys 114.06 rented trainings at 0.64, and the server takes 4 hours for each.
    assert by_label(found["break_even_hours_per_month"]) == pytest.approx({"dedicated": 456.25})
    said = findings(*files, prices)
    assert "dedicated is the cheapest, at 0.400 in 4 h (if busy 730 hours a month)" in said
    assert "40-vcpu is the fastest, at 1.00 in 30 min" in said
    assert "dedicated beats renting 16-vcpu once it is busy for 456 hours a month" in said


@pytest.mark.parametrize(
    ("terms", "case", "cost"),
    [
        ("price_per_hour = 6", training(500, setup=100, nodes=4, ranks=4), 4.0),
        ("price_per_hour = 6", training(500, setup=100, instances=8), 0.125),
        ("price_per_hour = 60\nbilling_increment_seconds = 60", training(100, setup=21), 3.0),
        ("price_per_hour = 60\nbilling_increment_seconds = 60", training(120), 2.0),
        ("price_per_hour = 60\nbilling_minimum_seconds = 600", training(1), 10.0),
        ("price_per_month = 300\nbusy_hours_per_month = 100", training(HOUR), 3.0),
        (
            "purchase_price = 17_520\nlifetime_years = 2\npower_watts = 500\nprice_per_kwh = 0.3",
            training(2 * HOUR),
            2.3,
        ),
    ],
)
def test_each_way_to_pay(terms, case, cost):
    found = figures(write("a", case), priced(f"[systems.a]\n{terms}"))
    assert found["cost"] == pytest.approx({("a", 0): cost})


def test_a_real_training_has_a_cost_to_its_target_only_if_it_got_there():
    reached, missed = run_cases("gbdt", rows="2k", rounds=5, stop_at="0.9,0.01", label="m5.large")
    found = figures("out.h5", priced("[systems.m5.large]\nprice_per_hour = 3600"))
    seconds = [
        case.metrics["setup_seconds"] + case.metrics["train_seconds"] for case in (reached, missed)
    ]
    assert list(found["cost"].values()) == pytest.approx(seconds)
    assert found["cost_to_target"] == pytest.approx({("m5.large", 0): seconds[0]})


def test_a_missed_target_or_a_failure_is_not_the_cheapest():
    files = [
        write("a", training(8, stop_at=0.5).but({"seconds_to_target": 9})),
        write("b", training(1, stop_at=0.5).but(flags="target_missed")),
        write("c", training(1, stop_at=0.5).but({"seconds_to_target": 1}, status="failed")),
        write("d", training(1, stop_at=0.5).but({"seconds_to_target": 1})),
    ]
    prices = priced("".join(f"[systems.{label}]\nprice_per_hour = 3600\n" for label in "abc"))
    assert by_label(figures(*files, prices)["cost_to_target"]) == {"a": 9}
    said = findings(*files, prices)
    assert "cost to the target: 9.00 in 9 s on a." in said
    assert "for want of a price: d." in said


def test_power_counts_against_a_purchase_and_a_slow_server_never_pays():
    files = [
        write(label, training(hours * HOUR))
        for label, hours in [("rented", 1), ("own", 2), ("slow", 50)]
    ]
    bought = "purchase_price = 1200\nlifetime_years = 1\npower_watts = 1000\nprice_per_kwh = 0.25\n"
    prices = priced(
        f"[systems.rented]\nprice_per_hour = 1\n[systems.own]\n{bought}"
        "[systems.slow]\nprice_per_month = 15"
    )
    assert by_label(figures(*files, prices)["break_even_hours_per_month"]) == {"own": 400}
    assert "is cheaper than any dedicated server" in findings(files[0], files[2], prices)


def test_energy_is_summed_only_where_every_sensor_spoke():
    both = {"cpu_energy_joules": 100, "gpu_energy_joules": 700}
    files = [
        write("gpu", training(5, device="cuda").but(both)),
        write("half", training(5, device="cuda").but({"gpu_energy_joules": 1})),
        write("cpu", training(50, instances=2).but({"cpu_energy_joules": 4000})),
    ]
    assert by_label(figures(*files)["energy_joules"]) == {"gpu": 800, "cpu": 2000}
    assert "800 J on gpu, the least of those with sensors; 2 kJ on cpu" in findings(*files)


@pytest.mark.parametrize("name", ["example", ROOT / "inputs" / "prices" / "example.toml"])
def test_the_example_list_says_that_it_is_one(name):
    assert "prices are examples" in findings(write("cloud-gpu", training(5)), "--prices", name)


def test_the_manuals_list_is_read():
    (text,) = re.findall(
        r"```toml\n(.*?)```", (ROOT / "docs" / "analysis.md").read_text(), re.DOTALL
    )
    assert figures(write("cloud", training(HOUR)), priced(text))["cost"] == {("cloud", 0): 12.5}


def test_a_list_saved_on_windows_is_read():
    Path("p.toml").write_bytes(
        '\ufeffcurrency = "€"\r\n[systems."a b"]\r\nprice_per_hour = 2\r\n'.encode()
    )
    assert "2.00 € in 1 h on a b" in findings(write("a b", training(HOUR)), "--prices=p.toml")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "has no prices"),
        ("[system.a]\nprice_per_hour = 1", "line 1, system: unknown key; did you mean systems?"),
        ("[systems.a]\nprice_per_huor = 1", "line 2, price_per_huor: unknown key; did you mean"),
        ("[systems.a]\nprice_per_hour = 1,5", "prices.toml, line 2"),
        ("[systems.a]\nprice_per_hour = '$3'", "no quotes, unit or currency sign"),
        ("[systems.a]\nprice_per_hour = nan", "give a number"),
        ("[systems.a]\nprice_per_hour = -1", "0 or more"),
        ("[systems.a]", "give price_per_hour"),
        ("[systems]\na = 3", "must be a table"),
        ("[systems.a]\nprice_per_hour = 1\nprice_per_month = 2", "does not go with price_per_hour"),
        ("[systems.a]\nprice_per_month = 2\nsetup_fee = 9", "setup_fee needs contract_months"),
        ("[systems.a]\nprice_per_month = 2\nbusy_hours_per_month = 800", "a month has 730"),
        ("[systems.a]\npurchase_price = 2\nlifetime_years = 0", "over 0"),
        ("[systems.a]\npurchase_price = 2\nlifetime_years = 3\npower_watts = 9", "price_per_kwh"),
        ("[systems.A]\nprice_per_hour = 1", 'no price for the label "a"'),
    ],
)
def test_a_bad_list_is_refused_with_the_place_and_the_cause(text, expected):
    assert expected in refusal("report", write("a", training(1)), priced(text))


def test_a_report_does_not_overwrite_its_list():
    prices = priced("[systems.a]\nprice_per_hour = 1")
    assert "is an input" in refusal(
        "report", write("a", training(1)), prices, "-o", "prices.toml", "--force"
    )
