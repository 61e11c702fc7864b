"""Tests the gate's socket and protocol, on the simulated node."""
import os
import signal
import socket
import stat
import threading

import pytest

from .gating import Daemon


@pytest.fixture
def daemon(gputop, host):
    daemon = Daemon(gputop, host)
    yield daemon
    assert daemon.process.stop() == 0


def held(snapshot):
    return {process["pid"] for process in snapshot["processes"] if process["state"] == "held"}


def test_a_request_holds_offline_work_until_it_ends(daemon):
    client = daemon.connect().send("begin a\n")
    daemon.wait(lambda snapshot: 43310 in held(snapshot), "a hold")
    assert client.send("begin b wait\n").reply() == "ok\n"
    client.send("first a\r\n\ntok").send("en a\nend a\nend b\n")
    daemon.wait_counts(request=2, ttft=1, tpot=1)
    daemon.wait(lambda snapshot: not held(snapshot), "the resume")

    client.send("begin c\n")
    daemon.wait(held, "a hold")
    client.close()
    daemon.wait(lambda snapshot: not held(snapshot), "the resume")
    daemon.wait_status("0 clients, 0 in flight")
    assert daemon.counts()["request"] == 2


def test_every_wait_is_answered_even_after_the_client_has_finished(gputop, host):
    daemon = Daemon(gputop, host, "--governor", "off")
    client = daemon.connect().send("".join(f"begin {n} wait\n" for n in range(1000)))
    client.socket.shutdown(socket.SHUT_WR)
    assert list(iter(client.reply, "")) == ["no the governor is off\n"] * 1000
    daemon.wait_status("0 clients, 0 in flight")


def test_malformed_lines_are_counted_and_logged_once(daemon):
    client = daemon.connect().send(b"GET / \x1b[2J\n\xff\x00\nbegin\nend nobody\nbegin 1\n")
    daemon.wait_status("1 client, 1 in flight, 3 lines not understood, 1 line ignored")
    daemon.process.wait_for("'GET / ?[2J' is not understood")
    assert daemon.process.stderr.count("is not understood") == 1
    client.close()


def test_a_client_that_floods_or_never_reads_holds_up_nobody(daemon):
    never_reads, flooder, done = daemon.connect(), daemon.connect(), threading.Event()
    with pytest.raises(ConnectionError):
        for _ in range(10000):
            never_reads.send("begin 1 wait\n" * 1000)
    daemon.process.wait_for("too many answers are outstanding")

    def flood():
        while not done.is_set():
            flooder.send("end unknown\n" * 1000)

    thread = threading.Thread(target=flood)
    thread.start()
    try:
        daemon.wait_status(".* lines ignored.*")
        daemon.connect().send("begin 1\nend 1\n")
        daemon.wait_counts(request=1)
    finally:
        done.set()
        thread.join()


def test_an_offline_process_is_refused(gputop, host):
    daemon = Daemon(gputop, host, "--offline", f"user:{os.getuid()}")
    assert daemon.connect().reply().startswith(f"no offline processes (user:{os.getuid()})")
    daemon.wait_status("0 clients, 0 in flight, 1 connection refused")

    daemon = Daemon(gputop, host, "--offline", f"user:{os.getuid()}", "--online",
                    f"pid:{os.getpid()}")
    client = daemon.connect().send("begin 1\n")
    daemon.wait_status("1 client, 1 in flight")
    client.close()


def test_the_socket_and_its_folder(gputop, host):
    group = 4321 if os.geteuid() == 0 else os.getgid()
    first = Daemon(gputop, host, "--gate-group", group,
                   wrapper=["sh", "-c", 'umask 077; exec "$@"', "sh"])
    folder, file = os.stat(os.path.dirname(first.path)), os.stat(first.path)
    assert (stat.S_IMODE(folder.st_mode), stat.S_IMODE(file.st_mode)) == (0o755, 0o660)
    assert file.st_gid == group

    second = Daemon(gputop, host, path=first.path)
    second.wait_status("another program listens on .*")
    client = first.connect().send("begin 1\n")
    first.wait_status("1 client, 1 in flight")
    client.close()
    first.process.stop(signal.SIGKILL)
    second.wait_status("0 clients, 0 in flight")

    os.unlink(first.path)
    second.process.wait_until(lambda: host.exists(first.path), "a new socket")
    assert second.process.stop() == 0
    assert os.listdir(os.path.dirname(first.path)) == []
    assert os.stat(os.path.dirname(first.path)).st_ino == folder.st_ino


def test_bad_settings_name_the_fix_and_destroy_nothing(gputop, host):
    path = f"{host.new_folder()}/precious"
    host.write(path, "data")

    def refusal(*options, status):
        return gputop("serve", "--demo", "--gate-socket", *options, status=status).stderr

    assert "is not a socket" in refusal(path, status=1)
    assert "Not a directory" in refusal(f"{path}/gate.sock", status=1)
    assert "at most 107 bytes" in refusal(path * 9, status=2)
    assert "no group 'no-such'" in refusal(f"{path}.sock", "--gate-group", "no-such", status=2)
    assert host.read(path) == "data"


def test_only_a_console_or_serve_listens_and_the_demo_only_when_asked(gputop, host):
    path = f"{host.new_folder()}/gate.sock"
    assert "gate" not in gputop("snapshot", "--demo", "--json", "--gate-socket",
                                path).json()["sources"]
    recording = f"{host.new_folder()}/recording"
    serve = gputop.start("serve", "--demo", "--gate-group", os.getgid(), "--record", recording)
    serve.wait_for("ready")
    assert serve.stop() == 0 and "the gate listens" not in serve.stderr

    console = gputop.terminal("--demo", "--gate-socket", path, size=(160, 50))
    console.wait_for("SIMULATED")
    assert stat.S_ISSOCK(os.stat(path).st_mode)
    console.press("q")
    assert console.wait_exit() == 0 and not host.exists(path)


def test_a_bad_match_in_the_file_names_its_line(gputop, host):
    path = f"{host.new_folder()}/conf"
    host.write(path, "window = 5s\noffline = train.py\n")
    said = gputop("snapshot", "--demo", "--config", path, status=2).stderr
    assert f"{path}:2: offline: 'train.py': not a MATCH" in said
