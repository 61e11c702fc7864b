"""Checks the RDMA ports and queue pairs (QPs) shown on soft-RoCE against rdma(8) and sysfs."""
import json
import re

import pytest

from support import wait_until

STATES = ["RESET", "INIT", "RTR", "RTS", "ERR"]


class QpMaker:
    """A running programs/qp-maker, which makes QPs on command."""

    def __init__(self, guest):
        self.process = guest.start("qp-maker", stdin="pipe")
        self.pid = self.process.pid

    def do(self, command):
        """Returns the number of the QP. Each command can be given once."""
        self.process.send(f"{command}\n")
        return int(self.process.wait_for(re.compile(rf"^{command}: (\d+)\n", re.M))[1])


class SnapshotStream:
    """A running `snapshot --json`, whose snapshots the test reads in order."""

    def __init__(self, guest):
        self.process = guest.start("gputop-qos", "snapshot", "--json", "-n", 9999, "-d", 0.3)
        self.lines_read = 0

    def until(self, condition, what):
        def found():
            for line in self.process.stdout.split("\n")[self.lines_read:-1]:
                self.lines_read += 1
                if condition(json.loads(line)):
                    return json.loads(line)
            return None

        return self.process.wait_until(found, what)

    def event(self, kind):
        def chosen(snapshot):
            return [event for event in snapshot["events"] if event["kind"] == kind]

        return chosen(self.until(chosen, f"a {kind} event"))[0]


@pytest.fixture
def maker(guest):
    return QpMaker(guest)


def snapshot(guest, **options):
    result = guest.gputop("snapshot", "--json", **options)
    assert result.stderr == ""
    return result.json()


def start_perftest(guest, program, *arguments):
    """Returns the server and the client."""
    command = [program, "-d", "rxe0", "-x", 1, "-F", *arguments]
    server = guest.start(*command)
    server.wait_until(lambda: guest.run("ss", "-Hltn", "sport = 18515").stdout, "it to listen")
    return server, guest.start(*command, "192.0.2.1")


def qps_of(shot):
    return {qp["lqpn"]: qp for qp in shot["rdma"]["qps"]}


def test_qps_agree_with_the_rdma_tool(guest, maker):
    made = {kind: maker.do(kind) for kind in [*STATES, "thread", "exited", "orphan"]}

    def listed():
        return {qp["lqpn"]: qp for qp in guest.run("rdma", "-j", "res", "show", "qp").json()}

    wait_until(lambda: "pid" not in listed()[made["orphan"]], "the thread to be gone")
    theirs = listed()
    assert theirs[made["thread"]]["pid"] != maker.pid and "pid" not in theirs[made["exited"]]
    for user in "root", "nobody":
        shot = snapshot(guest, user=user)
        ours = qps_of(shot)
        assert len(shot["rdma"]["qps"]) == len(theirs) == len(made) + 1
        for lqpn, qp in theirs.items():
            assert ([ours[lqpn][key] for key in ("device", "port", "rqpn", "type", "state")]
                    == [qp.get(key) for key in ("ifname", "port", "rqpn", "type", "state")])
        assert [ours[made[state]]["state"] for state in STATES] == STATES
        assert {ours[lqpn]["pid"] for lqpn in made.values()} == {maker.pid}
        assert (ours[1]["pid"], ours[1]["kernel_owner"]) == (None, "ib_core")
        assert shot["sources"]["qps"]["state"] == "ok"
        assert not shot["rdma"]["qps_incomplete"]


def test_ten_thousand_qps_are_all_attributed(guest, maker):
    maker.do("many")
    assert sum(qp["pid"] == maker.pid for qp in qps_of(snapshot(guest)).values()) == 10000


@pytest.mark.parametrize("has_provider", [True, False])
def test_the_ports_attributes_are_shown(guest, has_provider):
    if not has_provider:
        # libibverbs then warns that it cannot load this one.
        guest.sh("mount -t tmpfs none /etc/libibverbs.d; "
                 "echo driver absent > /etc/libibverbs.d/absent.driver")
        assert "Warning" in guest.run("qp-maker", status=1).stderr
    port, = snapshot(guest)["rdma"]["ports"]
    expected = {
        "device": "rxe0", "port": 1, "state": "ACTIVE", "link_layer": "Ethernet",
        "rate_gbps": float(guest.read("/sys/class/infiniband/rxe0/ports/1/rate").split()[0]),
        "netdev": "dummy0", "gid": "::ffff:192.0.2.1", "gid_index": 1,
        "mtu_bytes": 1024 if has_provider else None,
    }
    assert {key: port[key] for key in expected} == expected


def test_without_the_verbs_helper_the_port_is_read_from_sysfs(guest):
    guest.sh('cp "$(command -v gputop-qos)" /tmp/')
    port, = guest.run("/tmp/gputop-qos", "snapshot", "--json").json()["rdma"]["ports"]
    assert (port["gid"], port["mtu_bytes"]) == ("::ffff:192.0.2.1", None)
    probe = guest.run("/tmp/gputop-qos", "rdma-probe", status=1)
    assert "gputop-qos-verbs is neither" in probe.stderr
    doctor = guest.run("/tmp/gputop-qos", "doctor", status=None)
    assert "gputop-qos-verbs is neither" in doctor.stdout


