"""Checks that the governor of `serve` suspends and resumes jobs on the real driver."""
import re
import signal

import pytest

from support import stays_true, wait_until

from .holding import SYSLOG, holder_of, wait_no_holders, wait_released, wait_torn_down

GATE = "/run/gputop-qos/gate.sock"
HOST_STALLS = "toggles keep stalling the GPU|its claim lapsed|stalled and killed itself"
FILL_SYSLOG = """
import contextlib, socket
with contextlib.suppress(BlockingIOError):
    while True:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as sender:
            sender.sendto(b"filler", "/dev/log")
"""


class Node:
    """Starts an idle online process on GPU 0, `serve`, and a gate client that the test drives."""

    def __init__(self, guest, *options):
        self.guest = guest
        guest.job("--name", "service", "--depth", 0)
        self.serve = guest.start("gputop-qos", "serve", "--record", "/tmp/recording",
                                 "--min-run", "1ms",
                                 "--online", "name:service", "--offline", "name:batch", *options)
        self.serve.wait_for("ready")
        self.client = guest.start("gate-talk", GATE, stdin="pipe")

    def send_line(self, line):
        self.client.send(f"{line}\n")

    def status(self):
        return self.guest.gputop("governor", "status", "--json").json()

    def wait_governed(self, job):
        self.serve.wait_for(f"governing {job.pid}")


def start_batch_job(guest, *options):
    return guest.job("--name", "batch", *options).wait_running()


def assert_host_stalled(node, log_start):
    """Checks that the governor logged why it lost the claim, and that the cause was a timeout."""
    reasons = node.serve.wait_until(
        lambda: re.findall(r"the governor leaves .* alone .*\n", node.serve.stderr[log_start:]),
        "the reason why the claim was lost")
    assert re.search(HOST_STALLS, reasons[0])


def count_cycles(node, job, requests):
    """Returns the preemptions that those requests cause on GPUs 0 and 1.

    It returns None if the host was so slow that the governor stopped governing the job.
    """
    guest, log_start = node.guest, len(node.serve.stderr)
    guest.gputop("governor", "on")
    wait_until(lambda: any(each["governed"] for each in node.status()["jobs"]), "the claim")
    wait_torn_down(guest)
    first, holder = node.status(), holder_of(job)
    before = [guest.cycles(gpu) for gpu in (0, 1)]
    for done, line in enumerate(["begin 1", "end 1"] * requests, start=1):
        node.send_line(line)
        wait_until(lambda: node.status()["toggles"] == first["toggles"] + done
                   or holder_of(job) != holder, "the toggle")
        is_held = not job.hardware_queues()
        if node.status()["failures"] != first["failures"] or holder_of(job) != holder:
            assert_host_stalled(node, log_start)
            node.send_line("end 1")
            return None
        assert is_held == (line == "begin 1")
    return [(guest.cycles(gpu) - before[gpu]).unmaps for gpu in (0, 1)]


@pytest.mark.core
def test_a_request_costs_two_cycles_and_none_on_other_gpus(guest):
    job, elsewhere = start_batch_job(guest, "--queues", 4), start_batch_job(guest, "--gpus", 1)
    node = Node(guest)
    attempts = (count_cycles(node, job, requests=4) for _ in range(5))
    assert next(filter(None, attempts), None) == [8, 0]
    assert not holder_of(elsewhere)
    assert node.serve.stop() == 0
    wait_released(job)


def test_new_jobs_are_governed_and_an_operators_resume_overrides_that(guest):
    node = Node(guest)
    node.send_line("begin 1")
    job = guest.job("--name", "batch")
    node.wait_governed(job)
    job.wait_still()

    guest.gputop("resume", job.pid)
    node.serve.wait_for("an operator resumed it")
    stays_true(lambda: not holder_of(job), "it is left alone", 2)
    job.wait_running()
    guest.gputop("governor", "on")
    job.wait_still()

    # A held job that gets SIGTERM must be able to exit.
    job.signal(signal.SIGTERM)
    assert job.wait() == 0
    wait_no_holders(guest)
    assert node.status()["failures"] == 0


@pytest.mark.core
def test_a_daemon_that_is_stopped_or_killed_leaves_the_job_running(guest):
    job = start_batch_job(guest)
    node = Node(guest)
    node.send_line("begin 1")
    job.wait_still()
    node.serve.signal(signal.SIGSTOP)
    wait_released(job)
    node.serve.signal(signal.SIGCONT)
    node.serve.wait_for("its claim lapsed")
    node.send_line("token 1")
    job.wait_still()
    node.serve.signal(signal.SIGKILL)
    wait_released(job)


def test_a_slow_attach_is_tolerated_but_slow_toggles_back_off(guest):
    node = Node(guest)
    node.send_line("begin 1")
    guest.set_knob("rig_preempt_delay_us", 150000)
    job = guest.job("--name", "batch")
    node.wait_governed(job)
    assert node.status()["failures"] == 0
    node.send_line("end 1")
    wait_until(lambda: node.status()["toggles"] == 1, "the resume")
    node.send_line("begin 1")
    wait_until(lambda: node.status()["toggles"] == 2, "the suspend")
    node.send_line("end 1")
    node.serve.wait_for(f"cannot govern {job.pid} batch: its toggles keep stalling the GPU")
    guest.set_knob("rig_preempt_delay_us", 0)
    node.send_line("begin 1")
    wait_until(lambda: node.serve.stderr.count(f"governing {job.pid}") == 2, "another try")
    job.wait_still()


def test_a_resume_is_remembered_while_the_job_cannot_be_claimed(guest):
    job = start_batch_job(guest)
    tracer = guest.start("plain-tracer", job.pid)
    tracer.wait_for("attached")
    node = Node(guest)
    node.serve.wait_for(f"the governor leaves {job.pid} batch alone")
    guest.gputop("resume", job.pid)
    node.serve.wait_for("an operator resumed it")
    assert "an operator resumed it" in node.status()["jobs"][0]["reason"]


def test_a_stuck_logger_stalls_nothing(guest):
    logger = guest.start("/usr/bin/python3", "-c", SYSLOG)
    logger.wait_for("listening")
    job = start_batch_job(guest)
    node = Node(guest)
    logger.wait_for(f"governing {job.pid}")
    logger.signal(signal.SIGSTOP)
    guest.run("/usr/bin/python3", "-c", FILL_SYSLOG)
    node.send_line("begin 1")
    job.wait_still()
    guest.gputop("governor", "off")
    wait_released(job)


def test_a_dry_run_touches_nothing(guest):
    job = start_batch_job(guest)
    node = Node(guest, "--dry-run")
    node.serve.wait_for(f"would govern {job.pid}")
    before = guest.cycles(0)
    node.send_line("begin 1")
    node.serve.wait_for(f"would suspend {job.pid}")
    job.wait_running()
    assert (holder_of(job), guest.cycles(0)) == (0, before)
