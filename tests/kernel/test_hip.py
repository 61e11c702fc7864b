"""Checks holds and the governor on a job of AMD's HIP runtime, with streams, events and graphs.

A job that is stopped with SIGTERM waits for all its work and checks a buffer, so status 0 also
shows that no packet and no signal was lost.
"""
import signal

import pytest

from support import wait_until

from .holding import holder_of, wait_no_holders, wait_released
from .test_governor import Node


@pytest.mark.core
def test_a_hip_job_is_held_and_loses_no_work(guest, hip_job, ptrace_rule):
    job = hip_job("pipeline").wait_running()
    assert {queue.type for queue in job.hardware_queues()} == {"compute", "sdma"}
    guest.gputop("suspend", job.pid)
    job.assert_still()
    guest.gputop("resume", job.pid)
    wait_released(job)

    guest.gputop("suspend", job.pid)
    guest.kill(holder_of(job), signal.SIGKILL)
    wait_released(job)

    guest.gputop("suspend", job.pid)
    job.assert_still()
    assert job.stop() == 0 and "waiting for the GPU" in job.stderr
    wait_no_holders(guest)


def test_a_hip_job_is_governed_and_loses_no_work(guest, hip_job):
    job = hip_job("pipeline").wait_running()
    node = Node(guest, "--offline", f"pid:{job.pid}")
    node.wait_governed(job)
    for _ in range(3):
        node.send_line("begin 1")
        job.wait_still()
        node.send_line("end 1")
        job.wait_running()
    node.send_line("begin 1")
    job.wait_still()
    assert job.stop() == 0 and "waiting for the GPU" in job.stderr
    wait_no_holders(guest)


def test_held_hip_jobs_that_return_from_main_exit(guest, hip_job):
    """SIGUSR1 does not end a hold, so the jobs are still held when HIP's exit handlers run.

    Those wait for any unfinished work, as they do when no job is held.
    """
    idle, busy = hip_job("idle", wait=False), hip_job("pipeline", wait=False)
    idle.wait_ready()
    busy.wait_ready().wait_running()
    for job in idle, busy:
        guest.gputop("suspend", job.pid)
        job.signal(signal.SIGUSR1)
        job.wait_until(lambda: "exiting" in job.stderr, "the end of main()")
    assert idle.wait() == 0
    guest.gputop("resume", "--all")
    assert busy.wait() == 0
    wait_no_holders(guest)


def test_a_hip_job_that_is_stuck_in_a_graph_can_be_held_and_killed(guest, hip_job):
    job = hip_job("stuck-graph")

    def waiting_packets():
        return sum(queue.submitted - queue.done for queue in job.hardware_queues())

    guest.gputop("suspend", job.pid)
    job.assert_still()
    guest.gputop("resume", job.pid)
    wait_until(waiting_packets, "the stuck kernel to be back")
    guest.gputop("suspend", job.pid)
    job.signal(signal.SIGKILL)
    assert job.wait() == -signal.SIGKILL
    wait_no_holders(guest)
