"""Runs the man pages' examples, as they are written, on the real driver."""
import re

from support import inputs
from support.manual import displays

PROMPT = re.compile(r"^(?:node2)?[$#] ", re.M)
EXAMPLE_PID, EXAMPLE_URL = "41207", "http://localhost:8000/metrics"
PAGE = "file:///tmp/page.prom"


def as_script(example, pid):
    """Turns an example into a script. In an example for two nodes, node1 runs in the background."""
    script = re.sub(r"^node1\$ (.*)", r"\1 >peer 2>&1 & until [ -s peer ]; do sleep 0.1; done",
                    example, flags=re.M)
    return PROMPT.sub("", script).replace(EXAMPLE_PID, str(pid)).replace(EXAMPLE_URL, PAGE)


def test_every_example_runs(guest):
    job = guest.job().wait_running()
    guest.write("/tmp/page.prom", inputs.metrics_page(1))
    guest.write("/tmp/load-test", "#!/bin/sh\necho 12.5\n", mode=0o755)
    guest.write("/tmp/requests.csv", "arrival_s,input_tokens,output_tokens\n0,300,40\n1,200,30\n")
    examples = [text for page in ("gputop-qos.8", "gputop-qos-rdma.7") for text in displays(page)
                if "gputop-qos " in text]
    assert len(examples) >= 10
    for example in examples:
        # Without a terminal the console prints once, and ends.
        guest.run("bash", "-e", "-o", "pipefail", "-c", as_script(example, job.pid), timeout=300)
    assert guest.read("/tmp/held.log") == guest.read("/tmp/running.log") == "12.5\n" * 5
    guest.gputop("resume", "--all")
    job.wait_running()


def test_the_example_configuration_takes_effect(guest):
    job = guest.job()
    guest.write("/tmp/page.prom", inputs.metrics_page(1))
    guest.write("/tmp/conf", displays("gputop-qos.conf.5")[0].replace(EXAMPLE_URL, PAGE))
    snapshot = guest.gputop("snapshot", "--json", "--config", "/tmp/conf").json()
    assert snapshot["latency"][0]["slos"][0]["limit_ms"] == 80
    refusal = guest.gputop("suspend", job.pid, "--for", "3m", "--config", "/tmp/conf", status=3)
    assert "limit of 2 min" in refusal.stderr
