"""Checks that a job runs again after another GPU debugger has taken its hold over. The holder's
death then resumes nothing, so a repair must outlast that debugger, whichever process is killed."""
import signal

import pytest

from support import wait_until

from .holding import (CONTROL_FOLDER, children_of, hold, holder_of, remove_control_folder,
                      start_syslog, tracer_of, wait_released)

MAX_REPAIR_ATTEMPTS = 10


class TakenOver:
    """A job whose holder has ended after it lost its session to a debugger that is still there."""

    def __init__(self, guest, holder_gets=signal.SIGKILL, supervisor_gets=None, before=None):
        self.guest, self.job = guest, guest.job()
        hold(guest, self.job)
        holder = holder_of(self.job)
        self.supervisor = int(guest.process_status(holder)["PPid"])
        if supervisor_gets:
            guest.kill(self.supervisor, supervisor_gets)
        if before:
            before()
        wait_until(lambda: not tracer_of(self.job), "the call's tracing to end")
        # With the holder stopped, the debugger's ENABLE is sure to come before the holder notices.
        self.debugger = guest.start("rig-debugger", self.job.pid,
                                    f"signal:{signal.SIGSTOP:d}:{holder}", "seize", "enable-again",
                                    f"signal:{holder_gets:d}:{holder}", "pause")
        self.debugger.wait_for("paused")
        guest.wait_gone(holder)

    def end(self, pid, number=signal.SIGKILL):
        self.guest.kill(pid, number)
        self.guest.wait_gone(pid)

    def wait_for_repair(self):
        """Returns the pid of the supervisor's child that waits for the debugger to leave."""
        return wait_until(lambda: next(filter(self.guest.is_alive,
                                              children_of(self.guest, self.supervisor)), 0),
                          "a repair")

    def assert_free_once_debugger_leaves(self):
        self.debugger.stop(signal.SIGKILL)
        wait_released(self.job)
        assert self.job.stop() == 0


@pytest.mark.parametrize("holder_gets", [signal.SIGCONT, signal.SIGKILL])
def test_a_job_resumes_after_a_debugger_that_took_it_over_has_left(guest, ptrace_rule, holder_gets):
    TakenOver(guest, holder_gets).assert_free_once_debugger_leaves()


@pytest.mark.parametrize("supervisor_gets", [None, signal.SIGKILL])
def test_a_takeover_is_repaired_although_the_holders_lock_file_was_gone(guest, supervisor_gets):
    def block_control_folder():
        remove_control_folder(guest)
        # A file in its place keeps the holder from making its files again.
        return guest.run("sh", "-c", f": >{CONTROL_FOLDER}", status=None).status == 0

    try:
        case = TakenOver(guest, signal.SIGCONT, supervisor_gets,
                         before=lambda: wait_until(block_control_folder, "the folder to stay away"))
    finally:
        remove_control_folder(guest)
    case.assert_free_once_debugger_leaves()


@pytest.mark.parametrize("repair_gets", [signal.SIGKILL, signal.SIGSTOP])
def test_a_repair_that_is_killed_or_stopped_is_started_again(guest, repair_gets):
    case = TakenOver(guest)
    for _ in range(2):
        case.end(case.wait_for_repair(), repair_gets)
    case.assert_free_once_debugger_leaves()


def test_a_repair_outlasts_its_supervisor(guest):
    case = TakenOver(guest)
    case.wait_for_repair()
    case.end(case.supervisor)
    case.assert_free_once_debugger_leaves()


def test_a_repair_that_is_killed_every_time_tells_syslog_what_to_run(guest):
    log = start_syslog(guest)
    case = TakenOver(guest)
    for _ in range(MAX_REPAIR_ATTEMPTS):
        case.end(case.wait_for_repair())
    log.wait_for(f"run `gputop-qos resume {case.job.pid}`")
    case.debugger.stop(signal.SIGKILL)
    case.job.assert_still()
    guest.gputop("resume", case.job.pid)
    wait_released(case.job)


def test_a_repair_waits_for_another_one_that_then_gives_up(guest):
    """The other repair has the job's lock when the debugger leaves, and frees nothing."""
    case = TakenOver(guest)
    repair = case.wait_for_repair()
    lock, = [name for name in guest.listdir(CONTROL_FOLDER)
             if name.startswith(f"{case.job.pid}.") and name.endswith(".lock")]
    other = guest.start("flock", "--no-fork", f"{CONTROL_FOLDER}/{lock}",
                        "sh", "-c", "echo locked; exec cat", stdin="pipe")
    other.wait_for("locked")
    strace = guest.start("strace", "-p", repair, "-e", "trace=flock")
    strace.wait_for("attached")
    case.debugger.stop(signal.SIGKILL)
    # A repair looks three times after any holder's death, so a fourth try shows that it waits.
    strace.wait_until(lambda: strace.output.count("EAGAIN") > 3, "more tries for the lock")
    other.stop()
    wait_released(case.job)


@pytest.mark.parametrize("options", [
    ("-P", "/dev/kfd", "-e", "trace=ioctl", "-e", "inject=ioctl:error=EPERM:when=2"),
    ("-f", "-e", "trace=ptrace", "-e", "inject=ptrace:error=EPERM:when=1"),
], ids=["disable", "seize"])
def test_a_repair_is_repeated_if_a_second_debugger_gets_in_its_way(guest, options):
    """That debugger has only a moment for it, so strace injects the refusal that it causes."""
    case = TakenOver(guest)
    strace = guest.start("strace", "-p", case.wait_for_repair(), *options)
    strace.wait_for("attached")
    case.assert_free_once_debugger_leaves()
    strace.wait_for("(INJECTED)")


def test_resume_frees_a_job_that_was_taken_over_when_holder_and_parent_are_dead(guest, ptrace_rule):
    case = TakenOver(guest, supervisor_gets=signal.SIGKILL)
    case.debugger.stop(signal.SIGKILL)
    case.job.assert_still()
    assert f"repaired {case.job.pid}" in guest.gputop("resume", "--all").stdout
    wait_released(case.job)


@pytest.mark.parametrize("supervisor_gets", [signal.SIGKILL, signal.SIGSTOP])
def test_a_holder_starts_a_repair_that_needs_no_supervisor(guest, supervisor_gets):
    TakenOver(guest, signal.SIGCONT, supervisor_gets).assert_free_once_debugger_leaves()
