"""Checks the Queues, Hardware and Events views in tmux, on the demo and on captured trees."""
import json
import re
import shutil

import pytest

from .consoles import open_view
from .test_kfd_captures import DUMP, KFD, MQDS, expectations, node_files, read_snapshot, write


def line(pattern):
    return re.compile(pattern, re.M)


@pytest.fixture
def view(gputop):
    def start(name, *arguments, **options):
        console = gputop.terminal(*(arguments or ["--demo"]), **options)
        if "--root" in arguments:
            open_view(console, name)
        else:
            console.go_to_view(name)
        return console
    return start


def test_queues_show_every_item_at_80x24(view):
    console = view("Queues")
    console.wait_for(line(r"^>31533 vllm +0 +0 compute +1.0M +<1% +\d+ +[▁-█]+ +1 yes"))
    for wanted in (r"READ \d+", r"WRITE \d+", "PRIO 7", "MASK all", "DOORBELL 0x", "SAVE AREA 0x",
                   r"DISPATCH \d+x1x1"):
        console.wait_for(line(wanted))
    console.press("End")
    console.wait_for(line(r"^>48200 "))
    console.press(*["Up"] * 17)
    console.wait_for(line(r"^>46001 .* no"))
    console.wait_for("MASK 48 CUs")


def test_the_mqd_shows_each_xcc_and_what_changed(view):
    console = view("Queues")
    console.press("Enter")
    console.wait_for("XCC [0] 1")
    console.wait_for(line(r"^ +0 c0310800 "))
    console.wait_for(line(r"Changed 0:\d\d ago.* 2 grid_x \w+>\w+"))
    address = int(console.wait_for(line(r"address (0x\w+)"))[1], 16)
    console.press("Tab")
    console.wait_for(f"address {address + 0x3000:#x}")
    console.press("End")
    console.wait_for(line(r"^ 504 "))
    console.press("Escape")
    console.wait_for("Enter MQD")


def test_a_hold_empties_the_slots_and_is_an_event(view):
    console = view("Hardware")
    console.wait_for(line(r"^> +0 .* 9/24 .* CPSCH +3/13"))
    console.wait_for(line(r"^ XCC 3 │A B C .*│A B .*│B B .*│B C ·"))
    console.wait_for(line(r"Load \d+% .*[▁-█].* VRAM 162G .*\n Power \d+W .* Temperature \d+C"))
    console.press("Enter", "Down")
    console.wait_for(line(r"^> +B 41207 .* 5/5 +2/2 +20 busy"))
    console.press("s")
    console.wait_for(line(r"^> +B 41207 .* 0/5 +0/2 +0 HELD"))
    console.wait_for(line(r"^ XCC 3 [^B\n]*$"))
    console.go_to_view("Events")
    console.wait_for(line(r"^.[\d:]+ info +suspended +suspended 41207"))


def partitions(cards, each):
    files = {f"{KFD}/topology/generation_id": cards * each}
    for number in range(cards * each):
        card, part = divmod(number, each)
        files[f"{KFD}/topology/nodes/{number}/gpu_id"] = 1000 * each + number
        files[f"{KFD}/topology/nodes/{number}/properties"] = (
            "simd_count 152\ngfx_target_version 90402\nnum_cp_queues 24\n"
            f"device_id {0x75a3}\nlocation_id {(card + 1) << 8 | part}\n")
        files[f"sys/bus/pci/devices/0000:{card + 1:02x}:00.0/gpu_busy_percent"] = 90 + card
    return files


def test_64_partitions_fit_160x48_with_each_cards_sensors_once(view, tmp_path):
    write(tmp_path, partitions(8, 8))
    console = view("Hardware", "--root", tmp_path, size=(160, 48))
    # The first snapshot may have no GPUs yet, and Enter would then have no card to unfold.
    console.wait_for(line(r"^> +0-7 "))
    console.press("Enter")
    console.wait_for(line(r"^> +0-7 +90% .* MI355X.*\n +0 +\? +\?/24 +└ partition 0"))
    console.press("BTab", "BTab")
    console.wait_for("PARTITIONS")
    for card in range(8):
        numbers = r" +\?".join(f" +{8 * card + part}" for part in range(8))
        console.wait_for(line(rf"^ +{8 * card}-{8 * card + 7} [■·]+ +{90 + card}% .*{numbers}"))
    console.wait_until(lambda screen: screen.count("%") == 8, "one busy figure for each card")
    console.resize(80, 8)
    console.wait_for(line(r"BUSY +0 90% .* 48 96%\s+56 97%"))


def test_repartitioning_and_a_lost_card_need_no_restart(view, tmp_path):
    topology = tmp_path / "root" / KFD / "topology"
    for name, shape in (("root", (2, 1)), ("later", (1, 4))):
        write(tmp_path / name, partitions(*shape))
    shutil.move(topology, tmp_path / "first")
    topology.symlink_to(tmp_path / "first")
    console = view("Events", "--root", tmp_path / "root", size=(120, 24))
    # The first snapshot may have no GPUs yet, and only a change from known ones is an event.
    console.wait_for("2 x MI355X")
    (tmp_path / "link").symlink_to(tmp_path / "later" / KFD / "topology")
    (tmp_path / "link").replace(topology)
    console.wait_for("card 0000:01:00.0 now has 4 partitions, not 1")
    console.wait_for("GPU 1 (0000:02:00.0) has vanished")


def test_an_unknown_layout_shows_raw_words(view, tmp_path):
    write(tmp_path, {MQDS: DUMP.replace("c0310800", "12345678")})
    console = view("Queues", "--root", tmp_path)
    console.wait_for(line("^> +7 "))
    console.press("Enter")
    console.wait_for("its layout is not known")
    console.wait_for(line(r"^ +0 12345678 00000000"))
    assert "doorbell" not in console.screen()


def test_a_process_whose_queues_cannot_be_read_is_unknown(gputop, tmp_path):
    write(tmp_path, {**node_files(1, 42), f"{KFD}/proc/7/queues": "not a folder",
                     f"{KFD}/proc/8/queues/0/gpuid": 42})
    (tmp_path / KFD / "proc/9/queues").mkdir(parents=True)
    snapshot = read_snapshot(gputop, tmp_path)
    assert [(process["state"], process["backlog_packets"]) for process in snapshot["processes"]
            ] == [("unknown", None), ("unknown", None), ("idle", 0)]
    assert snapshot["gpus"][0]["compute_queues"] is None


def test_every_active_slot_of_the_real_dumps_has_its_owner(gputop, samples):
    for name, expected in expectations(samples, "debugfs/"):
        gpus = read_snapshot(gputop, samples / name)["gpus"]
        slots = [slot for gpu in gpus for slot in gpu["slots"]]
        wanted = [process["pid"] for process in expected["mqds"]["processes"]
                  for queue in process["queues"] for _ in range(queue.get("hqd_slots") or 0)]
        assert sorted(slot["pid"] for slot in slots if slot["active"]) == sorted(wanted)
        assert bool(slots) == ("hqds" in expected)


def test_ordinary_json_omits_mqd_words_and_hardware_slots(gputop):
    text = gputop("--demo", "snapshot", "--json").stdout
    assert json.loads(text)["processes"][0]["queues"][0]["mqd"]["cu_masked"] is False
    assert '"words"' not in text and '"pipe"' not in text
