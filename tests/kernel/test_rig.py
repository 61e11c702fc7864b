"""Checks what other tests rely on in the rig: its kernels and gpu-job's unusual habits."""
import re
import signal

import pytest

from support.guest import KFD_PROCESSES

BUSYBOX = "/run/rig/busybox"
TRACING = "/sys/kernel/tracing"
ADD_SDMA_QUEUE, FILL_SECONDARY = signal.SIGRTMIN + 5, signal.SIGRTMIN + 6
on_both_kernels = pytest.mark.parametrize("kernel", [
    pytest.param(kernel, marks=pytest.mark.guest(kernel=kernel)) for kernel in (6, 7)])


@on_both_kernels
def test_the_marker_chooses_the_kernel(guest, kernel):
    assert guest.read("/proc/sys/kernel/osrelease").startswith(f"{kernel}.")
    guest.job().wait_running()


@on_both_kernels
def test_the_guest_survives_patches_of_code_that_its_other_cpu_runs(guest, kernel):
    """Without module/stale_breakpoint.c, QEMU 7.2 makes this oops with int3."""
    assert guest.run("nproc").stdout == "2\n"
    guest.run(BUSYBOX, "mount", "-t", "tracefs", "tracefs", TRACING)
    reader = guest.start(BUSYBOX, "sh", "-c", f"while :; do {BUSYBOX} ls -R /proc/self/; done",
                         stdout="/dev/null")
    for value in "10" * 50:
        for events in ("kmem", "sched"):
            guest.write(f"{TRACING}/events/{events}/enable", value)
    assert reader.alive()


@on_both_kernels
def test_the_kernel_describes_its_types_to_bpf(guest, kernel):
    assert guest.read_bytes("/sys/kernel/btf/vmlinux", size=2) == b"\x9f\xeb"


def read_render_node_pasids(guest, job):
    folder = f"/proc/{job.pid}"
    return [int(re.search(r"^pasid:\t(\d+)$", guest.read(f"{folder}/fdinfo/{fd}"), re.M)[1])
            for fd in sorted(guest.listdir(f"{folder}/fd"), key=int)
            if "renderD" in guest.readlink(f"{folder}/fd/{fd}")]


@pytest.mark.guest(kernel=6)
@pytest.mark.parametrize("options, acquired", [
    ([], [True, True]), (["--first-gpu-only"], [True]), (["--open-other-gpus"], [True, False])])
def test_an_acquired_render_node_has_the_pasid_of_its_process(guest, options, acquired):
    job = guest.job(*options).wait_running()
    own = int(guest.read(f"{KFD_PROCESSES}/{job.pid}/pasid"))
    assert [pasid == own for pasid in read_render_node_pasids(guest, job)] == acquired


@pytest.mark.guest(kernel=7)
def test_each_render_node_has_its_own_pasid_on_linux_7(guest):
    assert len(set(read_render_node_pasids(guest, guest.job("--open-other-gpus")))) == 2


def test_a_signal_adds_an_sdma_queue_on_the_chosen_engine(guest):
    job = guest.job("--later-engine", 7)
    job.signal(ADD_SDMA_QUEUE)
    job.wait_until(lambda: len(job.hardware_queues()) == 2, "a second queue")
    # Only the engines from 2 up are XGMI engines, whose type differs between the kernels.
    assert guest.read(f"{KFD_PROCESSES}/{job.pid}/queues/1/type").strip() in ("3", "4")


def count_queues(guest, job, context=""):
    return len(guest.listdir(f"{KFD_PROCESSES}/{job.pid}/{context}/queues"))


@pytest.mark.guest(kernel=7)
def test_a_job_can_start_in_a_secondary_context(guest):
    job = guest.job("--secondary-context", "--queues", 2, "--sdma", 1, "--primary-queues", 1)
    job.wait_running()
    assert (count_queues(guest, job), count_queues(guest, job, "context_0")) == (1, 3)
    job.signal(signal.SIGTERM)
    assert job.wait() == 0


@pytest.mark.guest(kernel=7)
def test_a_signal_opens_a_secondary_context(guest):
    job = guest.job("--queues", 2)
    assert not guest.exists(f"{KFD_PROCESSES}/{job.pid}/context_0")
    job.signal(FILL_SECONDARY)
    job.wait_until(lambda: sum(queue.done > 0 for queue in job.hardware_queues()) == 4,
                   "four queues that work")
    assert (count_queues(guest, job), count_queues(guest, job, "context_0")) == (2, 2)


@pytest.mark.guest(kernel=6)
def test_a_secondary_context_needs_linux_7(guest):
    assert "--kernel 7" in guest.run("gpu-job", "--secondary-context", status=1).stderr
