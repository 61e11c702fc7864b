"""Measures a suspend through an attached holder against the bare ioctl, in the rig."""
from statistics import median

import pytest

from kernel.holding import Claimant, wait_no_holders

TOGGLES, ROUNDS = 40, 5


def through_holder(guest, job):
    """Times the suspends. They are paced in the guest, so the harness does not disturb them."""
    claimant = Claimant(guest, [job], "--governor").place().send(f"cycle {TOGGLES}")
    claimant.process.wait_until(lambda: len(claimant.unread()) == 2 * TOGGLES, "the toggles")
    times = []
    for _ in range(TOGGLES):
        times.append(claimant.expect("changed", suspended=1)["took_ns"])
        claimant.expect("changed", suspended=0)
    claimant.process.close_stdin()
    wait_no_holders(guest)
    return times


@pytest.mark.parametrize("rule, target", [("newer", "1.3"), ("older", "1.5")])
def test_suspend_time(guest, figure, rule, target):
    guest.set_knob("rig_strict_ptrace", int(rule == "older"))
    job = guest.job("--queues", 5, "--sdma", 2).wait_running()
    guest.set_knob("rig_preempt_delay_us", 2000)
    bare, held = [], []
    for _ in range(ROUNDS):
        bare += map(int, guest.run("bare-toggle", job.pid, TOGGLES).stdout.split())
        held += through_holder(guest, job)
    ours, floor = median(held) / 1e6, median(bare) / 1e6
    figure(f"Suspend through an attached holder / the bare ioctl, 2 ms preemptions, {rule} rule",
           f"{ours / floor:.2f} ({ours:.1f} and {floor:.1f} ms)", target, "rig")


def test_signal_round_trip(guest, figure):
    """The same job is timed in turn with and without a governor's claim."""
    guest.run("mkfifo", "/tmp/dots")
    job = guest.job("--depth", 0, wrapper=("sh", "-c", 'exec "$0" "$@" 1<>/tmp/dots'))
    times = {False: [], True: []}
    for _ in range(ROUNDS):
        for is_governed in times:
            claimant = Claimant(guest, [job], "--governor").place() if is_governed else None
            times[is_governed] += map(int, guest.run("signal-timer", job.pid, "/tmp/dots")
                                      .stdout.split())
            if claimant:
                claimant.process.close_stdin()
                wait_no_holders(guest)
    ours, floor = median(times[True]) / 1e3, median(times[False]) / 1e3
    figure("A governed job's signal round trip / an ungoverned one's",
           f"{ours / floor:.2f} ({ours:.0f} and {floor:.0f} us)", "1.1", "rig")
