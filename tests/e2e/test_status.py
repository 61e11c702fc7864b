"""Checks the verdicts of `status` on the simulated node. tests/kernel checks it beside `serve`."""
import re


def test_a_missed_slo_is_the_first_alarm(gputop):
    lines = gputop("--demo", "status", "--slo", "ttft:p99<1ms", status=1).stdout.splitlines()
    assert re.match(r"ALARM: SIMULATED \S+, .* misses its SLO ttft:p99<1ms, with \d+", lines[0])
    assert [line.split()[0] for line in lines[-3:]] == ["service", "held", "governor"]
    assert "vllm.service: SLO ttft:p99<1ms MISSED" in lines[-4]


def test_json_has_the_same_verdict(gputop):
    report = gputop("--demo", "status", "--json", "--slo", "p99<9s", "--online", "name:absent",
                    status=1).json()
    assert (report["state"], report["holds"], report["unknown"]) == ("alarm", [], None)
    unfit, *unprotected = report["alarms"]
    assert "name:absent fits no GPU process" in unfit
    assert [alarm.split()[0] for alarm in unprotected if "no governor is on" in alarm] == [
        "vllm.service", "rerank.service"]
    assert [service["pids"] for service in report["services"]] == [[31533], [48200]]


def test_a_node_that_cannot_be_read_is_unknown(gputop, host):
    assert gputop("status", "--root", host.new_folder(), status=3).stderr
