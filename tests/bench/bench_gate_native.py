"""Measures the gate's own cost on this machine.

It uses the real `serve` and the real holder, with programs/null-driver.c in place of the driver.
"""
import bisect
import json
import os
import shutil
import statistics
import sys
import time
from pathlib import Path

import pytest

from e2e.gating import Client
from support import BUILD, wait_until

REQUESTS = 400
STREAMS, TOKENS, BATCHES = 250, 38, 200
WHERE = "this machine"
LOAD = BUILD / "tests/programs/gate-load"
# The daemon gets its own mounts, so that it sees the fake GPU and nothing else sees the daemon.
ISOLATED = ["unshare", "--mount", "sh", "-ec",
            'mount --bind "$0/class" /sys/class; mount --bind "$0/run" /run; exec "$@"']
SINK = """
import socket, sys
server = socket.socket(socket.AF_UNIX)
server.bind(sys.argv[1])
server.listen()
print("ready", flush=True)
client = server.accept()[0]
while not (got := client.recv(4096)).endswith(b"t\\n"):
    assert got
client.send(b"ok\\n")
"""


def make_gpu(kfd, pids):
    files = {"topology/nodes/1/gpu_id": 7, "topology/nodes/1/properties":
             "simd_count 320\nsimd_per_cu 4\ngfx_target_version 90402"}
    for pid in pids:
        for queue in range(4):
            files.update({f"proc/{pid}/queues/{queue}/{name}": value
                          for name, value in (("gpuid", 7), ("type", 0), ("size", 4096))})
    for name, value in files.items():
        (kfd / name).parent.mkdir(parents=True, exist_ok=True)
        (kfd / name).write_text(f"{value}\n")


@pytest.fixture
def node(gputop, host):
    """Starts a `serve` that governs one job, and gives the folder that it sees as /run."""
    if os.geteuid() != 0 or host.run("unshare", "--mount", "true", status=None).status:
        pytest.skip("THE GATE WAS NOT MEASURED NATIVELY: it needs root and a mount namespace")
    folder = Path(host.new_folder())
    online, offline = host.start("sleep", "infinity"), host.start("sleep", "infinity")
    make_gpu(folder / "class/kfd/kfd", [online.pid, offline.pid])
    (folder / "run").mkdir()
    shutil.copy(gputop.path, folder / "gputop-qos")
    shutil.copy(BUILD / "tests/null-holder", folder / "gputop-qos-hold")
    serve = host.start(*ISOLATED, folder, folder / "gputop-qos", "serve", "--config", os.devnull,
                       "--record", folder / "run/recording", "--online", f"pid:{online.pid}",
                       "--offline", f"pid:{offline.pid}", "--mqds", "never")
    serve.wait_for("ready")
    client = Client(str(folder / "run/gputop-qos/gate.sock"))
    serve.wait_until(lambda: client.send("begin 1 wait\n").reply() == "ok\n"
                     and (folder / "run/suspend-times").exists(), "a first hold")
    client.send("end 1\n")
    yield folder / "run"
    client.close()
    assert serve.stop() == 0


def numbers(text):
    return [int(line) for line in text.split()]


def test_begin_to_suspend_time(node, host, figure):
    begins = numbers(host.run(LOAD, "begins", node / "gputop-qos/gate.sock", REQUESTS).stdout)
    floor = statistics.median(numbers(host.run(LOAD, "floor", REQUESTS).stdout)) / 1000
    calls = numbers((node / "suspend-times").read_text()) + [float("inf")]
    # A request without a call of its own counts as waiting for the next one.
    delays = sorted((calls[bisect.bisect(calls, begin)] - begin) / 1000 for begin in begins)
    median = statistics.median(delays)
    assert median < float("inf"), "the governor suspended nothing"
    figure("`begin` to the suspend call, p50 (us)", median, None, WHERE)
    figure("The same, p90 (us)", round(delays[REQUESTS * 9 // 10]), None, WHERE)
    figure("The same, p50 against a bare relay between processes", median / floor, None, WHERE)


def lines_per_second(path):
    verbs = ["begin", "first", *["token"] * (TOKENS - 1), "end"]
    batch = "".join(f"{verb} {stream}\n" for verb in verbs for stream in range(STREAMS)).encode()
    client = Client(str(path))
    started = time.perf_counter()
    for _ in range(BATCHES):
        client.send(batch)
    assert client.send("begin last wait\n").reply()
    seconds = time.perf_counter() - started
    client.close()
    return BATCHES * len(verbs) * STREAMS / seconds


def test_gate_lines_per_second(node, host, figure):
    rate = lines_per_second(node / "gputop-qos/gate.sock")
    host.start(sys.executable, "-c", SINK, node / "sink").wait_for("ready")
    floor = lines_per_second(node / "sink")

    def all_were_counted():
        last = json.loads((node / "recording").read_text().split("\n")[-2])
        return any(series["count"] == STREAMS * BATCHES for series in last["latency"])

    wait_until(all_were_counted, "every request's latency")
    figure("Gate lines a second", f"{round(rate, -4):,.0f}", ">= 100,000", WHERE)
    figure("The same, against a reader that discards them", rate / floor, None, WHERE)
