"""Tests that the driver's known crashes are avoided, with no needless refusal."""
import signal

import pytest

from support import wait_until
from .holding import Claimant, wait_no_holders, wait_released, wait_torn_down

RLS = "/sys/kernel/debug/kfd/rls"
ADD_SDMA_QUEUE, OPEN_SECONDARY_CONTEXT = signal.SIGRTMIN + 5, signal.SIGRTMIN + 6
# The default GPU's last SDMA engine is number 7, and has 8 slots.
LAST_ENGINE = 7
REFUSED = 3
MES = pytest.mark.guest(model="gfx1100")
LINUX_6, LINUX_7 = pytest.mark.guest(kernel=6), pytest.mark.guest(kernel=7)


def on_last_engine(count):
    return "--sdma-engines", ",".join([str(LAST_ENGINE)] * count)


def start_job_in_last_slot(guest):
    """Returns the job that has the last slot, and the one that has the seven before it."""
    others = guest.job(*on_last_engine(7)).wait_running()
    return guest.job(*on_last_engine(1)).wait_running(), others


def cover_file(guest, path, text):
    """Makes a kernel file seem to hold that text, for this test."""
    cover = f"{guest.new_folder()}/cover"
    guest.write(cover, text)
    guest.run("mount", "--bind", cover, path)


def doctor_finding(guest, job):
    checks = guest.gputop("doctor", "--json", job.pid, status=None).json()["checks"]
    return next(check for check in checks if check["name"] == "hazards")


def assert_refused(guest, job, words):
    """Checks that `suspend`, `doctor` and a holder all refuse the job, with those words."""
    wait_no_holders(guest)
    wait_torn_down(guest)
    cycles = guest.cycles(0)
    assert words in guest.gputop("suspend", job.pid, status=REFUSED).stderr
    assert guest.cycles(0) == cycles
    finding = doctor_finding(guest, job)
    assert finding["state"] == "failed" and words in finding["finding"] + finding["fix"]
    assert words in Claimant(guest, [job]).send("place").expect("refused")["message"]
    wait_released(job)


def assert_can_be_held(guest, job):
    assert doctor_finding(guest, job)["state"] == "ok"
    guest.gputop("suspend", job.pid)
    job.assert_still()
    guest.gputop("resume", job.pid)
    wait_released(job)


def take_snapshot(guest, *options):
    return guest.gputop(*options, "snapshot", "--json").json()


def process_of(snapshot, job):
    return next(process for process in snapshot["processes"] if process["pid"] == job.pid)


@LINUX_6
def test_only_the_owner_of_the_last_sdma_slot_is_refused(guest):
    job, others = start_job_in_last_slot(guest)
    assert_refused(guest, job, "has a GPU's last SDMA slot, so")
    assert_can_be_held(guest, others)
    others.stop()
    assert_refused(guest, job, "has a GPU's last SDMA slot, so")


@LINUX_6
def test_the_last_sdma_slot_does_crash_a_driver_that_passes_for_fixed(guest):
    job, _ = start_job_in_last_slot(guest)
    cover_file(guest, "/proc/sys/kernel/osrelease", "7.3.4\n")
    with guest.expect_crash("get_wave_state"):
        guest.gputop("suspend", job.pid, status=None)


@LINUX_6
def test_a_held_job_s_sdma_queues_do_not_keep_a_second_claim_out(guest):
    job = guest.job(*on_last_engine(2)).wait_running()
    guest.gputop("suspend", job.pid)
    assert doctor_finding(guest, job)["state"] == "ok"
    guest.gputop("suspend", job.pid, "--", "true")
    job.assert_still()


@LINUX_6
def test_another_job_s_held_sdma_queues_are_no_obstacle(guest):
    held, job = (guest.job(*on_last_engine(2)).wait_running() for _ in range(2))
    guest.gputop("suspend", held.pid)
    assert_can_be_held(guest, job)


@LINUX_6
def test_a_hold_ends_when_its_job_gets_the_last_sdma_slot(guest):
    job = guest.job(*on_last_engine(6), "--later-engine", LAST_ENGINE).wait_running()
    claimant = Claimant(guest, [job]).place()
    job.signal(ADD_SDMA_QUEUE)
    wait_until(lambda: (process_of(take_snapshot(guest), job)["hold"] or {}).get("queues") == 8,
               "the seventh SDMA queue to be held")
    job.wait_still()
    job.signal(ADD_SDMA_QUEUE)
    assert "has a GPU's last SDMA slot, so" in claimant.expect("ended")["message"]
    wait_released(job)


@LINUX_6
def test_evicted_queues_are_refused_only_if_they_could_have_the_last_slot(guest):
    job = guest.job(*on_last_engine(1)).wait_running()
    plain = guest.job("--sdma", 2).wait_running()
    for evicted in (job, plain):
        guest.set_knob("rig_evict", evicted.pid)
    assert "try again" in guest.gputop("suspend", job.pid, status=REFUSED).stderr
    guest.gputop("suspend", plain.pid, "--", "true")
    for evicted in (job, plain):
        guest.set_knob("rig_restore", evicted.pid)
    assert_can_be_held(guest, job.wait_running())


