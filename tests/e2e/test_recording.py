"""Checks that --record writes snapshots to a file and that --replay plays them back."""

import json
import re
import signal
from datetime import datetime, timedelta, timezone

import pytest

from support import wait_until

from .consoles import ROOM_FOR_EVENTS
from .test_kfd_captures import node_files, write

UTC = {"TZ": "UTC"}


def record(gputop, path, count, *more, **options):
    return gputop("--demo", "snapshot", "--json", "-d", "0.01", "-n", count, "--record", path,
                  *more, **options)


def replay(gputop, path, **options):
    return gputop("--replay", path, "snapshot", "--json", "-n", 1000, **options)


@pytest.fixture
def day(tmp_path):
    """Writes a recording with a snapshot for each second of a day. Process 7 is named after it."""
    path, start = tmp_path / "day.jsonl", datetime(2026, 3, 1, 12)
    with path.open("w") as file:
        for second in range(86400):
            time = (start + timedelta(seconds=second)).isoformat() + "Z"
            events = [{"time": time, "text": "noon and a half"}] if second == 1800 else []
            print(json.dumps({"schema": 1, "time": time, "events": events,
                              "processes": [{"pid": 7, "name": f"at-{second}-s"}]}), file=file)
    return path


def test_a_recording_is_private_and_replays_exactly(gputop, tmp_path):
    path = tmp_path / "night.jsonl"
    printed = record(gputop, path, 3).stdout + record(gputop, path, 2).stdout
    assert path.read_text() == printed == replay(gputop, path).stdout
    assert path.stat().st_mode & 0o777 == 0o600
    assert "sft.yaml" not in printed


def test_a_cut_recording_replays_up_to_the_cut_and_can_be_added_to(gputop, tmp_path):
    path = tmp_path / "night.jsonl"
    lines = record(gputop, path, 3).stdout.splitlines()
    path.write_text(path.read_text()[:-100])
    result = replay(gputop, path)
    assert result.stdout.splitlines() == lines[:2]
    assert "1 damaged line" in result.stderr and "cut off" in result.stderr
    added = record(gputop, path, 1).stdout.splitlines()
    assert replay(gputop, path).stdout.splitlines() == lines[:2] + added


def test_snapshots_that_share_a_line_are_reported(gputop, tmp_path):
    path = tmp_path / "night.jsonl"
    printed = record(gputop, path, 2).stdout
    path.write_text(printed.replace("\n", " \r\n"))
    assert replay(gputop, path).stdout == printed
    path.write_text(printed.replace("\n", "\r"))
    assert "without a line feed" in replay(gputop, path, status=1).stderr


def test_a_full_disk_fails_and_keeps_what_fitted(gputop, host, tmp_path):
    path = tmp_path / "night.jsonl"
    limit = len(gputop("--demo", "snapshot", "--json").stdout) * 5 // 2
    result = host.sh(f"prlimit --fsize={limit} {gputop.path} --demo snapshot -d 0.01 -n 5 "
                     f"--record {path} >/dev/null", status=1)
    assert f"cannot write to {path}" in result.stderr
    assert len(replay(gputop, path).stdout.splitlines()) == 2


def test_a_recording_at_its_size_limit_is_rotated(gputop, tmp_path):
    path, older = tmp_path / "night.jsonl", tmp_path / "night.jsonl.1"
    printed = record(gputop, path, 40, "--record-limit", 1).stdout
    assert max(path.stat().st_size, older.stat().st_size) <= 1 << 20
    assert printed.endswith(older.read_text() + path.read_text())


def test_only_a_recording_is_appended_to(gputop, tmp_path):
    notes, link = tmp_path / "notes", tmp_path / "link"
    notes.write_text("mine\n")
    link.symlink_to(tmp_path / "elsewhere")
    assert "other than a recording" in record(gputop, notes, 1, status=1).stderr
    assert "symbolic link" in record(gputop, link, 1, status=1).stderr
    assert notes.read_text() == "mine\n" and not (tmp_path / "elsewhere").exists()


def test_a_recording_saved_on_windows_replays(gputop, tmp_path):
    path = tmp_path / "night.jsonl"
    printed = record(gputop, path, 2).stdout
    path.write_bytes(b"\xef\xbb\xbf" + printed.replace("\n", "\r\n\r\n").encode())
    result = replay(gputop, path)
    assert (result.stdout, result.stderr) == (printed, "")


