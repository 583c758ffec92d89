"""Several nodes on this machine, from network namespaces joined by a bridge."""

import os
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

NETWORK = "10.77.0"


def ip(command):
    subprocess.run(["ip", *command.split()], check=True, capture_output=True)


def bucket(rate):
    return f"qdisc root tbf rate {rate} burst 64kb limit 8mb"


class Cluster:
    def __init__(self, name, nodes, agent):
        self.name = name
        self.nodes = nodes
        self.agent = agent

    @contextmanager
    def shaped(self, place, device, rules):
        tc = ["ip", "netns", "exec", f"{self.name}-{place}", "tc"]
        try:
            for rule in rules:
                kind, *rest = rule.split()
                command = [*tc, kind, "add", "dev", device, *rest]
                if subprocess.run(command, capture_output=True, check=False).returncode:
                    pytest.skip(f"this kernel cannot: tc {rule}")
            yield
        finally:
            subprocess.run(
                [*tc, "qdisc", "del", "dev", device, "root"], capture_output=True, check=False
            )

    def throttled(self, node, rate, only_to=None):
        """Limits what a node sends: everything, or what goes to one other node."""
        if not only_to:
            return self.shaped(node, "eth0", [bucket(rate)])
        rules = [
            "qdisc root handle 1: htb",
            f"class parent 1: classid 1:1 htb rate {rate}",
            f"filter parent 1: u32 match ip dst {NETWORK}.{only_to} flowid 1:1",
        ]
        return self.shaped(node, "eth0", rules)

    @contextmanager
    def with_port_speed(self, rate):
        """A bare bridge goes as fast as the scheduler lets it, which differs from link to link."""
        with ExitStack() as ports:
            for node in range(1, self.nodes + 1):
                ports.enter_context(self.shaped("hub", f"v{node}", [bucket(rate)]))
            yield self

    def launch(self, ranks_by_node):
        """The arguments that start the program with these numbers of ranks on the nodes."""
        version = subprocess.run(
            ["mpirun", "--version"], capture_output=True, text=True, check=True
        )
        if "Open MPI) 4" in version.stdout:
            option, shell, interfaces = "--mca", "plm_rsh", "oob_tcp_if_include"
        else:
            option, shell, interfaces = "--prtemca", "plm_ssh", "prte_if_include"
        hosts = ",".join(f"{NETWORK}.{node}:{ranks}" for node, ranks in enumerate(ranks_by_node, 1))
        flags = (
            f"{option} {shell}_agent {self.agent} {option} {shell}_no_tree_spawn 1 "
            f"{option} {interfaces} {NETWORK}.0/24 --mca btl_tcp_if_include {NETWORK}.0/24 "
            f"--bind-to none --host {hosts}"
        )
        return {
            "ranks": sum(ranks_by_node),
            "outer": ("ip", "netns", "exec", f"{self.name}-hub"),
            "launcher_flags": flags.split(),
            "environment": {"OMPI_MCA_btl": "^openib,ofi,uct"},
        }


def add_node(name, node):
    own, hub = f"{name}-{node}", f"{name}-hub"
    ip(f"netns add {own}")
    ip(f"-n {hub} link add v{node} type veth peer name eth0 netns {own}")
    ip(f"-n {hub} link set v{node} master br0 up")
    ip(f"-n {own} addr add {NETWORK}.{node}/24 dev eth0")
    ip(f"-n {own} link set eth0 up")
    ip(f"-n {own} link set lo up")


@contextmanager
def namespace_cluster(nodes):
    name = f"shakedown-{os.getpid()}"
    try:
        with tempfile.TemporaryDirectory() as folder:
            try:
                ip(f"netns add {name}-hub")
                ip(f"-n {name}-hub link set lo up")
                ip(f"-n {name}-hub link add br0 type bridge")
                ip(f"-n {name}-hub addr add {NETWORK}.254/24 dev br0")
                ip(f"-n {name}-hub link set br0 up")
                for node in range(1, nodes + 1):
                    add_node(name, node)
            except (OSError, subprocess.CalledProcessError):
                pytest.skip("network namespaces cannot be made here")
            # mpirun calls this in place of ssh.
            agent = Path(folder) / "agent"
            agent.write_text(
                "#!/bin/sh\nnode=${1##*.}; shift\n"
                f'exec ip netns exec "{name}-$node" unshare --uts sh -c "hostname node$node; $*"\n'
            )
            agent.chmod(0o755)
            yield Cluster(name, nodes, agent)
    finally:
        for made in Path("/run/netns").glob(f"{name}-*"):
            ip(f"netns del {made.name}")
