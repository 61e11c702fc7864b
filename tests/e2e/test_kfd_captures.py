"""Checks that --root decodes captured KFD files: real samples, and small trees written here."""
import json
import tarfile

import pytest

KFD = "sys/class/kfd/kfd"
MQDS = "sys/kernel/debug/kfd/mqds"


def read_snapshot(gputop, root, *options):
    return gputop("--root", root, "snapshot", "--json", *options).json()


def expectations(samples, folder):
    found = {name: values for name, values in json.loads(
        (samples / "expected.json").read_text()).items() if name.startswith(folder)}
    assert found
    return found.items()


def to_expected_json_keys(queue):
    mqd = queue["mqd"]
    return {"type": queue["type"], "gpu_id": f"{queue['gpu_id']:x}", "blocks": mqd["copies"],
            "mqd_addr": mqd["address"], "ring_base": queue["ring_base"],
            "ring_bytes": queue["ring_bytes"], "mqd_active": mqd["active"],
            "pipe_priority": mqd["pipe_priority"], "queue_priority": mqd["queue_priority"],
            "mqd_readindex": mqd["packets_read"], "mqd_rptr": mqd["rptr"],
            "mqd_wptr": mqd["wptr"], "in_runlist": queue["in_runlist"]}


def test_real_debugfs_dumps_decode_to_the_expected_values(gputop, samples):
    for name, expected in expectations(samples, "debugfs/"):
        snapshot = read_snapshot(gputop, samples / name)
        processes = sorted(expected["mqds"]["processes"], key=lambda process: process["pid"])
        assert [p["pid"] for p in snapshot["processes"]] == [p["pid"] for p in processes]
        for process, wanted in zip(snapshot["processes"], processes):
            assert len(process["queues"]) == len(wanted["queues"])
            queues = map(to_expected_json_keys, process["queues"])
            for queue, values in zip(queues, wanted["queues"]):
                assert queue == {key: values.get(key, queue[key]) for key in queue}
        gpu_ids = expected.get("hqds", {}).get("gpu_ids") or list(expected["mqds"]["queues_by_gpu"])
        assert [f"{gpu['gpu_id']:x}" for gpu in snapshot["gpus"]] == gpu_ids
        assert ("cut off" in (snapshot["sources"]["mqds"]["reason"] or "")) == ("cut" in name)


def test_real_topologies_decode_to_the_expected_values(gputop, samples, tmp_path):
    for name, expected in expectations(samples, "topology/"):
        with tarfile.open(samples / name) as archive:
            archive.extractall(tmp_path / name)
        gpus = read_snapshot(gputop, tmp_path / name)["gpus"]
        if "gpus" not in expected:
            continue
        keys = {"node": "node", "gpu_id": "gpu_id", "gfx": "gfx", "device_id": "device_id",
                "cus": "cus", "xccs": "xccs", "vram_bytes": "vram_total_bytes",
                "drm_render_minor": "render_minor"}
        assert [{key: gpu[ours] for key, ours in keys.items()} for gpu in gpus] == [
            {key: gpu[key] for key in keys} for gpu in expected["gpus"]]
        cards = {(gpu["card"], gpu["pci"], wanted["unique_id"])
                 for gpu, wanted in zip(gpus, expected["gpus"])}
        assert len(cards) == len({gpu["card"] for gpu in gpus}) == expected["physical_gpus"]
        assert all(gpu["name"].startswith("MI") for gpu in gpus)


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else str(text).encode())


def node_files(number, gpu_id):
    return {f"{KFD}/topology/nodes/{number}/gpu_id": gpu_id,
            f"{KFD}/topology/nodes/{number}/properties":
            f"simd_count 320\nsimd_per_cu 4\ngfx_target_version 90402\nlocation_id {number << 8}\n"}


def compute_queue(ring_page, size_bits):
    words = {0: 0xc0310800, 136: ring_page, 145: size_bits, 181: 1}
    return "  Compute queue on device 2a\n" + "".join(
        f"    {4 * line:08x}:" + "".join(f" {words.get(line + i, 0):08x}" for i in range(8)) + "\n"
        for line in range(0, 512, 8))


DUMP = "Process 7 PASID 0x8001:\n" + compute_queue(0x20, 17) + compute_queue(0x10, 9)


def test_sysfs_gives_the_dumped_queues_their_ids(gputop, tmp_path):
    write(tmp_path, {**node_files(1, 42), MQDS: DUMP, f"{KFD}/proc/7/vram_42": "4096\n"})
    for queue, size in ((0, 1 << 20), (1, 4096)):
        write(tmp_path / KFD / f"proc/7/queues/{queue}", {"gpuid": 42, "type": 0, "size": size})
    process, = read_snapshot(gputop, tmp_path)["processes"]
    assert process["vram_bytes"] == 4096
    assert [(queue["id"], queue["ring_base"], queue["mqd"]["layout"])
            for queue in process["queues"]] == [(0, "0x2000", "v9"), (1, "0x1000", "v9")]


@pytest.mark.parametrize("saved", [
    "\ufeff" + DUMP.replace("\n", "\r\n"), "# cat mqds\n\n" + DUMP.replace("\n", " \n\n"),
    DUMP.upper(), DUMP.replace(" ", "\t").rstrip(), DUMP.replace("\n", "\r"),
    DUMP.replace(" ", "\xa0")], ids=["windows", "title", "upper", "tabs", "cr", "web"])
def test_a_dump_reads_the_same_however_it_was_saved(gputop, tmp_path, saved):
    write(tmp_path, {f"clean/{MQDS}": DUMP, f"saved/{MQDS}": saved})
    clean, other = (read_snapshot(gputop, tmp_path / name) for name in ("clean", "saved"))
    assert other["processes"] == clean["processes"] and len(clean["processes"][0]["queues"]) == 2
    assert other["sources"]["mqds"]["reason"] is None


@pytest.mark.parametrize("text, processes, reason", [
    (DUMP[:-100], 1, "cut off"), (DUMP.encode("utf-16"), 0, "UTF-16"),
    (DUMP + "x" * 70000, 1, "limit of 64 KiB"),
    (DUMP + "  SDMA queue on device 2a\n" * 1024, 1, "limit of 1024 queues"),
    ("".join(f"Process {pid} PASID 1:\n" for pid in range(1, 5000)), 4096, "limit of 4096"),
], ids=["cut", "utf-16", "line", "queues", "processes"])
def test_a_bad_dump_is_read_in_part_with_a_reason(gputop, tmp_path, text, processes, reason):
    write(tmp_path, {MQDS: text})
    snapshot = read_snapshot(gputop, tmp_path)
    assert len(snapshot["processes"]) == processes
    assert reason in snapshot["sources"]["mqds"]["reason"]


def test_a_new_gpu_needs_no_restart(gputop, tmp_path):
    write(tmp_path, node_files(1, 42))
    running = gputop.start("--root", tmp_path, "snapshot", "--json", "-n", 100000, "-d", 0.1)
    running.wait_for('"gpu_id":42')
    write(tmp_path, {**node_files(2, 43), f"{KFD}/topology/generation_id": 2})
    running.wait_for('"gpu_id":43')


def test_a_tree_with_nothing_in_it_points_to_the_demo(gputop, tmp_path):
    assert "--demo" in gputop("--root", tmp_path, "snapshot", status=1).stderr
