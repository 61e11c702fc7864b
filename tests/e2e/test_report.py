"""Checks `report` on the history that `serve` writes, and on recordings old and new."""
import json
import re
from datetime import datetime, timedelta

import pytest

from support import TOP, histories

UTC = {"TZ": "UTC"}
START = datetime(2026, 3, 1, 23, 50)


def old_snapshot(second):
    """A snapshot as version 0.1.0 wrote it: no services, and no counters for single jobs."""
    time = (START + timedelta(seconds=second)).isoformat() + "Z"
    is_missing, is_held = 100 < second <= 160, 160 < second <= 200
    hold = {"by": "bob", "kind": "script", "held_ms": (second - 160) * 1000,
            "left_ms": (200 - second) * 1000}
    alarm = {"time": time, "level": "warning", "kind": "governor-alarm", "text": "no signal"}
    return {
        "schema": 1, "time": time, "host": "node7",
        "processes": [
            *({"pid": pid, "name": "train", "user": "ada", "job": "slurm:8812",
               "hold": hold if is_held else None} for pid in (41, 42)),
            {"pid": 50, "name": "tune", "user": "ada"}, {"pid": 60, "name": "eval", "user": "cy"}],
        "latency": [{"source": "chat.log", "metric": "ttft", "count": 300, "slos": [
            {"objective": "p99<80ms", "met": not is_missing, "value_ms": 137 if is_missing else 55,
             "attainment_percent": 50 if is_missing else 100}]},
            {"source": "embed.log", "metric": "request", "count": 5}],
        "governor": {"pid": 9, "held_ms": second * 500,
                     "jobs": [{"pid": 50, "governed": True}, {"pid": 60, "governed": True}]},
        "events": [alarm] if second == 130 else [],
    }


@pytest.fixture
def night(tmp_path):
    """A recording of 10 minutes, a gap of an hour, and 10 more seconds."""
    path = tmp_path / "night.jsonl"
    path.write_text("".join(json.dumps(old_snapshot(second)) + "\n"
                            for second in [*range(591), *range(4200, 4211)]))
    return path


def test_an_old_recording_is_reported_by_its_sources(gputop, night):
    report = gputop("report", "--json", night).json()
    assert (report["from"], report["to"], report["covered_seconds"]) == (
        "2026-03-01T23:50:00.000Z", "2026-03-02T01:00:10.000Z", 600)
    chat, embed = report["services"]
    assert (chat["name"], chat["missed_seconds"]) == ("chat.log", 60)
    assert chat["attainment_percent"] == pytest.approx(95, abs=0.001)
    assert (embed["attainment_percent"], embed["missed_seconds"]) == (None, None)
    assert [(job["job"], job["user"], job["held_seconds"], job["governed_seconds"])
            for job in report["jobs"]] == [
        ("pid:50", "ada", 150, 600), ("pid:60", "cy", 150, 600), ("slurm:8812", "ada", 40, 0)]
    assert [(user["user"], user["held_seconds"]) for user in report["users"]] == [
        ("ada", 190), ("cy", 150)]
    assert [event["text"] for event in report["events"]] == ["no signal"]

    text = gputop("report", night, env=UTC).stdout
    for wanted in ["node7, 2026-03-01 23:50:00 to 2026-03-02 01:00:10 (10m00s recorded)",
                   "ttft:p99<80ms of chat.log: 95.00%, at worst 137 ms",
                   "missed for 1m00s, from 2026-03-01 23:51:40 to 23:52:40",
                   "held for 40 s by bob (script)", "held for 2m30s by the governor",
                   "governor-alarm: 1\n  2026-03-01 23:52:10  no signal"]:
        assert wanted in text
    assert max(map(len, text.splitlines())) <= 80


def test_a_period_cuts_the_report(gputop, night):
    report = gputop("report", "--json", "--since", "2026-03-01 23:52:20", "--until",
                    "2026-03-01T23:53:00Z", "-", stdin=night, env=UTC).json()
    assert report["services"][0]["missed_seconds"] == 20 and not report["events"]
    assert report["jobs"][0]["held_seconds"] == 20
    assert "Nothing was recorded" in gputop("report", "--until", "2026-01-01", night).stdout
    assert gputop("report", "--json", "--until", "2026-01-01", night).json()["from"] is None
    assert "--since: 'soon' is not a time" in gputop("report", "--since", "soon", status=2).stderr
    assert "swap them" in gputop("report", "--since", "1h", "--until", "2h", status=2).stderr


@pytest.mark.parametrize("path", sorted(TOP.glob("tests/release/*/recording.jsonl")),
                         ids=lambda path: path.parent.name)
def test_a_recording_of_a_release_is_reported(gputop, path):
    snapshots = [json.loads(line) for line in path.read_text().splitlines()]
    report = gputop("report", "--json", path).json()
    assert report["from"] == snapshots[0]["time"] and not report["damaged_lines"]
    assert ({service["name"] for service in report["services"]}
            == {series["source"] for series in snapshots[-1]["latency"]} != set())
    assert report["events"] == [event for snapshot in snapshots for event in snapshot["events"]]


