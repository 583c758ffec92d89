"""The HTML report, as headless Chromium lays it out."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest
from fleet import health, write_fleet
from made_up import Made, training, write
from program import shakedown

CHARTS = [
    "training time",
    "cost against time",
    "speed-up over",
    "where the time goes",
    "test logloss",
    "Roofline",
    "bus bandwidth by size",
    "utilisation against accelerators",
    "memory against depth",
    "GPU utilisation over time",
    "bandwidth of each link",
]


def seen_in_browser(*arguments, width=1280):
    browser = shutil.which("chromium-headless-shell")
    if not browser:
        pytest.skip("chromium-headless-shell is not installed")
    page = shakedown("report", *arguments, "--format=html").stdout
    assert not re.search(r'\b(nan|inf)\b|src="|href="[^#]|url\(', page)
    # The page forbids scripts. Without that, the probe can run, and so could any that slipped in.
    page, policies = re.subn('<meta http-equiv="Content-Security-Policy"[^>]*>', "", page)
    assert policies == 1
    probe = Path(__file__).with_name("probe.js").read_text()
    Path("page.html").write_text(f"{page}<script>{probe}</script>")
    flags = ["--no-sandbox", "--disable-gpu", "--user-data-dir=profile", "--dump-dom"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--window-size={width},900"]
    command = [browser, *flags, Path("page.html").absolute().as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    seen = json.loads(unquote(re.search("%7B.*%7D", dom)[0]))
    assert (seen["faults"], seen["scripts"], seen["fetched"]) == ([], 1, 0)
    return seen


@pytest.mark.parametrize(("systems", "width"), [(1, 1280), (12, 1280), (12, 500)])
def test_every_chart_is_drawn_whole_between_the_findings_and_the_inventory(systems, width):
    labels = [
        f"system-{index}" + "-with-a-very-long-name" * (index % 3) for index in range(systems)
    ]
    seen = seen_in_browser(*write_fleet(labels), width=width)
    assert (seen["headings"][0], seen["headings"][-1]) == ("Findings", "Inventory")
    places = [next(i for i, title in enumerate(seen["charts"]) if kind in title) for kind in CHARTS]
    assert places == sorted(places)
    assert set(labels) <= {name for name, _ in seen["bars"]} | set(seen["cells"])
    assert any("is the cheapest" in finding for finding in seen["findings"])


def test_bars_and_links_show_their_values():
    hosts = ["n0", "n1", "n2", "n3"]
    seen = seen_in_browser(
        write("a", training(10), health(hosts), hosts=hosts), write("b", training(40))
    )
    bars = dict(seen["bars"])
    assert bars["b"] == pytest.approx(4 * bars["a"], rel=0.01)
    links = dict(seen["links"])
    assert len(links) == 12
    assert links["n0 to n2: 6 GB/s"] == links["n2 to n3: 6 GB/s"] != links["n0 to n1: 24 GB/s"]
    assert "The verdict on a: reject; exclude n2." in seen["findings"]


def test_a_users_text_stays_text():
    labels = [
        '</title></svg><script>alert("x")</script>',
        '"><img onerror=alert(1)> & 東京のクラスター',
    ]
    seen = seen_in_browser(*write_fleet(labels))
    assert "img" not in seen["elements"]
    assert set(labels) <= set(seen["cells"])
    assert any(f"exclude {labels[0]}-2" in finding for finding in seen["findings"])


def test_a_real_run_is_drawn_from_its_file_as_from_memory():
    arguments = ["gbdt", "--rows=2k", "--rounds=3", "--depth=2,3", "--format=html", "-o", "out.h5"]
    page = shakedown("run", *arguments).stdout
    assert page == shakedown("report", "out.h5", "--format=html").stdout
    charts = seen_in_browser("out.h5")["charts"]
    assert "gbdt, depth 3: test logloss" in charts
    assert "gbdt, 2k rows: memory against depth" in charts


def test_an_unfinished_run_reports_what_it_has():
    cases = (
        training(5),
        training(1, depth=9).but(status="interrupted"),
        Made("gbdt", "", {}, {}, "failed"),
    )
    files = (
        write("a", *cases, status="interrupted", planned_cases=7),
        write("b", status="running", planned_cases=1),
    )
    said = " ".join(seen_in_browser(*files)["findings"])
    assert "training time: 5 s on a" in said
    assert "a is interrupted, 3 of 7 cases and b is unfinished" in said
    assert "2 cases on a did not pass" in said
    assert json.loads(shakedown("report", files[1], "--format=json").stdout) == []
