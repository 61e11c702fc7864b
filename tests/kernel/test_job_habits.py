"""Checks that jobs with the habits of real programs behave as they would without gputop-qos.

The jobs are those of tests/jobs, where habits.h lists their signals and what they print.
"""
import os
import signal

import pytest

from support import DEADLINE, stays_true, wait_until
from support.paths import rig_setting

from .holding import (Claimant, holder_of, make_v1_freezer, tracer_of, wait_no_holders,
                      wait_released)
from .test_governor import Node

CANCELS = {"slurm": (signal.SIGCONT, signal.SIGTERM), "systemd": (signal.SIGTERM, signal.SIGCONT)}
IGNORED_SIGNALS = signal.SIGWINCH, signal.SIGCHLD, signal.SIGCONT
CRASH, HANDLE_FAULTS, RUN_TIMER = (signal.SIGRTMIN + offset for offset in (4, 5, 6))
# A standing tracer hangs most such jobs but not all, so each test cancels several.
PYTHON_JOBS = 3


def start_job(guest, program, *options):
    job = guest.job("--name", "batch", *options, program=program)
    job.wait_until(lambda: "r" in job.stdout, "its threads")
    return job


def put_in_state(guest, state, jobs, *options):
    """Leaves the jobs "alone" as the control, or has them "governed" but running, or "held"."""
    if state == "held":
        guest.gputop("suspend", *options, *(job.pid for job in jobs))
    elif state == "governed":
        node = Node(guest, *options)
        # A holder shows before it has attached, and it traces the job while it does that.
        for job in jobs:
            node.wait_governed(job)
    for job in jobs:
        if state != "alone":
            job.wait_until(lambda: holder_of(job), "a holder")
        if state == "held":
            job.wait_still()
        else:
            job.wait_running()


def send_at_once(guest, job, numbers):
    """Sends the signals from one process, microseconds apart, as a service manager does."""
    guest.run("/run/rig/busybox", "sh", "-c",
              "; ".join(f"kill -{int(number)} {job.pid}" for number in numbers))


@pytest.mark.parametrize("state", ["alone", "governed", "held"])
@pytest.mark.parametrize("manager", CANCELS)
def test_a_cancelled_python_job_checkpoints_and_exits(guest, ptrace_rule, manager, state):
    jobs = [start_job(guest, "python-job", "--checkpoint") for _ in range(PYTHON_JOBS)]
    put_in_state(guest, state, jobs)
    for job in jobs:
        send_at_once(guest, job, CANCELS[manager])
    assert [(job.wait(), job.stdout) for job in jobs] == [(0, "rc")] * PYTHON_JOBS


@pytest.mark.parametrize("holder_is_killed", [False, True])
def test_a_python_job_that_is_cancelled_during_a_traced_call_exits(guest, holder_is_killed):
    """CONT stops the traced main thread, so TERM goes to another, and only we can wake it."""
    guest.set_knob("rig_strict_ptrace", 1)
    job = start_job(guest, "python-job", "--checkpoint")
    governor = Claimant(guest, [job], "--governor").place()
    wait_until(lambda: not tracer_of(job), "the attach's tracing to end")
    guest.set_knob("rig_preempt_delay_us", 3_000_000)
    governor.send("suspend")
    wait_until(lambda: tracer_of(job), "the slow call")
    send_at_once(guest, job, CANCELS["slurm"])
    assert tracer_of(job)
    guest.set_knob("rig_preempt_delay_us", 0)
    if holder_is_killed:
        guest.kill(holder_of(job))
    assert (job.wait(), job.stdout) == (0, "rc")


def test_a_python_job_exits_if_its_main_thread_is_slow_to_take_sigterm(guest):
    """TERM ends the hold, for which the holder traces the job. A CONT that comes just then wakes
    another thread, which takes the TERM that is still waiting for the main thread.
    """
    guest.set_knob("rig_strict_ptrace", 1)
    freezer = make_v1_freezer(guest)

    def cancel_during_release():
        """Returns the job if a CONT met the trace, which lasts only a moment."""
        job = start_job(guest, "python-job", "--checkpoint")
        put_in_state(guest, "held", [job])
        holder = holder_of(job)

        def is_term_taken():
            return not int(guest.process_status(job.pid)["ShdPnd"], 16) >> (signal.SIGTERM - 1) & 1

        # Freezing the main thread alone imitates one that gets no processor.
        guest.write(f"{freezer}/tasks", job.pid)
        try:
            guest.write(f"{freezer}/freezer.state", "FROZEN")
            wait_until(lambda: guest.read(f"{freezer}/freezer.state") == "FROZEN\n", "the freeze")
            # The slow DISABLE after the trace gives us the time to thaw the thread.
            guest.set_knob("rig_preempt_delay_us", 3_000_000)
            # The CONTs begin first, and the job ignores them while it is not traced.
            sender = guest.start("/run/rig/busybox", "sh", "-c",
                                 f"echo started; while kill -CONT {job.pid}; do :; done")
            sender.wait_for("started")
            job.signal(signal.SIGTERM)
            wait_until(lambda: is_term_taken() or not guest.is_alive(holder), "the release")
            went_to_another_thread = is_term_taken()
        finally:
            guest.write(f"{freezer}/freezer.state", "THAWED")
            guest.set_knob("rig_preempt_delay_us", 0)
        sender.stop()
        return went_to_another_thread and job

    job = wait_until(cancel_during_release, "a CONT during the trace", timeout=3 * DEADLINE)
    assert (job.wait(), job.stdout) == (0, "rc")


