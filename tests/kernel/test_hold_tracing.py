"""Checks that a holder traces its job only during a driver call, and what it does in place of
tracing: it watches the job's signals, makes way for other tracers, and is elected by a lock."""
import signal

import pytest

from support import stays_true, wait_until

from .holding import (CONTROL_FOLDER, Claimant, hold, holder_of, remove_control_folder, tracer_of,
                      wait_no_holders, wait_released)

END_THREAD = signal.SIGRTMIN + 3  # makes gpu-job's main thread exit
WITHOUT_BPF = ("setpriv", "--bounding-set", "-sys_admin,-bpf,-perfmon")


def toggle(governor, times=1):
    for _ in range(times):
        governor.send("suspend").expect("changed", suspended=1)
        governor.send("run").expect("changed", suspended=0)


def count_seizes(guest, action):
    """Returns how often any process calls ptrace() while the action runs."""
    tracing = "/sys/kernel/debug/tracing"
    event = f"{tracing}/events/syscalls/sys_enter_ptrace/enable"
    guest.write(f"{tracing}/trace", "")
    guest.write(event, 1)
    try:
        action()
    finally:
        guest.write(event, 0)
    return guest.read(f"{tracing}/trace").count("sys_ptrace(")


def test_only_a_toggle_under_the_older_rule_traces(guest, ptrace_rule):
    job = guest.job("--queues", 2)
    governor = Claimant(guest, [job], "--governor").place()
    toggle(governor)
    seizes = count_seizes(guest, lambda: toggle(governor, 5))
    assert seizes == (10 if ptrace_rule == "strict" else 0)

    governor.send("suspend").expect("changed", suspended=1)
    wait_until(lambda: not tracer_of(job), "the call's tracing to end")
    assert count_seizes(guest, lambda: job.assert_still(1)) == 0
    assert not tracer_of(job)


def test_attaching_leaves_no_line_in_the_kernel_log(guest, ptrace_rule):
    job, other = guest.job(), guest.job()
    # The first holder learns the older rule from a refused call, which the driver logs.
    hold(guest, other)
    before = guest.kernel_log()
    for _ in range(3):
        hold(guest, job)
        guest.gputop("resume", job.pid)
    wait_released(job)
    assert guest.kernel_log() == before


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGABRT"])
def test_a_signal_that_asks_the_job_to_end_ends_the_hold_even_while_blocked(guest, name):
    job = guest.job(wrapper=("env", f"--block-signal={name}"))
    job.signal(signal.SIGSTOP)
    claimant = Claimant(guest, [job]).place()
    job.signal(signal.Signals[name])
    assert f"got signal {signal.Signals[name]:d} " in claimant.expect("ended")["message"]


def test_release_on_adds_a_signal_that_ends_the_hold(guest):
    plain, warned = guest.job(), guest.job()
    guest.gputop("suspend", plain.pid)
    guest.gputop("suspend", warned.pid, "--release-on", "USR1")
    for job in plain, warned:
        job.signal(signal.SIGUSR1)
        job.wait_for("created queue 1")
    wait_released(warned)
    plain.wait_still()


def test_without_the_tracepoint_a_hold_works_and_is_bounded(guest):
    job = guest.job()
    assert "told to end" in guest.gputop("doctor").stdout
    checks = guest.run(*WITHOUT_BPF, "gputop-qos", "doctor", "--json").json()["checks"]
    finding, = [check for check in checks if check["name"] == "signals"]
    assert finding["state"] == "warning" and "CAP_BPF" in finding["fix"]

    guest.run(*WITHOUT_BPF, "gputop-qos", "suspend", job.pid, "--max-hold", "none")
    job.assert_still()
    process, = guest.gputop("snapshot", "--json").json()["processes"]
    assert 0 < process["hold"]["left_ms"] <= 300_000
    assert job.stop() == 0


def test_another_tracer_ends_the_hold(guest, ptrace_rule):
    job = guest.job()
    claimant = Claimant(guest, [job]).place()
    wait_until(lambda: not tracer_of(job), "the call's tracing to end")
    tracer = guest.start("rig-debugger", job.pid, "seize", "pause")
    assert f"process {tracer.pid} began to trace" in claimant.expect("ended")["message"]
    wait_released(job)
    assert tracer_of(job) == tracer.pid


def test_a_job_whose_main_thread_has_exited_is_refused_with_that_reason(guest):
    job = guest.job()
    job.signal(END_THREAD)
    wait_until(lambda: guest.process_status(job.pid)["State"][0] == "Z", "its main thread to exit")
    assert "main thread" in guest.gputop("suspend", job.pid, status=3).stderr
    job.wait_running()


def test_racing_claimants_share_one_holder(guest, ptrace_rule):
    job = guest.job()
    claimants = [Claimant(guest, [job]) for _ in range(4)]
    for claimant in claimants:
        claimant.send("place")
    for claimant in claimants:
        claimant.expect("placed")
    assert len(claimants[0].status()["claims"]) == 4


def test_a_holder_makes_its_files_again(guest):
    job = guest.job()
    hold(guest, job)
    holder = holder_of(job)
    remove_control_folder(guest)
    status = Claimant(guest, [job]).place().status()
    assert (status["holder"], len(status["claims"])) == (holder, 2)
    guest.gputop("resume", job.pid)
    wait_no_holders(guest)
    assert not [name for name in guest.listdir(CONTROL_FOLDER) if name.startswith(f"{job.pid}.")]


def first_cu_mask(guest):
    """Returns the mask of the first shader engine, word 23 of the first compute queue's MQD."""
    lines = guest.read("/sys/kernel/debug/kfd/mqds").split("Compute queue")[1].splitlines()
    return lines[3].split()[8]


@pytest.mark.guest(model="gfx1100")
def test_a_governed_job_on_gfx11_keeps_its_compute_units(guest, ptrace_rule):
    job = guest.job().wait_running()
    assert first_cu_mask(guest) == "ffffffff"
    governor = Claimant(guest, [job], "--governor").place()
    for _ in range(2):
        stays_true(lambda: first_cu_mask(guest) == "ffffffff", "it keeps its CUs", 0.3)
        governor.send("suspend").expect("changed", suspended=1)
        job.assert_still()
        assert first_cu_mask(guest) == "0000ffff"
        governor.send("run").expect("changed", suspended=0)
        job.wait_running()
    assert first_cu_mask(guest) == "ffffffff"