@LINUX_6
def test_without_debugfs_only_jobs_with_xgmi_queues_are_refused(guest):
    job, plain = guest.job("--xgmi", 1).wait_running(), guest.job("--sdma", 2).wait_running()
    guest.run("mount", "-t", "tmpfs", "none", "/sys/kernel/debug/kfd")
    assert_refused(guest, job, "mount -t debugfs")
    assert_can_be_held(guest, plain)


@pytest.mark.parametrize("queues", [
    pytest.param(on_last_engine(8), marks=LINUX_7, id="fixed-driver"),
    pytest.param(("--sdma", 16), marks=pytest.mark.guest(cpx=True, kernel=6), id="cpx"),
])
def test_the_last_sdma_slot_is_held_where_that_is_safe(guest, queues):
    assert_can_be_held(guest, guest.job(*queues).wait_running())


@pytest.mark.parametrize("kernel", [pytest.param(6, marks=LINUX_6),
                                    pytest.param(7, marks=[LINUX_7, pytest.mark.core])])
def test_a_job_that_has_not_acquired_a_later_gpu_is_refused(guest, kernel):
    assert guest.boot.kernel == kernel
    unopened, opened, sound = (guest.job(*options).wait_running()
                               for options in (["--first-gpu-only"], ["--open-other-gpus"], []))
    for job in (unopened, opened):
        assert_refused(guest, job, "may use renderD129 but has not acquired it")
    assert_can_be_held(guest, sound)


@LINUX_6
def test_an_unacquired_gpu_does_crash_a_driver_that_passes_for_dkms(guest):
    job = guest.job("--first-gpu-only").wait_running()
    guest.sh("mount -t tmpfs none /sys/module/amdgpu && echo 6.12.12 >/sys/module/amdgpu/version")
    with guest.expect_crash("suspend_queues"):
        guest.gputop("suspend", job.pid, status=None)


@MES
def test_rls_is_not_read_when_every_gpu_uses_mes(guest):
    guest.job("--sdma-first", "--sdma", 1).wait_running()
    cover_file(guest, RLS, "this is no runlist\n")
    snapshot = take_snapshot(guest)
    assert snapshot["sources"]["rls"]["state"] == "ok" and not snapshot["sources"]["rls"]["reason"]
    assert [gpu["has_runlist"] for gpu in snapshot["gpus"]] == [False, False]
    guest.gputop("capture", "/tmp/saved")
    assert guest.read(f"/tmp/saved{RLS}") == ""
    assert take_snapshot(guest, "--root", "/tmp/saved")["sources"]["rls"]["state"] == "ok"


@MES
def test_readers_of_rls_take_turns_when_some_gpus_use_mes(guest):
    properties = "/sys/class/kfd/kfd/topology/nodes/1/properties"
    cover_file(guest, properties, guest.read(properties).replace("version 110000", "version 90010"))
    reader = guest.start("flock", "--no-fork", RLS, "sh", "-c", "echo locked; exec sleep 999")
    reader.wait_for("locked")
    guest.gputop("capture", "/tmp/during")
    assert not guest.exists(f"/tmp/during{RLS}")
    assert take_snapshot(guest)["sources"]["rls"]["state"] != "ok"
    reader.stop()
    guest.gputop("capture", "/tmp/after")
    assert "No active runlist" in guest.read(f"/tmp/after{RLS}")
    assert take_snapshot(guest)["sources"]["rls"]["state"] == "ok"


@LINUX_7
@pytest.mark.core
def test_a_secondary_context_is_counted_and_its_job_refused(guest):
    job = guest.job("--secondary-context", "--primary-queues", 1, "--queues", 2, "--xgmi", 1,
                    "--vram", 64).wait_running()
    guest.gputop("capture", "/tmp/saved")
    for snapshot in (take_snapshot(guest), take_snapshot(guest, "--root", "/tmp/saved")):
        process = process_of(snapshot, job)
        assert [(queue["context"] is not None, queue["type"]) for queue in process["queues"]] == [
            (False, "compute"), (True, "compute"), (True, "compute"), (True, "sdma")]
        assert process["vram_bytes"] >= 64 << 20
    queues = process_of(take_snapshot(guest), job)["queues"]
    assert all(queue["in_runlist"] for queue in queues)
    assert {queue["ring_base"] for queue in queues} == {
        hex(queue.ring) for queue in job.hardware_queues()}
    assert_refused(guest, job, "secondary KFD context")


@LINUX_7
@pytest.mark.core
def test_a_hold_ends_when_its_job_opens_a_secondary_context(guest):
    job = guest.job().wait_running()
    claimant = Claimant(guest, [job]).place()
    job.signal(OPEN_SECONDARY_CONTEXT)
    assert "secondary KFD context" in claimant.expect("ended")["message"]
    wait_released(job)


@LINUX_7
@pytest.mark.parametrize("context", [(), ("--secondary-context",)], ids=["primary", "secondary"])
@pytest.mark.parametrize("count, state", [(5, "ok"), (6, "unavailable")])
def test_the_guard_on_mqds_is_exact_in_any_context(guest, context, count, state):
    guest.job(*context, "--sdma-first", *on_last_engine(count)).wait_running()
    assert take_snapshot(guest)["sources"]["mqds"]["state"] == state
