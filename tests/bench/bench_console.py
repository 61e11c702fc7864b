"""Measures the console's CPU time, memory and delays in the rig, beside htop, btop and rocm-smi."""
import re
import time
from statistics import median

import pytest

from bench.measuring import side_by_side, stopwatch
from kernel.holding import Claimant, holder_of

pytestmark = pytest.mark.guest(gpus=8, memory=2048)

REFRESHES = 20
BTOP = ("btop", "--utf-force")
SCREEN = {"TERM": "xterm-256color"}


def add_sleepers(guest, count):
    guest.sh(f"for i in $(seq {count}); do /run/rig/applets/sleep 9999 & done >/dev/null 2>&1",
             timeout=600)


@pytest.fixture
def node(guest):
    """Starts 8 jobs of 7 queues, and 300 other processes. Long packets keep the emulator cheap."""
    guest.sh("mkdir -p /tmp/.config/btop; echo 'update_ms = 1000' >/tmp/.config/btop/btop.conf")
    add_sleepers(guest, 300)
    return [guest.job("--gpus", gpu, "--queues", 5, "--sdma", 2, "--packet-ms", 100, "--depth", 2)
            for gpu in range(8)]


def cpu_ms(guest, pid):
    """Returns the CPU time of all its threads and children, including those that have ended."""
    fields = guest.read(f"/proc/{pid}/stat").rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) * 10


def reads(guest, pid):
    return int(re.search(r"^syscr: (\d+)", guest.read(f"/proc/{pid}/io"), re.M)[1])


def per_refresh(guest, terminals):
    """Returns each terminal's CPU time, and its read calls, which host load cannot skew."""
    def totals():
        return [[measure(guest, each.pid) for each in terminals] for measure in (cpu_ms, reads)]

    time.sleep(3)
    before = totals()
    time.sleep(REFRESHES)
    return [[(end - start) / REFRESHES for start, end in zip(*pair)]
            for pair in zip(before, totals())]


def resident_mib(guest, pid):
    return int(guest.process_status(pid)["VmRSS"].split()[0]) / 1024


def test_cpu_memory_and_runlist_cycles(guest, node, figure):
    cycles_before = [guest.cycles(gpu) for gpu in range(8)]
    terminals = [guest.terminal(*argv, size=(160, 48))
                 for argv in (["gputop-qos"], ["htop", "-d", 10], BTOP)]
    for terminal in terminals:
        terminal.wait_for("gpu-job")
    (ours, htop, btop), _ = per_refresh(guest, terminals)
    figure("CPU per refresh / the cheaper of htop and btop",
           f"{ours / min(htop, btop):.2f} ({ours:.0f}, {htop:.0f} and {btop:.0f} ms)", "0.5", "rig")

    def report_memory(name):
        console, _, peer = (resident_mib(guest, terminal.pid) for terminal in terminals)
        figure(name, f"{console / peer:.2f} ({console:.1f} and {peer:.1f} MiB)", "1", "rig")

    report_memory("Resident memory / btop's")
    for _ in range(6):
        terminals[0].press("Tab")
        time.sleep(2)
    report_memory("The same, after every view")

    # The peers' work grows with the processes, and would slow the emulated CPUs for all.
    for peer in terminals[1:]:
        peer.press("q")
        peer.wait_exit()
    calm = per_refresh(guest, terminals[:1])
    add_sleepers(guest, 1000)
    for name, (few,), (many,) in zip(("CPU", "Read calls"), calm,
                                     per_refresh(guest, terminals[:1])):
        figure(f"{name} per refresh with 1,000 more processes / without", many / few, "1", "rig")

    figure("Runlist cycles caused by watching every view",
           sum((guest.cycles(gpu) - before).unmaps for gpu, before in enumerate(cycles_before)),
           "0", "rig")

    Claimant(guest, node[:1]).place()
    figure("Holder's resident memory", f"{resident_mib(guest, holder_of(node[0])):.1f} MiB",
           "2 MiB", "rig")


def test_start_up_and_snapshot_time(guest, node, figure):
    def first_row(*argv):
        return lambda: stopwatch(guest, "shows", "gpu-job", *argv, env=SCREEN)["wall_ms"]

    def whole_run(*argv):
        # rocm-smi lists the processes, and then fails on what the fake GPUs lack.
        assert str(node[0].pid) in guest.run(*argv, status=None, timeout=600).stdout
        return lambda: stopwatch(guest, "run", *argv)["wall_ms"]

    ours, btop = side_by_side([first_row("gputop-qos"), first_row(*BTOP)], 3)
    figure("Start to first process row / btop's",
           f"{ours / btop:.2f} ({ours:.0f} and {btop:.0f} ms)", "1", "rig")

    interval_ms, peer = 10, ("/usr/bin/python3", "/usr/bin/rocm-smi", "--showpids")
    ours, theirs = side_by_side(
        [whole_run("gputop-qos", "snapshot", "-d", f"{interval_ms}ms"), whole_run(*peer)], 3)
    ours -= interval_ms
    figure("`rocm-smi --showpids` / `snapshot` without its rate interval",
           f"{theirs / ours:.1f} ({theirs:.0f} and {ours:.0f} ms)", "at least 10", "rig")


def test_key_to_redraw_time(guest, node, figure):
    times = stopwatch(guest, "keys", "gpu-job", "mqds", "gputop-qos", env=SCREEN)
    working, idle = median(times["working_ms"]), median(times["idle_ms"])
    figure("Key to redraw while `mqds` is being read / idle",
           f"{working / idle:.2f} ({working:.1f} and {idle:.1f} ms)", "2", "rig")
