"""Checks holds on a job that uses AMD's own runtime, and on MES and partitioned GPUs."""
import signal

import pytest

from support import wait_until

from .holding import holder_of, wait_no_holders, wait_released

pytestmark = pytest.mark.usefixtures("ptrace_rule")


def wait_state(guest, job, state):
    def process_in_state():
        listed = guest.gputop("snapshot", "--json").json()["processes"]
        return next((process for process in listed
                     if process["pid"] == job.pid and process["state"] == state), None)
    return wait_until(process_in_state, f"{job} to show as {state}")


def test_amds_runtime_is_held_continues_and_exits_cleanly(guest, rocr_job):
    job = rocr_job("--queues", 2).wait_running()
    assert "3 queues" in guest.gputop("suspend", job.pid).stdout
    job.assert_still()
    held = wait_state(guest, job, "held")
    assert held["packets_per_s"] == 0 and held["backlog_packets"] > 0
    assert sum(queue["read_index"] for queue in held["queues"]) >= job.progress() > 0

    guest.gputop("resume", job.pid)
    wait_released(job)
    assert wait_state(guest, job, "busy")["packets_per_s"] > 0
    guest.gputop("suspend", job.pid)
    guest.kill(holder_of(job), signal.SIGKILL)
    wait_released(job)

    guest.gputop("suspend", job.pid)
    assert job.stop() == 0 and "exiting" in job.stderr
    wait_no_holders(guest)


@pytest.mark.parametrize("gpus", [
    pytest.param("0,1", id="mes", marks=pytest.mark.guest(model="gfx1100")),
    pytest.param("1,6", id="cpx", marks=pytest.mark.guest(cpx=True)),
])
def test_other_schedulers_and_partitions_are_held(guest, gpus):
    job = guest.job("--gpus", gpus, "--queues", 2, "--sdma", 1).wait_running()
    bystander = guest.job("--gpus", 1)
    assert "6 queues" in guest.gputop("suspend", job.pid).stdout
    job.assert_still()
    bystander.wait_running()
    wait_state(guest, job, "held")
    job.signal(signal.SIGUSR1)
    job.wait_for("created queue 6")
    job.wait_still()

    guest.kill(holder_of(job), signal.SIGKILL)
    wait_released(job)
    job.wait_until(lambda: len(job.hardware_queues()) == 7, "all its queues")
    guest.gputop("suspend", job.pid)
    job.signal(signal.SIGALRM)
    assert job.wait() == 0
    bystander.wait_running()
