"""Checks the holder and its client library on the real driver, without the commands above them.

A claim is one client's request to keep a job suspended. programs/claimant.c places the claims.
"""
import signal

import pytest

from support import stays_true, wait_until

from .holding import (CONTROL_FOLDER, DESTROY_QUEUE_IOCTL, RUNTIME_ENABLE_IOCTL, Claimant,
                      hold, holder_of, remove_control_folder, tracer_of, wait_in_ioctl,
                      wait_no_holders, wait_released)

pytestmark = pytest.mark.usefixtures("ptrace_rule")
MINUTE_MS = 60000


def start_ranks(guest, count=3):
    jobs = [guest.job("--gpus", rank % 2, "--queues", 2, wait=False) for rank in range(count)]
    return [job.wait_ready() for job in jobs]


def test_queues_stay_suspended_while_any_claim_is_active(guest):
    job = guest.job("--queues", 2, "--sdma", 1)
    first, second = Claimant(guest, [job]).place(), Claimant(guest, [job]).place()
    assert first.placed["queues"] == second.placed["queues"] == 3
    status = second.status()
    assert status["holder"] == holder_of(job) and status["suspended"]
    assert [(claim["own"], claim["who"], claim["claimant"]) for claim in status["claims"]] == [
        (0, "tester", first.process.pid), (1, "tester", second.process.pid)]
    assert int(guest.process_status(status["holder"])["VmHWM"].split()[0]) < 2048

    first.send("drop").expect("ended", message="the claim was dropped")
    job.assert_still()
    second.process.signal(signal.SIGKILL)
    wait_released(job)
    assert not [name for name in guest.listdir(CONTROL_FOLDER) if name.startswith(f"{job.pid}.")]


def test_claimants_that_race_for_fresh_ranks_all_get_their_claim(guest):
    jobs = start_ranks(guest, 2)
    claimants = [Claimant(guest, jobs[::step]) for step in (1, -1, 1)]
    for claimant in claimants:
        claimant.status()
    for _ in range(3):
        for command, event in ("place", "placed"), ("drop", "ended"):
            for claimant in claimants:
                claimant.send(command)
            for claimant in claimants:
                claimant.expect(event)
            assert len(claimants[0].status()["claims"]) == (3 if command == "place" else 0)
    wait_released(*jobs)


def test_a_toggle_costs_one_cycle_and_none_on_other_gpus(guest):
    job = guest.job("--queues", 2)
    for gpu in 0, 1:
        guest.job("--gpus", gpu)
    governor = Claimant(guest, [job], "--governor").place()
    assert not governor.placed["suspended"]
    before = [guest.cycles(gpu) for gpu in (0, 1)]
    for _ in range(5):
        governor.send("suspend").expect("changed", suspended=1, queues=2)
        assert not job.hardware_queues()
        governor.send("suspend").expect("changed", suspended=1, driver_ns=0)
        governor.send("run").expect("changed", suspended=0)
    assert [(guest.cycles(gpu) - before[gpu]).unmaps for gpu in (0, 1)] == [10, 0]
    job.wait_running()


def test_toggles_requested_during_another_are_merged(guest):
    job = guest.job()
    governor = Claimant(guest, [job], "--governor").place()
    governor.send("suspend", "run", "suspend", "run")
    governor.expect("changed", suspended=0)
    governor.expect("changed", suspended=0)
    job.wait_running()
    assert not governor.unread()


def test_ranks_get_their_minimum_run_together_without_the_governor(guest):
    jobs = start_ranks(guest, 2)
    governor = Claimant(guest, jobs, "--governor", "--min-run-ms", 27000).place()
    governor.send("suspend").expect("changed", suspended=1)
    governor.process.signal(signal.SIGSTOP)
    for job in jobs:
        job.wait_running()
    governor.process.signal(signal.SIGCONT)
    governor.expect("changed", suspended=0, in_min_run=1)

    Claimant(guest, jobs).place()
    jobs[0].assert_still()


