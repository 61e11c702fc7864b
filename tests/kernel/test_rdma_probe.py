"""Checks `rdma-probe` on soft-RoCE: in loopback, between two probes, and against bad peers."""
import ipaddress
import signal
import struct

import pytest

from support import wait_until

ADDRESS, PORT = "192.0.2.1", 18515
TRIPS = 20
SHAPES = [(qps, size) for qps in (1, 16) for size in (8, 4096)]
PERCENTILES = ["min_us", "p50_us", "p90_us", "p99_us", "max_us"]


def start(guest, *arguments, **options):
    return guest.start("gputop-qos", "rdma-probe", "--json", *arguments, **options)


def listen(guest, *arguments):
    server = start(guest, "--listen", ADDRESS, *arguments)
    server.wait_for(f"listening on {ADDRESS}:{PORT}")
    return server


def passed(process):
    # On a loaded host, each round trip waits for the guest's CPUs to be scheduled.
    report = process.result(timeout=300).expect(0).json()
    assert report["failure"] is None
    return report


def failed(process, step, cause):
    result = process.result().expect(1)
    failure = result.json()["failure"]
    assert failure["step"] == step and cause in failure["cause"], result
    assert f"failed at step {step}: {failure['cause']}" in result.stderr
    return result.json()


def assert_measured(report, qps, size):
    assert (report["round_trips"], report["size_bytes"]) == (qps * TRIPS, size)
    assert [(qp["state"], qp["round_trips"]) for qp in report["qps"]] == [("RTS", TRIPS)] * qps
    assert len({qp["lqpn"] for qp in report["qps"]}) == qps
    for part in report, *report["qps"]:
        times = [part[key] for key in PERCENTILES]
        assert times[0] > 0 and times == sorted(times)
    assert report["max_us"] == max(qp["max_us"] for qp in report["qps"])
    assert report["min_us"] == min(qp["min_us"] for qp in report["qps"])


def packets_received(guest, device="rxe0"):
    counters, = guest.run("rdma", "-j", "statistic", "show", "link", f"{device}/1").json()
    return counters["rcvd_pkts"]


def offer(qps=1, size=64, trips=1000, version=1):
    """Returns the handshake message of a peer whose QPs do not exist."""
    gid = ipaddress.IPv6Address(f"::ffff:{ADDRESS}").packed
    return (struct.pack(">4sHBBIII", b"GQRP", version, 2, 3, qps, size, trips)
            + b"".join(struct.pack(">IIH16s", 0xf00000 + i, 7, 0, gid) for i in range(qps)))


def fake_client(guest, data, then):
    guest.write("/tmp/offer", data)
    return guest.start("bash", "-c",
                       f"exec 3<>/dev/tcp/{ADDRESS}/{PORT}; cat /tmp/offer >&3; {then}")


def fake_server(guest, data):
    """Starts a server that sends those bytes and then keeps the connection open."""
    guest.write("/tmp/offer", data)
    guest.start("/run/rig/busybox", "nc", "-l", "-p", PORT, "-e", "sh", "-c",
                "cat /tmp/offer; cat >/dev/null")
    wait_until(lambda: guest.run("ss", "-Hltn", f"sport = {PORT}").stdout, "nc to listen")


