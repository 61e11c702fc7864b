"""Holds one job on three Slurm nodes with the real srun, by the scripts of docs/fleet.md.

Each node is a slurmd in a namespace of one guest; kernel/fleet.py says what sets them apart.
"""
import re
import signal

import pytest

from kernel import fleet
from support import stays_true

from .slurm import Slurm, slurm_cluster
from .systemd_guest import PATIENCE

pytestmark = pytest.mark.long
SETTINGS = "SlurmdPidFile=/run/slurmd-%n.pid\n" + "".join(
    f"NodeName={name} NodeHostname={name} NodeAddr=127.0.0.1 Port={7000 + number} CPUs=4\n"
    for number, name in enumerate(fleet.NAMES))


class Cluster(Slurm):
    """Has the nodes of `fleet` beside the usual one."""

    nodes = None

    def wait_idle(self):
        if not self.nodes:
            self.nodes = fleet.Nodes(self.guest)
            for name in fleet.NAMES:
                self.guest.run("systemd-run", "--property", "Delegate=yes", *self.nodes.command(
                    name, f"mount -t tmpfs none /var/spool/slurmd; exec slurmd -D -N {name}"))
        super().wait_idle()

    def run_script(self, comment, job, time="4m", timeout=PATIENCE, status=0):
        script = fleet.documented_script("Run a command on each") + fleet.documented_script(comment)
        script = re.sub(r"timeout (-k \d+ )\d+", rf"timeout \g<1>{timeout:.0f}", script)
        return self.guest.run("sh", "-c", script, status=status, env={
            "nodes": "n[1-3]", "job": f"job:slurm:{job.number}", "time": time})


@pytest.fixture(scope="module")
def cluster(guests):
    with slurm_cluster(guests, Cluster, settings=SETTINGS) as slurm:
        yield slurm


@pytest.fixture(scope="module")
def job(cluster):
    job = cluster.submit("--nodes", 3, "--nodelist", "n[1-3]", ranks=3).wait_started()
    for name in fleet.NAMES:
        cluster.nodes.configure(name, "max-hold = 10m\n")
    cluster.nodes.assign(dict(zip(fleet.NAMES, job.pids)))
    return job


def wait_running(job):
    __tracebackhide__ = True
    job.wait_until(lambda: job.ranks_on_gpu() == len(job.pids), "every rank to run")


def test_a_job_is_held_inspected_and_resumed_on_every_node(cluster, job):
    said = cluster.run_script("With srun: hold", job).stdout
    for task, pid in enumerate(job.pids):
        assert f"{task}: suspended {pid} " in said
    job.wait_until(lambda: len(cluster.guest.run("squeue", "-hs").stdout.splitlines()) <= 2,
                   "Slurm to clear up after the step")
    stays_true(lambda: not job.ranks_on_gpu(), "the holds, after their step")
    said = cluster.run_script("With srun: inspect", job).stdout
    for task, pid in enumerate(job.pids):
        assert re.search(rf"^{task}: .*\b{pid}\b", said, re.M)
    cluster.run_script("With srun: resume", job)
    wait_running(job)


def test_no_node_stays_held_when_one_does_not_answer(cluster, job):
    guest, slurmd = cluster.guest, cluster.nodes.pid("n3")
    cluster.run_script("With srun: hold", job, time="30s")
    guest.kill(slurmd, signal.SIGSTOP)
    try:
        resume = cluster.run_script("With srun: resume", job, timeout=10, status=None)
        assert resume.status and "2: resumed" not in resume.stdout
        wait_running(job)
        hold = cluster.run_script("With srun: hold", job, timeout=5, status=1)
        assert "suspended" not in hold.stdout
    finally:
        guest.kill(slurmd, signal.SIGCONT)
    wait_running(job)


def test_a_node_that_refuses_keeps_every_node_running(cluster, job):
    cluster.nodes.configure("n2", f"online = job:slurm:{job.number}\n")
    before = cluster.guest.cycles()
    refusal = cluster.run_script("With srun: hold", job, status=1)
    assert f"1: gputop-qos: cannot suspend {job.pids[1]}: it is online" in refusal.stderr
    assert "n2: task 1: Exited with exit code 3" in refusal.stderr
    assert cluster.guest.cycles() == before
