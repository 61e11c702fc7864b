"""Checks the /metrics page and the alert rules with the real Prometheus and promtool."""
import json
import re
import shutil
from urllib.parse import urlencode

import pytest

from support import TOP
from support.paths import rig_setting

from .serving import Daemon, fetch

RULES = TOP / "contrib/prometheus/alerts.yml"
SLO = ("--slo", "ttft:p99<80ms")


def find_program(name):
    unpacked = f"{rig_setting('cache')}/prometheus/usr/bin"
    path = shutil.which(name) or shutil.which(name, path=unpacked)
    if not path:
        pytest.skip("NOT CHECKED WITH PROMETHEUS: run 'make deps-prometheus'")
    return path


def start_prometheus(host, daemons):
    """Returns a function that waits until a query has that many results, or with None any."""
    folder = host.new_folder()
    host.write(f"{folder}/config.yml", json.dumps({
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(RULES)],
        "scrape_configs": [{"job_name": "gputop-qos", "static_configs": [
            {"targets": [daemon.address for daemon in daemons]}]}],
    }))
    server = host.start(find_program("prometheus"), f"--config.file={folder}/config.yml",
                        f"--storage.tsdb.path={folder}/data", "--web.listen-address=127.0.0.1:0")
    address = server.wait_for(re.compile(r'msg="Listening on" .*address=(127.0.0.1:\d+)\s'))[1]
    server.wait_for("ready to receive web requests")

    def query(expression, count=1):
        def results():
            body = fetch(f"http://{address}/api/v1/query?{urlencode({'query': expression})}")[2]
            found = json.loads(body)["data"]["result"]
            return count in (None, len(found)) and found
        return server.wait_until(results, expression)
    return query


def test_prometheus_queries_across_two_nodes(gputop, host):
    governed, free = Daemon(gputop, *SLO), Daemon(gputop, *SLO, "--governor", "off")
    query = start_prometheus(host, [governed, free])

    query("up == 1", 2)
    query("count(gputop_qos_gpu_info) == 16")
    query('count by (instance) (gputop_qos_job_vram_bytes{workload="slurm:8812"})', 2)
    query('gputop_qos_rdma_qps{state="RTS"} > 0', 2)
    query('gputop_qos_slo_attainment_ratio{metric="ttft",objective="p99<80ms"}', 2)
    [toggling] = query(
        "histogram_quantile(0.5, rate(gputop_qos_toggle_duration_seconds_bucket[1m])) > 0")
    assert toggling["metric"]["instance"] == governed.address
    [off] = query('ALERTS{alertname="GputopQosGovernorOff"}')
    assert off["metric"]["instance"] == free.address

    free.process.stop()
    query(f'ALERTS{{alertname="GputopQosDown",instance="{free.address}"}}')


def test_promtool_accepts_the_page_with_strange_labels(gputop, host):
    path = f'{host.new_folder()}/a"b\\c\n{{d}}\x1b\udcff'
    host.write(path, "12.5\n")
    daemon = Daemon(gputop, "--latency", path, *SLO)
    daemon.wait_series("toggle_duration_seconds_count")
    page = fetch(daemon.url)[2]
    assert r'/a\"b\\c?{d}??"' in page and "\ngputop_qos_series_left_out 0\n" in page
    host.run(find_program("promtool"), "check", "metrics", input=page)


def test_promtool_accepts_the_rules_and_each_has_a_test(host):
    tests = RULES.with_suffix(".test.yml")
    host.run(find_program("promtool"), "check", "rules", RULES)
    host.run(find_program("promtool"), "test", "rules", tests)
    assert (re.findall(r"alert: (\w+)", RULES.read_text())
            == re.findall(r"alertname: (\w+)", tests.read_text()))


def test_the_rules_and_the_docs_name_the_metrics_on_the_page(gputop):
    daemon, families = Daemon(gputop, *SLO), set()
    in_rules = set(re.findall(r"gputop_qos_(\w+?)(?:_bucket)?\b", RULES.read_text()))
    table = (TOP / "docs/fleet.md").read_text().split("## Metrics")[1].split("\n## ")[0]
    documented = {name for cell in re.findall(r"^\| (`.*?) \|", table, re.M)
                  for name in re.findall(r"`(\w+)`", cell)}

    def has_shown_all():
        families.update(re.findall(r"# TYPE gputop_qos_(\w+)", fetch(daemon.url)[2]))
        return families >= documented
    daemon.process.wait_until(has_shown_all, f"each of {sorted(documented)}")
    assert in_rules <= families == documented
