"""Checks what the governor does about jobs that it must let go: signalled, traced or unsafe."""
import signal

import pytest

from support import stays_true, wait_until

from .holding import holder_of, wait_no_holders, wait_released, wait_torn_down
from .test_governor import Node, start_batch_job

# This signal makes gpu-job end its main thread.
END_MAIN_THREAD = signal.SIGRTMIN + 3


def wait_held_again(node, job, times):
    wait_until(lambda: node.serve.stderr.count(f"governing {job.pid}") == times, "the claim")
    job.wait_still()


def test_a_job_that_keeps_escaping_by_a_release_signal_raises_an_alarm(guest):
    job = start_batch_job(guest)
    node = Node(guest, "--release-on", "rtmin")
    node.send_line("begin 1")
    for escape in (1, 2, 3):
        wait_held_again(node, job, escape)
        assert not node.status().get("alarm")
        job.signal(signal.SIGRTMIN)
        wait_released(job)
        wait_until(lambda: "got signal 34" in (node.status()["jobs"][0].get("reason") or ""),
                   "the pause")
        guest.gputop("governor", "on", job.pid)
    node.serve.wait_for(f"{job.pid} batch keeps escaping through SIGRTMIN+0, 3 times")
    assert "keeps escaping" in node.status()["alarm"]
    assert node.status()["failures"] == 0


def test_only_the_signal_named_by_release_on_ends_a_manual_hold(guest):
    named, other = start_batch_job(guest), start_batch_job(guest)
    guest.gputop("suspend", named.pid, "--release-on", "SIGRTMIN")
    guest.gputop("suspend", other.pid, "--release-on", "usr2")
    other.signal(signal.SIGRTMIN)
    named.signal(signal.SIGRTMIN)
    wait_released(named)
    other.assert_still()


def test_a_traced_job_is_governed_again_afterwards_and_repeats_raise_an_alarm(guest):
    job = start_batch_job(guest)
    node = Node(guest)
    node.send_line("begin 1")
    for escape in (1, 2, 3):
        wait_held_again(node, job, escape)
        assert not node.status().get("alarm")
        tracer = guest.start("plain-tracer", job.pid)
        tracer.wait_for("attached")
        wait_released(job)
        if escape == 1:
            wait_until(lambda: "traced by plain-tracer"
                       in (node.status()["jobs"][0].get("reason") or ""),
                       "a second look at the job")
        tracer.stop()
    node.serve.wait_for(f"{job.pid} batch keeps escaping by being traced, 3 times")
    wait_held_again(node, job, 4)
    assert node.status()["failures"] == 0


def assert_refused_for_good(node, job, reason):
    guest = node.guest
    wait_until(lambda: reason in (node.status().get("alarm") or ""), "the alarm")
    status = node.status()
    assert f"cannot govern {job.pid} batch" in status["alarm"] and status["failures"] == 0
    assert reason in status["jobs"][0]["reason"]
    wait_released(job)
    wait_no_holders(guest)
    wait_torn_down(guest)
    before = guest.cycles(0)
    stays_true(lambda: guest.cycles(0) == before and not holder_of(job), "no new attach", 4)


@pytest.mark.guest(kernel=6)
def test_a_job_that_is_unsafe_to_suspend_is_listed_and_not_attached_again(guest):
    job = start_batch_job(guest, "--first-gpu-only")
    node = Node(guest)
    node.send_line("begin 1")
    assert_refused_for_good(node, job, "has not acquired it")


def test_a_job_without_its_main_thread_is_listed_and_not_attached_again(guest):
    job = start_batch_job(guest)
    node = Node(guest)
    node.send_line("begin 1")
    wait_held_again(node, job, 1)
    job.signal(END_MAIN_THREAD)
    assert_refused_for_good(node, job, f"the main thread of process {job.pid} has exited")