def test_serve_keeps_a_history_that_agrees_with_its_recording(gputop, tmp_path):
    recording, history = tmp_path / "node.jsonl", tmp_path / "history.jsonl"
    serve = gputop.start("--demo", "serve", "-d", "0.1", "--slo", "p99<1ms", "--record", recording)
    serve.wait_until(lambda: history.exists() and '"kind":"governor"' in history.read_text(),
                     "a summary")
    serve.wait_for("(vllm.service) is missed")
    assert gputop("report", "--json", "--since", "1h", "--history", history).json()["jobs"]
    assert serve.stop() == 0

    kept, recorded = (gputop("report", "--json", path).json() for path in (history, recording))
    assert kept["events"] == recorded["events"] != [] and kept["simulated"]
    services = json.loads(recording.read_text().splitlines()[-2])["services"]
    for report in kept, recorded:
        assert ({service["name"] for service in report["services"]}
                == {service["name"] for service in services})
        [chat] = [service for service in report["services"] if service["name"] == "vllm.service"]
        assert chat["attainment_percent"] == 0 and chat["missed_seconds"] > 0
    held = [{job["job"]: job["held_seconds"] for job in report["jobs"]}
            for report in (kept, recorded)]
    assert held[0] == pytest.approx(held[1], abs=0.1) and max(held[0].values()) > 0

    # The figures in the manual come from generated lines, which must be like the real ones.
    real = next(line for line in map(json.loads, history.read_text().splitlines()) if line["jobs"])
    generated = json.loads(histories.full_minute(60).splitlines()[0])
    for part in (lambda line: line, lambda line: line["jobs"][0], lambda line: line["services"][0],
                 lambda line: line["services"][0]["objectives"][0]):
        assert list(part(real)) == list(part(generated))


def test_the_manual_states_the_size_for_a_full_node():
    stated = re.search(r"take (\d+) MiB\.\nEvents", (TOP / "man/gputop-qos.8").read_text())
    hour = sum(len(histories.full_minute(minute)) for minute in range(1, 61))
    assert hour * 24 * 30 / 2**20 == pytest.approx(int(stated[1]), rel=0.02)


@pytest.mark.parametrize("second, shown", [("a", "a"), (None, "a"), ("b", "(several hosts)")])
def test_joined_histories_do_not_pass_for_one_nodes(gputop, tmp_path, second, shown):
    (tmp_path / "history").write_text(histories.line(1, 60000, "a")
                                      + histories.line(2, 60000, second))
    assert gputop("report", "--json", tmp_path / "history").json()["host"] == shown


def test_hours_cannot_be_taken_for_minutes(gputop, tmp_path):
    (tmp_path / "history").write_text("".join(map(histories.full_minute, range(1, 66))))
    assert "(1h05m recorded)" in gputop("report", tmp_path / "history").stdout


def test_a_killed_serve_leaves_its_events_and_the_next_goes_on(gputop, tmp_path):
    history = tmp_path / "kept"
    for run in (1, 2):
        serve = gputop.start("--demo", "serve", "-d", "0.1", "--history", history)
        serve.wait_until(lambda: history.exists()
                         and history.read_text().count('"governor-on"') == run, "its event")
        serve.signal(9)
        serve.wait()
    kinds = [event["kind"] for event in gputop("report", "--json", history).json()["events"]]
    assert kinds.count("governor-on") == 2


def test_serve_runs_without_a_history(gputop, tmp_path):
    serve = gputop.start("--demo", "serve", "-d", "0.1", "--history", tmp_path / "later/history")
    serve.wait_for("history is stale")
    (tmp_path / "later").mkdir()
    serve.wait_for("history is ok")
    assert serve.stop() == 0
    assert "history-failed: 1" in gputop("report", tmp_path / "later/history").stdout

    serve = gputop.start("--demo", "serve", "--history-days", 0, "--record", tmp_path / "node")
    serve.wait_for("ready:")
    assert serve.stop() == 0 and not (tmp_path / "history.jsonl").exists()


def test_a_history_saved_by_other_programs_reads_the_same(gputop, tmp_path):
    lines = "".join(histories.full_minute(minute) for minute in (59, 60)).splitlines()
    clean, saved = tmp_path / "clean", tmp_path / "saved"
    clean.write_text("\n".join(lines) + "\n")
    saved.write_text("\ufeff" + "\r\n\r\n".join(json.dumps(json.loads(line), sort_keys=True)
                                                for line in lines))
    assert gputop("report", "--json", saved).json() == gputop("report", "--json", clean).json()

    clean.write_text("\n".join([lines[0][:99], *lines[1:]]))
    result = gputop("report", "--json", clean)
    assert result.json()["covered_seconds"] == 60 and "clean, line 1" in result.stderr


@pytest.mark.parametrize("content, cause", [
    (b"", "is empty"), (b"12.5\n13.1\n", "line 1"), (None, "`serve` writes the history"),
    (b'{"history":2,"time":7}\n', "version 2 and this release reads 1; upgrade"),
    ('{"history":1}'.encode("utf-16"), "save it as UTF-8"),
], ids=["empty", "latencies", "missing", "newer", "utf-16"])
def test_another_kind_of_file_is_refused(gputop, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "file").write_bytes(content)
    result = gputop("report", "--json", tmp_path / "file", status=1)
    assert cause in result.stderr and not result.stdout
