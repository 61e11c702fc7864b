"""Checks that a job survives faults during a hold: in the job, in its holder and in the GPU."""
import signal

import pytest

from support import wait_until

from .holding import (SUPERVISOR, Claimant, children_of, hold, holder_of, make_cgroup,
                      make_v1_freezer, start_syslog, wait_no_holders, wait_released,
                      wait_repairs_ended, wait_torn_down)

pytestmark = pytest.mark.usefixtures("ptrace_rule")
# These signals make gpu-job print a dot, fork, exec, end its main thread and fault.
COUNT, FORK, EXEC, END_THREAD, FAULT = range(signal.SIGRTMIN, signal.SIGRTMIN + 5)


def held_job(guest, *arguments, **options):
    job = guest.job(*arguments, **options)
    hold(guest, job)
    return job


def state_of(guest, pid):
    return guest.process_status(pid)["State"][0]


def wait_counted(job, count):
    job.wait_until(lambda: len(job.stdout) >= count, f"{count} signals")
    assert job.stdout == "." * count


def test_a_pending_signal_is_delivered_after_a_stopped_holder_dies(guest):
    job = held_job(guest)
    holder = holder_of(job)
    guest.kill(holder, signal.SIGSTOP)
    job.signal(signal.SIGTERM)
    assert job.wait() == 0
    guest.wait_gone(holder)


def test_no_signal_is_lost_when_the_holder_is_killed_during_a_burst(guest):
    job = held_job(guest)
    burst = f"for i in $(seq 500); do kill -{COUNT} {job.pid}; done"
    guest.sh(burst)
    wait_counted(job, 500)
    job.assert_still()
    guest.sh(f"{burst}; kill -KILL {holder_of(job)}; {burst}")
    wait_counted(job, 1500)
    wait_released(job)


@pytest.mark.parametrize("control", ["cgroup.freeze", "cgroup.kill"])
def test_the_job_resumes_when_the_holders_cgroup_is_frozen_or_killed(guest, control):
    job = held_job(guest)
    cgroup = make_cgroup(guest, holder_of(job), *guest.pids(SUPERVISOR))
    guest.write(f"{cgroup}/{control}", 1)
    wait_released(job)


def test_a_v1_freezer_on_the_operator_does_not_reach_the_holder(guest):
    job, freezer = guest.job(), make_v1_freezer(guest)
    command = guest.start("sh", "-c", f"echo $$ >{freezer}/cgroup.procs; exec gputop-qos suspend "
                          f"{job.pid} --for 3s -- sh -c 'echo started; exec sleep 1000'")
    command.wait_for("started")
    try:
        guest.write(f"{freezer}/freezer.state", "FROZEN")
        wait_released(job)
    finally:
        guest.write(f"{freezer}/freezer.state", "THAWED")


@pytest.mark.parametrize("version", [1, 2])
def test_a_job_in_a_frozen_cgroup_is_held_and_resumed(guest, version):
    job = guest.job()
    folder = make_v1_freezer(guest) if version == 1 else make_cgroup(guest)
    control, frozen, thawed = (("freezer.state", "FROZEN", "THAWED") if version == 1
                               else ("cgroup.freeze", 1, 0))
    guest.write(f"{folder}/cgroup.procs", job.pid)
    try:
        guest.write(f"{folder}/{control}", frozen)
        hold(guest, job)
        assert not job.hardware_queues()
        guest.gputop("resume", job.pid)
        job.wait_until(job.hardware_queues, "its queues to be back while it is frozen")
    finally:
        guest.write(f"{folder}/{control}", thawed)
    wait_released(job)


def test_a_signal_to_another_thread_ends_the_job_cleanly(guest):
    job = held_job(guest, "--signal-thread", "--queues", 3)
    assert job.stop() == 0
    wait_no_holders(guest)


def test_a_containers_first_process_is_held_and_dies_of_its_fault(guest):
    container = guest.job(wrapper=("unshare", "--pid", "--fork", "--mount-proc"))
    pid, = children_of(guest, container.pid)
    assert guest.process_status(pid)["NSpid"].split() == [str(pid), "1"]
    guest.gputop("suspend", pid)
    assert not guest.hardware_queues()
    guest.kill(pid, FAULT)
    assert container.wait() == -signal.SIGSEGV


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_job_is_held_and_stays_stopped_afterwards(guest, ending):
    job = guest.job()
    job.signal(signal.SIGSTOP)
    wait_until(lambda: state_of(guest, job.pid) == "T", "the stop")
    hold(guest, job)
    assert not job.hardware_queues()
    guest.kill(holder_of(job), ending)
    # The repair after a killed holder traces the job, which wakes it only to stop again.
    wait_repairs_ended(guest)
    wait_until(lambda: job.hardware_queues() and state_of(guest, job.pid) == "T",
               "the job to be released and still stopped")
    job.signal(signal.SIGCONT)
    wait_released(job)


