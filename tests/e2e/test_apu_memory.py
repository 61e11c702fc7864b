"""Checks which memory a GPU shows as used, on captured trees of APUs and of discrete cards."""
import pytest

from .test_kfd_captures import read_snapshot, write

MIB, GIB = 1 << 20, 1 << 30
KFD = "sys/class/kfd/kfd"
CARD = "sys/bus/pci/devices/0000:c1:00.0"
PROCESS_BYTES = 10 * GIB


def write_card(root, pool, vram, gtt, partitions=1):
    """Writes a card with one process. `vram` and `gtt` are (total, used), or () for no files."""
    for index in range(partitions):
        node = f"{KFD}/topology/nodes/{index + 1}"
        write(root, {
            f"{node}/gpu_id": f"{500 + index}\n",
            f"{node}/properties": f"simd_count 80\ndomain 0\nlocation_id {0xc100 + index}\n",
            f"{node}/mem_banks/0/properties": f"heap_type 1\nsize_in_bytes {pool}\n"})
    write(root, {f"{KFD}/proc/900/vram_500": f"{PROCESS_BYTES}\n"})
    for kind, values in (("vram", vram), ("gtt", gtt)):
        write(root, {f"{CARD}/mem_info_{kind}_{name}": f"{value}\n"
                     for name, value in zip(("total", "used"), values)})


@pytest.mark.parametrize("pool, vram, gtt, used", [
    pytest.param(124 * GIB, (512 * MIB, MIB), (124 * GIB, 11 * GIB), 11 * GIB, id="Ryzen AI"),
    pytest.param(16 * GIB, (96 * GIB, MIB), (16 * GIB, 11 * GIB), 11 * GIB,
                 id="GTT in use beside a larger carve-out"),
    pytest.param(96 * GIB, (96 * GIB, 12 * GIB), (16 * GIB, MIB), 12 * GIB, id="carve-out in use"),
    pytest.param(94 * GIB, (0, 0), (376 * GIB, 11 * GIB), 11 * GIB, id="MI300A"),
    pytest.param(94 * GIB, (0, 0), (), PROCESS_BYTES, id="APU captured without GTT"),
    pytest.param(124 * GIB, (512 * MIB, MIB), (124 * GIB, "n/a"), PROCESS_BYTES, id="bad GTT"),
    pytest.param(192 * GIB, (192 * GIB, 12 * GIB), (999 * GIB, MIB), 12 * GIB, id="discrete"),
    pytest.param(16 * GIB, (16 * GIB, 12 * GIB), (16 * GIB, MIB), 12 * GIB,
                 id="discrete with as much GTT"),
    pytest.param(63 * GIB, (64 * GIB, 12 * GIB), (256 * GIB, MIB), 12 * GIB,
                 id="discrete with reserved memory"),
])
def test_used_memory_is_of_the_pool_that_jobs_use(gputop, tmp_path, pool, vram, gtt, used):
    write_card(tmp_path, pool, vram, gtt)
    gpu, = read_snapshot(gputop, tmp_path)["gpus"]
    assert (gpu["vram_total_bytes"], gpu["vram_used_bytes"]) == (pool, used)
    card = gpu["card_vram_total_bytes"], gpu["card_vram_used_bytes"]
    assert card == (vram if vram[0] else (None, None))


def test_an_apus_partition_counts_only_its_own_processes(gputop, tmp_path):
    write_card(tmp_path, 31 * GIB, (0, 0), (376 * GIB, 11 * GIB), partitions=3)
    gpus = read_snapshot(gputop, tmp_path)["gpus"]
    assert [gpu["vram_used_bytes"] for gpu in gpus] == [PROCESS_BYTES, None, None]
    assert [gpu["card_vram_used_bytes"] for gpu in gpus] == [None] * 3