@pytest.mark.parametrize("content, cause", [
    (b"", "it is empty"),
    (b"12.5\n" * 1000, "not a gputop-qos snapshot"),
    (b'{"schema":2}\n', "upgrade"),
    ('{"schema":1}\n'.encode("utf-16"), "UTF-16"),
    (b"x" * (65 << 20), "limit of 64 MiB"),
], ids=["empty", "numbers", "newer", "utf-16", "endless"])
def test_another_kind_of_file_is_refused(gputop, tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    assert cause in replay(gputop, tmp_path / "file", status=1).stderr


def test_a_replay_refuses_to_suspend(gputop, day):
    assert "leave out --replay" in gputop("--replay", day, "suspend", 7, status=3).stderr
    console = gputop.terminal("--replay", day)
    console.wait_for("at-")
    console.press("s")
    console.wait_for("recording")


def test_a_day_long_replay_can_be_paused_stepped_and_searched(gputop, day):
    def go_to(text):
        console.press("t")
        console.type(text)
        console.press("Enter")

    console = gputop.terminal("--replay", day, env=UTC)
    console.wait_for(re.compile(r"REPLAY 0:\d\d/23:59:59"))
    console.wait_for(re.compile(r"at-[1-9]\d*-s"))
    console.press("p")
    console.wait_for("paused")
    go_to("12:30:05")
    console.wait_for("at-1805-s")
    console.wait_for("noon and a half")
    for key, second in [(".", 1806), (",", 1805), (",", 1804), ("]", 1864), ("{", 964)]:
        console.press(key)
        console.wait_for(f"at-{second}-s")
    console.wait_for_absence("noon and a half")
    go_to("03:00")
    console.wait_for("at-54000-s")
    go_to("25h")
    console.wait_for("23:59:59 end")
    console.wait_for("runs only from 2026-03-01 12:00:00 to 2026-03-02")
    assert "2026-03-02" in console.lines()[0]
    console.press("q")
    assert console.wait_exit() == 0


def test_n_goes_from_event_to_event(gputop, tmp_path):
    kinds = {300: "expired", 400: "queues-changed", 500: "stalled"}
    with (tmp_path / "night").open("w") as file:
        for second in range(600):
            time = f"2026-03-01T12:{second // 60:02}:{second % 60:02}Z"
            events = [{"time": time, "kind": kinds[second]}] if second in kinds else []
            print(json.dumps({"schema": 1, "time": time, "events": events}, separators=",:"),
                  file=file)
    console = gputop.terminal("--replay", tmp_path / "night")
    console.wait_for("n Event")
    for key, wanted in [("n", "5:00/9:59 paused"), ("n", "8:20/9:59"), ("n", "no later event"),
                        ("N", "5:00/9:59"), ("N", "no earlier event")]:
        console.press(key)
        console.wait_for(wanted)


def test_a_long_search_for_an_event_stops_part_way(gputop, day):
    console = gputop.terminal("--replay", day)
    console.wait_for("at-")
    console.press("n")
    console.wait_for("at-1800-s")
    console.press("n")
    console.wait_for("n searches on")
    assert "at-1800-s" not in console.screen()


def test_a_replay_says_why_it_has_no_hardware_slots(gputop, tmp_path):
    record(gputop, tmp_path / "night", 1)
    console = gputop.terminal("--replay", tmp_path / "night")
    console.wait_for("41207")
    console.press("Tab", "Tab")
    console.wait_for("only while they were on screen")


def test_the_console_records_its_events(gputop, tmp_path):
    path = tmp_path / "night.jsonl"
    console = gputop.terminal("--demo", "--record", path, size=ROOM_FOR_EVENTS)
    console.wait_for("41207")
    console.press("Down", "s")
    console.wait_for("suspended 41207")
    console.press("q")
    assert console.wait_exit() == 0
    played = gputop.terminal("--replay", path)
    played.wait_for("41207")
    played.press("BTab")
    played.wait_for("suspended 41207")
    assert "SIMULATED" in played.screen()


@pytest.mark.parametrize("key, kind, stays_held", [("q", "resumed", False), ("Q", "left", True)])
def test_the_effect_of_quitting_on_a_hold_is_recorded(gputop, tmp_path, key, kind, stays_held):
    path = tmp_path / "night.jsonl"
    console = gputop.terminal("--demo", "--record", path)
    console.wait_for("42100")
    console.press("Down", "Down", "s")
    console.wait_for("HELD 0:")
    console.press(key)
    assert console.wait_exit() == 0
    snapshots = [json.loads(line) for line in replay(gputop, path).stdout.splitlines()]
    # Q acts while the sampler still runs, so its event need not be in the last snapshot.
    assert (kind, 42100) in [(event["kind"], event["pid"])
                             for snapshot in snapshots[0 if key == "Q" else -1:]
                             for event in snapshot["events"]]
    ranks = [process for process in snapshots[-1]["processes"] if process["job"] == "slurm:8820"]
    assert [rank["state"] == "held" for rank in ranks] == [stays_held] * 4


def test_a_replay_ends_on_the_last_figures_that_were_measured(gputop, tmp_path):
    path = tmp_path / "night.jsonl"
    serve = gputop.start("--demo", "serve", "-d", "0.1", "--record", path)
    wait_until(lambda: path.exists() and path.read_text().count("\n") > 3, "some snapshots")
    # Quitting is recorded only with an event, and the governor's summary needs a toggle.
    wait_until(lambda: re.search(rb'"toggles":[1-9]', path.read_bytes()), "a toggle")
    assert serve.stop() == 0
    console = gputop.terminal("--replay", path, size=(160, 48))
    console.wait_for("gputop-qos quit here")
    console.wait_for(re.compile(r"31533 .* \d+% .* 712G .* busy"))


def test_the_charts_start_from_the_recording_of_serve(gputop, tmp_path):
    path, config = tmp_path / "node.jsonl", tmp_path / "conf"
    spike = {"source": "vllm", "metric": "request", "recent": {"count": 9, "p99_ms": 580}}
    times = (datetime.now(timezone.utc) - timedelta(seconds=age) for age in (9, 8, 7))
    path.write_text("".join(json.dumps({"schema": 1, "simulated": True, "latency": [spike],
                                        "time": time.strftime("%FT%TZ")}, separators=",:") + "\n"
                            for time in times))
    config.write_text(f"record = {path}\n")
    for options, has_spike in (["--config", config], True), ([], False):
        console = gputop.terminal("--demo", *options, size=(160, 48))
        console.wait_for(re.compile("vllm.service request .*MISSED.* 0┤", re.S))
        assert ("600 ms┤" in console.screen()) == has_spike


def test_the_tokens_of_llama_cpp_are_not_called_requests(gputop, tmp_path):
    series = {"source": "llama", "metric": "tpot", "count": 640, "mean_ms": 9, "family":
              "llamacpp:tokens_predicted_seconds_total/llamacpp:tokens_predicted_total"}
    (tmp_path / "file").write_text(json.dumps({"schema": 1, "time": "2026-03-01T12:00:00Z",
                                               "latency": [series]}) + "\n")
    assert "640 tokens" in gputop("--replay", tmp_path / "file", "snapshot").stdout


def test_the_last_snapshot_of_serve_shows_no_governor_hold(gputop, tmp_path):
    path = tmp_path / "night.jsonl"
    serve = gputop.start("--demo", "serve", "--governor", "duty", "--record", path)
    wait_until(lambda: path.exists() and '"state":"held"' in path.read_text(), "a hold")
    serve.signal(signal.SIGTERM)
    assert serve.wait() == 0
    last = json.loads(path.read_text().splitlines()[-1])
    assert last["governor"]["state"] == "off"
    assert not any(process["hold"] for process in last["processes"])


@pytest.mark.parametrize("remove", [
    lambda path: path.unlink(),
    lambda path: path.rename(path.with_suffix(".old")),
], ids=["deleted", "rotated"])
def test_a_deleted_or_renamed_recording_is_created_again(gputop, tmp_path, remove):
    path = tmp_path / "night.jsonl"

    def has_a_snapshot():
        return path.exists() and b"\n" in path.read_bytes()
    gputop.terminal("--demo", "-d", "0.1", "--record", path)
    wait_until(has_a_snapshot, "the recording")
    remove(path)
    wait_until(has_a_snapshot, "a new recording")
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_recording_in_the_configuration_never_prevents_a_start(gputop, tmp_path):
    path, config = tmp_path / "night.jsonl", tmp_path / "conf"

    def sources(*node):
        return gputop(*node, "--config", config, "snapshot", "--json").json()["sources"]
    config.write_text(f"record = {path}\n")
    write(tmp_path / "root", node_files(1, 42))
    assert "recording" not in sources("--root", tmp_path / "root") and not path.exists()
    gputop.start("--demo", "--config", config, "serve")
    wait_until(lambda: path.exists() and path.stat().st_size, "serve's recording")
    gputop.terminal("--demo", "--config", config).wait_for("41207")
    assert "recording" not in sources("--demo")
    assert "is recording to it" in record(gputop, path, 1, "--config", config, status=1).stderr
    config.write_text(f"record = {tmp_path}/missing/night.jsonl\n")
    assert "No such file" in sources("--demo")["recording"]["reason"]
