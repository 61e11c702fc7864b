"""Measures how the cost of `inspect` grows with the number of a process's code objects."""
from statistics import median

from bench.measuring import TIMEOUT, stopwatch
from kernel.test_inspect import COLLECTIVE, inspect, kernels_of
from support import wait_until

ROUNDS = 5


def test_growth_with_code_objects(guest, rocr_kernels, figure):
    """The cost with no further objects is taken off, or it would hide a quadratic one."""
    def cost_ms(copies):
        job = rocr_kernels("--copies", copies, wait=False)
        wait_until(lambda: len(job.hardware_queues()) >= 4, "the code objects", TIMEOUT)
        wait_until(lambda: kernels_of(inspect(guest, job.pid)) == [COLLECTIVE] * 3, "the names")
        runs = [stopwatch(guest, "run", "gputop-qos", "inspect", job.pid, "--for", "100ms")
                for _ in range(ROUNDS)]
        assert {run["status"] for run in runs} == {0}
        job.stop()
        return median(run["wall_ms"] for run in runs)

    none, some, many = map(cost_ms, (0, 500, 2000))
    figure("`inspect`: time added by 2,000 code objects / by 500",
           f"{(many - none) / (some - none):.1f} ({none:.0f}, {some:.0f} and {many:.0f} ms with "
           "none, 500 and 2,000)", "4 if linear; 16 if quadratic", "rig")