def test_a_killed_job_is_reaped(guest):
    assert held_job(guest).stop(signal.SIGKILL) == -signal.SIGKILL
    wait_no_holders(guest)


def test_children_are_not_traced_and_the_hold_stays(guest):
    job = held_job(guest)
    for _ in range(20):
        job.signal(FORK)
    wait_counted(job, 20)
    job.assert_still()


def test_the_holder_leaves_a_job_that_execs(guest):
    job = held_job(guest)
    job.signal(EXEC)
    wait_no_holders(guest)
    # The holder may leave as soon as the old program has gone, before the new one is loaded.
    job.wait_until(lambda: guest.read(f"/proc/{job.pid}/cmdline").startswith("sleep"), "the exec")
    assert job.alive()


def test_a_job_whose_main_thread_exits_runs_again(guest):
    job = held_job(guest)
    job.signal(END_THREAD)
    wait_released(job)


@pytest.mark.parametrize("last", ["restore", "resume"])
def test_queues_run_once_eviction_and_hold_have_both_ended(guest, last):
    job = held_job(guest)
    endings = {"restore": lambda: guest.set_knob("rig_restore", job.pid),
               "resume": lambda: guest.gputop("resume", job.pid)}
    guest.set_knob("rig_evict", job.pid)
    for name, end in sorted(endings.items(), key=lambda ending: ending[0] == last):
        job.assert_still()
        end()
    wait_released(job)


def test_a_job_with_a_vm_fault_can_exit_and_another_job_stays_held(guest):
    job, neighbour = held_job(guest), guest.job().wait_running()
    Claimant(guest, [neighbour], "--governor").place()
    guest.set_knob("rig_vm_fault", neighbour.pid)
    neighbour.wait_still()
    job.assert_still()
    assert neighbour.stop() == 0
    guest.gputop("resume", job.pid)
    wait_released(job)


def test_a_gpu_that_hangs_while_attaching_fails_the_hold(guest):
    job = guest.job()
    guest.set_knob("queue_preemption_timeout_ms", 500)
    guest.set_knob("rig_hung_gpus", 1)
    assert "reset" in guest.gputop("suspend", job.pid, status=1).stderr
    wait_until(lambda: guest.knob("rig_hung_gpus") == "0", "the reset")
    assert job.stop() == 0


def test_a_job_can_exit_after_a_reset_during_its_hold(guest):
    job, neighbour = held_job(guest), guest.job()
    guest.set_knob("queue_preemption_timeout_ms", 500)
    guest.set_knob("rig_hung_gpus", 1)
    neighbour.signal(signal.SIGUSR1)
    wait_until(lambda: guest.knob("rig_hung_gpus") == "0", "the reset")
    assert job.stop() == 0
    wait_no_holders(guest)


def test_a_queue_destroy_returns_when_the_holder_dies_as_the_gpu_hangs(guest):
    """When the GPU hangs as the holder dies, the driver does not wake the blocked destroy.

    The test stops the holder, so that it cannot resume that queue before its watchdog kills it.
    """
    job, _ = held_job(guest, "--queues", 2, "--signal-thread"), guest.job()
    guest.set_knob("queue_preemption_timeout_ms", 500)
    guest.kill(holder_of(job), signal.SIGSTOP)
    job.signal(signal.SIGUSR2)
    job.wait_for("destroying queue 1")
    guest.set_knob("rig_hung_gpus", 1)
    job.wait_for("destroyed queue 1")
    guest.set_knob("rig_hung_gpus", 0)
    assert job.stop() == 0


def kill_holder_and_command_during_enable(guest):
    """The job's call waits for the driver's lock, which the holder keeps during a slow ENABLE."""
    job = guest.job("--leave-queues", "--signal-thread")
    command = Claimant(guest, [job])
    command.status()
    wait_torn_down(guest)
    guest.set_knob("rig_preempt_delay_us", 3_000_000)
    before = guest.cycles(0)
    command.send("place")
    wait_until(lambda: (guest.cycles(0) - before).unmaps, "ENABLE")
    holder = holder_of(job)
    supervisor = int(guest.process_status(holder)["PPid"])
    job.signal(signal.SIGTERM)
    job.wait_for("disabling runtime")
    guest.kill(command.process.pid)
    guest.kill(holder)
    guest.wait_gone(holder)
    guest.set_knob("rig_preempt_delay_us", 0)
    assert job.wait() == 0
    guest.wait_gone(supervisor)


def test_a_job_exits_when_holder_and_command_die_as_its_runtime_shuts_down(guest):
    log = start_syslog(guest)
    for gpu in guest.gpus:
        guest.job("--gpus", gpu)
    # On a busy host the kill can come after ENABLE, and the job then exits without a repair.
    for _ in range(8):
        kill_holder_and_command_during_enable(guest)
        if "repaired " in log.output:
            break
    log.wait_for("repaired ")
