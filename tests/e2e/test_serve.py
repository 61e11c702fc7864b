"""Checks `serve` on the simulated node: start and shutdown, its log and its HTTP listener."""
import contextlib
import fcntl
import json
import os
import shutil
import signal
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support import DEADLINE, TOP, wait_until

from .serving import Daemon, fetch


def helpers_of(process):
    tasks = Path(f"/proc/{process.pid}/task")
    return [int(pid) for pid in (tasks / f"{process.pid}/children").read_text().split()]


def sockets_of(pid):
    return {os.readlink(link) for link in Path(f"/proc/{pid}/fd").iterdir()
            if "socket:" in os.readlink(link)}


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_ends_serve_cleanly(gputop, host, ending):
    daemon = Daemon(gputop)
    [helper] = helpers_of(daemon.process)
    assert daemon.process.stop(ending) == 0
    assert not host.is_alive(helper) and not daemon.process.stdout
    lines = daemon.process.stderr.splitlines()
    assert all(" SIMULATED " in line for line in lines)
    assert any("stopping:" in line for line in lines)


def test_the_demo_opens_no_socket_and_no_file_unasked(gputop):
    process = gputop.start("serve", "--demo")
    process.wait_for("governor auto")
    assert not helpers_of(process) and not sockets_of(process.pid)
    assert not [link for link in Path(f"/proc/{process.pid}/fd").iterdir()
                if os.readlink(link).startswith(("/run/", "/var/lib/"))]


def test_the_governor_is_on_by_default(gputop):
    on, off = Daemon(gputop), Daemon(gputop, "--governor", "off")
    on.wait_series("governor_held_seconds_total")
    assert on.wait_series("toggle_duration_seconds_count")['governor_state{state="off"}'] == 0
    series = off.wait_series('governor_state{state="off"}')
    assert series["toggle_duration_seconds_count"] == 0 and series["simulated"] == 1


def test_a_dry_run_holds_nothing(gputop):
    daemon = Daemon(gputop, "--dry-run")
    daemon.process.wait_for("would")
    series = daemon.wait_series("governor_dry_run")
    held = [value for name, value in series.items() if name.startswith("job_held{")]
    assert held and not any(held)


def test_only_the_page_is_served_and_only_for_reading(gputop):
    daemon = Daemon(gputop)
    status, headers, page = fetch(daemon.url + "?name=any")
    assert (status, headers["Content-Type"]) == (200, "text/plain; version=0.0.4; charset=utf-8")
    assert all(line.startswith(("gputop_qos_", "# ")) for line in page.splitlines())
    assert fetch(daemon.url, "HEAD")[::2] == (200, "")
    assert [fetch(daemon.url, method)[0] for method in ("POST", "PUT", "DELETE")] == [405] * 3
    assert fetch(daemon.url + "/more")[0] == 404


def test_malformed_and_idle_clients_do_not_stop_a_scrape(gputop):
    daemon = Daemon(gputop)
    address = ("127.0.0.1", urlsplit(daemon.url).port)
    with contextlib.ExitStack() as clients:
        for request in (b"", b"GET /met", b"\xff\x00\r\n\r\n", b"GET /" + b"a" * 60000) * 2:
            clients.enter_context(socket.create_connection(address)).sendall(request)
        assert fetch(daemon.url)[0] == 200


def test_the_page_is_served_over_ipv6(gputop):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("NOT CHECKED WITH IPV6: this machine has no ::1")
    daemon = Daemon(gputop, listen="[::1]:0")
    assert daemon.url.startswith("http://[::1]:") and fetch(daemon.url)[0] == 200


@pytest.mark.parametrize("address", ["9840", "localhost", "::1:9840", "[::1]", "[]:0", "[:0",
                                     "127.0.0.1:65536", "127.0.0.1:", "http://127.0.0.1:9840"])
def test_a_bad_address_is_explained(gputop, address):
    said = gputop("--demo", "serve", "--listen", address, status=2).stderr
    assert "is not ADDRESS:PORT; write 127.0.0.1:9840" in said


