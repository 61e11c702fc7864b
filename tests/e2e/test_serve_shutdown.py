"""Tests that the events which `serve` raises while it shuts down reach its log."""
import json
import re
import signal

from .serving import Daemon


def test_the_log_has_the_events_of_the_shutdown(gputop, tmp_path):
    recording = tmp_path / "recording.jsonl"
    daemon = Daemon(gputop, "--record", recording)
    # The governor writes a summary when it stops, but only if it has done something.
    daemon.process.wait_until(
        lambda: recording.exists() and re.search(rb'"toggles":[1-9]', recording.read_bytes()),
        "a toggle")
    daemon.process.signal(signal.SIGTERM)
    assert daemon.process.wait() == 0

    last_snapshot = json.loads(recording.read_text().splitlines()[-1])
    assert "governor-summary" in [event["kind"] for event in last_snapshot["events"]]
    after_the_signal = daemon.process.stderr.partition("stopping:")[2]
    assert after_the_signal.count("governor-summary") == 1
    for event in last_snapshot["events"]:
        assert event["text"] in after_the_signal
