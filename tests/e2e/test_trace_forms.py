"""Tests which columns `simulate` takes from a trace, in which unit, and that its hints work."""
import datetime
import gzip
import json
import random
import re

import pytest

HEADER = "arrival_s,input_tokens,output_tokens\n"
# Each request is its arrival in ms, its input tokens and its output tokens.
REQUESTS = [(0, 1200, 40), (250, 2500, 10), (1500, 90, 300)]
PLAIN = "0,1200,40\n0.25,2500,10\n1.5,90,300\n"
IN_MS = "0,1200,40\n250,2500,10\n1500,90,300\n"
DAY = 86400


@pytest.fixture
def simulate(gputop, tmp_path):
    def run(trace, *options, status=0):
        path = tmp_path / "trace"
        path.write_bytes(trace if isinstance(trace, bytes) else trace.encode())
        return gputop("simulate", "--trace", path, *options, status=status)
    return run


def json_lines(time_key, scale=1, **more):
    return "".join(json.dumps({time_key: ms * scale, "input_length": prompt,
                               "output_length": output, **more}) + "\n"
                   for ms, prompt, output in REQUESTS)


def with_first_column(rows, value):
    return "".join(f"{value},{row}\n" for row in rows.splitlines())


@pytest.mark.parametrize("trace", [
    "arrivalMs,inputTokens,outputTokens\n" + IN_MS,
    "max_output_tokens," + HEADER + with_first_column(PLAIN, 4096),
    "response_time,time,input_tokens,output_tokens\n" + with_first_column(PLAIN, 0.7),
    "prompt_tokens," + HEADER + with_first_column(PLAIN, 7),
    "start_time,Timestamp,Request tokens,Response tokens\n" + with_first_column(PLAIN, 7),
    "arrived_at,num_prefill_tokens,num_decode_tokens\n" + PLAIN,
    "Time (µs),input,output\n0,1200,40\n250000,2500,10\n1500000,90,300\n".encode("utf-16"),
    json_lines("timestamp", hash_ids=[0, 1]),
    json_lines("timestamp", 0.001, parent_chat_id=-1, hash_ids=[0]),
    "\ufeff" + json_lines("arrival_us", 1000, more={"output_length": 9}).replace("\n", "\r\n\r\n"),
], ids="camel maximum response exact burstgpt vidur micro mooncake bailian json".split())
def test_the_right_columns_are_read_in_the_right_unit(simulate, trace):
    assert simulate(trace, "--json").json() == simulate(HEADER + PLAIN, "--json").json()


def replace(old, new):
    return lambda trace: trace.replace(old, new)


def drop_last_line(trace):
    return "".join(trace.splitlines(keepends=True)[:-1])


def unwrap_array(trace):
    return "".join(json.dumps(request) + "\n" for request in json.loads(trace))


EPOCH_MS = "".join(f"{1700000000000 + ms},{prompt},{output}\n" for ms, prompt, output in REQUESTS)
IN_NS = "".join(f"{ms}000000,{prompt},{output}\n" for ms, prompt, output in REQUESTS)
TIME_HEADER = "time,input_tokens,output_tokens\n"
JSON = json_lines("arrival_ms")
HINTS = {
    "window": (TIME_HEADER + PLAIN + f"{60 * DAY},1,1\n", "keep a shorter window", drop_last_line),
    "span-unit": (TIME_HEADER + IN_NS, "only if the times are not seconds, .* arrival_ns",
                  replace("time", "arrival_ns")),
    "stated-unit": (HEADER + PLAIN + f"{60 * DAY},1,1\n", "keep a shorter window$", drop_last_line),
    "epoch": (TIME_HEADER + EPOCH_MS, "its true unit, such as arrival_ms",
              replace("time", "arrival_ms")),
    "no-header": ("a,b,c\n" + IN_MS, r"head those columns arrival_s \(or arrival_ms",
                  replace("a,b,c", "arrival_ms,input_tokens,output_tokens")),
    "similar": ("arrival_s,input_tokens,max_output_tokens\n" + PLAIN,
                "among 'arrival_s, input_tokens, max_output_tokens'; .* column output_tokens",
                replace("max_", "")),
    "commented": ("# when_ms,input_tokens,output_tokens\n" + IN_MS, "arrival_ms",
                  replace("when", "arrival")),
    "doubt": ("start_time," + TIME_HEADER + with_first_column(PLAIN, 7),
              "both 'start_time' and 'time' .* put other_ before",
              replace("start_time", "other_start_time")),
    "json-unit": (json_lines("timestamp"), "has no unit.* arrival_ms",
                  replace("timestamp", "arrival_ms")),
    "mooncake-csv": ("hash_ids,timestamp,input_length,output_length\n"
                     + with_first_column(IN_MS, "[0]"), "has no unit.* arrival_ms",
                     replace("timestamp", "arrival_ms")),
    "json-key": (JSON.replace("output_length", "osl"), "name the right key output_tokens",
                 replace("osl", "output_tokens")),
    "json-gap": (JSON.replace(', "output_length": 10', ""), "line 2: .*'output_length' 0 times",
                 replace("2500", '2500, "output_length": 10')),
    "json-array": ("[" + ",".join(JSON.splitlines()) + "]", "one object a line", unwrap_array),
    "json-indented": (JSON.replace("{", "{\n"), "on a line of its own", replace("{\n", "{")),
    "json-count": (JSON.replace("2500", "2.500"), "give a whole number", replace("2.500", "2500")),
    "grouping": (HEADER.replace("_s", "_ms") + IN_MS.replace("1500", '"1,500"'),
                 "without grouping", replace("1,500", "1500")),
    "quote": (HEADER + PLAIN.replace("2500", "2,500"), "quote any that holds a ','",
              replace("2,500", '"2,500"')),
    "time": (HEADER + PLAIN.replace("0.25", "250ms"), "give a number", replace("250ms", "0.25")),
    "long": (json_lines("arrival_ms", text="z" * 70000), "leave out long values",
             replace("z", "")),
    "packed": (gzip.compress((HEADER + PLAIN).encode(), mtime=0), "unpack it", gzip.decompress),
    "empty": ("", "one a line, as " + HEADER.strip(), lambda trace: HEADER + PLAIN),
    "tokens": (HEADER + PLAIN + "2,1,10000000\n", "leave out .* line 5", drop_last_line),
}


