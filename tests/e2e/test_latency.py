"""Checks --latency with files, pipes and FIFOs, through the output of `snapshot --json`."""
import os
import signal

import pytest

from .latency_views import SNAPSHOT, Follower, read, view


def follow(gputop, path):
    follower = Follower(gputop, path)

    def expect(count, mean):
        assert follower.until_count("request", count)["mean_ms"] == mean
    expect(0, None)
    return expect


def test_a_saved_file_is_read_whole(gputop, tmp_path):
    path = tmp_path / "log"
    path.write_bytes("\ufefflatency (s)\r\n1\r\n\r\n12,5\r\n2\r\n6".encode())
    series, source = read(gputop, path)
    keys = ("count", "mean_ms", "p50_ms", "p99_ms", "bad_lines")
    assert [series["request"][key] for key in keys] == [3, 3000, 2000, 6000, 1]
    assert series["request"]["running"]["p50_ms"] is None
    assert source["state"] == "ok" and "line 4 '12,5'" in source["reason"]


@pytest.mark.parametrize("text", ["1\r3\r", '{"latency_ms": 1},\n{"latency_ms": 3},\n'])
def test_lines_may_end_in_cr_or_a_comma(gputop, text):
    series = read(gputop, "-", input=text)[0]["request"]
    assert (series["count"], series["mean_ms"], series["bad_lines"]) == (2, 2, 0)


def test_a_pipe_is_read_to_its_end(gputop, host):
    result = host.sh(f"(seq 49999; printf 50000) | {gputop.path} {' '.join(SNAPSHOT)} --latency -")
    series = view(result.json(), "-")[0]["request"]
    assert (series["count"], series["mean_ms"]) == (50000, 25000.5)
    assert series["p99_ms"] == pytest.approx(49500, rel=0.01)


def test_a_file_is_followed_through_rotation_and_truncation(gputop, tmp_path):
    path = tmp_path / "log"
    expect = follow(gputop, path)
    with open(path, "a", buffering=1) as old:
        old.write("10\n")
        expect(1, 10)
        path.rename(tmp_path / "log.1")
        path.touch()
        old.write("20\n")
        expect(2, 15)
    path.write_text("30\n")
    expect(3, 20)
    path.write_text("40\n50\n")
    expect(5, 30)


def test_a_fifo_is_read_across_several_writers(gputop, tmp_path):
    path = tmp_path / "fifo"
    os.mkfifo(path)
    expect = follow(gputop, path)
    for count, text in enumerate(["10\n", "20", "30\n"], 1):
        path.write_text(text)
        expect(count, 5 + 5 * count)


@pytest.mark.parametrize("name, reason", [("missing", "No such file"), ("", "folder")])
def test_an_unreadable_source_says_why(gputop, tmp_path, name, reason):
    source = read(gputop, tmp_path / name)[1]
    assert source["state"] == "unavailable" and reason in source["reason"]


@pytest.mark.parametrize("regex", ["(", "no group", r"(\d+)"])
def test_a_bad_regex_is_a_usage_error(gputop, regex):
    result = gputop(*SNAPSHOT, "--latency", "-", "--latency-regex", regex, status=2)
    assert "--latency-regex" in result.stderr


def test_a_regex_that_captures_part_of_a_number_gives_a_bad_line(gputop):
    series, source = read(gputop, "-", "--latency-regex", "ttft_s:([0-9.]+) taken",
                          input="1,250 taken\n-4 taken\n0.5 taken\n")
    assert [series["ttft"][key] for key in ("count", "mean_ms", "bad_lines")] == [1, 500, 2]
    assert "part of a number" in source["reason"]


@pytest.mark.parametrize("log, regexes, expected", [
    ("tgi-request", [], {"request": 357.867572, "tpot": 14.827082}),
    ("tgi-request", ['queue_time="([^"]+)"'], {"request": 0.049382}),
    ("llamacpp-timing", ["total time = +([0-9.]+)", "ttft:prompt eval time = +([0-9.]+)"],
     {"request": 30535.63, "ttft": 6265.2}),
    ("vllm-0.18.1rc1", [], {"request": None}),
])
def test_real_server_logs_give_the_expected_means(gputop, samples, log, regexes, expected):
    options = [f"--latency-regex={regex}" for regex in regexes]
    series = read(gputop, samples / f"metrics/logs/{log}.log", *options)[0]
    means = {metric: one["mean_ms"] for metric, one in series.items()}
    assert means == pytest.approx(expected, abs=1e-3)


def test_a_fifo_keeps_a_reader_after_the_program_is_killed(gputop, host, tmp_path):
    path = tmp_path / "fifo"
    os.mkfifo(path)
    first = Follower(gputop, path)
    first.until_count("request", 0)
    first_helper = first.wait_for_helper()
    with open(path, "w", buffering=1) as service:
        first.process.stop(signal.SIGKILL)
        service.write("#" * 500000 + "\n")
        second = Follower(gputop, path)
        second_helper = second.wait_for_helper()
        host.wait_gone(first_helper)
        service.write("\n5\n")
        second.until_count("request", 1)
        second.process.stop()
        service.write("#" * 500000 + "\n")
    host.wait_gone(second_helper)
