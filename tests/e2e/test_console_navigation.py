"""Checks that an operator can find the way, on nodes with 8 services and with none, in tmux."""
import json
import re

import pytest

from .consoles import VIEWS

SIZES = pytest.mark.parametrize("size", [(80, 24), (160, 48)])
WORST = 5
PYTHON = "/opt/conda/envs/training/bin/python3 -u /home/ann/sweeps/train.py"


def process(pid, gpu, command, **members):
    return {"pid": pid, "start_ticks": 1, "command": command, "state": "busy",
            "queues": [{"id": 0, "gpu_id": 100 + gpu, "type": "compute"}], **members}


def add_service(snapshot, gpu):
    name, source, p99 = f"replica{gpu}", f"http://127.0.0.1:800{gpu}/metrics", 40 + gpu
    slo = {"objective": "p99<80ms", "percent": 99, "limit_ms": 80, "met": gpu != WORST,
           "value_ms": 140 if gpu == WORST else p99}
    snapshot["processes"].append(
        process(1000 + gpu, gpu, "vllm serve", role="online", service=name))
    snapshot["latency"].append({
        "source": source, "service": name, "metric": "request", "slos": [slo],
        "count": 100, "p50_ms": 30, "p99_ms": slo["value_ms"],
        "distribution": [{"above_ms": 0, "up_to_ms": 40, "count": 70},
                         {"above_ms": 40, "up_to_ms": 60, "count": 20},
                         {"above_ms": 60, "up_to_ms": 1500, "count": 9},
                         {"above_ms": 1500, "count": 1}]})
    snapshot["services"].append({
        "name": name, "configured": True, "pids": [1000 + gpu], "gpus": [gpu],
        "shares_with": [2000 + gpu], "sources": [source], "objectives": ["p99<80ms"],
        "slo_met": slo["met"], "worst_slo": {"source": source, "metric": "request", **slo}})


@pytest.fixture
def node(gputop, tmp_path):
    """Gives a function that opens a recording of 8 GPUs, each with a job and perhaps a service."""
    def start(size, has_services=True, change=lambda snapshot: None):
        snapshot = {"schema": 1, "time": "2026-03-01T12:00:00Z", "latency": [], "services": [],
                    "gpus": [{"index": gpu, "card": gpu, "gpu_id": 100 + gpu} for gpu in range(8)],
                    "processes": [process(2000 + gpu, gpu, f"{PYTHON} --config large.yaml --steps "
                                          f"90000 --output /scratch/ann/results --seed {gpu}7",
                                          role="offline") for gpu in range(8)]}
        for gpu in range(8 if has_services else 0):
            add_service(snapshot, gpu)
        change(snapshot)
        (tmp_path / "node.jsonl").write_text(json.dumps(snapshot) + "\n")
        console = gputop.terminal("--replay", tmp_path / "node.jsonl", size=size)
        console.wait_for(re.compile("COMMAND.*q Quit", re.S))
        return console
    return start


def listed_pids(screen):
    return sorted(int(pid) for pid in re.findall(r"^[ >] *([12]00\d) ", screen, re.M))


def selected(screen):
    return "".join(re.findall(r"^> *(\S+)", screen, re.M))


@SIZES
@pytest.mark.parametrize("has_services", [True, False])
def test_the_views_are_named_and_digits_open_them(node, size, has_services):
    console = node(size, has_services)
    bar = [word for number, name in enumerate(VIEWS, 1) for word in (str(number), name)]
    for number in (6, 5, 4, 3, 2):
        console.press(str(number))
        console.wait_until(lambda screen: VIEWS[number - 1] in screen.split("\n")[0])
        assert console.lines()[1].split() == bar
    console.press("1")
    console.wait_for("COMMAND")


def test_j_and_k_move_and_f_filters_by_gpu(node):
    console = node((80, 24), has_services=False)
    for keys, pid in ("jj", "2002"), ("k", "2001"):
        console.type(keys)
        console.wait_until(lambda screen: selected(screen) == pid)
    console.type("f2-3,6")
    console.press("Enter")
    console.wait_until(lambda screen: listed_pids(screen) == [2002, 2003, 2006])
    console.type("2f4")
    console.press("Enter")
    console.wait_until(lambda screen: "Queues" in screen and listed_pids(screen) == [2004])


@SIZES
def test_the_worst_service_comes_first_and_leads_to_its_neighbour(node, size):
    console = node(size)
    console.wait_for(re.compile(rf"Latency +replica{WORST} request .* MISSED"))
    console.wait_for(re.compile(r"1000 .* replica0: vllm.*\n +2000 "))
    console.press("5")
    console.wait_for("Jobs beside it")
    screen = console.screen()
    assert "SLO▼ " in screen
    assert re.findall(r"^[ >]replica(\d) +\d +(?:met|MISSED)", screen, re.M) == list("57643210")
    assert re.search(r"^ replica(\d) request", screen, re.M)[1] == str(WORST)
    console.press("Enter")
    console.wait_until(lambda screen: listed_pids(screen) == [1000 + WORST, 2000 + WORST])
    console.wait_until(lambda screen: selected(screen) == str(2000 + WORST))


def test_w_goes_from_a_services_process_to_the_jobs_beside_it(node):
    console = node((80, 24))
    console.type("/1003")
    console.press("Enter", "w")
    console.wait_until(lambda screen: listed_pids(screen) == [1003, 2003])


def test_histogram_rows_show_their_range(node):
    console = node((160, 48))
    console.press("5")
    for label, share in ("over 1.5 s", 1), ("60 ms-1.5 s", 9), (" 40-60 ms", 20), (" 0-40 ms", 70):
        console.wait_for(re.compile(rf"{label} \S+ +{share}.0%"))


@SIZES
def test_a_command_keeps_what_tells_jobs_apart(node, size):
    screen = node(size, has_services=False).screen()
    for gpu in range(8):
        assert re.search(rf"200{gpu} .* train.py .*--seed {gpu}7", screen)
    assert ("train.py --config large.yaml" in screen) == (size == (160, 48))


def test_a_hold_that_works_reads_as_one(node):
    def hold(snapshot):
        snapshot["processes"] = snapshot["processes"][:2]
        snapshot["processes"][0].update(state="held", hold={"ours": True, "claims": 1,
                                                            "left_ms": 90000})
        snapshot["processes"][1].update(state="stalled", state_ms=400)
        snapshot["latency"][WORST].update(held={"count": 20, "p50_ms": 30, "p99_ms": 55},
                                          held_age_ms=10, running_age_ms=4000)
        snapshot["processes"][0]["queues"][0]["gpu_id"] = 100 + WORST
    console = node((80, 24), change=hold)
    screen = console.screen()
    assert "HELD 1:30 left" in screen and "SLO p99<80ms met while held" in screen
    assert "stalled" in screen and "stalled 0s" not in screen
    console.press("5")
    console.wait_for(re.compile(rf"replica{WORST} +{WORST} met while held.* 2000 \(held\)"))
    assert "MISSED" not in console.screen()


def test_help_starts_with_three_tasks(node):
    console = node((80, 24))
    console.press("?")
    console.wait_for(
        re.compile("To begin with.*Find the cause.*Hold a job.*Hand it over.*Keys", re.S))
