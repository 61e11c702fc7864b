"""Checks that a log gives the right figures or a remark, and that each hint settles its remark."""
import random
import re

import pytest

from .latency_views import read

GIN = "".join(f'[GIN] 10:30:40 | 200 | {took:>9} | 192.0.2.7 | POST "/api/chat"\n'
              for took in ("57s", "1m43s", "3m 24s"))
SEVERAL_KINDS = ("INFO model loaded, elapsed: 95.2 s\nINFO done latency: 12 ms\n"
                 "INFO done latency: 14 ms\nINFO redis latency: 0.2 ms\n")


def read_text(gputop, text, *regexes):
    """Returns each metric's (count, mean), and the source's reason."""
    series, source = read(gputop, "-", *(f"--latency-regex={one}" for one in regexes), input=text)
    return ({metric: (one["count"], pytest.approx(one["mean_ms"]))
             for metric, one in series.items() if one["count"]}, source["reason"])


def hinted_regex(reason):
    return re.search(r"(?:--latency-regex|--latency-regex, as in) '([^']+)'", reason)[1]


def test_a_load_tools_summary_gives_no_request(gputop):
    series, source = read(gputop, "-", input="Benchmark duration (s):  48.75\nMean TTFT (ms): 6\n")
    assert series["request"]["count"] == 0 and source["state"] == "unavailable"
    assert "not one request" in source["reason"]


def test_the_hint_for_a_line_taken_for_a_summary_reads_it(gputop):
    text = "hit max tokens, latency: 12 ms\n"
    assert "pick the lines with --latency-regex" in read_text(gputop, text)[1]
    assert read_text(gputop, text, "latency: ([0-9.]+)") == ({"request": (1, 12)}, None)


@pytest.mark.parametrize("text, remark", [
    (SEVERAL_KINDS, "several kinds"),
    ("INFO redis latency: 1 ms\nINFO done latency: 13 ms\nINFO done latency: 13 ms\n", "line 2"),
    ('{"event": "gc", "duration_ms": 9}\n{"event": "done", "duration_ms": 13}\n', "several kinds"),
    ('msg="GC pause" duration=9ms\nmsg="done" duration=13ms\n', "several kinds"),
    ("starting\nLoad weight end. elapsed=12.3 s\nready\n", "may not be a request"),
])
def test_durations_of_other_things_are_remarked_on(gputop, text, remark):
    assert remark in read_text(gputop, text)[1]


def test_the_hint_for_several_kinds_picks_one_and_the_rest_are_not_bad(gputop):
    regex = hinted_regex(read_text(gputop, SEVERAL_KINDS)[1])
    regex = regex.replace("THE TEXT BEFORE THE VALUE", "done latency: ")
    assert read_text(gputop, SEVERAL_KINDS, regex) == ({"request": (2, 13)}, None)


def test_a_regex_that_matches_nothing_says_so(gputop):
    series, source = read(gputop, "-", "--latency-regex=took ([0-9]+)", input="ready\n")
    assert series["request"]["bad_lines"] == 0 and source["state"] == "unavailable"
    assert "no --latency-regex matches line 1 'ready'" in source["reason"]


def test_the_hints_for_an_assumed_unit_settle_it(gputop):
    numbers, right = "0.01\n0.03\n", ({"request": (2, 20)}, None)
    reason = read_text(gputop, "response-time\n" + numbers)[1]
    assert "ms is assumed" in reason and "suggest seconds" in reason
    assert read_text(gputop, "response-time\n" + numbers, hinted_regex(reason)) == right
    assert read_text(gputop, re.findall("or '(.+?)'", reason)[0] + "\n" + numbers) == right
    prefix = re.findall("or '(.+?)'", read_text(gputop, numbers, "(.+)")[1])[0]
    assert read_text(gputop, numbers, prefix + "(.+)") == right


def test_the_hint_for_a_name_without_a_unit_reads_it(gputop):
    text = '"GET /x?latency=5ms" 200 request_time=0.900\n'
    regex = hinted_regex(read_text(gputop, text)[1]).replace("NAME", "request_time")
    assert read_text(gputop, text, regex) == ({"request": (1, 900)}, None)


@pytest.mark.parametrize("rate", ["2ms/token", "2 ms per token"])
def test_the_hint_for_a_rate_reads_it_as_the_time_per_token(gputop, rate):
    text = f"done latency: {rate}\n"
    figures, reason = read_text(gputop, text)
    regex = hinted_regex(reason).replace("THE TEXT BEFORE THE VALUE", "latency: ")
    assert not figures and read_text(gputop, text, regex) == ({"tpot": (1, 2)}, None)


@pytest.mark.parametrize("refused, hint, written, ms", [
    ("elapsed: 1 min, 30 s", r"write one as (\S+)", "elapsed: {}", 90000),
    ("elapsed: 1m 30", r" or (1m .+?),", "elapsed: {}", 90000),
    ("elapsed: 00:01:30", r"write (\S+),", "elapsed: {}", 90000),
    ("latency_ms: 12,5", r"write (\S+)", "latency_ms: {}", 12.5),
    ("latency: 1,250 ms", r" or ([0-9]+),", "latency: {} ms", 1250),
    ("elapsed: 2 days", r"use ns, us, ms or (\w+)", "elapsed: 172800 {}", 172800000),
    ("latency_ms: 12%", r"a duration such as '(.+?)'", "{}", 12),
])
def test_a_refused_duration_is_read_when_written_as_hinted(gputop, refused, hint, written, ms):
    figures, reason = read_text(gputop, refused + "\n")
    text = written.format(re.search(hint, reason)[1]) + "\n"
    assert not figures and read_text(gputop, text) == ({"request": (1, ms)}, None)


