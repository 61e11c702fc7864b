"""Checks the queues and activity in `snapshot --json` against the fake hardware's own view.

The "guard" in these tests is the check that skips debugfs's mqds file when reading it could crash
the kernel.
"""
import json
import signal
import time

import pytest

from support import wait_until

MI300X = pytest.mark.guest(model="mi300x", gpus=8)
MES = pytest.mark.guest(model="gfx1100")


def read_snapshot(guest, *options, **keywords):
    return guest.gputop("snapshot", "--json", *options, **keywords).json()


def process_of(snapshot, job):
    return next(process for process in snapshot["processes"] if process["pid"] == job.pid)


def wait_state(guest, job, state, *options):
    """Retries, because on a loaded host the guest can pause for a whole sampling interval."""
    def snapshot_in_state():
        snapshot = read_snapshot(guest, *options)
        return process_of(snapshot, job)["state"] == state and snapshot
    return wait_until(snapshot_in_state, f"{job} to be {state}")


def assert_rings_agree(snapshot, job):
    index = {gpu["gpu_id"]: gpu["index"] for gpu in snapshot["gpus"]}
    shown = [(index[queue["gpu_id"]], queue["type"], int(queue["ring_base"], 16))
             for queue in process_of(snapshot, job)["queues"]]
    assert shown
    assert sorted(shown) == sorted((queue.gpu, queue.type, queue.ring)
                                   for queue in job.hardware_queues())


@pytest.mark.core
def test_every_queue_and_ring_agrees_with_the_hardware(guest):
    jobs = [guest.job("--gpus", "0,1", "--queues", 3, "--sdma", 2, "--vram", 64).wait_running(),
            guest.job("--gpus", 1, "--depth", 0)]
    jobs[1].wait_until(jobs[1].hardware_queues, "the runlist that has its queue")
    before = {queue.ring: queue for queue in jobs[0].hardware_queues()}
    snapshot = read_snapshot(guest)
    after = {queue.ring: queue for queue in jobs[0].hardware_queues()}

    for name in ("topology", "kfd", "mqds", "rls", "activity"):
        assert snapshot["sources"][name]["state"] == "ok"
    assert [(gpu["name"], gpu["gfx"], gpu["xccs"], gpu["scheduler"], gpu["compute_queues"],
             gpu["oversubscribed"]) for gpu in snapshot["gpus"]] == [
        ("MI308X", "gfx942", 4, "cpsch", count, False) for count in (3, 4)]
    for job in jobs:
        assert_rings_agree(snapshot, job)
    process = process_of(snapshot, jobs[0])
    assert process["vram_bytes"] == 2 * 64 << 20
    assert process["queues"][0]["mqd"]["queue_priority"] == {6: 7, 7: None}[guest.boot.kernel]
    assert [queue["id"] for queue in process["queues"]] == list(range(10))
    for queue in process["queues"]:
        ring = int(queue["ring_base"], 16)
        assert queue["in_runlist"] and queue["ring_bytes"] == 65536
        assert queue["mqd"]["layout"] == "v9"
        assert queue["mqd"]["copies"] == (4 if queue["type"] == "compute" else 1)
        if queue["type"] == "compute":
            assert before[ring].done <= queue["read_index"] <= after[ring].done


@pytest.mark.parametrize("mqds", ["auto", "never"])
@pytest.mark.core
def test_busy_idle_and_stalled_are_distinguished(guest, mqds):
    busy = guest.job("--queues", 2, "--packet-ms", 10).wait_running()
    idle = guest.job("--depth", 0)
    stalled = guest.job("--gpus", 1, "--packet-ms", 1000000, "--depth", 3)

    def rate_agrees():
        began, done = time.monotonic(), busy.progress()
        snapshot = read_snapshot(guest, "--mqds", mqds)
        rate = (busy.progress() - done) / (time.monotonic() - began)
        shown = process_of(snapshot, busy)["packets_per_s"]
        return rate and shown == pytest.approx(rate, rel=0.15) and snapshot

    snapshot = wait_until(rate_agrees, "the rate that the job counts itself")
    assert process_of(snapshot, busy)["state"] == "busy"
    assert 0 < process_of(snapshot, busy)["backlog_packets"] <= 128
    for job, expected in ((idle, ("idle", 0, 0)), (stalled, ("stalled", 0, 3))):
        process = process_of(snapshot, job)
        assert (process["state"], process["packets_per_s"], process["backlog_packets"]) == expected


