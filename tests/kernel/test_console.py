"""Checks that the console's s key suspends and resumes a job on the real driver."""
import re
import signal
import statistics

import pytest

REQUESTS = 15


def open_console(guest, job, *options):
    """Opens a console with that job selected."""
    console = guest.terminal("gputop-qos", *options, size=(120, 40))
    console.wait_for(re.compile(rf"^. *{job.pid} ", re.M))
    console.type(f"/{job.pid}")
    console.press("Enter")
    console.wait_for(f"filter: {job.pid}")
    console.wait_for(re.compile(rf"^> *{job.pid} ", re.M))
    return console


def suspend(console, job):
    """Returns the console's message, which is read first because it shows only for a while."""
    console.press("s")
    message = console.wait_for(f"suspended {job.pid}")
    console.wait_for(re.compile(rf"^> *{job.pid} .* HELD \d:\d\d", re.M))
    job.assert_still()
    return message


def test_s_halves_the_online_latency_and_s_again_resumes(guest, ptrace_rule):
    offline = guest.job("--queues", 4, "--sdma", 1).wait_running()
    online = guest.job("--online").wait_running()
    console = open_console(guest, offline, "--offline", f"pid:{offline.pid}",
                           "--online", f"pid:{online.pid}", "--latency", online.stdout_path)
    shared = statistics.median(online.next_latencies(REQUESTS))

    assert "5 queues" in suspend(console, offline)
    # A busy host can slow any one batch of requests.
    online.wait_until(lambda: statistics.median(online.next_latencies(REQUESTS)) <= shared / 2,
                      f"half of {shared} ms")

    def shows_the_gain(screen):
        shown = re.search(r"running p50 ([\d.]+) ms .* held p50 ([\d.]+) ms", screen)
        return shown and float(shown[2]) <= float(shown[1]) / 2
    console.wait_until(shows_the_gain, "the panel to show half the latency")

    console.press("s")
    offline.wait_running()
    console.wait_for_absence("HELD")
    assert len(offline.wait_until(offline.hardware_queues, "its queues")) == 5


ENDINGS = {
    "quit": lambda console: console.press("q"),
    "hangup": lambda console: console.hang_up(),
    "hangup-without-signal": lambda console: console.hang_up(sighup=False),
    "sigkill": lambda console: console.signal(signal.SIGKILL),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_job_continues_when_the_console_ends(guest, ptrace_rule, ending):
    job = guest.job().wait_running()
    console = open_console(guest, job, "--offline", f"pid:{job.pid}")
    suspend(console, job)
    ENDINGS[ending](console)
    assert console.wait_exit() == (128 + signal.SIGKILL if ending == "sigkill" else 0)
    job.wait_running()


def test_an_online_job_is_refused(guest, ptrace_rule):
    job = guest.job("--online").wait_running()
    console = open_console(guest, job, "--online", f"pid:{job.pid}")
    console.wait_for(re.compile(rf"^> *{job.pid} .* online ", re.M))
    before = guest.cycles()
    console.press("s", "y")
    console.wait_for("is online, and is never suspended")
    job.wait_running()
    assert (guest.cycles() - before).unmaps == 0


def test_capital_q_leaves_the_hold_for_another_console_to_end(guest):
    job = guest.job().wait_running()
    console = open_console(guest, job, "--offline", f"pid:{job.pid}")
    suspend(console, job)
    console.press("Q")
    assert console.wait_exit() == 0
    job.assert_still()

    console = open_console(guest, job)
    console.wait_for("HELD")
    console.press("s")
    console.wait_for(re.compile(rf"Resume {job.pid} .*held by root"))
    job.assert_still()
    console.press("y")
    job.wait_running()