def test_a_busy_port_is_explained(gputop):
    said = gputop("--demo", "serve", "--listen", Daemon(gputop).address, status=1).stderr
    assert "Address already in use; stop what listens there" in said


def test_the_helper_has_no_privilege_is_replaced_and_ends_with_serve(gputop, host):
    daemon = Daemon(gputop)
    daemon.wait_series("simulated")
    [helper] = helpers_of(daemon.process)
    status = host.process_status(helper)
    assert "0" not in status["Uid"].split() and int(status["CapEff"], 16) == 0

    host.kill(helper)
    daemon.process.wait_for("ended on signal 9; starting it again")
    daemon.wait_series("simulated")
    [helper] = helpers_of(daemon.process)
    daemon.process.stop(signal.SIGKILL)
    host.wait_gone(helper)


def test_a_stale_page_is_not_served(gputop):
    daemon = Daemon(gputop)
    daemon.wait_series("simulated")
    daemon.process.signal(signal.SIGSTOP)
    wait_until(lambda: fetch(daemon.url)[0] == 503, "a 503")
    daemon.process.signal(signal.SIGCONT)
    daemon.wait_series("simulated")


def test_systemd_gets_ready_watchdog_and_stopping_notifications(gputop, host):
    path = f"{host.new_folder()}/notify"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(path)
        systemd.settimeout(DEADLINE)
        daemon = Daemon(gputop, env={"NOTIFY_SOCKET": path, "WATCHDOG_USEC": "2000000"})
        assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        daemon.process.signal(signal.SIGTERM)
        wait_until(lambda: systemd.recv(99) == b"STOPPING=1")
        assert daemon.process.wait() == 0


def recorded(path):
    text = path.read_text() if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def test_a_log_that_nobody_reads_stalls_nothing(gputop, host):
    folder = Path(host.new_folder())
    os.mkfifo(folder / "log")
    with open(folder / "log", "r+b", buffering=0) as log:
        log.write(b"x" * fcntl.fcntl(log, 1032))  # F_GETPIPE_SZ
        process = host.start("sh", "-c", 'exec "$@" 2>&1', "sh", gputop.path, "--demo", "serve",
                             "-d", "0.2", "--record", folder / "record", stdout=folder / "log")
        process.stdout_path = os.devnull
        wait_until(lambda: any(snapshot["governor"]["toggles"] > 3
                               for snapshot in recorded(folder / "record")), "toggles")
        assert process.stop() == 0


def test_a_failed_recording_does_not_stop_serve(gputop, host):
    path = Path(host.new_folder()) / "missing/record"
    daemon = Daemon(gputop, "--record", path)
    daemon.process.wait_for("recording-failed")
    daemon.wait_series('source_state{source="recording",state="stale"}')
    path.parent.mkdir()
    assert wait_until(lambda: recorded(path), "a recording")[0]["simulated"]


@pytest.mark.parametrize("arguments, status, message", [
    (["of"], 2, "give on, off or status"),
    (["off", "12x"], 2, "is not a pid"),
    (["off", "0"], 2, "is not a pid"),
    (["off"], 3, "only a live node's governor"),
])
def test_the_governor_command_refuses_bad_arguments(gputop, arguments, status, message):
    assert message in gputop("--demo", "governor", *arguments, status=status).stderr


def test_systemd_accepts_the_unit(gputop, host):
    if not shutil.which("systemd-analyze"):
        pytest.skip("THE UNIT IS NOT CHECKED: there is no systemd-analyze; run 'contrib/deps ci'")
    unit = f"{host.new_folder()}/gputop-qos.service"
    text = host.read(TOP / "contrib/systemd/gputop-qos.service")
    host.write(unit, text.replace("/usr/bin/gputop-qos", gputop.path))
    assert "gputop-qos.service" not in host.run("systemd-analyze", "verify", "--man=no",
                                                unit).stderr
