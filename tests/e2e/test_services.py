"""Checks that the demo's two services show in the JSON and in /metrics, and can be configured."""
from .serving import Daemon

CHAT, RERANK, BESIDE_RERANK = 31533, 48200, 43310


def test_each_service_has_its_own_processes_gpus_and_latencies(gputop):
    snapshot = gputop("--demo", "snapshot", "--json").json()
    chat, rerank = snapshot["services"]
    assert (chat["name"], chat["pids"], chat["gpus"]) == ("vllm.service", [CHAT], list(range(8)))
    assert (rerank["name"], rerank["pids"], rerank["gpus"]) == ("rerank.service", [RERANK], [2])
    assert BESIDE_RERANK in rerank["shares_with"] and 41207 not in rerank["shares_with"]
    assert {one["pid"]: one["service"] for one in snapshot["processes"] if one["service"]} == {
        CHAT: "vllm.service", RERANK: "rerank.service"}


def test_sections_give_each_service_a_name_an_slo_and_a_policy(gputop, tmp_path):
    config = tmp_path / "config"
    config.write_text("[service chat]\nonline = name:vllm\nslo = p99<1ms\ngovernor = off\n"
                      "[service rerank.service]\nslo = p99<9s\n"
                      "[service down]\nonline = name:absent\n")
    daemon = Daemon(gputop, "--config", config)
    daemon.wait_series('service_slo_met{service="rerank.service"}')
    daemon.wait_series('service_slo_met{service="chat"}', lambda met: met == 0)
    daemon.wait_series("governor_held_seconds_total")
    daemon.wait_series('service_info{service="rerank.service",acting="gate"}')
    series = daemon.wait_series("governor_jobs")
    assert series["governor_jobs"] == 1, "only the job beside the protected service is governed"
    assert series['service_info{service="chat"}'] == 1
    assert series['service_gpu{service="rerank.service",gpu="2"}'] == 1
    assert series['service_processes{service="down"}'] == 0
    assert {name: met for name, met in series.items() if name.startswith("slo_met")} == {
        'slo_met{source="vllm",metric="request",service="chat",objective="p99<1ms"}': 0,
        'slo_met{source="rerank",metric="request",service="rerank.service",objective="p99<9s"}': 1}
