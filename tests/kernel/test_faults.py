"""Checks the events that say why a job died or stopped, with faults that the rig injects."""
import json
import signal

import pytest

NUMA_BALANCING = "/proc/sys/kernel/numa_balancing"


class Events:
    """Runs `snapshot` as a stream, and returns once its first snapshot is out."""

    def __init__(self, guest):
        self.stream = guest.start("gputop-qos", "snapshot", "--json", "-n", 9999, "-d", 0.2)
        self.stream.wait_for("\n")

    def of_kind(self, kind):
        return [event for line in self.stream.stdout.split("\n")[:-1]
                for event in json.loads(line)["events"] if event["kind"] == kind]

    def wait_for(self, kind):
        return self.stream.wait_until(lambda: self.of_kind(kind), f"an event of kind {kind}")


@pytest.mark.core
def test_a_memory_fault_names_the_hip_job_that_it_kills(guest, hip_job):
    job = hip_job("--gpu", 1).wait_running()
    events = Events(guest)
    guest.set_knob("rig_vm_fault", job.pid)
    assert job.wait() == -signal.SIGABRT and "on address 0xdead0000" in job.stderr
    event, = events.wait_for("memory-fault")
    assert (event["pid"], event["level"]) == (job.pid, "warning")
    assert event["text"].startswith(
        f"{job.pid} hip-job had a memory fault on GPU 1: it used the page at 0xdead0000")


def test_old_and_forged_faults_are_not_reported(guest):
    earlier, later = (guest.job().wait_running() for _ in range(2))
    guest.set_knob("rig_vm_fault", earlier.pid)
    events = Events(guest)
    for line in guest.kernel_log().splitlines()[-10:]:
        guest.append("/dev/kmsg", f"<3>{line.split('] ', 1)[1]}\n")
    assert guest.kernel_log().count(f"pid {earlier.pid} thread") == 2
    guest.set_knob("rig_vm_fault", later.pid)
    assert [event["pid"] for event in events.wait_for("memory-fault")] == [later.pid]


def test_without_the_right_to_read_the_log_the_source_says_so(guest):
    source = guest.gputop("snapshot", "--json", user="nobody").json()["sources"]["kernel-log"]
    assert source["state"] == "unavailable" and "run as root" in source["reason"]


def test_an_eviction_names_the_process_and_its_likely_cause(guest):
    crowded = guest.job("--name", "crowded", "--vram", 190 << 10).wait_running()
    other = guest.job("--name", "other", "--gpus", 1).wait_running()
    guest.write("/tmp/on", "1\n")
    guest.run("mount", "--bind", "/tmp/on", NUMA_BALANCING)
    events = Events(guest)
    for job in crowded, other:
        guest.set_knob("rig_evict", job.pid)
        job.wait_still()
        guest.set_knob("rig_restore", job.pid)
    events.stream.wait_until(lambda: len(events.of_kind("evicted")) == 2, "both evictions")
    texts = {event["pid"]: event["text"] for event in events.of_kind("evicted")}
    assert texts[crowded.pid].startswith(f"{crowded.pid} crowded was evicted for ")
    assert texts[crowded.pid].endswith("GPU 0's memory is 99% full")
    assert texts[other.pid].endswith("kernel.numa_balancing is on")


@pytest.mark.parametrize("cause", [
    pytest.param("its queues could not be preempted", marks=pytest.mark.core, id="cpsch"),
    pytest.param("its MES scheduler stopped answering", marks=pytest.mark.guest(model="gfx1100"),
                 id="mes"),
])
def test_a_reset_names_its_cause_and_the_processes_that_it_hits(guest, cause):
    victim = guest.job("--name", "victim", "--gpus", 1).wait_running()
    guest.job("--name", "spared").wait_running()
    events = Events(guest)
    guest.set_knob("queue_preemption_timeout_ms", 500)
    guest.set_knob("rig_hung_gpus", 2)
    victim.signal(signal.SIGUSR1)  # It creates a queue, for which the driver needs the scheduler.

    events.wait_for("gpu-reset-done")
    reset = events.of_kind("gpu-reset")[0]
    assert (reset["level"], reset["text"]) == ("error", f"GPU 1 is being reset: {cause}")
    assert {(event["pid"], event["text"]) for event in events.of_kind("lost-to-reset")} == {
        (victim.pid, f"{victim.pid} victim lost its work when GPU 1 was reset: {cause}")}
