"""Writes known latencies as each server's metrics page, and checks the figures that are read.

The pages are random but seeded: label sets, order, spelling and unrelated families all vary.
"""
import random
from statistics import mean

import pytest

from .latency_views import SNAPSHOT, read, view

BOUNDS_MS = (10, 50, 250, 1000, 5000)
PER_MS = {"s": 0.001, "ms": 1, "us": 1000}
TRITON_PAIR = "nv_inference_request_duration_us/nv_inference_request_success"
# Each form is a metric, a family, its kind and its unit.
KNOWN_FORMS = [
    *[(metric, server + name, "histogram", "s") for server in ("vllm:", "sglang:", "sglang_")
      for metric, name in [("request", "e2e_request_latency_seconds"),
                           ("ttft", "time_to_first_token_seconds"),
                           ("tpot", "inter_token_latency_seconds"),
                           ("tpot", "time_per_output_token_seconds")]],
    ("tpot", "vllm:request_time_per_output_token_seconds", "histogram", "s"),
    ("request", "tgi_request_duration", "histogram", "s"),
    ("tpot", "tgi_request_mean_time_per_token_duration", "histogram", "s"),
    ("request", "nv_inference_request_summary_us", "summary", "us"),
    ("request", TRITON_PAIR, "pair", "us"),
    ("ttft", "nv_inference_first_response_histogram_ms", "histogram", "ms"),
    ("tpot", "llamacpp:tokens_predicted_seconds_total/llamacpp:tokens_predicted_total", "pair",
     "s"),
    ("request", "dynamo_frontend_request_duration_seconds", "histogram", "s"),
    ("ttft", "dynamo_frontend_time_to_first_token_seconds", "histogram", "s"),
    ("tpot", "dynamo_frontend_inter_token_latency_seconds", "histogram", "s"),
]
NAMED_FORMS = {
    "app_seconds{}": ("request", "app_seconds", "histogram", "s"),
    "ttft:app_ms_bucket{}": ("ttft", "app_ms", "histogram", "ms"),
    "tpot_us:app{}": ("tpot", "app", "summary", "us"),
    "request_ms:took/done{}": ("request", "took/done", "pair", "ms"),
}
UNRELATED = ["http_request_duration_seconds", "vllm:request_queue_time_seconds",
             "sglang:per_stage_req_latency_seconds", "tgi_request_duration_extra",
             "dynamo_component_request_duration_seconds", "my_vllm:e2e_request_latency_seconds"]


def list_samples(name, kind, unit, latencies):
    """Returns the name, the further labels and the value of each line of one label set."""
    total, count = sum(latencies) * PER_MS[unit], len(latencies)
    names = name.split("/") if kind == "pair" else [f"{name}_sum", f"{name}_count"]
    samples = [(names[0], [], total), (names[1], [], count)]
    if kind == "summary":
        samples.append((name, ['quantile="0.5"'], 77 * PER_MS[unit]))
    if kind == "histogram":
        samples += [(f"{name}_bucket", [f'le="{bound * PER_MS[unit]}"'],
                     sum(ms <= bound for ms in latencies)) for bound in BOUNDS_MS]
        samples.append((f"{name}_bucket", ['le="+Inf"'], count))
    return samples


def write_page(rng, path, families):
    lines = ["", "# HELP other A latency of 5 ms.", "other NaN"]
    unrelated = [((name, "histogram", "s"), ['model="m"'], [rng.randrange(9999)])
                 for name in rng.sample(UNRELATED, 3)]
    for form, labels, latencies in families + unrelated:
        for name, more, value in list_samples(*form, latencies):
            text = rng.choice([",", ", "]).join(rng.sample(labels + more, len(labels + more)))
            number = rng.choice(["{}", "{:.12e}", "{:.6f}"]).format(value)
            ending = rng.choice(["", "", " 1700000000000", ' # {trace="a"} 9'])
            lines.append(f"{name}{{{text}}} {number}{ending}")
    rng.shuffle(lines)
    text = rng.choice(["", "\ufeff"]) + rng.choice(["\n", "\r\n"]).join(lines)
    path.write_bytes(text.encode())


