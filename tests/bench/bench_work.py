"""Measures how right demand and kernels are on real HIP jobs, and what watching costs a job."""
import json
import time
from statistics import median

import pytest

from kernel.watching import PtraceCalls, Watcher, entry_of, mix_error

SECONDS = 10
RUNS = 3


def entry_after_ten_seconds(guest, job, *options):
    lines = guest.gputop("snapshot", "--json", "-n", SECONDS + 1, *options).stdout.splitlines()
    return entry_of(json.loads(lines[-1]), job)


@pytest.mark.parametrize("stride", [1, 8])
def test_three_kernels(guest, hip_job, figure, stride):
    guest.set_knob("rig_index_stride", stride)
    job = hip_job("mix").wait_running()
    errors = [mix_error(entry_after_ten_seconds(guest, job, "--kernels")) for _ in range(RUNS)]
    figure(f"Kernels of 60, 30 and 10%, index written every {stride}: worst error of {RUNS} runs",
           f"{max(errors):.1f} points", "5", "rig")


def test_a_job_that_is_busy_a_quarter_of_the_time(guest, hip_job, figure):
    job = hip_job("--busy", 25).wait_running()
    demands = [entry_after_ten_seconds(guest, job)["demand_percent"] for _ in range(RUNS)]
    figure(f"Demand of a job that is busy 25% of the time, {RUNS} runs",
           ", ".join(f"{demand:.1f}" for demand in demands), "20 to 30", "rig")


def steps_per_second(job):
    began, before = time.monotonic(), job.progress()
    time.sleep(SECONDS)
    return (job.progress() - before) / (time.monotonic() - began)


def test_what_watching_costs_a_job(guest, hip_job, figure):
    job = hip_job("mix").wait_running()
    before, alone, watched = guest.cycles(0), [], []
    with PtraceCalls(guest) as ptrace:
        for _ in range(RUNS):
            alone.append(steps_per_second(job))
            watcher = Watcher(guest, "--kernels")
            watcher.wait(job, lambda entry: entry["kernels"], "its kernels")
            watched.append(steps_per_second(job))
            watcher.process.stop()
        figure("Runlist cycles and ptrace calls from watching a job's kernels",
               f"{(guest.cycles(0) - before).unmaps}; {ptrace.count()}", "0; 0", "rig")
    figure("Job throughput lost to that",
           f"{100 * (1 - median(watched) / median(alone)):.1f}% "
           f"({median(watched):.1f} and {median(alone):.1f} steps/s)", "under 1%", "rig")
