"""Checks --latency with the URL of a Prometheus page, against a server on loopback."""
import base64
import os
import re
import signal
import socket

import pytest

from support import wait_until
from support.metrics_server import MetricsServer, histogram

from .latency_views import SNAPSHOT, Follower, read, view

TTFT = "vllm:time_to_first_token_seconds"
LOAD = 'vllm:num_requests_running{engine="0"} 2\nvllm:num_requests_waiting{engine="0"} 3\n'


@pytest.fixture
def server():
    with MetricsServer() as server:
        server.page = histogram(TTFT, [0.2, 0.2, 0.4, 0.4]) + LOAD
        yield server


def test_a_single_snapshot_counts_everything_on_the_page(gputop, server):
    series, source = read(gputop, server.url, "--slo", "ttft:p50<250ms")
    ttft = series["ttft"]
    assert (source["state"], source["reason"], list(series)) == ("ok", None, ["ttft"])
    assert [ttft[key] for key in ("count", "mean_ms", "p50_ms", "p99_ms", "in_flight", "queued")] \
        == pytest.approx([4, 300, 250, 495, 5, 3])
    assert [(one["up_to_ms"], one["count"]) for one in ttft["distribution"]] == [(250, 2), (500, 2)]
    assert (ttft["slos"][0]["met"], ttft["slos"][0]["attainment_percent"]) == (True, 50)
    assert ttft["running"]["count"] == ttft["held"]["count"] == 0


def test_following_counts_only_what_is_new(gputop, server):
    follower = Follower(gputop, server.url)
    assert follower.until_state("ok")[0]["ttft"]["count"] == 0
    server.page = histogram(TTFT, [0.2, 0.2, 0.4, 0.4, 0.05])
    assert follower.until_count("ttft", 1)["mean_ms"] == pytest.approx(50)
    server.page += histogram("vllm:inter_token_latency_seconds", [0.01] * 7)
    follower.until_count("tpot", 7)
    server.page = histogram(TTFT, [])
    follower.process.wait_for("counter-reset")
    server.page = histogram(TTFT, [0.15])
    assert follower.until_count("ttft", 2)["mean_ms"] == pytest.approx(100)


