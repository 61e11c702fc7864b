"""Checks real servers' metrics pages against values that were computed independently."""
import json
import tarfile

import pytest

from .latency_views import SNAPSHOT, Follower, read, view

RECOGNISED = {
    "vllm:e2e_request_latency_seconds": "request",
    "vllm:time_to_first_token_seconds": "ttft",
    "vllm:inter_token_latency_seconds": "tpot",
    "sglang:e2e_request_latency_seconds": "request",
    "sglang:time_to_first_token_seconds": "ttft",
    "sglang:inter_token_latency_seconds": "tpot",
    "tgi_request_duration": "request",
}
FOLDERS = ["vllm-0.18.0-mi300x", "sglang-0.5.9-mi300x"]
METRICS = ("request", "ttft", "tpot")


@pytest.fixture
def expected(samples):
    return json.loads((samples / "expected.json").read_text())


def pages(samples, expected):
    for path in sorted((samples / "metrics").rglob("*.prom")):
        key = path.relative_to(samples)
        yield path.resolve(), expected.get(str(key)) or expected[str(key.parent)]["files"][key.name]


def assert_matches(series, histogram):
    mean = histogram["sum"] / histogram["count"] if histogram["count"] else None
    wanted = [None if s is None else s * 1000 for s in (mean, histogram["p50"], histogram["p99"])]
    assert (series["family"], series["count"]) == (histogram["name"], histogram["count"])
    assert [series[key] for key in ("mean_ms", "p50_ms", "p99_ms")] \
        == pytest.approx(wanted, rel=1e-6, abs=1e-3)


def test_known_servers_need_only_their_url(gputop, samples, expected):
    checked = 0
    for path, page in pages(samples, expected):
        series = read(gputop, f"file://{path}")[0]
        for histogram in page["histograms"]:
            if histogram["name"] in RECOGNISED:
                assert_matches(series[RECOGNISED[histogram["name"]]], histogram)
                checked += 1
        if path.parent.name in FOLDERS:
            assert series["ttft"]["in_flight"] == sum(page["values"].values())
        assert not any(one["bad_lines"] for one in series.values())
    assert checked >= 45


def test_every_other_histogram_can_be_named(gputop, samples, expected):
    checked = 0
    for path, page in pages(samples, expected):
        others = [one for one in page["histograms"] if one["name"] not in RECOGNISED]
        for first in range(0, len(others), len(METRICS)):
            chosen = dict(zip(METRICS, others[first:]))
            options = [f"--latency-metric={metric}:{one['name']}{{"
                       + ",".join(f'{key}="{value}"' for key, value in one["labels"].items()) + "}"
                       for metric, one in chosen.items()]
            series = read(gputop, f"file://{path}", *options)[0]
            for metric, histogram in chosen.items():
                assert_matches(series[metric], histogram)
                checked += 1
    assert checked >= 45


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_window_is_the_difference_between_two_pages(gputop, samples, expected, tmp_path, folder):
    link = tmp_path / "page"

    def show(name):
        (tmp_path / "next").symlink_to((samples / "metrics" / folder / name).resolve())
        (tmp_path / "next").replace(link)

    for window, histograms in expected[f"metrics/{folder}"]["windows"].items():
        show(f"{window}_start.prom")
        follower = Follower(gputop, f"file://{link}")
        follower.until_state("ok")
        show(f"{window}_end.prom")
        for histogram in histograms:
            if histogram["name"] in RECOGNISED:
                series = follower.until_count(RECOGNISED[histogram["name"]], histogram["count"])
                assert_matches(series, histogram)
        follower.process.stop()


@pytest.mark.parametrize("name, options, metric, figures", [
    ("triton-counters", [], "request", (75, 30.404973, None, None)),
    ("triton-summary-excerpt", ["--latency-metric=nv_inference_queue_summary_us"], "request",
     (621327, 36737.955 / 621327, 0.054, 0.132)),
    ("llamacpp-inf", [], "tpot", (1, 0, None, None)),
])
def test_pages_without_buckets_are_read(gputop, samples, name, options, metric, figures):
    series, source = read(gputop, f"file://{samples.resolve()}/metrics/{name}.prom", *options)
    assert (source["state"], source["reason"]) == ("ok", None)
    assert [series[metric][key] for key in ("count", "mean_ms", "p50_ms", "p99_ms")] \
        == pytest.approx(figures, abs=1e-3)


def test_openmetrics_cases_never_crash_and_valid_ones_parse(gputop, samples, expected, tmp_path):
    with tarfile.open(samples / "metrics/openmetrics-parsers.tar.gz") as archive:
        for member in archive:
            if member.name.endswith("/metrics"):
                page = archive.extractfile(member).read()
                (tmp_path / member.name.split("/")[1]).write_bytes(b"other 1\n" + page)
    cases = expected["metrics/openmetrics-parsers.tar.gz"]
    options = [f"--latency=file://{path}" for path in tmp_path.iterdir()]
    assert len(options) == cases["cases"]
    snapshot = gputop(*SNAPSHOT, "--latency-metric=request_s:a", *options).json()
    for name in cases["should_parse"]:
        series, source = view(snapshot, f"file://{tmp_path}/{name}")
        assert source["age_ms"] is not None and series["request"]["bad_lines"] == 0, name
    assert view(snapshot, f"file://{tmp_path}/histogram_noncanonical")[0]["request"]["count"] == 3
