"""Checks holds on the real driver that outlast the process that placed them, as after `suspend`."""
import signal
import time

import pytest

from support import wait_until

from .holding import Claimant, hold, holder_of, wait_no_holders, wait_released

pytestmark = pytest.mark.usefixtures("ptrace_rule")
MANY_QUEUES = ("--gpus", "0,1", "--queues", 10, "--sdma", 2, "--xgmi", 2)


def resume(guest, job):
    Claimant(guest, [job]).send("release").expect("released", message="")


def test_the_first_suspend_of_a_fresh_job_works(guest):
    job, bystander = guest.job("--sdma", 1), guest.job()
    hold(guest, job)
    job.assert_still()
    bystander.wait_running()
    resume(guest, job)
    assert not holder_of(job)
    job.wait_running()
    assert job.stop() == 0


@pytest.mark.core
def test_many_queues_on_several_gpus_are_all_held(guest):
    job = guest.job(*MANY_QUEUES)
    assert hold(guest, job)["queues"] == 28
    job.assert_still()
    resume(guest, job)
    job.wait_until(lambda: len(job.hardware_queues()) == 28, "all its queues")


def test_a_gpu_that_hangs_fails_the_whole_hold(guest):
    job = guest.job(*MANY_QUEUES)
    # The holder attaches beforehand, so that the hang hits the suspend and not the attach.
    Claimant(guest, [job], "--governor").place()
    guest.set_knob("queue_preemption_timeout_ms", 500)
    guest.set_knob("rig_hung_gpus", 0b10)
    assert "did not preempt" in hold(guest, job, outcome="failed")["message"]
    guest.set_knob("rig_hung_gpus", 0)
    wait_no_holders(guest)
    wait_until(lambda: guest.cycles(1).resets, "the reset")
    # The reset keeps its queues off every GPU, but one left suspended could not be destroyed.
    assert job.stop() == 0


def test_the_deadline_ends_a_hold(guest):
    job, bystander = guest.job(), guest.job()
    before = guest.cycles(0)
    hold(guest, job, "--limit-ms", 1000)
    wait_released(job, bystander)
    assert (guest.cycles(0) - before).unmaps >= 3


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.core
def test_the_job_resumes_when_its_holder_is_killed_or_stopped(guest, fault):
    job = guest.job("--queues", 2)
    hold(guest, job)
    guest.kill(holder_of(job), fault)
    wait_released(job)
    hold(guest, job)
    job.assert_still()


@pytest.mark.core
def test_a_held_job_that_is_terminated_exits_cleanly(guest):
    job = guest.job("--queues", 3, "--threads", 4)
    hold(guest, job)
    assert job.stop() == 0
    wait_no_holders(guest)


def test_a_held_job_that_reaches_its_end_exits_cleanly(guest):
    job = guest.job("--queues", 3, "--sdma", 2)
    hold(guest, job)
    job.signal(signal.SIGALRM)
    assert job.wait() == 0
    wait_no_holders(guest)


@pytest.mark.core
def test_queues_can_be_created_and_destroyed_while_held(guest):
    job = guest.job("--queues", 2)
    hold(guest, job)
    job.signal(signal.SIGUSR1)
    job.wait_for("created queue 2")
    job.wait_still()
    job.signal(signal.SIGUSR2)
    job.wait_for("destroyed queue 2")
    job.assert_still()


def test_a_hold_outlasts_a_stop_and_an_ignored_hangup(guest):
    job = guest.job(wrapper=("nohup",))
    hold(guest, job)
    job.signal(signal.SIGHUP)
    job.signal(signal.SIGSTOP)
    job.wait_until(lambda: guest.process_status(job.pid)["State"][0] in "tT", "it to stop")
    job.signal(signal.SIGCONT)
    job.signal(signal.SIGUSR1)
    job.wait_for("created queue 1")
    job.wait_still()


def test_a_job_that_churns_queues_leaves_the_gpu_time_to_run(guest):
    """The soak would otherwise blame us for a job that such a neighbour keeps off the GPU."""
    guest.job("--churn")
    neighbour = guest.job()

    def sees_a_rest():
        """Reads the count of runlist cycles with no pause, since a rest is short."""
        cycles, changed_at = guest.cycles(0), time.monotonic()
        give_up_at = changed_at + 2
        while (asked_at := time.monotonic()) < give_up_at:
            if (latest := guest.cycles(0)) != cycles:
                cycles, changed_at = latest, time.monotonic()
            elif asked_at - changed_at > 0.1:
                return True
        return False

    for _ in range(3):
        neighbour.wait_running()
        # On a slow host the neighbour runs even between two preemptions, which proves little.
        wait_until(sees_a_rest, "a tenth of a second with no runlist cycle")


def test_a_job_that_churns_queues_survives_many_holds(guest):
    job = guest.job("--churn", "--queues", 2, wrapper=("nice", "-n", "19"))
    for _ in range(10):
        hold(guest, job)
        assert len(job.hardware_queues()) <= 1
        resume(guest, job)
    job.wait_until(lambda: len(job.hardware_queues()) >= 2, "its lasting queues")
    assert job.stop() == 0