def endless_reply(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        handler.wfile.write(b"#" * 60000 + b"\n")


def raw_reply(data):
    return lambda handler: handler.wfile.write(data)


@pytest.mark.parametrize("status, page, reason", [
    (401, "", "--latency-token-file"),
    (302, "", "redirects are not followed"),
    (500, histogram(TTFT, [1]), "HTTP status 500"),
    (200, "", "empty"),
    (200, "<html>\n\x1b[2J</html>", "not a Prometheus page"),
    (200, "rpc_seconds_sum 1\nrpc_seconds_count 1\n", "it times rpc_seconds"),
    (200, raw_reply(b"\x00\xffnonsense\r\n\r\n"), "check the URL"),
    (200, raw_reply(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\na 1\n"),
     "remaining|missing"),
    (200, raw_reply(b"HTTP/1.1 200 OK\r\nContent-Length: 99999999\r\n\r\n"), "32 MiB"),
    (200, endless_reply, "32 MiB"),
])
def test_a_bad_reply_makes_the_source_stale_with_the_reason(gputop, server, status, page, reason):
    server.status, server.page = status, page
    series, source = read(gputop, server.url)
    assert source["state"] == "stale" and re.search(reason, source["reason"])
    assert (series["request"]["mean_ms"], len(server.requests)) == (None, 1)


def test_a_server_that_is_down_makes_the_source_stale(gputop):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        source = read(gputop, f"http://127.0.0.1:{closed.getsockname()[1]}/metrics")[1]
    assert source["state"] == "stale" and "cannot connect" in source["reason"]


def test_a_hung_server_blocks_no_key_and_recovers(gputop, server):
    follower = Follower(gputop, server.url)
    follower.until_state("ok")
    server.answering.clear()
    console = gputop.terminal("--demo", "--latency", server.url, size=(160, 50))
    console.wait_for(re.compile("no answer for|timed out"))
    console.press("q")
    assert console.wait_exit() == 0
    assert follower.until_state("stale", "timed out")[0]["ttft"]["in_flight"] is None
    server.answering.set()
    assert follower.until_state("ok")[0]["ttft"]["in_flight"] == 5


def test_the_helper_has_no_privilege_is_restarted_and_ends_with_its_parent(gputop, host, server):
    follower = Follower(gputop, server.url)
    follower.until_state("ok")
    first = follower.wait_for_helper()
    status = host.process_status(first)
    assert "0" not in status["Uid"].split() and int(status["CapEff"], 16) == 0
    assert status["NoNewPrivs"] == "1"
    os.kill(first, signal.SIGKILL)
    host.wait_gone(first)
    server.page = histogram(TTFT, [0.2, 0.2, 0.4, 0.4, 0.05])
    follower.until_count("ttft", 1)
    second = follower.wait_for_helper()
    follower.process.stop(signal.SIGKILL)
    host.wait_gone(second)


def test_the_token_comes_from_a_file_that_may_change(gputop, host, server, tmp_path):
    path = tmp_path / "token"
    path.write_text("\ufefffirst-secret\r\n")
    follower = Follower(gputop, server.url, "--latency-token-file", path)
    follower.until_state("ok")
    assert server.requests[0]["Authorization"] == "Bearer first-secret"
    assert "secret" not in host.read(f"/proc/{follower.wait_for_helper()}/cmdline")
    path.write_text("a-secret\nX-Injected: 1\n")
    follower.until_state("stale", "one word")
    path.write_text("Bearer second-secret")
    wait_until(lambda: server.requests[-1]["Authorization"] == "Bearer second-secret", "the token")
    assert "secret" not in follower.process.output


def test_credentials_are_sent_and_never_shown(gputop, server):
    url = server.url.replace("//", "//me:secret@") + "?key=secret&model=m"
    result = gputop(*SNAPSHOT, "--latency", url)
    assert view(result.json(), server.url + "?key=***&model=m")[1]["state"] == "ok"
    assert base64.b64decode(server.requests[0]["Authorization"].split()[1]) == b"me:secret"
    refused = gputop(*SNAPSHOT, "--latency", server.url.replace("//", "//me:sec/ret@"), status=2)
    assert "secret" not in result.stdout + result.stderr and "sec/ret" not in refused.stderr


def test_proxy_variables_are_ignored(gputop, server):
    with MetricsServer() as proxy:
        env = {"http_proxy": proxy.url, "ALL_PROXY": proxy.url, "no_proxy": "", "NO_PROXY": ""}
        assert read(gputop, server.url, env=env)[1]["state"] == "ok"
        assert not proxy.requests


def test_tls_is_verified(gputop, host, tmp_path):
    pem = tmp_path / "server.pem"
    host.sh("umask 077; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes "
            "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key -out ca; "
            "cat key ca >server.pem", cwd=tmp_path)
    trust = ("--latency-ca-file", tmp_path / "ca")
    with MetricsServer(pem) as server:
        server.page = histogram(TTFT, [0.2])
        assert "--latency-ca-file" in read(gputop, server.url)[1]["reason"]
        other_name = server.url.replace("127.0.0.1", "localhost")
        assert "host name" in read(gputop, other_name, *trust)[1]["reason"]
        assert not server.requests
        assert read(gputop, server.url, *trust)[0]["ttft"]["count"] == 1


@pytest.mark.parametrize("option, value, reason", [
    ("--latency", "ftp://localhost/metrics", "http://"),
    ("--latency", "localhost:8000/metrics", "http://"),
    ("--latency-metric", "a{b}", "labels"),
    ("--slo", "p99", "no limit"),
    ("--slo", "p99<80", "unit"),
    ("--slo", "e2e:p99<1s", "ttft"),
    ("--slo", "p100<1s", "percentile"),
])
def test_bad_latency_and_slo_options_are_usage_errors(gputop, option, value, reason):
    error = gputop(*SNAPSHOT, option, value, status=2).stderr
    assert option in error and reason in error


def test_the_governor_scrapes_more_often_than_the_refresh(gputop, server):
    daemon = gputop.start("--demo", "serve", "--governor", "gauge", "-d", "60s",
                          "--latency", server.url)
    daemon.wait_until(lambda: len(server.requests) > 20, "pages more often than each refresh")
    assert daemon.stop() == 0
