"""Checks that what each release in tests/release/ offered still works. Additions pass."""
import os
import shlex

import pytest

from support import release

# These keys depend on when the capture was opened, or are advice whose wording may improve.
UNPINNED_IN_CAPTURE = {"time", "age_ms", "reason"}
# A command line may have only one of these.
NODE_OPTIONS = {"--demo", "--root", "--replay"}


@pytest.fixture(params=release.RELEASES)
def commit(request):
    return request.param


@pytest.fixture
def folder(commit, host):
    return release.prepare_folder(commit, host.new_folder())


def lost_values(old, new, ignored=(), path=""):
    """Lists what `old` has and `new` lacks. `new` may add keys, items and values for nulls."""
    if isinstance(old, dict) and isinstance(new, dict):
        lost = [f"{path}.{key} is gone" for key in old if key not in new]
        for key in old:
            if key in new and key not in ignored:
                lost += lost_values(old[key], new[key], ignored, f"{path}.{key}")
        return lost
    if isinstance(old, list) and isinstance(new, list):
        start = 0
        for index, item in enumerate(old):
            tries = (lost_values(item, other, ignored, f"{path}[{index}]") for other in new[start:])
            differences = []
            for difference in tries:
                differences.append(difference)
                if not difference:
                    break
            else:
                return min(differences, key=len, default=[f"{path}[{index}] is gone"])
            start += len(differences)
        return []
    is_same = old == new and isinstance(old, bool) == isinstance(new, bool)
    return [] if old is None or is_same else [f"{path} was {old!r} and is {new!r}"]


def test_a_release_is_pinned():
    assert "9def141" in release.RELEASES


def test_the_comparison_finds_losses_and_allows_additions():
    old = {"a": [{"b": 1}, {"b": 2}], "c": None}
    assert not lost_values(old, {"a": [{"b": 1, "d": 0}, {"b": 9}, {"b": 2}], "c": 5, "e": 0})
    assert lost_values(old, {"a": [{"b": 1}, {"b": 3}], "c": None}) == [".a[1].b was 2 and is 3"]
    assert lost_values(old, {"a": [{"b": 1}]}) == [".c is gone", ".a[1] is gone"]


def test_the_recording_opens_whole(gputop, folder):
    recorded = release.json_lines((folder / "recording.jsonl").read_text())
    result = gputop("--replay", "recording.jsonl", "snapshot", "--json", "-n", 1000, cwd=folder)
    assert not result.stderr
    assert not lost_values(recorded, release.json_lines(result.stdout))
    gputop.terminal("--replay", folder / "recording.jsonl", size=(120, 40)).wait_for("train")


def test_the_capture_opens_whole(gputop, commit, folder):
    shown, = release.json_lines((release.FIXTURES / commit / "capture.json").read_text())
    today = gputop("--root", "capture", "snapshot", "--json", cwd=folder).json()
    # The kind "other" stands for unknown, so a counter that had it may have been classified since.
    for port in shown["rdma"]["ports"]:
        for counter in port["counters"]:
            if counter["kind"] == "other":
                counter["kind"] = None
    assert not lost_values(shown, today, UNPINNED_IN_CAPTURE)


def test_every_configuration_key_is_known(gputop, folder):
    assert not gputop("--demo", "snapshot", "--config", "every-key.conf", cwd=folder).stderr
    # Acceptance proves that the keys are known only while an unknown one is refused.
    gputop("--demo", "snapshot", "--config", "bad.conf", cwd=folder, status=2)


def test_the_configuration_has_its_effect(gputop, folder):
    # Only root could give the gate's socket to the group that the file names.
    serve = gputop.start("--demo", "serve", "--config", "every-key.conf",
                         "--gate-group", os.getgid(), cwd=folder)
    serve.wait_for("listening: http://127.0.0.1:")
    serve.wait_for("ready:")
    assert (folder / "gate.sock").is_socket()
    serve.wait_until((folder / "configured.jsonl").exists, "the recording")

    def with_latency():
        return [(snapshot, series) for snapshot
                in release.json_lines((folder / "configured.jsonl").read_text())
                for series in snapshot["latency"] if "latency.log" in series["source"]]

    snapshot, series = serve.wait_until(with_latency, "the configured latency source")[-1]
    assert [slo["limit_ms"] for slo in series["slos"]] == [123]
    assert (snapshot["governor"]["policy"], snapshot["governor"]["dry_run"]) == ("gate", True)
    roles = {process["pid"]: process["role"] for process in snapshot["processes"]}
    assert (roles[45877], roles[45120]) == ("online", "offline")
    assert serve.stop() == 0


def test_each_command_accepts_its_options(gputop, commit, folder):
    """The program checks every option and value before it acts on --help."""
    rows = [entry.split("\t") for entry in release.read_list(commit, "options.txt")]
    for command in release.read_list(commit, "commands.txt"):
        options = [shlex.split(option) for option, names in rows if command in names.split()]
        together = [word for words in options if words[0] not in NODE_OPTIONS for word in words]
        for words in [together, *(words for words in options if words[0] in NODE_OPTIONS)]:
            gputop(command, *words, "--help", cwd=folder)
    gputop("snapshot", "--all", "--help", status=2)


def test_the_console_still_lists_each_keystroke(gputop, commit):
    today = release.keystrokes(gputop.terminal("--demo", size=(250, 80)))
    assert not set(release.read_list(commit, "keystrokes.txt")) - set(today)


def test_each_key_of_a_snapshot_is_produced(gputop, host, commit, folder):
    wanted = release.pinned_keys(commit, "snapshot")
    assert wanted <= release.snapshot_keys(host, gputop.path, folder, wanted)


def test_each_key_of_doctor_and_simulate_is_produced(gputop, host, commit, folder):
    for output, keys in release.report_keys(host, gputop.path, folder).items():
        assert not release.pinned_keys(commit, output) - keys, output


def test_each_metric_is_produced_with_its_labels(gputop, host, commit, folder):
    wanted = set(release.read_list(commit, "metrics.txt"))
    assert wanted <= release.metric_names(host, gputop.path, folder, wanted)


def test_each_exit_status_is_the_same(gputop, commit, folder):
    for entry in release.read_list(commit, "exit-statuses.txt"):
        status, *arguments = shlex.split(entry)
        gputop(*arguments, cwd=folder, status=int(status))
