"""A suite whose second case goes on for minutes, until the test lets it end."""

from pathlib import Path

from program import run_attributes, wait_until

SUITE = """
[defaults]
threads = 1
rounds = 2

[[case]]
benchmark = "gbdt"
rows = 100

[[case]]
benchmark = "gbdt"
train = "gate.csv"
rounds = "1M"
stop_at = 0.1

[[case]]
benchmark = "gbdt"
rows = 200
"""


def gated_suite():
    Path("gate.csv").write_text("0,0\n1,0\n0,1\n1,1\n" * 25_000)  # nothing to learn
    Path("gated.toml").write_text(SUITE)
    return "gated.toml"


def wait_at_gate(pattern):
    wait_until(
        lambda: any(run_attributes(path).get("running_case") == 1 for path in Path().glob(pattern))
    )


def open_gate():
    Path("gate.csv").write_text("0,0\n1,1\n" * 50)