def interpolate_median(latencies):
    edges, rank = (0, *BOUNDS_MS), len(latencies) / 2
    below = [sum(ms <= edge for ms in latencies) for edge in edges]
    i = next(i for i, count in enumerate(below) if count >= rank)
    return edges[i - 1] + (edges[i] - edges[i - 1]) * (rank - below[i - 1]) \
        / (below[i] - below[i - 1])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("spec", [None, *NAMED_FORMS])
def test_every_form_gives_the_same_figures_or_a_remark(gputop, tmp_path, seed, spec):
    rng, pages = random.Random(seed), {}
    latencies = [rng.randint(1, rng.choice(BOUNDS_MS)) for _ in range(rng.randint(5, 60))]
    for number, (metric, *form) in enumerate([NAMED_FORMS[spec]] if spec else KNOWN_FORMS):
        sets = rng.randint(1, 4)
        # SGLang's histograms count a request without a priority under "", which is no total.
        families = [(form, ['model="m"', f'priority="{part or ""}"'], latencies[part::sets])
                    for part in range(sets)]
        has_step = form[0].startswith("nv_") and seed % 2 == 1
        if has_step:
            families.append((form, ['model="step"'], [ms / 2 for ms in latencies]))
        write_page(rng, tmp_path / str(number), families)
        pages[f"file://{tmp_path}/{number}"] = metric, form[1], has_step
    options = [f"--latency={url}" for url in pages] + [f"--latency-metric={spec}"] * bool(spec)
    snapshot = gputop(*SNAPSHOT, *options).json()
    for url, (metric, kind, has_step) in pages.items():
        series, source = view(snapshot, url)
        if has_step:
            assert "several models" in source["reason"]
            continue
        median = {"histogram": interpolate_median(latencies), "summary": 77, "pair": None}[kind]
        assert (source["reason"], list(series)) == (None, [metric]), url
        assert [series[metric][key] for key in ("count", "mean_ms", "p50_ms")] \
            == pytest.approx([len(latencies), mean(latencies), median], abs=1e-3), url


def sglang_load(*rows):
    return "".join(f"sglang:num_running_reqs{{{labels}}} {running}\n"
                   f"sglang:num_queue_reqs{{{labels}}} {queued}\n"
                   for labels, running, queued in rows)


PARTS = [('priority="0"', 7, 5), ('priority="5"', 3, 1)]


@pytest.mark.parametrize("load", [
    sglang_load(('priority=""', 10, 6), *PARTS),
    sglang_load(*PARTS, ("", 10, 6)),
    sglang_load(*PARTS),
    sglang_load(*[(f'tp_rank="{rank}",moe_ep_rank="{rank}"', 10, 6) for rank in range(8)]),
    sglang_load(('pp_rank="0"', 10, 6), ('pp_rank="1"', 9, 6)),
    sglang_load(*[(f'dp_rank="{rank // 2}",tp_rank="{rank}",priority="{priority}"', 5, 3)
                  for rank in range(4) for priority in ("", "1")]),
    'vllm:num_requests_running{engine="0"} 5\nvllm:num_requests_running{engine="1"} 5\n'
    'vllm:num_requests_waiting 6\nvllm:num_requests_waiting_by_reason{reason="capacity"} 6\n',
    "dynamo_frontend_inflight_requests 16\ndynamo_frontend_queued_requests 6\n",
    "dynamo_frontend_inflight_requests 16\ndynamo_frontend_queued_requests 6\n"
    "dynamo_frontend_active_requests 16\n",
], ids=["total", "unlabelled-total", "parts", "tensor", "pipeline", "data", "vllm", "old-dynamo",
        "dynamo"])
def test_a_request_in_flight_is_counted_once(gputop, tmp_path, load):
    (tmp_path / "page").write_text(
        load + "tgi_request_duration_sum 1\ntgi_request_duration_count 1\n")
    series = read(gputop, f"file://{tmp_path}/page")[0]["request"]
    assert (series["in_flight"], series["queued"]) == (16, 6)
