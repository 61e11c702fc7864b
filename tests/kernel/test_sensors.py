"""Checks the GPU sensors in a snapshot against the fake card's sysfs files."""
import pytest

from support import wait_until

CARDS = "/sys/bus/pci/devices"


def from_files(guest, pci):
    card = f"{CARDS}/{pci}"
    hwmon = f"{card}/hwmon/{guest.listdir(f'{card}/hwmon')[0]}"
    return {
        "card_vram_total_bytes": int(guest.read(f"{card}/mem_info_vram_total")),
        "card_vram_used_bytes": int(guest.read(f"{card}/mem_info_vram_used")),
        "busy_percent": int(guest.read(f"{card}/gpu_busy_percent")),
        "power_watts": int(guest.read(f"{hwmon}/power1_input")) / 1e6,
        "power_cap_watts": int(guest.read(f"{hwmon}/power1_cap")) / 1e6,
        "temperature_celsius": int(guest.read(f"{hwmon}/temp2_input")) / 1e3,
    }


def read_gpus(guest):
    return guest.gputop("snapshot", "--json").json()["gpus"]


def agreeing_gpus(guest):
    """Starts a job on GPU 0, and returns the GPUs once the load has settled and sysfs agrees."""
    guest.job("--gpus", 0, "--vram", 64).wait_running()
    gpus = []

    def agree():
        gpus[:] = read_gpus(guest)
        return gpus[0]["busy_percent"] and all(
            from_files(guest, gpu["pci"]).items() <= gpu.items() for gpu in gpus)

    wait_until(agree, lambda: f"sysfs to agree with {gpus}")
    return gpus


def test_sensors_agree_with_the_cards_files(guest):
    busy, idle = agreeing_gpus(guest)
    assert busy["power_watts"] > idle["power_watts"] and idle["busy_percent"] == 0
    assert busy["vram_used_bytes"] == busy["card_vram_used_bytes"] > 0


def test_libdrm_gives_what_sysfs_lacks_and_the_render_node_is_closed(guest):
    files = from_files(guest, read_gpus(guest)[0]["pci"])
    guest.sh(f"mount -t tmpfs none {CARDS}; mount -t tmpfs none /sys/class/drm")
    gpu = read_gpus(guest)[0]
    assert {**files, "power_cap_watts": None, "temperature_celsius": None}.items() <= gpu.items()
    watcher = guest.start("gputop-qos", "snapshot", "--json", "-n", 2, "-d", 60)
    watcher.wait_for("\n")
    assert "renderD" not in guest.run("ls", "-l", f"/proc/{watcher.pid}/fd").stdout


@pytest.mark.guest(cpx=True)
def test_a_partition_keeps_its_own_vram(guest):
    gpus = agreeing_gpus(guest)
    assert len(gpus) == 8
    assert all(gpu["vram_total_bytes"] * 4 == gpu["card_vram_total_bytes"] for gpu in gpus)
    assert gpus[1]["card_vram_used_bytes"] > 0 and not gpus[1]["vram_used_bytes"]
