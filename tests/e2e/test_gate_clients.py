"""Checks the gate's two clients, the C header and the Python module, against the real gate."""
import asyncio
import importlib
import re
import signal
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from support.manual import display_with
from support.paths import TOP
from support.waiting import DEADLINE

from .gating import Daemon

PROGRAMS = TOP / "tests/e2e/programs"
STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror", "-pthread",
          f"-I{TOP}/include"]


def environment(path):
    return {"GPUTOP_QOS_GATE": path, "PYTHONPATH": f"{TOP}/contrib/python:{PROGRAMS}",
            "PYTHONDONTWRITEBYTECODE": "1"}


@pytest.fixture(scope="module", params=["c", "python"])
def command(request, tmp_path_factory):
    if request.param == "python":
        return [sys.executable, PROGRAMS / "gate_client.py"]
    program = tmp_path_factory.mktemp("gate") / "gate_client"
    subprocess.run(["cc", "-std=c99", "-O2", *STRICT, "-o", program, PROGRAMS / "gate_client.c"],
                   check=True)
    return [program]


class Service:
    """A running programs/gate_client, in C or Python. do() sends a command and waits for it."""

    def __init__(self, host, command, path):
        self.process = host.start(*command, env=environment(path), stdin="pipe")
        self._sent = 0

    def do(self, verb, count=0):
        __tracebackhide__ = True
        self._sent += 1
        self.process.send(f"{verb} {count}\n")
        self.process.wait_until(lambda: self.process.stdout.count("done") == self._sent, verb)
        return self

    def finish(self):
        self.process.close_stdin()
        assert self.process.result().expect(0).stderr == ""


def freeze(daemon):
    """Waits for every thread to stop, since the gate is read until one takes the signal."""
    process = daemon.process
    process.signal(signal.SIGSTOP)
    process.wait_until(
        lambda: all(process.machine.process_status(task.name).get("State", "T").startswith("T")
                    for task in Path(f"/proc/{process.pid}/task").iterdir()), "its threads to stop")


def test_the_header_compiles_as_cpp(host):
    host.run("c++", "-std=c++11", "-xc++", *STRICT, "-fsyntax-only", PROGRAMS / "gate_client.c")


def test_the_manuals_examples_each_report_a_request(gputop, host, tmp_path):
    daemon = Daemon(gputop, host)

    def run_until_counted(count, *command):
        """The example waits on its input, because the gate drops a client that has exited."""
        process = host.start(*command, env=environment(daemon.path), stdin="pipe")
        daemon.wait_counts(request=count, ttft=count, tpot=count)
        process.close_stdin()
        process.result().expect(0)

    script = ("import gputop_qos_gate\ngenerate, send = lambda: 'ab', print\n"
              + display_with("gputop-qos-gate.7", "gate.request()"))
    run_until_counted(1, sys.executable, "-c", script + "\nopen(0).read()")

    top, body = display_with("gputop-qos-gate.7", "#include").split("gate;\n", 1)
    (tmp_path / "example.c").write_text(
        f"{top}gate;\n#include <stdio.h>\nint main(void) {{{body}\ngetchar();}}\n")
    host.run("cc", *STRICT, "-o", tmp_path / "example", tmp_path / "example.c")
    run_until_counted(2, tmp_path / "example")


def test_the_manuals_demo_accepts_a_client(gputop, host, terminal, command):
    folder = host.new_folder()
    _, *options = display_with("gputop-qos-gate.7", "--demo").splitlines()[0].split()
    console = terminal("env", "-C", folder, gputop.path, *options, size=(160, 50))
    console.wait_for("SIMULATED")
    Service(host, command, f"{folder}/gate.sock").do("begin")
    console.wait_for("HELD")


def test_a_client_survives_an_absent_a_stopped_and_a_restarted_gate(gputop, host, command):
    path = f"{host.new_folder()}/gate.sock"
    service = Service(host, command, path).do("stream", 3).do("begin")
    daemon = Daemon(gputop, host, path=path)
    service.do("stream", 2).do("end").do("begin").do("renew")
    daemon.wait_counts(request=2, ttft=2, tpot=2)
    daemon.wait_status("1 client, 1 in flight")

    daemon.process.stop(signal.SIGKILL)
    daemon = Daemon(gputop, host, path=path)
    service.do("stream", 1).do("end")
    daemon.wait_counts(request=1, ttft=1, tpot=1)
    daemon.wait_status("1 client, 0 in flight")

    # The buffers fill with a request in flight, whose end must not get lost.
    service.do("begin")
    daemon.wait_status("1 client, 1 in flight")
    freeze(daemon)
    service.do("stream", 20000).do("end")
    daemon.process.signal(signal.SIGCONT)
    daemon.wait_status("0 clients, 0 in flight")
    service.do("begin")
    daemon.wait_status("1 client, 1 in flight")

    assert daemon.process.stop() == 0
    service.do("end").do("stream", 3).finish()


