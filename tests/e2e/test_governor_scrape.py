"""Checks the governor of a demo `serve` whose only signal is a server's metrics page."""
import itertools
import threading

import pytest

from support.metrics_server import MetricsServer, histogram
from support.waiting import DEADLINE

from .gating import Daemon
from .latency_views import view

TTFT = "vllm:time_to_first_token_seconds"


class Service(MetricsServer):
    """Each page counts one more request of `ttft` seconds, and `step` more tokens."""

    def __init__(self):
        super().__init__()
        self.in_flight, self.ttft, self.step = None, None, 0
        self._latencies, self._tokens = [], itertools.accumulate(iter(lambda: self.step, None))
        self.page = self._write_page

    def _write_page(self, handler):
        ttft, in_flight = self.ttft, self.in_flight
        self._latencies += [ttft] if ttft else []
        page = histogram(TTFT, self._latencies)
        if in_flight is not None:
            page += f"vllm:num_requests_running {in_flight}\nvllm:num_requests_waiting 0\n"
            page += f"vllm:generation_tokens_total {next(self._tokens)}\n"
        handler.wfile.write(f"HTTP/1.1 {self.status} OK\r\nConnection: close\r\n"
                            f"Content-Length: {len(page)}\r\n\r\n{page}".encode())


@pytest.fixture
def service():
    with Service() as service:
        yield service


def is_held(snapshot):
    return any(process["state"] == "held" for process in snapshot["processes"])


def wait_decision(daemon, acting, reason, held):
    __tracebackhide__ = True
    daemon.wait(lambda now: now["governor"]["acting"] == acting and is_held(now) == held
                and reason in now["governor"]["reason"], f"{acting}: {reason}")


def test_the_gauge_policy_holds_during_requests_until_scrapes_fail(gputop, host, service):
    service.in_flight = 0
    daemon = Daemon(gputop, host, "--latency", service.url)
    for _ in range(2):
        service.in_flight = 0
        wait_decision(daemon, "gauge", "no request is in flight", held=False)
        service.in_flight = 3
        wait_decision(daemon, "gauge", "requests are in flight", held=True)
    daemon.wait(lambda now: now["governor"]["in_flight"] == 3, "the gauge")
    service.status = 500
    wait_decision(daemon, None, "scrapes stopped while it was busy", held=True)
    wait_decision(daemon, None, "no signal", held=False)
    daemon.process.wait_for("offline work runs unchecked")


def test_a_page_that_cannot_show_a_prompt_is_not_trusted_while_requests_miss(gputop, host, service):
    service.in_flight = 0
    daemon = Daemon(gputop, host, "--latency", service.url, "--slo", "ttft:p99<250ms")
    wait_decision(daemon, "gauge", "says a page that cannot show a prompt", held=False)
    service.ttft = 0.45
    wait_decision(daemon, "gauge", "0% duty: requests miss", held=True)


def test_a_page_that_waits_for_the_servers_step_means_busy(gputop, host, service):
    between_steps = threading.Event()

    def write_page(handler):
        between_steps.wait(DEADLINE)
        page = "llamacpp:requests_processing 0\n"
        handler.wfile.write(f"HTTP/1.1 200 OK\r\nConnection: close\r\n"
                            f"Content-Length: {len(page)}\r\n\r\n{page}".encode())

    between_steps.set()
    service.page = write_page
    daemon = Daemon(gputop, host, "--latency", service.url)
    wait_decision(daemon, "gauge", "no request is in flight", held=False)
    between_steps.clear()
    wait_decision(daemon, "gauge", "the page is silent", held=True)
    between_steps.set()
    wait_decision(daemon, "gauge", "no request is in flight", held=False)


def test_a_token_counter_sets_the_pace_until_a_gate_client_connects(gputop, host, service):
    service.in_flight, service.step = 1, 1000
    daemon = Daemon(gputop, host, "--latency", service.url, "--slo", "tpot:p99<10s")
    wait_decision(daemon, "gauge", "tokens are on pace", held=False)
    service.step = 0
    wait_decision(daemon, "gauge", "no token has come", held=True)
    client = daemon.connect()
    wait_decision(daemon, "pace", "no request is in flight", held=False)
    client.close()
    wait_decision(daemon, "gauge", "no token has come", held=True)


def test_a_duty_cycle_grows_while_latency_is_good_and_shrinks_when_not(gputop, host, service):
    def duty(snapshot):
        governor = snapshot["governor"]
        is_acting = governor["acting"] == "duty" and "% duty" in governor["reason"]
        return int(governor["reason"].split("%")[0]) if is_acting else -1

    service.ttft = 0.45
    daemon = Daemon(gputop, host, "--latency", service.url, "--slo", "ttft:p99<600ms")
    wait_decision(daemon, "duty", "0% duty", held=True)
    toggles = daemon.snapshot()["governor"]["toggles"]
    service.ttft = 0.05
    daemon.wait(lambda now: duty(now) >= 4 and now["governor"]["toggles"] > toggles + 4, "slices")
    service.ttft = 0.45
    daemon.wait(lambda now: duty(now) == 0, "the slice to be halved away")


def test_scraped_latencies_are_split_into_running_and_held(gputop, host, service):
    service.in_flight = 0
    daemon = Daemon(gputop, host, "--latency", service.url)

    def wait_more(side):
        def count(snapshot):
            return view(snapshot, service.url)[0].get("ttft", {}).get(side, {}).get("count", 0)
        daemon.wait(lambda now: count(now) >= 5, f"latencies while {side}")
        service.ttft = None

    wait_decision(daemon, "gauge", "no request is in flight", held=False)
    service.ttft = 0.2
    wait_more("running")
    service.in_flight = 1
    wait_decision(daemon, "gauge", "requests are in flight", held=True)
    service.ttft = 0.05
    wait_more("held")
    ttft = view(daemon.snapshot(), service.url)[0]["ttft"]
    # A minimum run or a late scrape may let a quick request through while offline work runs.
    assert ttft["held"]["mean_ms"] == pytest.approx(50)
    assert ttft["running"]["mean_ms"] > 100