def test_processes_with_the_same_addresses_are_not_mixed_up(guest):
    fixed = ("setarch", "-R")
    idle = guest.job("--depth", 0, wrapper=fixed)
    busy = guest.job("--depth", 9, wrapper=fixed).wait_running()
    assert idle.hardware_queues()[0].ring == busy.hardware_queues()[0].ring
    snapshot = wait_state(guest, busy, "busy", "--mqds", "never")
    assert process_of(snapshot, idle)["state"] == "idle"


def test_owners_are_found_by_memory_where_sysfs_has_no_pasid(guest, aslr):
    idle, busy = guest.job("--depth", 0), guest.job().wait_running()
    guest.write("/tmp/zero", "0\n")
    for job in (idle, busy):
        guest.run("mount", "--bind", "/tmp/zero", f"/sys/class/kfd/kfd/proc/{job.pid}/pasid")
    try:
        snapshot = wait_state(guest, busy, "busy", "--mqds", "never")
    finally:
        for job in (idle, busy):
            guest.run("umount", f"/sys/class/kfd/kfd/proc/{job.pid}/pasid")
    assert process_of(snapshot, idle)["state"] == "idle"


def test_a_reused_queue_id_gets_the_right_ring(guest):
    job = guest.job("--queues", 2, "--sdma", 1)
    console = guest.start("gputop-qos", "snapshot", "--json", "-n", 10000, "-d", 0.2)

    def shows(count):
        lines = console.stdout.split("\n")[:-1]
        snapshot = json.loads(lines[-1]) if lines else None
        queues = process_of(snapshot, job)["queues"] if snapshot else []
        return len(queues) == count and all(queue["mqd"] for queue in queues) and snapshot

    console.wait_until(lambda: shows(3), "three queues")
    job.signal(signal.SIGUSR2)
    console.wait_until(lambda: shows(2), "two queues")
    job.signal(signal.SIGUSR1)
    assert_rings_agree(console.wait_until(lambda: shows(3), "a new queue"), job)


@pytest.mark.parametrize("mqds", ["auto", "never"])
@pytest.mark.core
def test_an_evicted_job_is_off_the_runlist(guest, mqds):
    job, other = guest.job("--sdma", 1).wait_running(), guest.job().wait_running()
    guest.write("/sys/module/amdgpu/parameters/rig_evict", job.pid)
    job.wait_still()
    snapshot = wait_state(guest, other, "busy", "--mqds", mqds)
    guest.write("/sys/module/amdgpu/parameters/rig_restore", job.pid)
    assert process_of(snapshot, job)["state"] == "off-runlist"
    assert [queue["in_runlist"] for queue in process_of(snapshot, job)["queues"]] == [False] * 2


def test_oversubscription_is_shown(guest):
    guest.job("--queues", 25, "--depth", 0)
    assert [gpu["oversubscribed"] for gpu in read_snapshot(guest)["gpus"]] == [True, False]


def check_guard(guest, queues, is_safe):
    job = guest.job("--sdma-first", *queues).wait_running()
    snapshot = wait_state(guest, job, "busy")
    process, source = process_of(snapshot, job), snapshot["sources"]["mqds"]
    assert process["packets_per_s"] > 0
    assert len(process["queues"]) == len(job.hardware_queues())
    assert all(queue["in_runlist"] and queue["read_index"] is not None
               for queue in process["queues"])
    if is_safe:
        assert source["state"] == "ok"
        assert_rings_agree(snapshot, job)
    else:
        assert source["state"] == "unavailable"
        assert f"process {job.pid}" in source["reason"] and "--mqds always" in source["reason"]
        assert not any(queue["mqd"] for queue in process["queues"])
    return job


@pytest.mark.parametrize("count, is_safe", [(35, True), (36, False)])
@pytest.mark.core
def test_the_guard_is_exact_on_mi308x(guest, count, is_safe):
    check_guard(guest, ("--xgmi", count), is_safe)