def test_buffered_lines_arrive_intact(gputop, host, command):
    daemon = Daemon(gputop, host)
    service = Service(host, command, daemon.path).do("begin")
    daemon.wait_status("1 client, 1 in flight")
    freeze(daemon)
    service.do("stream", 300)
    daemon.process.signal(signal.SIGCONT)
    daemon.process.wait_until(lambda: service.do("renew") and daemon.counts().get("request") == 300,
                              "every request")
    service.do("end")
    daemon.wait_status("1 client, 0 in flight")


def test_threads_share_a_connection_and_a_child_makes_its_own(gputop, host, command):
    daemon = Daemon(gputop, host)
    service = Service(host, command, daemon.path).do("begin").do("threads", 75)
    daemon.process.wait_until(lambda: service.do("renew") and daemon.counts().get("request") == 300,
                              "every request")
    daemon.wait_status("1 client, 1 in flight")
    service.do("fork").do("end").do("begin")
    daemon.wait_status("2 clients, 2 in flight")
    service.finish()
    daemon.wait_status("0 clients, 0 in flight")


def test_the_middleware_reports_requests_and_tokens_under_uvicorn(gputop, host):
    daemon = Daemon(gputop, host)
    server = host.start(sys.executable, "-m", "uvicorn", "gated_app:app", "--port", 0,
                        env=environment(daemon.path))
    url = server.wait_for(re.compile(r"http://127\.0\.0\.1:\d+"))[0]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(path):
        return opener.open(url + path, timeout=DEADLINE)

    assert [get(path).read() for path in ("/metrics", "/health", "/plain")] == [b"whole"] * 3
    daemon.wait_counts(request=1)
    assert get("/chat?tokens=1").read() == b": keep-alive\n\ndata: 0\n\ndata: [DONE]\n\n"
    daemon.wait_counts(request=2, ttft=1)
    get("/chat?tokens=5").read()
    daemon.wait_counts(request=3, ttft=2, tpot=1)
    with pytest.raises(urllib.error.HTTPError, match="500"):
        get("/broken")
    daemon.wait_counts(request=4, ttft=2, tpot=1)

    with get("/chat?tokens=1&hang=1"):
        daemon.wait_counts(request=4, ttft=3, tpot=1)
        daemon.wait_status("1 client, 1 in flight")
    daemon.wait_status("1 client, 0 in flight")

    daemon.process.stop(signal.SIGKILL)
    assert get("/chat?tokens=3").read().count(b"data:") == 4
    daemon = Daemon(gputop, host, path=daemon.path)
    get("/chat?tokens=3").read()
    daemon.wait_counts(request=1, ttft=1, tpot=1)


def test_the_middleware_renews_a_silent_request_and_honours_root_path(host, monkeypatch):
    monkeypatch.syspath_prepend(TOP / "contrib/python")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    module = importlib.import_module("gputop_qos_gate")
    monkeypatch.setattr(module, "_RENEWAL_SECONDS", 0.01)
    path = f"{host.new_folder()}/gate.sock"

    async def run():
        lines = asyncio.Queue()

        async def collect_lines(reader, writer):
            async for line in reader:
                lines.put_nowait(line)
            writer.close()

        async def app(scope, receive, send):
            if scope["path"] == "/api/healthy":
                assert [await lines.get() for _ in range(3)] == [b"begin 1\n"] * 3

        async with await asyncio.start_unix_server(collect_lines, path):
            middleware = module.GateMiddleware(app, module.Gate(path))
            for asked in "/api/metrics/", "/health", "/api/healthy":
                await middleware({"type": "http", "path": asked, "root_path": "/api"}, None, None)
            while (line := await lines.get()) != b"end 1\n":
                assert line == b"begin 1\n"
            middleware.gate.close()

    asyncio.run(asyncio.wait_for(run(), DEADLINE))
