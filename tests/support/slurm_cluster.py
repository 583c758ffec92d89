"""A real Slurm of two nodes on this machine, in namespaces that nothing else can reach."""

import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from program import PROGRAM, ROOT, finish, start, wait_until

NAMESPACES = ["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]


class Slurm:
    def __init__(self, holder, folder):
        self.holder = holder
        self.environment = {
            "SLURM_CONF": f"{folder}/slurm.conf",
            "SHAKEDOWN_PROGRAM": PROGRAM,
            "OMPI_MCA_btl": "self,vader,tcp",
            "OMPI_MCA_btl_tcp_if_include": "lo",
        }

    def start(self, program, *arguments, environment=None):
        """On the login node. The process is the program's own, so signals reach it."""
        enter = ("nsenter", f"--target={self.holder}", "--net")
        environment = self.environment | (environment or {})
        return start(*arguments, program=program, outer=enter, environment=environment)

    def run(self, program, *arguments, status=0, environment=None):
        return finish(self.start(program, *arguments, environment=environment), status)

    def submit(self, script, *arguments, options=(), environment=None):
        """From a copy of as much of the checkout as the scripts use."""
        shutil.copytree(ROOT / "slurm", "slurm", dirs_exist_ok=True)
        Path("outputs").mkdir(exist_ok=True)
        words = ["--parsable", *options, f"slurm/{script}.sbatch", *arguments]
        return self.run("sbatch", *words, environment=environment).stdout.strip()

    def describe(self, job):
        words = self.run("scontrol", "show", "job", job).stdout.split()
        return dict(word.split("=", 1) for word in words if "=" in word)

    def has_step_daemon(self, job):
        for title in Path(f"/proc/{self.holder}/root/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):  # it has just ended
                if title.read_text().startswith(f"slurmstepd: [{job}."):
                    return True
        return False

    def requeue(self, job):
        """Without the two minutes that Slurm leaves for the job's old steps to go."""
        self.run("scontrol", "requeue", job)
        wait_until(lambda: not self.has_step_daemon(job))
        time.sleep(1.1)  # a node refuses a job in the second in which it ended it
        self.run("scontrol", "update", f"JobId={job}", "StartTime=now")

    def wait(self, job):
        """Returns its exit status."""
        deadline = time.monotonic() + 120
        while self.run("squeue", "--noheader", f"--jobs={job}").stdout:
            assert time.monotonic() < deadline, self.describe(job)
            time.sleep(0.2)
        status, signal = map(int, self.describe(job)["ExitCode"].split(":"))
        return -signal or status


@contextmanager
def slurm_cluster():
    if not all(map(shutil.which, ["slurmctld", "slurmd", "sbatch", "munged"])):
        pytest.skip("Slurm's daemons are not installed")
    if subprocess.run([*NAMESPACES, "true"], capture_output=True, check=False).returncode:
        pytest.skip("Slurm's namespaces cannot be made here")
    script = ROOT / "tests/support/slurm-cluster.sh"
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [*NAMESPACES, script, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as holder,
    ):
        logs = Path(folder).glob("*.log")
        assert holder.stdout.readline() == "ready\n", [log.read_text() for log in logs]
        yield Slurm(holder.pid, folder)
