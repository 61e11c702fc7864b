"""Checks that sensors and RDMA ports are read from another project's sample of sysfs."""
import json

SAMPLE = "topology/drm-infiniband.tar.gz"


def test_the_card_and_the_ports_are_read(gputop, host, samples, tmp_path):
    expected = json.loads((samples / "expected.json").read_text())[SAMPLE]
    host.run("tar", "-xf", samples / SAMPLE, "-C", tmp_path)
    shot = gputop("--root", tmp_path, "snapshot", "--json").json()
    gpu, = shot["gpus"]
    assert expected["card0"] == {"gpu_busy_percent": gpu["busy_percent"],
                                 "mem_info_vram_total": gpu["vram_total_bytes"],
                                 "mem_info_vram_used": gpu["vram_used_bytes"]}
    ports = shot["rdma"]["ports"]
    assert [f"{port['device']}:{port['port']}" for port in ports] == expected["infiniband_ports"]
    assert [port["rate_gbps"] for port in ports] == [100, 40, 40, 25]
    assert {(port["state"], port["link_layer"]) for port in ports} == {("ACTIVE", "InfiniBand")}
