"""Checks what other tests rely on in the rig: its kernels and gpu-job's unusual habits."""
import signal

import pytest

from support.guest import KFD_PROCESSES

TRACING = "/sys/kernel/debug/tracing"
ADD_SDMA_QUEUE, FILL_SECONDARY = signal.SIGRTMIN + 5, signal.SIGRTMIN + 6


def read_kernel_code(guest, symbol, size):
    """Reads the running kernel's code through /proc/kcore, whose offsets follow the addresses."""
    address = int(guest.run("grep", "-m1", f" {symbol}$", "/proc/kallsyms").stdout.split()[0], 16)
    header = guest.read_bytes("/proc/kcore", size=4096)
    for entry in range(int.from_bytes(header[56:58], "little")):
        offset, start, _, length = (int.from_bytes(header[at:at + 8], "little")
                                    for at in range(72 + 56 * entry, 104 + 56 * entry, 8))
        if start <= address < start + length:
            return guest.read_bytes("/proc/kcore", offset + address - start, size)
    raise AssertionError(f"/proc/kcore lacks {symbol}")


def test_attaching_to_the_signal_tracepoint_patches_no_code(guest):
    def read_patch_sites():
        return (read_kernel_code(guest, "__SCT__tp_func_signal_generate", 5),
                read_kernel_code(guest, "__send_signal_locked", 2048))

    before = read_patch_sites()
    guest.write(f"{TRACING}/events/signal/signal_generate/enable", "1")
    attached = read_patch_sites()
    guest.write(f"{TRACING}/events/signal/signal_generate/enable", "0")
    guest.discard()
    assert attached == before


def test_the_kernel_describes_its_types_to_bpf(guest):
    assert guest.read_bytes("/sys/kernel/btf/vmlinux", size=2) == b"\x9f\xeb"


def test_a_job_can_leave_a_gpu_unacquired(guest):
    def count_render_nodes(job):
        folder = f"/proc/{job.pid}/fd"
        return sum("renderD" in guest.readlink(f"{folder}/{fd}") for fd in guest.listdir(folder))

    assert count_render_nodes(guest.job()) == 2
    assert count_render_nodes(guest.job("--first-gpu-only").wait_running()) == 1


def test_a_signal_adds_an_sdma_queue_on_the_chosen_engine(guest):
    job = guest.job("--later-engine", 7)
    job.signal(ADD_SDMA_QUEUE)
    job.wait_until(lambda: len(job.hardware_queues()) == 2, "a second queue")
    # Only the engines from 2 up are XGMI engines, whose type differs between the kernels.
    assert guest.read(f"{KFD_PROCESSES}/{job.pid}/queues/1/type").strip() in ("3", "4")