def test_a_job_whose_sigterm_is_still_pending_is_not_held(guest):
    job = start_job(guest, "python-job", "--checkpoint")
    job.signal(signal.SIGSTOP)
    job.wait_until(lambda: guest.process_status(job.pid)["State"].startswith("T"), "the stop")
    job.signal(signal.SIGTERM)
    assert "signal 15" in guest.gputop("suspend", job.pid, status=None).stderr
    wait_no_holders(guest)
    job.wait_until(job.hardware_queues, "its queues")


@pytest.mark.parametrize("how", ["any", "thread", "sigwait"])
def test_sigterm_ends_the_hold_whichever_thread_takes_it(guest, ptrace_rule, how):
    job = start_job(guest, "habit-job", "--signals", how, "--checkpoint")
    put_in_state(guest, "held", [job])
    job.signal(signal.SIGTERM)
    assert job.wait() == 0
    assert "c" in job.stdout


def test_a_checkpoint_warning_ends_the_hold_only_with_release_on(guest):
    kept, released = (start_job(guest, "habit-job", "--signals", "sigwait") for _ in range(2))
    put_in_state(guest, "held", [kept])
    put_in_state(guest, "held", [released], "--release-on", "USR1")
    for job in kept, released:
        job.signal(signal.SIGUSR1)
    released.wait_until(lambda: "c" in released.stdout, "its checkpoint")
    kept.assert_still()
    assert "c" not in kept.stdout


@pytest.mark.parametrize("state", ["alone", "governed", "held"])
def test_ignored_signals_interrupt_nothing(guest, ptrace_rule, state):
    job = start_job(guest, "habit-job")
    put_in_state(guest, state, [job])
    wait_until(lambda: not tracer_of(job), "the job to have no tracer")
    send_at_once(guest, job, IGNORED_SIGNALS * 10)
    stays_true(lambda: job.stdout == "r", "epoll_wait() is not interrupted")
    # A signal with a handler shows that the job does notice an EINTR.
    job.signal(signal.SIGRTMIN)
    job.wait_until(lambda: sorted(job.stdout) == sorted("ri."), "exactly one EINTR")


def test_handled_faults_and_timers_keep_the_hold_and_a_crash_is_fatal(guest, ptrace_rule):
    job = start_job(guest, "habit-job")
    put_in_state(guest, "held", [job])
    holder = holder_of(job)
    job.signal(HANDLE_FAULTS)
    job.signal(RUN_TIMER)
    job.wait_until(lambda: {"f", "t"} <= set(job.stdout), "its faults and its timer")
    job.assert_still()
    assert holder_of(job) == holder
    job.signal(CRASH)
    assert job.wait() == -signal.SIGSEGV


@pytest.mark.parametrize("state", ["governed", "held"])
def test_strace_can_attach_and_the_job_runs_under_it(guest, ptrace_rule, state):
    job = start_job(guest, "habit-job")
    put_in_state(guest, state, [job])
    wait_until(lambda: not tracer_of(job), "the job to have no tracer")
    strace = guest.start("strace", "-p", job.pid)
    strace.wait_for("epoll_")
    job.wait_until(lambda: not holder_of(job), "its holder to leave")
    job.wait_running()
    assert tracer_of(job) == strace.pid
    strace.stop()
    assert job.stop() == 0


@pytest.mark.parametrize("state", ["alone", "held"])
def test_gdb_can_show_a_backtrace_and_the_job_then_runs(guest, state):
    job = start_job(guest, "habit-job")
    put_in_state(guest, state, [job])
    wait_until(lambda: not tracer_of(job), "the job to have no tracer")
    gdb = guest.run("gdb", "-nx", "-batch", "-readnever", "-p", job.pid, "-ex", "backtrace")
    assert " in epoll_wait " in gdb.stdout
    wait_released(job)
    assert job.stop() == 0


@pytest.mark.parametrize("state", ["alone", "held"])
def test_py_spy_can_dump_the_stacks_of_a_python_job(guest, state):
    py_spy = f"{rig_setting('cache')}/py-spy/bin/py-spy"
    if not os.path.exists(py_spy):
        pytest.skip("NOT CHECKED WITH PY-SPY: run 'make deps-py-spy'")
    job = start_job(guest, "python-job", "--checkpoint")
    put_in_state(guest, state, [job])
    wait_until(lambda: not tracer_of(job), "the job to have no tracer")
    assert "train (python-job" in guest.run(py_spy, "dump", "--pid", job.pid).stdout
    assert (job.stop(), job.stdout) == (0, "rc")