def test_the_guard_also_covers_evicted_jobs_and_the_root_option(guest):
    job = guest.job("--sdma-first", "--xgmi", 36).wait_running()
    assert "skipped" in read_snapshot(guest, "--root", "/")["sources"]["mqds"]["reason"]
    guest.write("/sys/module/amdgpu/parameters/rig_evict", job.pid)
    job.wait_still()
    snapshot = read_snapshot(guest)
    guest.write("/sys/module/amdgpu/parameters/rig_restore", job.pid)
    assert "skipped" in snapshot["sources"]["mqds"]["reason"]


@MI300X
@pytest.mark.parametrize("engines, is_safe", [("15", True), ("15,15", False)])
def test_the_guard_is_exact_on_mi300x(guest, engines, is_safe):
    check_guard(guest, ("--sdma-engines", engines), is_safe)


@MI300X
def test_an_ordinary_multi_gpu_job_is_decoded(guest):
    job = guest.job("--gpus", "0,1,2,3,4,5,6,7", "--queues", 2, "--sdma", 2, "--sdma-first",
                    "--sdma-engines", "2,4,6,8,10,12,14", "--depth", 0)
    snapshot = read_snapshot(guest)
    assert_rings_agree(snapshot, job)
    queues = process_of(snapshot, job)["queues"]
    priority = 7 if guest.boot.kernel == 6 else None  # Linux 7 does not write it.
    assert {(queue["mqd"]["format"], queue["mqd"]["copies"], queue["mqd"]["queue_priority"])
            for queue in queues} == {("aql", 8, priority), ("sdma", 1, None)}
    assert {queue["mqd"]["sdma_engine"] for queue in queues} == {None, 0, 1, *range(2, 15, 2)}


@MES
def test_activity_is_shown_under_mes(guest):
    busy, idle = guest.job("--sdma", 1).wait_running(), guest.job("--sdma", 1, "--depth", 0)
    snapshot = wait_state(guest, busy, "busy")
    assert {gpu["scheduler"] for gpu in snapshot["gpus"]} == {"mes"}
    assert process_of(snapshot, idle)["state"] == "idle"
    assert_rings_agree(snapshot, busy)
    for queue in process_of(snapshot, busy)["queues"]:
        assert queue["mqd"]["layout"] == "v11" and queue["in_runlist"] is None
        assert queue["write_index"] > 0


def test_amds_runtime_shows_activity_with_and_without_mqds(guest, rocr_job):
    job = rocr_job().wait_running()
    assert_rings_agree(wait_state(guest, job, "busy"), job)
    assert process_of(wait_state(guest, job, "busy", "--mqds", "never"), job)["packets_per_s"] > 0


def assert_only_sysfs(snapshot, job, fix):
    process = process_of(snapshot, job)
    assert [queue["type"] for queue in process["queues"]] == ["compute", "sdma"]
    assert (process["state"], process["packets_per_s"]) == ("unknown", None)
    assert process["vram_bytes"] == 8 << 20
    for name in ("mqds", "rls", "activity"):
        assert snapshot["sources"][name]["state"] == "unavailable"
        assert fix in snapshot["sources"][name]["reason"]


def test_without_root_only_sysfs_is_read(guest):
    job = guest.job("--sdma", 1, "--vram", 8)
    assert_only_sysfs(read_snapshot(guest, user="nobody"), job, "sudo")


def read_snapshot_without(guest, folder):
    return guest.run("unshare", "-m", "sh", "-ec",
                     f"mount -t tmpfs none {folder}; gputop-qos snapshot --json").json()


def test_without_debugfs_only_sysfs_is_read(guest):
    job = guest.job("--sdma", 1, "--vram", 8)
    assert_only_sysfs(read_snapshot_without(guest, "/sys/kernel/debug"), job, "mount -t debugfs")


def test_without_sysfs_the_guard_skips_mqds(guest):
    guest.job("--sdma-first", "--xgmi", 36)
    snapshot = read_snapshot_without(guest, "/sys/class/kfd")
    assert len(snapshot["gpus"]) == 2
    assert "sysfs does not show" in snapshot["sources"]["mqds"]["reason"]


def test_another_pid_namespace_reads_no_memory(guest):
    job = guest.job().wait_running()
    snapshot = guest.run("unshare", "-pf", "--mount-proc",
                         "gputop-qos", "snapshot", "--json").json()
    assert "--pid=host" in snapshot["sources"]["activity"]["reason"]
    assert process_of(snapshot, job)["packets_per_s"] is None
