"""Checks that 100 governed jobs work, and that our memory and descriptors grow linearly."""
import signal

import pytest

from support import wait_until

from .holding import HOLDER, SUPERVISOR
from .test_governor import Node

JOBS = 100
FIRST_JOBS = 20
JOBS_STARTED_AT_ONCE = 10
GPUS = 8
# Linear growth keeps the cost of a job constant. Quadratic growth would raise it fivefold.
TOLERANCE = 1.25


def start_jobs(node, first, count):
    """Starts idle jobs across the GPUs, and stops each, to spare the emulator its wake-ups."""
    guest = node.guest
    jobs = []
    for start in range(first, first + count, JOBS_STARTED_AT_ONCE):
        batch = [guest.job("--name", "batch", "--depth", 0, "--gpus", index % GPUS, wait=False)
                 for index in range(start, start + JOBS_STARTED_AT_ONCE)]
        for job in batch:
            job.wait_ready().signal(signal.SIGSTOP)
        # Holders that all start at once would starve the emulated processors.
        for job in batch:
            node.wait_governed(job)
        jobs += batch
    return jobs


def measure_cost(guest, node, count):
    """Returns the private kB and the descriptors of `serve` and its helpers with that many jobs."""
    wait_until(lambda: sum(job["governed"] for job in node.status()["jobs"]) == count,
               lambda: f"{count} governed jobs: {node.serve.stderr[-2000:]}")

    def one_pair_for_each_job():
        """A holder that starves is replaced, and its repair has either name for a while."""
        holders, supervisors = guest.pids(HOLDER), guest.pids(SUPERVISOR)
        return len(holders) == len(supervisors) == count and [node.serve.pid, *holders,
                                                              *supervisors]

    pids = wait_until(one_pair_for_each_job, f"exactly {count} holders and supervisors")
    return (sum(int(guest.process_status(pid)["RssAnon"].split()[0]) for pid in pids),
            sum(len(guest.listdir(f"/proc/{pid}/fd")) for pid in pids))


def wait_on_hardware(guest, jobs, count):
    pids = {job.pid for job in jobs}
    wait_until(lambda: len(pids & {queue.pid for queue in guest.hardware_queues()}) == count,
               f"{count} jobs on the hardware")


@pytest.mark.guest(gpus=GPUS, memory=3072, params=["rig_tick_us=50000"])
def test_a_hundred_governed_jobs_cost_a_hundred_times_one(guest):
    guest.job("--name", "service", "--depth", 0, "--gpus", ",".join(map(str, range(GPUS))))
    node = Node(guest)
    idle = measure_cost(guest, node, 0)
    jobs = start_jobs(node, 0, FIRST_JOBS)
    few = measure_cost(guest, node, FIRST_JOBS)
    jobs += start_jobs(node, FIRST_JOBS, JOBS - FIRST_JOBS)
    many = measure_cost(guest, node, JOBS)
    for unit, base, small, large in zip(("kB", "descriptors"), idle, few, many):
        first, later = (small - base) / FIRST_JOBS, (large - small) / (JOBS - FIRST_JOBS)
        print(f"{unit} for each job: {first:.1f} up to {FIRST_JOBS}, then {later:.1f} up to {JOBS}")
        assert 0 < later <= first * TOLERANCE

    node.send_line("begin 1")
    wait_on_hardware(guest, jobs, 0)
    node.send_line("end 1")
    wait_on_hardware(guest, jobs, JOBS)
    assert node.serve.stop() == 0
    wait_until(lambda: not guest.pids(HOLDER), "every holder to exit")
    wait_on_hardware(guest, jobs, JOBS)