@pytest.mark.parametrize("name", HINTS)
def test_following_a_hint_gives_the_right_result(simulate, name):
    trace, hint, follow = HINTS[name]
    assert re.search(hint, simulate(trace, status=1).stderr)
    assert simulate(follow(trace), "--json").json() == simulate(HEADER + PLAIN, "--json").json()


def write_date(ms):
    return (datetime.datetime(2024, 2, 28, 23, 59, 58) + datetime.timedelta(milliseconds=ms)
            ).isoformat(" ", "milliseconds")


TIME_NAMES = ["arrival", "arrival time", "arrived at", "timestamp", "time", "start time", "date"]
TIME_UNITS = {"": lambda ms: ms / 1000, "s": lambda ms: ms / 1000, "ms": lambda ms: ms,
              "us": lambda ms: ms * 1000, "ns": lambda ms: ms * 10**6, "utc": write_date}
INPUT_NAMES = ["input tokens", "context tokens", "prompt len", "num prefill tokens",
               "request tokens", "input length", "input"]
OUTPUT_NAMES = ["output tokens", "generated tokens", "completion tokens", "num decode tokens",
                "response tokens", "output length", "output"]
UNRELATED = ["id", "model", "max output tokens", "response time", "total tokens", "end time",
             "time to first token", "inter arrival ms", "cached input tokens", "decode time ms",
             "prompt tokens per s", "output tokens limit", "queue time", "timeout", "updated",
             "prefill ms", "max context length", "input cost", "start token", "completion time"]
SPELLINGS = [lambda name: name.replace(" ", "_"), str.title, str.upper,
             lambda name: name.title().replace(" ", ""), lambda name: name.replace(" ", "-")]


def write_random_trace(rng, requests):
    """Returns the requests in some documented form, and whether that form must be accepted."""
    unit = rng.choice(list(TIME_UNITS))
    names = [f"{rng.choice(TIME_NAMES)} {unit}".strip(), rng.choice(INPUT_NAMES),
             rng.choice(OUTPUT_NAMES)]
    # With one column gone, nothing that only resembles it may be read in its place.
    is_whole = rng.random() < 0.8
    if not is_whole:
        names[rng.randrange(3)] = "unknown"
    names = list(map(rng.choice(SPELLINGS), names + rng.sample(UNRELATED, rng.randrange(12))))
    order = rng.sample(names, len(names))
    rows = [dict(zip(names, [TIME_UNITS[unit](ms), prompt, output,
                             *(rng.randrange(5000) for _ in names)]))
            for ms, prompt, output in rng.sample(requests, len(requests))]
    separator = rng.choice([",", ";", "\t", "|", None, None])
    if separator:
        quote = rng.choice(["", '"'])
        lines = [separator.join(f"{quote}{cell}{quote}" for cell in cells)
                 for cells in [order] + [[row[name] for name in order] for row in rows]]
    else:
        lines = [json.dumps({name: row[name] for name in rng.sample(order, len(order))})
                 for row in rows]
    lines.insert(rng.randrange(len(lines)), rng.choice(["", "# from Monday"]))
    text = rng.choice(["\n", "\r\n"]).join(lines)
    return (text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])),
            is_whole and bool(separator or unit))


@pytest.mark.parametrize("seed", range(4))
def test_any_form_gives_the_same_figures_or_a_refusal(simulate, seed):
    rng = random.Random(seed)
    requests = [(ms, rng.randrange(1, 5000), rng.randrange(1, 60))
                for ms in rng.sample(range(5000), 12)]
    plain = "".join(f"{ms / 1000},{prompt},{output}\n" for ms, prompt, output in requests)
    expected = simulate(HEADER + plain, "--json").json()
    for _ in range(50):
        trace, is_readable = write_random_trace(rng, requests)
        result = simulate(trace, "--json", status=None)
        assert result.status == (0 if is_readable else 1), (trace, result.stderr)
        assert not is_readable or result.json() == expected, trace
