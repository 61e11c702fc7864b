"""Checks option parsing, help, usage errors and failures to write the output."""

import json
import re

import pytest


@pytest.mark.parametrize("arguments, message", [
    (["--max-hodl", "5m"], "did you mean --max-hold?"),
    (["--dem"], "did you mean --demo?"),
    (["snapshto"], "did you mean 'snapshot'?"),
    (["-Z"], "unknown option -Z"),
    (["--max-hold", "30"], "--max-hold: '30' is not a duration; give a number and a unit"),
    (["--max-hold"], "--max-hold: it needs a value"),
    (["--window", "none"], "too long"),
    (["--grace", "256"], "from 0 to 255"),
    (["--release-on", "kill"], "--release-on: a job cannot handle SIGKILL"),
    (["--release-on", "USR1@60"], "not a signal; give one name such as USR1"),
    (["--mqds", "sometimes"], "auto|always|never"),
    (["-d", "0"], "too short"),
    (["snapshot", "-n", "0"], "from 1 to"),
    (["snapshot", "--for", "1s"], "--for does not go with 'snapshot'"),
    (["snapshot", "now"], "unexpected 'now'"),
    (["snapshot", "--", "true"], "takes nothing after --"),
    (["--demo", "--root", "/"], "give one of them"),
    (["--replay", "old", "--record", "new"], "leave out --record"),
])
def test_a_usage_error_names_the_cause(gputop, arguments, message):
    result = gputop(*arguments, status=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_escape_sequences_in_an_argument_are_not_echoed(gputop):
    assert "\x1b" not in gputop("\x1b[2Jclear", status=2).stderr


def test_options_go_before_or_after_the_command(gputop):
    for arguments in (["--json", "--demo", "snapshot"], ["snapshot", "--demo", "--json"]):
        snapshot = gputop(*arguments).json()
        assert (snapshot["schema"], snapshot["simulated"], len(snapshot["gpus"])) == (1, True, 8)


def test_count_prints_one_json_object_per_line(gputop):
    lines = gputop("--demo", "snapshot", "--json", "-n", 3, "-d", "0.05").stdout.splitlines()
    times = [json.loads(line)["time"] for line in lines]
    assert len(times) == 3 and times == sorted(set(times))


def test_help_and_version_are_printed(gputop):
    assert "--json" in gputop("snapshot", "--help").stdout
    assert "--online MATCH" in gputop("-h").stdout
    assert gputop("--version").stdout.startswith("gputop-qos 0.")


def test_a_commands_help_has_examples_and_only_its_options(gputop):
    said = gputop("resume", "--help").stdout
    assert said.startswith("Examples:\n    gputop-qos resume ")
    assert re.findall(r"^  (--[\w-]+)", said, re.M) == ["--json", "--all", "--demo"]
    assert "DURATION" not in said


def test_a_full_disk_is_a_failure(gputop, host):
    result = host.sh(f"{gputop.path} --demo snapshot --json >/dev/full", status=1)
    assert "cannot write the output: No space left on device" in result.stderr


def test_a_closed_pipe_is_not_a_failure(gputop, host):
    result = host.run("bash", "-o", "pipefail", "-c",
                      f"{gputop.path} --demo snapshot --json -n 1000 -d 0.01 | head -c 1")
    assert (result.stdout, result.stderr) == ("{", "")
