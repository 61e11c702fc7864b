"""Checks how SLOs are evaluated and shown, the Latency view, and the L key that adds a source."""
import re

import pytest

from support.metrics_server import MetricsServer, histogram

from .latency_views import read


def open_latency_view(console):
    console.press("5")
    console.wait_for("Jobs beside it")


def test_holding_the_big_job_meets_the_slo(gputop):
    console = gputop.terminal("--demo", "--window", "2s", "-d", "0.2", "--max-hold", "10m",
                              size=(140, 45))
    console.wait_for("SLO p99<80ms MISSED")
    console.wait_for("(vllm.service) is missed")
    console.press("/")
    console.type("41207")
    console.press("Enter", "s")
    console.wait_for("SLO p99<80ms met")
    console.wait_for("(vllm.service) is met again")
    open_latency_view(console)
    console.wait_for(re.compile(r"SLO p99<80ms met +at \d+ ms +attainment [\d.]+%"))
    console.wait_for(re.compile(r"vllm.service request.*service ttft.*service tpot", re.DOTALL))
    console.wait_for(re.compile(r"80 ms.SLO.*─"))
    console.wait_for(re.compile(r"\d+-\d+ ms .* [\d.]+%"))
    console.wait_for(re.compile(r"offline running p50 \d+.*offline held p50 \d+"))


def test_a_hold_gets_a_verdict_for_the_service_on_its_gpus(gputop):
    console = gputop.terminal("--demo", "-d", "0.2", "--max-hold", "10m", size=(140, 45))
    console.wait_for(re.compile(r"vllm.service request .* n=([5-9]\d|\d{3})"))
    console.type("/41207")
    console.press("Enter", "s")
    console.wait_for(re.compile(r"So far +holding 41207 helped: \w+ fell from \d+ to \d+ ms"))
    console.press("R")
    console.wait_for(re.compile(r"Verdict +holding 41207 helped"))


def test_a_source_is_added_at_run_time(gputop, tmp_path):
    log = tmp_path / "log"
    log.write_text("12\nnonsense\n")
    console = gputop.terminal("--demo", size=(140, 60))
    console.wait_for("SIMULATED")

    def add(text):
        console.press("L")
        console.wait_for("Latency URL or file:")
        console.type(text)
        console.press("Enter")

    console.wait_for("vllm.service request")
    open_latency_view(console)
    add("gopher://localhost")
    console.wait_for("cannot add that latency source")
    add(str(log))
    console.wait_for("1 bad line")
    with MetricsServer() as server:
        server.page = histogram("tgi_request_duration", [1]) + "tgi_batch_current_size 7\n"
        add(server.url)
        console.wait_for("7 in flight")


@pytest.mark.parametrize("slo, met, attainment, note", [
    ("p50<50ms", None, None, "finer than the source's buckets"),
    ("p99<50ms", False, None, "finer than the source's buckets"),
    ("p75<250ms", True, 75, None),
    ("p90<375ms", None, 87.5, "finer than the source's buckets"),
    ("p90<250ms", False, 75, None),
    ("p99<9s", True, 100, None),
])
def test_coarse_buckets_leave_an_slo_unknown(gputop, tmp_path, slo, met, attainment, note):
    (tmp_path / "page").write_text(histogram("tgi_request_duration", [0.01, 0.09, 0.2, 0.3]))
    [status] = read(gputop, f"file://{tmp_path}/page", "--slo", slo)[0]["request"]["slos"]
    assert (status["met"], status["attainment_percent"], status["note"]) == (met, attainment, note)


def test_individual_samples_give_exact_attainment(gputop):
    series = read(gputop, "-", "--slo", "P95 <= 95 ms", "--slo", "request:p96<95ms",
                  input="".join(f"{ms}\n" for ms in range(1, 101)))[0]["request"]
    assert [(one["met"], one["attainment_percent"], one["value_ms"]) for one in series["slos"]] \
        == [(True, 95, 95), (False, 95, 96)]
    assert len(series["distribution"]) > 5
    for one in series["distribution"]:
        assert one["count"] == int(min(one["up_to_ms"], 100)) - int(one["above_ms"])
