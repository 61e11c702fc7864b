"""Checks the pointers and backlog of hardware slots, in the JSON and in the Hardware view."""
import re

import pytest

from .consoles import open_view
from .test_kfd_captures import expectations, read_snapshot, write

HQDS = "sys/kernel/debug/kfd/hqds"
RING_WORDS = 1 << 18


def format_slot(rptr, wptr, empty=False, aql=True, active=True, xcc=0, pipe=0, control=17):
    words = [0] * 56
    words[2], words[10], words[17], words[53] = active, rptr, control | empty << 15, aql
    words[55], words[54] = divmod(wptr, 1 << 32)
    return f" Inst {xcc},  CP Pipe {pipe}, Queue 2\n" + "".join(
        f"    {0xc824 + 4 * at:08x}: " + " ".join(f"{word:08x}" for word in words[at:at + 8]) + "\n"
        for at in range(0, 56, 8))


def write_slots(root, *slots):
    write(root, {HQDS: "Node 1, gpu_id b1e4:\n" + "".join(slots)})


@pytest.mark.parametrize("slot, wanted", [
    pytest.param(format_slot(0x32250, 0x32450), (0x32250, 0x32450, 32), id="waiting"),
    pytest.param(format_slot(0x140, 0x140, empty=True), (0x140, 0x140, 0), id="empty"),
    pytest.param(format_slot(16, 5 << 32 | 16, empty=True), (16, 5 << 32 | 16, 0), id="many laps"),
    pytest.param(format_slot(RING_WORDS - 16, RING_WORDS + 32),
                 (RING_WORDS - 16, RING_WORDS + 32, 3), id="across the end"),
    pytest.param(format_slot(8, 32), (8, 32, 2), id="read in part"),
    pytest.param(format_slot(0, RING_WORDS), (0, RING_WORDS, None), id="full"),
    pytest.param(format_slot(0, 32, aql=False), (0, 32, None), id="PM4"),
    pytest.param(format_slot(7, 7, aql=False, empty=True), (7, 7, 0), id="empty PM4"),
    pytest.param(format_slot(RING_WORDS, 32), (RING_WORDS, 32, None), id="past the ring"),
    pytest.param(format_slot(0, 33), (0, 33, None), id="written in part"),
    pytest.param(format_slot(0, 32, control=63), (0, 32, None), id="no ring size"),
    pytest.param(format_slot(0, 1 << 63), (0, None, None), id="huge"),
    pytest.param(format_slot(0, 32, active=False), (None, None, None), id="vacated"),
])
def test_a_slot_has_its_pointers_and_backlog(gputop, tmp_path, slot, wanted):
    write_slots(tmp_path, slot)
    shown, = read_snapshot(gputop, tmp_path)["gpus"][0]["slots"]
    assert (shown["rptr"], shown["wptr"], shown["backlog_packets"]) == wanted


def test_the_real_dumps_have_their_pointers_and_nothing_waiting(gputop, samples):
    compared = 0
    for name, expected in expectations(samples, "debugfs/"):
        slots = [slot for gpu in read_snapshot(gputop, samples / name)["gpus"]
                 for slot in gpu["slots"]]
        assert all(slot["backlog_packets"] == (0 if slot["active"] else None) for slot in slots)
        wanted = sorted((process["pid"], slot["pipe"], slot["queue"], slot["rptr"], slot["wptr"])
                        for process in expected["mqds"]["processes"] for queue in process["queues"]
                        for slot in [queue.get("hqd_xcc0")] if slot)
        assert wanted == sorted(
            (slot["pid"], slot["pipe"], slot["queue"], slot["rptr"], slot["wptr"])
            for slot in slots if slot["active"] and slot["xcc"] == 0)
        compared += len(wanted)
    assert compared == 47


@pytest.mark.parametrize("slots, wanted", [
    ([format_slot(0, 0, empty=True)], "none"),
    ([format_slot(0, 32, aql=False)], "unknown in 1 slot"),
    ([format_slot(0, 16), format_slot(16, 512, pipe=1),
      format_slot(0, 16, xcc=1), format_slot(0, 512, pipe=1, xcc=1)],
     "32 in pipe 1 queue 2  1 in pipe 0 queue 2"),
    ([format_slot(0, 1600, pipe=pipe) for pipe in range(4)],
     "100 in pipe 0 queue 2  100 in pipe 1 queue 2  +2 more"),
], ids=["none", "unknown", "fullest first, once each", "too many"])
def test_the_hardware_view_names_the_queues_with_work_waiting(gputop, tmp_path, slots, wanted):
    write_slots(tmp_path, *slots)
    console = gputop.terminal("--root", tmp_path, size=(80, 24))
    open_view(console, "Hardware")
    console.wait_for(re.compile(f"Packets waiting:  {re.escape(wanted)} *$", re.M))


def test_a_waiting_queue_shows_its_owners_letter(gputop):
    console = gputop.terminal("--demo", size=(80, 24))
    console.go_to_view("Hardware")
    console.wait_for(re.compile(r"Packets waiting:  7 in pipe 0 queue 3 \(B\)"))