@pytest.mark.parametrize("qps, size", SHAPES)
def test_loopback_measures_every_qp(guest, qps, size):
    before = packets_received(guest)
    report = passed(start(guest, "--qps", qps, "--size", size, "--round-trips", TRIPS))
    assert_measured(report, qps, size)
    assert (report["mode"], report["gid"], report["gid_index"]) == (
        "loopback", f"::ffff:{ADDRESS}", 1)
    assert packets_received(guest) - before >= 2 * qps * (TRIPS + 10) * max(size // 1024, 1)


@pytest.mark.parametrize("qps, size", SHAPES)
def test_a_client_and_a_server_measure_every_qp(guest, qps, size):
    server = listen(guest, "--qps", qps)
    client = passed(
        start(guest, "--connect", ADDRESS, "--qps", qps, "--size", size, "--round-trips", TRIPS))
    assert_measured(client, qps, size)
    served = passed(server)
    assert (served["round_trips"], served["size_bytes"]) == (qps * TRIPS, size)
    assert served["p50_us"] is None
    assert ([(qp["lqpn"], qp["rqpn"]) for qp in client["qps"]]
            == [(qp["rqpn"], qp["lqpn"]) for qp in served["qps"]])


def test_the_table_needs_neither_root_nor_the_configuration(guest):
    guest.make_writable("/etc")
    guest.write("/etc/gputop-qos.conf", "listen = 127.0.0.1:9400\n")
    lines = guest.gputop("rdma-probe", "--round-trips", TRIPS, user="nobody").stdout.splitlines()
    assert lines[0] == f"Port  rxe0/1, Ethernet, GID ::ffff:{ADDRESS} (index 1)"
    assert "loopback" in lines[1] and lines[-1].startswith("Passed")
    assert [line.split()[2:4] for line in lines[4:8]] == [["RTS", str(TRIPS)]] * 4


@pytest.mark.parametrize("arguments, cause", [
    (["--device", "mlx5_9"], "there is no RDMA device mlx5_9"),
    (["--device", "rxe0:2"], "rxe0 has no port 2"),
    (["--gid-index", 77], "no GID at index 77"),
])
def test_a_wrong_port_is_named(guest, arguments, cause):
    failed(start(guest, *arguments), "resources", cause)


def test_a_low_limit_on_locked_memory_is_named(guest):
    probe = guest.start("sh", "-c", "ulimit -l 0; exec gputop-qos rdma-probe --json", user="nobody")
    failed(probe, "resources", "ulimit -l")


def test_a_refused_connection_and_a_busy_port_are_reported(guest):
    failed(start(guest, "--connect", ADDRESS), "exchange", "Connection refused")
    listen(guest)
    failed(start(guest, "--listen", ADDRESS), "exchange", "Address already in use")


@pytest.mark.parametrize("arguments, cause", [
    (["--qps", 2], "the same --qps"), (["--gid-index", 0], "GIDs of one family")])
def test_both_sides_explain_a_mismatch(guest, arguments, cause):
    server = listen(guest)
    failed(start(guest, "--connect", ADDRESS, *arguments), "exchange", cause)
    failed(server, "exchange", cause)


@pytest.mark.parametrize("data, then, step, cause", [
    (b"GET /\n", "cat <&3", "exchange", "not rdma-probe"),
    (offer(version=2), "cat <&3", "exchange", "version 2"),
    (offer(size=4097), "cat <&3", "exchange", "message size is 4097"),
    (offer()[:30], "true", "exchange", "closed the connection early"),
    (b"", "cat <&3", "exchange", "within 5 s"),
    (offer()[:20], "while sleep 1; do printf x >&3; done", "exchange", "within 5 s"),
    (offer() + b"\1", "cat <&3", "rts", "reports a failure"),
    (offer() + b"\0", "cat <&3", "measure", "no message came within 5 s"),
], ids=["foreign", "newer", "oversized", "cut", "silent", "dripping", "unready", "idle"])
def test_a_bad_client_is_refused(guest, data, then, step, cause):
    server = listen(guest, "--qps", 1)
    fake_client(guest, data, then)
    failed(server, step, cause)


@pytest.mark.parametrize("data, cause", [
    (b"SSH-2.0\r\n", "not rdma-probe"), (offer(size=8), "did not adopt")], ids=["foreign", "size"])
def test_a_bad_server_is_refused(guest, data, cause):
    fake_server(guest, data)
    failed(start(guest, "--connect", ADDRESS, "--qps", 1), "exchange", cause)


def test_a_dead_path_names_the_qp_and_the_status(guest):
    fake_server(guest, offer() + b"\0")
    report = failed(start(guest, "--connect", ADDRESS, "--qps", 1), "measure", "status 12")
    qp, = report["qps"]
    assert (qp["state"], qp["round_trips"], qp["p50_us"]) == ("ERR", 0, None)
    assert (report["failure"]["lqpn"], report["failure"]["completion_status"]) == (qp["lqpn"], 12)


def test_a_signal_ends_the_wait_for_a_client(guest):
    server = listen(guest)
    server.signal(signal.SIGINT)
    report = failed(server, "exchange", "stopped by a signal")
    assert [qp["state"] for qp in report["qps"]] == ["INIT"] * 4


def test_a_signal_ends_both_sides_and_keeps_what_was_measured(guest):
    resources, before = guest.run("rdma", "resource").stdout, packets_received(guest)
    server = listen(guest, "--qps", 1)
    client = start(guest, "--connect", ADDRESS, "--qps", 1, "--round-trips", 1000000)
    client.wait_until(lambda: packets_received(guest) > before + 200, "round trips")
    client.signal(signal.SIGTERM)
    assert failed(client, "measure", "stopped by a signal")["p50_us"] > 0
    failed(server, "measure", "peer")
    assert guest.run("rdma", "resource").stdout == resources


def test_two_devices_with_unequal_mtus_use_the_smaller(guest):
    guest.discard()
    guest.sh("""
        ip link add near mtu 9000 type veth peer name far mtu 1500
        ip address add 198.51.100.1/24 dev near
        ip address add 198.51.100.2/24 dev far
        for side in near far; do
            echo 1 > /proc/sys/net/ipv4/conf/$side/accept_local
            ip link set $side up
        done
        rdma link add rxe_near type rxe netdev near
        rdma link add rxe_far type rxe netdev far""")
    server = listen(guest, "--device", "rxe_far")
    report = passed(start(guest, "--connect", ADDRESS, "--device", "rxe_near:1", "--size", 4096,
                          "--round-trips", TRIPS))
    assert_measured(report, 4, 4096)
    assert report["mtu_bytes"] == passed(server)["mtu_bytes"] == 1024
    assert packets_received(guest, "rxe_far") >= 4 * 4 * TRIPS
    guest.run("ip", "link", "set", "near", "down")
    failed(start(guest, "--device", "rxe_near"), "resources", "not active")
