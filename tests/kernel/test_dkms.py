"""Checks watching and holding on an imitation of AMD's DKMS driver, which most nodes run."""
import pytest

from .holding import wait_released
from .test_governor import Node, start_batch_job
from .test_snapshot import assert_rings_agree, process_of, read_snapshot, wait_state

pytestmark = [pytest.mark.guest(kernel=7), pytest.mark.usefixtures("dkms_driver")]


def runlist_of(snapshot, job):
    return [queue["in_runlist"] for queue in process_of(snapshot, job)["queues"]]


@pytest.mark.parametrize("mqds", ["auto", "never"])
def test_the_queues_of_processes_without_a_pasid_are_told_apart(guest, mqds):
    busy = guest.job("--gpus", "0,1", "--queues", 2, "--sdma", 1).wait_running()
    idle = guest.job("--gpus", "0,1", "--queues", 2, "--sdma", 1, "--depth", 0)
    evicted = guest.job().wait_running()
    guest.set_knob("rig_evict", evicted.pid)
    assert guest.read(f"/sys/class/kfd/kfd/proc/{busy.pid}/pasid") == "0\n"
    assert not guest.exists("/sys/kernel/debug/kfd/proc")

    snapshot = wait_state(guest, busy, "busy", "--mqds", mqds)
    assert process_of(snapshot, idle)["state"] == "idle"
    assert process_of(snapshot, evicted)["state"] == "off-runlist"
    assert runlist_of(snapshot, busy) == runlist_of(snapshot, idle) == [True] * 6
    if mqds == "auto":
        assert_rings_agree(snapshot, busy)


def test_twins_with_the_same_addresses_are_not_mixed_up(guest):
    """Forked ranks share addresses, and without a PASID nothing else says whose a runlist is."""
    running, evicted = (guest.job(wrapper=("setarch", "-R")).wait_running() for _ in range(2))
    assert running.hardware_queues()[0].ring == evicted.hardware_queues()[0].ring
    guest.set_knob("rig_evict", evicted.pid)
    snapshot = wait_state(guest, running, "busy")
    assert runlist_of(snapshot, running) == [True]
    assert process_of(snapshot, evicted)["state"] == "off-runlist"


def test_a_job_with_copy_queues_is_held_and_governed(guest):
    job = start_batch_job(guest, "--gpus", "0,1", "--sdma", 1, "--xgmi", 2)
    assert "nothing that prevents" in " ".join(guest.gputop("doctor", job.pid).stdout.split())
    guest.gputop("suspend", job.pid)
    job.assert_still()
    assert set(runlist_of(wait_state(guest, job, "held"), job)) == {False}
    guest.gputop("resume", job.pid)
    wait_released(job)

    node = Node(guest)
    node.send_line("begin 1")
    job.wait_still()
    node.send_line("end 1")
    job.wait_running()


def test_a_capture_shows_the_queues_and_their_rings(guest):
    job = guest.job("--depth", 0, "--queues", 2)
    guest.gputop("capture", "/tmp/saved")
    saved = read_snapshot(guest, "--root", "/tmp/saved")
    assert_rings_agree(saved, job)
    assert runlist_of(saved, job) == [True, True]
