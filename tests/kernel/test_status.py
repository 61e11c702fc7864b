"""Checks `status`, and what other users than root see of `serve`, on the real driver."""
import re
import signal

from .test_serve import Node

MEMBER, STRANGER = 1005, 1006
SOCKET = "/run/gputop-qos-status/status.sock"


def status(guest, code, **options):
    return guest.gputop("status", "--json", status=code, **options).json()


def test_status_follows_the_node_from_unprotected_to_crashed(guest):
    node = Node(guest)
    node.wait_measured()
    job = node.offline
    guest.gputop("suspend", job.pid, env={"SUDO_USER": "alice"})
    node.serve.wait_until(lambda: any(hold["kind"] == "script" for hold in
                                      status(guest, None)["holds"]), "the hold")
    said = guest.gputop("status").stdout
    assert re.match(r"OK: \S+, 1 service, 1 job held\nservice .*SLO p99<9s met", said)
    assert re.search(rf"^held +{job.pid} train: by .*alice.* left$", said, re.M)
    assert "--status-group" in status(guest, 3, user=MEMBER)["unknown"]

    guest.gputop("resume", job.pid)
    node.run_governor("off")
    node.serve.wait_until(lambda: status(guest, None)["alarms"], "an alarm")
    assert guest.gputop("status", status=1).stdout.splitlines()[0].endswith(
        f"shares a GPU with offline job {job.pid}, and no governor is on; "
        "run `gputop-qos governor on`")
    node.serve.stop(signal.SIGKILL)
    assert "serve has crashed" in status(guest, 1)["alarms"][0]


def test_a_member_sees_what_serve_sees_and_others_see_unknown(guest):
    node = Node(guest, "--status-group", MEMBER)
    job = node.offline

    def is_up_to_date():
        """A member gets serve's last snapshot, which may be from before the first toggle."""
        shown = status(guest, None, user=MEMBER)
        return shown["services"] and shown["governor"]["toggles"]

    node.serve.wait_until(is_up_to_date, "the service and its toggles")
    seen = guest.gputop("snapshot", "--json", user=MEMBER).json()
    assert seen["governor"]["pid"] == node.serve.pid
    assert {process["pid"]: process["role"] for process in seen["processes"]} == {
        job.pid: "offline", node.online.pid: "online"}
    assert seen["sources"]["rls"]["state"] == "ok"
    assert status(guest, 0, user=MEMBER)["governor"]["toggles"] > 0
    for action in ["suspend", job.pid], ["resume", "--all"], ["governor", "off"]:
        assert "sudo" in guest.gputop(*action, user=MEMBER, status=3).stderr

    console = guest.terminal("setpriv", "--reuid", STRANGER, "--regid", STRANGER, "--groups",
                             MEMBER, "gputop-qos", size=(160, 48))
    console.wait_for("governor auto")
    console.wait_for("gpu-job --")
    console.press("g")
    console.wait_for("sudo")
    assert node.status()["state"] != "off"
    guest.gputop("suspend", job.pid)
    console.wait_for("by root")
    check_others_see_unknown_and_never_off(guest, job)
    node.serve.stop()
    console.wait_for("governor ?")


def check_others_see_unknown_and_never_off(guest, held):
    for user in STRANGER, 1001:
        seen = guest.gputop("snapshot", "--json", user=user).json()
        assert (seen["governor"], seen["sources"]["governor"]["state"]) == (None, "unavailable")
        assert seen["processes"][0]["state"] == "unknown"
    said = guest.gputop("status", user=STRANGER, status=3).stdout
    assert re.match(r"UNKNOWN: .*\nservice +\?\nheld +\?\ngovernor +\? .*--status-group\n$", said)
    console = guest.terminal("setpriv", "--reuid", STRANGER, "--regid", STRANGER, "--clear-groups",
                             "gputop-qos", size=(80, 24))
    console.wait_for("governor ?")
    console.wait_for(re.compile(rf"{held.pid} .*\?"))
    console.press("q")


def test_a_member_who_never_reads_does_not_hold_up_serve(guest):
    node = Node(guest, "--status-group", MEMBER, "-d", "0.1")
    idle = guest.start("/usr/bin/python3", "-S", "-c", f"""if True:
        import signal, socket
        readers = [socket.socket(socket.AF_UNIX) for _ in range(20)]
        for reader in readers:
            reader.connect("{SOCKET}")
        print("connected", flush=True)
        signal.pause()""", user=MEMBER)
    idle.wait_for("connected")
    assert "too many readers" in status(guest, 1, user=MEMBER)["alarms"][0]
    node.wait_governed()
    first = status(guest, None)["time"]
    node.serve.wait_until(lambda: status(guest, None)["time"] > first, "a newer snapshot")
    assert node.serve.stop() == 0
    assert not guest.exists(SOCKET)