@pytest.mark.parametrize("text, regex", [
    ("latency: 12ms 34ms", "latency: ([0-9.]+)"),
    ("latency: 12 ms ± 3", "latency: ([0-9.]+)"),
    ("latency=1ms latency=12ms", " latency=([0-9.]+)"),
    ("7,12", "request_ms:,([0-9.]+)"),
    ("7 12", "request_ms: ([0-9.]+)"),
    ("10:30:40 took 12 ms", "took ([0-9.]+)"),
])
def test_the_hint_to_pick_a_value_reads_it(gputop, text, regex):
    figures, reason = read_text(gputop, text + "\n")
    assert not figures and re.search("pick .* with --latency-regex", reason)
    assert read_text(gputop, text + "\n", regex) == ({"request": (1, 12)}, None)


def test_a_heading_does_not_outlast_the_next(gputop):
    figures, reason = read_text(gputop, "ttft_s\n0.05\nlatency\n1200\n")
    assert figures == {"ttft": (1, 50), "request": (1, 1200)} and "line 4" in reason
    assert "--latency-regex" not in reason
    figures, reason = read_text(gputop, "ttft_s\n0.05\nqueue (s)\n3\n")
    assert figures == {"ttft": (1, 50)} and "heading names no latency" in reason
    heading = re.findall("such as '(.+?)'", reason)[0]
    assert read_text(gputop, f"{heading}\n3\n") == ({"request": (1, 3000)}, None)


@pytest.mark.parametrize("regex", [r"200 \| +([0-9.]+)", r"200 \| +([0-9.]+)(m|s)",
                                   r"200 \| +([^|]+)", r"200 \| +([0-9]+[ms])"])
def test_a_regex_reads_a_duration_whole(gputop, regex):
    assert read_text(gputop, GIN, regex) == ({"request": (3, 364000 / 3)}, None)


def test_a_regex_that_starts_inside_a_duration_is_refused(gputop):
    figures, reason = read_text(gputop, GIN, "([0-9.]+)s ")
    assert figures == {"request": (1, 57000)} and "2 lines" in reason and "first digit" in reason


def test_a_regex_picks_one_column_of_durations(gputop):
    assert read_text(gputop, "12ms 34ms 56ms\n", "^([0-9]+)", "ttft:ms ([0-9]+)") == (
        {"request": (1, 12), "ttft": (1, 34)}, None)


def spell(rng, ms):
    minutes, rest = divmod(ms, 60000)
    return rng.choice([f"{ms}ms", f"{ms} ms", f"{ms / 1000} s", f"{ms * 1000}µs", f"{ms}e6 ns",
                       f"{minutes}m{rest / 1000}s", f"{minutes}m {rest / 1000}s",
                       f"{minutes} min {rest // 1000} sec {rest % 1000} ms"])


FORMS = [
    spell,
    lambda rng, ms: f"latency (s)\n{ms / 1000}",
    lambda rng, ms: f"12:00:{ms % 60} {rng.choice(['INFO', 'WARN'])} ok latency: {spell(rng, ms)}",
    lambda rng, ms: f'id=a{ms} user={rng.choice("abc")} path=/x?e2e=1s duration="{spell(rng, ms)}"',
    lambda rng, ms: f"\033[32mINFO\033[0m \033[3mtotal_time\033[0m=\033[1m{spell(rng, ms)}\033[0m",
    lambda rng, ms: f"done Response-Time (ms): {ms}",
    lambda rng, ms: f'{{"latency_ms": {ms}, "slo": {{"latency_ms": 80}}}}',
    lambda rng, ms: f'{{"metrics": {{"e2e": {{"value": {ms / 1000}, "unit": "s"}}}}}}',
]
NO_REQUESTS = [
    "", "# latency: 5 ms", "ready", "retrying (2 s)",
    "avg request latency: 250 ms", "Avg. latency: 200 ms",
    "p99.9 latency: 950 ms", "stats.p99.latency=900ms", "target latency: 80 ms",
    "Benchmark duration (s):   48.75", "Mean TTFT (ms):  618.96", '{"p99": {"latency_ms": 900}}',
    '192.0.2.4 - - "GET /x?latency=5ms HTTP/1.1" 200', "prompt: 'is latency: 5 ms good?'",
    "    Latency   635.91us    0.89ms  12.92ms   93.69%",
]
OTHER_DURATIONS = ["INFO GC pause duration=300ms", "INFO redis latency: 0.2 ms",
                   '{"event": "load", "elapsed_s": 95}', '{"db": {"latency_ms": 3}}']


@pytest.mark.parametrize("seed", range(4 * len(FORMS)))
def test_known_latencies_give_their_figures_or_a_remark(gputop, seed):
    rng = random.Random(seed)
    variant, form = divmod(seed, len(FORMS))
    forms = FORMS if variant == 2 else [FORMS[form]]
    latencies = [rng.randrange(1, 10 ** rng.randint(1, 6)) for _ in range(40)]
    lines = [rng.choice(forms)(rng, ms) for ms in latencies]
    lines += rng.choices(NO_REQUESTS, k=30 if variant else 0)
    lines += rng.choices(OTHER_DURATIONS, k=variant == 3)
    rng.shuffle(lines)
    figures, reason = read_text(gputop, rng.choice(["\n", "\r\n"]).join(lines))
    if variant == 3:
        assert "several kinds" in reason
        return
    assert figures == {"request": (len(latencies), sum(latencies) / len(latencies))}
    assert variant == 2 or "several kinds" not in (reason or "")
    assert variant or reason is None
