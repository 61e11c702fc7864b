"""Measures what one busy replica of eight costs the offline jobs on the other seven GPUs."""
import time

import pytest

from kernel.holding import wait_repairs_ended, wait_torn_down

pytestmark = pytest.mark.guest(gpus=8, memory=2048)

GPUS, ROUNDS, SECONDS, PACKET_MS = 8, 2, 8, 20


def measure_packet_rate(guest, jobs):
    """Returns the jobs' packets a second, as the fake hardware counts them."""
    def mark():
        pids, began = {job.pid for job in jobs}, time.monotonic()
        queues = [queue for queue in guest.hardware_queues() if queue.pid in pids]
        # The hardware does not list a preempted queue, so the sum would lack all of its packets.
        assert {queue.pid for queue in queues} == pids, "a job is off the GPU"
        return sum(queue.done for queue in queues), (began + time.monotonic()) / 2

    packets_before, started = mark()
    # Polling slows the emulated guest, so the test sleeps.
    time.sleep(SECONDS)
    packets, ended = mark()
    return (packets - packets_before) / (ended - started)


def test_one_busy_replica_of_eight(guest, figure):
    guest.set_knob("rig_preempt_delay_us", 500)
    guest.job("--name", "replica", "--online", "--packet-ms", 20, "--think-ms", 40)
    for gpu in range(1, GPUS):
        guest.job("--name", "replica", "--gpus", gpu, "--depth", 0)
    jobs = [guest.job("--name", "batch", "--gpus", gpu, "--packet-ms", PACKET_MS)
            for gpu in range(GPUS)]
    free = governed = other_cycles = busy_cycles = 0
    for _ in range(ROUNDS):
        wait_torn_down(guest)
        free += measure_packet_rate(guest, jobs[1:])
        serve = guest.start("gputop-qos", "serve", "--online", "name:replica", "--offline",
                            "name:batch", "--record", "/tmp/recording")
        for job in jobs:
            serve.wait_for(f"governing {job.pid}")
        before = [guest.cycles(gpu) for gpu in range(GPUS)]
        governed += measure_packet_rate(guest, jobs[1:])
        busy, *others = [(guest.cycles(gpu) - before[gpu]).unmaps for gpu in range(GPUS)]
        busy_cycles, other_cycles = busy_cycles + busy, other_cycles + sum(others)
        services = guest.gputop("status", "--json", status=None).json()["services"]
        assert [service["policy"] for service in services] == ["activity"] * GPUS and busy
        assert serve.stop() == 0
        wait_repairs_ended(guest)
    figure("8 replicas, one busy: work on the other 7 GPUs, as % of that without a governor",
           f"{100 * governed / free:.1f}", ">= 99", "rig")
    figure("The same: runlist cycles on those GPUs",
           f"{other_cycles} ({busy_cycles} on the busy one)", "0", "rig")
