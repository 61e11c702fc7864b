"""Checks `inspect` on the demo's node, and its refusals."""
import re
import signal
import time

import pytest

from support import wait_until

STUCK = (r"7 of 8 ranks have had ncclDevKernel_Generic at the head of a queue for at least "
         r"(\d+) s; rank 3 \(pid 47003\) is idle\.")
STUCK_AT_START_S = 42


def assert_stuck(summary, started):
    """The demo's wait grows for as long as the command runs."""
    found = re.fullmatch(STUCK, summary)
    assert found, summary
    assert 0 <= int(found[1]) - STUCK_AT_START_S <= time.monotonic() - started + 1


def test_the_demos_stuck_collective_is_found_by_any_rank(gputop):
    started = time.monotonic()
    text = gputop("--demo", "inspect", 47005, "--for", "200ms").stdout
    assert text.startswith("SIMULATED")
    assert re.findall(r"^rank (\d)  pid", text, re.MULTILINE) == list("01234567")
    assert_stuck(text.splitlines()[-1], started)
    assert max(map(len, text.splitlines()[:-1])) <= 80


def test_the_json_has_every_rank_and_the_names(gputop):
    started = time.monotonic()
    report = gputop("--demo", "inspect", "job:finetune*", "--json", "--for", "200ms").json()
    assert report["simulated"] and report["host"]
    assert_stuck(report["summary"], started)
    assert [(process["rank"], process["situation"]) for process in report["processes"]] == [
        (rank, "idle" if rank == 3 else "kernel") for rank in range(8)]
    waiting, idle = report["processes"][0], report["processes"][3]
    assert set(waiting["queues"][0]) == {"id", "gpu_id", "waiting_packets", "head"}
    head = waiting["queues"][0]["head"]
    assert (head["type"], head["kernel"]) == ("dispatch", "ncclDevKernel_Generic")
    assert waiting["kernels"] == [{"name": "ncclDevKernel_Generic", "percent": 100}]
    assert {(queue["waiting_packets"], queue["head"]) for queue in idle["queues"]} == {(0, None)}


def test_an_interrupt_ends_the_watch_and_reports_it(host, gputop):
    watch = gputop.start("--demo", "inspect", 47000, "--json", "--for", "none")
    wait_until(lambda: int(host.process_status(watch.pid)["Threads"]) > 1, "the monitor")
    watch.signal(signal.SIGINT)
    assert watch.wait() == 0 and len(watch.result().json()["processes"]) == 8


@pytest.mark.parametrize("arguments, status, message", [
    (["--demo"], 2, "needs a TARGET"),
    (["--demo", "job:nothing"], 3, "job:nothing"),
    (["--demo", "1"], 3, "1"),
    (["--root", "/", "1"], 2, "leave out --root"),
])
def test_refusals(gputop, arguments, status, message):
    result = gputop("inspect", *arguments, status=status)
    assert message in result.stderr and not result.stdout
