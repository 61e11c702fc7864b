"""Follows each hint that a metrics page's source gives, and checks the figures that result."""
import re
import shlex

import pytest

from support.metrics_server import MetricsServer, histogram

from .latency_views import read

TTFT = "vllm:time_to_first_token_seconds"


@pytest.fixture
def read_page(gputop, tmp_path):
    """Returns a function that gives each metric's count and mean, and the source's remark."""
    def read_text(text, *options):
        (tmp_path / "page").write_text(text)
        series, source = read(gputop, f"file://{tmp_path}/page", *options)
        return {metric: (one["count"], round(one["mean_ms"], 3))
                for metric, one in series.items() if one["count"]}, source["reason"]
    return read_text


def find_options(remark):
    """Returns the --latency-metric options in a remark, as a shell would pass them."""
    return shlex.split(" ".join(re.findall(r"--latency-metric (?:'[^']*'|\w+:[\w:]+)", remark)))


def test_the_suggested_options_give_each_family_its_own_metric(read_page):
    page = (histogram("app_inter_token_latency_seconds", [0.008] * 9)
            + histogram("app_queue_latency_seconds", [0.001])
            + histogram("app_request_duration_seconds", [1.3])
            + histogram("app:ttft_ms", [120, 120]))
    assert read_page(page, *find_options(read_page(page)[1])) \
        == ({"request": (1, 1300), "ttft": (2, 120), "tpot": (9, 8)}, None)


@pytest.mark.parametrize("names", [
    ["app_queue_latency_seconds", "app_answer_seconds"],
    ["db_request_duration_seconds", "app_request_duration_seconds"],
])
def test_families_in_doubt_are_listed_and_not_chosen(read_page, names):
    page = histogram("go_gc_duration_seconds", [1]) + histogram("app_size_bytes", [1]) \
        + histogram(names[0], [0.001]) + histogram(names[1], [0.3])
    for options in ([], ["--latency-metric=typo"]):
        assert f"(it times {', '.join(names)})" in read_page(page, *options)[1]
    remark = read_page(page)[1].replace("METRIC:NAME", f"request:{names[1]}")
    assert read_page(page, *find_options(remark)) == ({"request": (1, 300)}, None)


def test_a_known_server_without_requests_is_only_waited_for(read_page):
    page = histogram("http_request_duration_seconds", [0.001]) + "sglang:num_running_reqs 0\n"
    remark = read_page(page)[1]
    assert "wait for a request" in remark and "--latency-metric" not in remark
    assert read_page(page + histogram("sglang:e2e_request_latency_seconds", [2])) \
        == ({"request": (1, 2000)}, None)


def triton_page(models):
    return "".join(f'nv_inference_request_success{{{labels}}} {count}\n'
                   f'nv_inference_request_duration_us{{{labels}}} {count * ms * 1000}\n'
                   + histogram("nv_inference_first_response_histogram_ms", [ms / 2] * count, labels)
                   for model, version, count, ms in models
                   for labels in [f'model="{model}",version="{version}"'])


def test_an_ensemble_is_told_from_its_steps(read_page):
    page = triton_page([("pre", 1, 100, 4), ("ensemble", 1, 100, 400), ("net", 1, 100, 390)])
    remark = read_page(page)[1]
    assert '{model="pre"} {model="ensemble"} {model="net"}' in remark
    assert read_page(page, *find_options(remark.replace("NAME", "ensemble"))) \
        == ({"request": (100, 400), "ttft": (100, 200)}, None)


def test_versions_and_unused_models_get_no_remark(read_page):
    page = triton_page([("net", 1, 1, 10), ("net", 2, 1, 30), ("unused", 1, 0, 0)])
    assert read_page(page) == ({"request": (2, 20), "ttft": (2, 10)}, None)


def test_label_sets_of_a_named_family_can_be_picked_or_kept(read_page):
    page = "".join(histogram("http_seconds", [seconds], f'path="{path}"')
                   for path, seconds in [("/health", 0.002), ("/it's", 0.1), ("/v1", 0.3)])
    remark = read_page(page, "--latency-metric=http_seconds")[1]
    assert remark.endswith('{} for all, or with one set: {path="/health"} {path="/v1"} ...')
    assert read_page(page, '--latency-metric=http_seconds{path="/v1"}') \
        == ({"request": (1, 300)}, None)
    assert read_page(page, "--latency-metric=http_seconds{}") == ({"request": (3, 134)}, None)
    assert "with those labels" in read_page(page, '--latency-metric=http_seconds{path="v1"}')[1]


def test_an_assumed_metric_and_unit_can_be_settled(read_page):
    page = histogram("app_itl", [8])
    remark = read_page(page, "--latency-metric=app_itl")[1]
    assert "against its name; start --latency-metric with tpot:" in remark
    assert [read_page(page, f"--latency-metric={prefix}app_itl")
            for prefix in re.findall(r"tpot_\w+:", remark)] \
        == [({"tpot": (1, ms)}, None) for ms in (8000, 8, 0.008)]
    assert read_page(page, "--latency-metric=request_ms:app_itl") == ({"request": (1, 8)}, None)


def answer_like_a_server(handler):
    status, body = 200, histogram(TTFT, [0.2])
    if handler.path == "/":
        body = "<html>\n</html>\n"
    elif handler.path != "/metrics":
        status = 307 if handler.path == "/metrics/" else 404
    elif handler.headers["Authorization"] != "Bearer word":
        status = 401
    handler.wfile.write(f"HTTP/1.0 {status} X\r\nLocation: /metrics\r\n\r\n{body}".encode())


def test_hints_about_the_url_and_the_token_lead_to_the_page(gputop, tmp_path):
    (tmp_path / "token").write_text("word\n")
    with MetricsServer() as server:
        server.page = answer_like_a_server
        for path, hint in [("/", "ends in /metrics"), ("/metric", "check the path"),
                           ("/metrics/", "the final URL"), ("/metrics", "--latency-token-file")]:
            assert hint in read(gputop, server.url.replace("/metrics", path))[1]["reason"]
        series, source = read(gputop, server.url, "--latency-token-file", tmp_path / "token")
    assert (series["ttft"]["mean_ms"], source["reason"]) == (200, None)
