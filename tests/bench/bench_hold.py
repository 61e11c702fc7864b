"""Measures a suspend through an attached holder against the bare ioctl, in the rig."""
from statistics import median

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


def test_suspend_time(guest, figure):
    job = guest.job("--queues", 5, "--sdma", 2).wait_running()
    guest.set_knob("rig_preempt_delay_us", 2000)
    bare, held = [], []
    for _ in range(ROUNDS):
        bare += map(int, guest.run("bare-toggle", job.pid, TOGGLES).stdout.split())
        held += through_holder(guest, job)
    ours, floor = median(held) / 1e6, median(bare) / 1e6
    figure("Suspend through an attached holder / the bare ioctl, 2 ms preemptions",
           f"{ours / floor:.2f} ({ours:.1f} and {floor:.1f} ms)", "1.3", "rig")