def test_a_qps_traffic_error_and_removal_are_shown(guest, maker):
    lqpn = maker.do("RTS")
    stream = SnapshotStream(guest)
    stream.until(lambda shot: qps_of(shot)[lqpn]["moved"] is False, "an idle QP")
    maker.do("send")
    stream.until(lambda shot: qps_of(shot)[lqpn]["moved"], "the QP to move")
    maker.do("unready")
    event = stream.event("qp-error")
    assert event["pid"] == maker.pid and f"QP {lqpn} on rxe0" in event["text"]
    maker.process.stop()
    last = stream.until(lambda shot: lqpn not in qps_of(shot), "the QP to go")
    assert {"state": "ERR", "count": 0, "peak": 1} in last["rdma"]["tallies"]


def test_counters_show_traffic_and_exhausted_retries(guest, maker):
    def counters(shot):
        return {counter["name"]: counter for counter in shot["rdma"]["ports"][0]["counters"]}

    maker.do("RTS")
    # With sysfs's counters hidden, they can only come from netlink.
    guest.sh("mount -t tmpfs none /sys/class/infiniband/rxe0/ports/1/hw_counters")
    stream = SnapshotStream(guest)
    stream.until(lambda shot: shot["rdma"]["ports"][0]["tx_packets_per_s"] == 0, "an idle port")
    maker.do("send")
    stream.until(lambda shot: shot["rdma"]["ports"][0]["tx_packets_per_s"], "traffic")
    maker.do("unready")
    alarmed = stream.until(
        lambda shot: counters(shot)["retry_rnr_exceeded_err"]["severity"] == "alarm", "an alarm")
    assert counters(alarmed)["rcvd_rnr_err"]["severity"] == "warning"
    theirs, = guest.run("rdma", "-j", "statistic", "show", "link", "rxe0/1").json()
    del theirs["ifname"], theirs["port"]
    assert {name: each["value"] for name, each in counters(snapshot(guest)).items()} == theirs


def test_the_traffic_of_ib_write_bw_agrees_with_the_rdma_tool(guest):
    def sent():
        return guest.run("rdma", "-j", "statistic", "show", "link", "rxe0/1").json()[0]["sent_pkts"]

    def is_moving(shot):
        return sum(bool(qp["moved"]) for qp in shot["rdma"]["qps"]) == 4

    server, client = start_perftest(guest, "ib_write_bw", "-q", 2, "-s", 4096, "-t", 4, "-D", 600)
    before = sent()
    shot = SnapshotStream(guest).until(is_moving, "four QPs to move")
    theirs = guest.run("rdma", "-j", "res", "show", "qp").json()
    keys = "lqpn", "rqpn", "type", "state", "pid"
    assert ({tuple(qp[key] for key in keys) for qp in shot["rdma"]["qps"]}
            == {tuple(qp.get(key) for key in keys) for qp in theirs})
    assert shot["rdma"]["owners"] == [{"pid": pid, "name": "ib_write_bw"}
                                      for pid in sorted([server.pid, client.pid])]
    port, = shot["rdma"]["ports"]
    counter, = (each for each in port["counters"] if each["name"] == "sent_pkts")
    assert before < counter["value"] <= sent()
    assert port["tx_packets_per_s"] == counter["per_s"] > 0 and port["rx_packets_per_s"] > 0


def test_the_view_shows_what_the_rdma_tool_does(guest, maker):
    made = {state: maker.do(state) for state in STATES}
    console = guest.terminal("gputop-qos", size=(120, 30))
    console.wait_for("rxe0 ACTIVE")
    console.press("c")
    console.wait_for("::ffff:192.0.2.1")
    console.wait_for(re.compile(r"MTU\s+1024"))
    assert "libibverbs" not in guest.read(f"/proc/{console.pid}/maps")
    console.press("Escape")
    console.wait_for_absence("COUNTER")
    console.go_to_view("RDMA")
    console.wait_for(re.compile(rf"{maker.pid} .* 1 ERR.* qp-maker"))
    console.press("Home", "Right")
    for state, lqpn in made.items():
        console.wait_for(re.compile(rf" {lqpn} +\d+ +RC +{state} "))


def test_a_device_removed_and_created_again_is_followed(guest):
    guest.discard()
    stream = SnapshotStream(guest)
    stream.until(lambda shot: shot["rdma"]["ports"], "the port")
    guest.run("rdma", "link", "delete", "rxe0")
    assert "rxe0/1" in stream.event("port-down")["text"]
    gone = stream.until(lambda shot: shot["sources"]["rdma"]["state"] == "unavailable", "no RDMA")
    assert "no RDMA device" in gone["sources"]["rdma"]["reason"]
    assert gone["rdma"]["ports"] == gone["rdma"]["qps"] == []
    guest.run("rdma", "link", "add", "rxe0", "type", "rxe", "netdev", "dummy0")
    stream.event("port-up")
    maker = QpMaker(guest)
    lqpn = maker.do("RTS")
    back = stream.until(lambda shot: lqpn in qps_of(shot), "the new device's QP")
    assert qps_of(back)[lqpn]["pid"] == maker.pid and len(back["rdma"]["qps"]) == 2
    assert back["rdma"]["ports"][0]["gid"] == "::ffff:192.0.2.1"
