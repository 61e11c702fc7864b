"""Runs every query of the Grafana dashboard on a real Prometheus that scrapes two demo nodes."""
import json
import re

from support import TOP

from .serving import Daemon
from .test_prometheus import SLO, start_prometheus

DASHBOARD = json.loads((TOP / "contrib/grafana/dashboard.json").read_text())
TARGETS = [target for panel in DASHBOARD["panels"] for target in panel.get("targets", [])]
VARIABLES = {variable["name"]: variable for variable in DASHBOARD["templating"]["list"]}


def expand(expression, **chosen):
    """Replaces the variables as Grafana does. One that is not chosen is set to All."""
    expression = expression.replace("$__rate_interval", "1m")
    return re.sub(r"\$(\w+)", lambda name: chosen.get(name[1], VARIABLES[name[1]]["allValue"]),
                  expression)


def test_every_panel_has_data_for_the_fleet_and_for_one_service(gputop, host):
    governed, free = Daemon(gputop, *SLO), Daemon(gputop, *SLO, "--governor", "off")
    query = start_prometheus(host, [governed, free])

    def options(name, **chosen):
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)",
                                       VARIABLES[name]["query"]).groups()
        return {result["metric"][label] for result in query(expand(selector, **chosen), None)}

    query("gputop_qos_build_info", 2)
    assert options("instance") == {governed.address, free.address}
    assert "vllm.service" in options("service", instance=governed.address)
    assert len(TARGETS) > 15
    for chosen in {}, {"instance": governed.address, "service": "vllm.service"}:
        for target in TARGETS:
            # The comparison leaves out NaN, which a panel would draw as a gap.
            results = query(f"({expand(target['expr'], **chosen)}) >= 0", None)
            legend = target.get("legendFormat", "")
            names = {re.sub(r"{{(\w+)}}", lambda label: result["metric"].get(label[1], ""), legend)
                     for result in results}
            assert len(names) == len(results), f"two lines of {target} have one name"
            for label in re.findall(r"{{(\w+)}}", legend):
                assert any(label in result["metric"] for result in results), target
            for label, value in chosen.items():
                assert {one["metric"].get(label, value) for one in results} == {value}, target


def test_the_panels_fit_the_grid_and_do_not_overlap():
    places = [panel["gridPos"] for panel in DASHBOARD["panels"]]
    cells = [(x, y) for place in places for x in range(place["x"], place["x"] + place["w"])
             for y in range(place["y"], place["y"] + place["h"])]
    assert len(cells) == len(set(cells)) and max(cells)[0] < 24
    assert len({panel["id"] for panel in DASHBOARD["panels"]}) == len(places)