def test_a_holder_lingers_only_while_its_claimant_lives(guest):
    jobs = start_ranks(guest, 2)
    console = Claimant(guest, jobs, "--linger-ms", 10 * MINUTE_MS).place()
    holders = [holder_of(job) for job in jobs]
    for _ in range(20):
        console.send("drop").expect("ended", message="the claim was dropped")
        console.place()
    console.send("drop").expect("ended")
    for job in jobs:
        job.wait_running()
    assert [holder_of(job) for job in jobs] == holders
    assert console.status() == {"type": "status", "holder": holders[0], "suspended": 0,
                                "claims": []}
    console.process.signal(signal.SIGKILL)
    wait_released(*jobs)


def test_a_holder_exits_when_its_linger_time_ends(guest):
    job = guest.job()
    Claimant(guest, [job], "--linger-ms", 300).place().send("drop").expect("ended")
    wait_released(job)


def test_a_claim_can_be_renewed_and_made_to_outlast_its_client(guest):
    jobs = start_ranks(guest, 2)
    console = Claimant(guest, jobs, "--limit-ms", 10 * MINUTE_MS).place()
    assert console.send("renew").expect("changed")["deadline_ns"] > console.placed["deadline_ns"]
    console.leave()
    for job in jobs:
        job.assert_still()
    assert [claim["ends_with_client"] for claim in Claimant(guest, jobs).status()["claims"]] == [0]


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM])
def test_all_ranks_resume_when_one_holder_fails_after_the_claimant_exits(guest, fault):
    jobs = start_ranks(guest, 4)
    Claimant(guest, jobs).place().leave()
    jobs[3].assert_still()
    guest.kill(holder_of(jobs[1]), fault)
    wait_released(*jobs)


def test_the_rank_that_ended_the_hold_is_named(guest):
    jobs = start_ranks(guest)
    claimant = Claimant(guest, jobs).place()
    assert jobs[2].stop() == 0
    assert "got signal 15" in claimant.expect("ended", pid=jobs[2].pid)["message"]
    wait_released(*jobs[:2])

    claimant = Claimant(guest, jobs[:2]).place()
    guest.kill(holder_of(jobs[1]), signal.SIGKILL)
    assert "was killed" in claimant.expect("ended", pid=jobs[1].pid)["message"]
    wait_released(*jobs[:2])


def test_one_bad_rank_refuses_the_job_with_no_gpu_touched(guest):
    job, other, idle = guest.job(), guest.job(), guest.start("sleep", 1000)
    debugger = guest.start("rig-debugger", other.pid, "seize", "pause")
    debugger.wait_for("paused")
    before = guest.cycles(0)
    for bad, words in [(idle, "no GPU queues"), (f"{other.pid}:1", "has exited"),
                       (other, f"traced by process {debugger.pid}"), (1, "never pid 1"),
                       (job, "each process once")]:
        assert words in Claimant(guest, [job, bad]).send("place").expect("refused")["message"]
        wait_no_holders(guest)
    assert (guest.cycles(0) - before).unmaps == 0


def test_a_rank_that_cannot_be_attached_fails_the_job(guest):
    job, old = guest.job(), guest.job("--no-runtime-enable")
    event = Claimant(guest, [job, old]).send("place").expect("failed", pid=old.pid)
    assert "has not enabled debugging" in event["message"]
    wait_released(job, old)


def test_a_process_that_a_detached_debugger_suspended_is_refused(guest):
    job = guest.job()
    debugger = guest.start("rig-debugger", job.pid, "seize", "enable", "snapshot", "suspend",
                           "detach", "pause")
    debugger.wait_for("paused")
    assert "GPU debugger" in Claimant(guest, [job]).send("place").expect("refused")["message"]
    job.assert_still()
    debugger.stop(signal.SIGKILL)
    wait_released(job)


