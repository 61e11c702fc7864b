"""A suspend through an attached holder, beside the bare ioctl."""
from statistics import median

from kernel.holding import Claimant, wait_no_holders

TOGGLES = 40


def test_suspend(guest, figure):
    job = guest.job("--queues", 5, "--sdma", 2).wait_running()
    guest.set_knob("rig_preempt_delay_us", 2000)
    bare, through_holder = [], []
    for _ in range(3):
        bare += map(int, guest.run("bare-toggle", job.pid, TOGGLES).stdout.split())
        claimant = Claimant(guest, [job], "--governor").place()
        for _ in range(TOGGLES):
            event = claimant.send("suspend").expect("changed", suspended=1)
            through_holder.append(event["took_ns"])
            claimant.send("run").expect("changed", suspended=0)
        claimant.process.close_stdin()
        wait_no_holders(guest)
    ours, floor = median(through_holder) / 1e6, median(bare) / 1e6
    figure("Suspend through an attached holder / the bare ioctl, 2 ms preemptions",
           f"{ours / floor:.2f} ({ours:.1f} and {floor:.1f} ms)", "1.3", "rig")