def test_only_root_on_the_host_with_a_safe_folder_can_claim(guest):
    job = guest.job()

    def refusal(target=job, **options):
        return Claimant(guest, [target], **options).send("place").expect("refused")["message"]

    assert "only root" in refusal(user="nobody")
    assert "pid namespace" in refusal(wrapper=("unshare", "--pid", "--fork"))
    guest.run("mkdir", "-m", "777", CONTROL_FOLDER)
    assert "mode 0700" in refusal()
    wait_released(job)


def test_release_needs_neither_the_socket_nor_the_claimant(guest):
    held, free = start_ranks(guest, 2)
    owner = Claimant(guest, [held]).place()
    holder = holder_of(held)
    operator = Claimant(guest, [held, free])
    remove_control_folder(guest)
    assert operator.status()["holder"] == holder
    owner.process.signal(signal.SIGSTOP)
    operator.send("release").expect("released", pid=held.pid, held=1, repaired=0, message="")
    assert not holder_of(held)
    operator.expect("released", pid=free.pid, held=0, repaired=0, message="")
    held.wait_running()
    owner.process.signal(signal.SIGCONT)
    owner.expect("ended")


def test_release_kills_a_holder_that_is_slow_to_leave_and_no_other_tracer(guest):
    held, debugged = start_ranks(guest, 2)
    hold(guest, held)
    debugger = guest.start("rig-debugger", debugged.pid, "seize", "pause")
    debugger.wait_for("paused")
    # Leaving takes four preemptions, and so longer than the 3 s that a holder is given.
    guest.set_knob("rig_preempt_delay_us", 1_200_000)
    operator = Claimant(guest, [held, debugged]).send("release")
    operator.expect("released", held=1, killed=1, message="")
    guest.set_knob("rig_preempt_delay_us", 0)
    operator.expect("released", held=0, killed=0, message="")
    wait_released(held)
    assert tracer_of(debugged) == debugger.pid


def test_release_frees_a_job_that_a_dead_debugger_left_waiting(guest):
    job = guest.job()
    debugger = guest.start("rig-debugger", job.pid, "seize", "enable", "detach", "pause")
    debugger.wait_for("paused")
    job.signal(signal.SIGTERM)
    job.wait_for("disabling runtime")
    wait_in_ioctl(job, RUNTIME_ENABLE_IOCTL)
    debugger.stop(signal.SIGKILL)
    stays_true(job.alive, "the job hangs", 0.3)
    Claimant(guest, [job]).send("release").expect("released", held=0, repaired=1, message="")
    assert job.wait() == 0


def test_release_wakes_a_queue_destroy_that_a_hung_gpu_left_blocked(guest):
    job = guest.job("--queues", 2)
    debugger = guest.start("rig-debugger", job.pid, "seize", "enable", "snapshot", "suspend",
                           "detach", "pause")
    debugger.wait_for("paused")
    job.signal(signal.SIGUSR2)
    wait_in_ioctl(job, DESTROY_QUEUE_IOCTL)
    guest.job()
    guest.set_knob("queue_preemption_timeout_ms", 500)
    guest.set_knob("rig_hung_gpus", 1)
    debugger.stop(signal.SIGKILL)
    guest.set_knob("rig_hung_gpus", 0)
    stays_true(lambda: "destroyed" not in job.stderr, "the job hangs", 0.3)
    Claimant(guest, [job]).send("release").expect("released", repaired=1, message="")
    job.wait_for("destroyed queue 1")
    assert job.stop() == 0


def test_a_queue_destroy_returns_though_the_gpu_hangs_during_its_resume(guest):
    job, _ = guest.job("--queues", 2), guest.job()
    Claimant(guest, [job]).place().leave()
    guest.set_knob("queue_preemption_timeout_ms", 500)
    guest.set_knob("rig_hung_gpus", 1)
    job.signal(signal.SIGUSR2)
    wait_until(lambda: guest.cycles(0).resets, "the reset")
    guest.set_knob("rig_hung_gpus", 0)
    job.wait_for("destroyed queue 1")
    assert job.stop() == 0
