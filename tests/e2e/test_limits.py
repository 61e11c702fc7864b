"""Checks each input limit with a size that fits and one that does not.

The tests run the optimised build, under a cap on memory and processor time.
"""
import contextlib
import functools
import http.server
import json
import re
import resource
import subprocess
import threading
from types import SimpleNamespace

import pytest

from support import BUILD, inputs
from support.paths import TOP

from .gating import Daemon

CAPS = ("prlimit", f"--data={512 << 20}", "--cpu=20")
MAX_QPS = 262144


@pytest.fixture
def capped(host):
    return lambda *arguments, **options: host.run(
        *CAPS, BUILD / "gputop-qos", "snapshot", "--json", *arguments, **options)


@pytest.fixture
def daemon(host):
    """Starts `serve` with the usual limit of 1024 descriptors, which it must raise by itself."""
    optimised = SimpleNamespace(path=BUILD / "gputop-qos")
    daemon = Daemon(optimised, host, wrapper=[*CAPS, "--nofile=1024:"])
    yield daemon
    assert daemon.process.stop() == 0


def add_rdma_port(root):
    port = root / "sys/class/infiniband/mlx5_0/ports/1"
    port.mkdir(parents=True)
    (port / "state").write_text("4: ACTIVE\n")


def reasons(snapshot):
    return " ".join(source["reason"] or "" for source in snapshot["sources"].values())


@pytest.mark.parametrize("make, limit, count", [
    (inputs.topology_tree, 256, lambda snapshot: len(snapshot["gpus"])),
    (lambda root, size: inputs.mqds_tree(root, size, 1), 4096,
     lambda snapshot: len(snapshot["processes"])),
    (lambda root, size: inputs.mqds_tree(root, 1, size), 1024,
     lambda snapshot: len(snapshot["processes"][0]["queues"])),
], ids=["gpus", "processes", "queues"])
def test_a_node_is_read_up_to_its_limits(capped, tmp_path, make, limit, count):
    for size in (limit, limit + 1):
        make(tmp_path / str(size), size)
        snapshot = capped("--root", tmp_path / str(size)).json()
        assert count(snapshot) == limit
        assert (str(limit) in reasons(snapshot).replace(",", "")) == (size > limit)


REGEX_OPTIONS = pytest.mark.parametrize(
    "option, prefix", [("--online", "cmd:"), ("--offline", "cmd:"), ("--latency-regex", "")])


@REGEX_OPTIONS
@pytest.mark.parametrize("fits, too_much, message", [
    ("(" + "a" * 998 + ")", "(" + "a" * 999 + ")", "longer than 1000 bytes"),
    ("(a{1,255})", "(a{1,256})", "over 255"),
    ("(a{255,})", "(a{256,})", "over 255"),
    ("(a{99}){10}", "(a{99}){10}b", "more than 1000 items"),
    ("(a)" + "+" * 8, "(a)" + "+" * 9, "more than 1000 items"),
    ("(" * 16 + "a" + ")" * 16, "(" * 17 + "a" + ")" * 17, "more than 16 deep"),
    (r"(\ba){8}", r"(\ba){9}", "more than 8 anchors"),
    ("^" + "(a?|b?)" * 7, "^" + "(a?|b?)" * 8, "more than 8 anchors"),
    ("(.*a.{10})", "(.*a.{11})", "more than 2048 states"),
    ("(a+)*", "(a*)*", "can match nothing"),
    (r"(a)[\1]\\1", r"(|)(\1\1)*", "back-reference"),
], ids=["length", "most", "least", "nested", "plus", "depth", "anchors", "optional", "states",
        "empty-loop", "back-reference"])
def test_a_regex_is_read_up_to_its_limits(capped, tmp_path, option, prefix, fits, too_much,
                                          message):
    inputs.topology_tree(tmp_path, 1)
    log = tmp_path / "service.log"
    log.touch()
    arguments = ("--root", tmp_path, "--latency", log, option)
    capped(*arguments, prefix + fits)
    assert message in capped(*arguments, prefix + too_much, status=2).stderr


@pytest.mark.parametrize("line, message", [
    (r"online = cmd:(|)(\1\1)*", "back-reference"),
    ("online = cmd:.{1,32767}vllm", "over 255"),
    (r"online = name:vllm cmd:(a)\1", "looks like a list"),
    ("latency-regex = ((a{200}){200}){200}", "more than 1000 items"),
])
def test_a_regex_in_the_configuration_has_the_same_limits(capped, tmp_path, line, message):
    config = tmp_path / "gputop-qos.conf"
    config.write_text(f"{line}\n")
    assert message in capped("--demo", "--config", config, status=2).stderr


def test_every_regex_in_the_manual_is_accepted(capped):
    manual = "".join(page.read_text() for page in (TOP / "man").iterdir()).replace(r"\e", "\\")
    for option, pattern in (("--latency-regex", "--latency-regex '(.+)'"),
                            ("--online", '"(cmd:.+)"')):
        examples = re.findall(pattern, manual)
        assert examples
        capped("--demo", *(word for example in examples for word in (option, example)))


def test_an_endless_debugfs_file_is_cut_at_the_limit(capped, tmp_path):
    with inputs.mqds_tree(tmp_path, 1, 1).open("r+") as file:
        file.truncate(64 << 30)
    assert "512 MiB" in reasons(capped("--root", tmp_path).json())


def test_a_metrics_page_is_read_up_to_the_limit(capped, tmp_path):
    inputs.topology_tree(tmp_path, 1)
    page = tmp_path / "page.prom"
    page.write_text(inputs.metrics_page(35000))
    assert 28 << 20 < page.stat().st_size < 32 << 20
    arguments = ("--root", tmp_path, "--latency", page.as_uri())
    assert capped(*arguments).json()["latency"][0]["count"] == 350000
    with page.open("r+") as file:
        file.truncate(64 << 30)
    assert "32 MiB" in reasons(capped(*arguments).json())


def test_a_samples_labels_are_read_up_to_the_limit(capped, tmp_path):
    inputs.topology_tree(tmp_path, 1)
    page = tmp_path / "page.prom"
    for count in (64, 65):
        # Each bucket has two labels already.
        labels = "".join(f'label{number}="x",' for number in range(count - 2))
        page.write_text(inputs.metrics_page(1).replace("{", "{" + labels))
        snapshot = capped("--root", tmp_path, "--latency", page.as_uri()).json()
        assert ("64 labels" in reasons(snapshot)) == (count > 64)


def test_a_url_and_a_token_are_read_up_to_their_limits(capped, tmp_path):
    inputs.topology_tree(tmp_path, 1)
    page, token = tmp_path / "page.prom", tmp_path / "token"
    page.write_text(inputs.metrics_page(1))
    arguments = ("--root", tmp_path, "--latency")
    url = "file://" + str(page).rjust(2030, "/")
    assert capped(*arguments, url).json()["latency"][0]["count"] == 10
    assert "2 KiB" in capped(*arguments, url + "x" * 12, status=2).stderr
    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(
            http.server.SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for size in ((8 << 10) - 1, 8 << 10):
            token.write_text("t" * size)
            result = capped(*arguments, f"http://127.0.0.1:{server.server_port}/page.prom",
                            "--latency-token-file", token, status=None)
            assert ("8 KiB" in result.stdout + result.stderr) == (size == 8 << 10)
            assert size == 8 << 10 or result.json()["latency"][0]["count"] == 10
        server.shutdown()


def test_an_overlong_line_is_dropped_and_the_next_is_read(capped, tmp_path):
    inputs.topology_tree(tmp_path, 1)
    log = tmp_path / "latency.log"
    log.write_text("5".rjust(64 << 10) + "\n" + "7".rjust(8 << 20) + "\n9\n")
    snapshot = capped("--root", tmp_path, "--latency", log).json()
    assert [snapshot["latency"][0][key] for key in ("count", "mean_ms", "bad_lines")] == [2, 7, 1]
    assert "64 KiB" in reasons(snapshot)


def test_a_recording_is_read_up_to_its_limits(capped, tmp_path):
    path = tmp_path / "recording"
    path.write_text('{"schema":1,"host":"long"' + " " * (63 << 20) + "}\n")
    assert capped("--replay", path).json()["host"] == "long"
    path.write_text('{"schema":1,"later":' + "[" * 40 + "]" * 40 + "}\n")
    assert "limit of 32" in capped("--replay", path, status=1).stderr
    with path.open("w") as file:
        file.truncate(64 << 30)
    assert "64 MiB" in capped("--replay", path, status=1).stderr


def test_a_recordings_sources_are_read_up_to_the_limit(capped, tmp_path):
    path = tmp_path / "recording"
    sources = {f"source-{number}": {} for number in range(1024)}
    path.write_text(json.dumps({"schema": 1, "sources": sources}))
    assert sources.keys() <= capped("--replay", path).json()["sources"].keys()
    path.write_text(json.dumps({"schema": 1, "sources": {**sources, "more": {}}}))
    assert "1024 sources" in capped("--replay", path, status=1).stderr


def write_long_line(path, start, item, end):
    path.write_text('{"schema":1,' + start + item * ((63 << 20) // len(item)) + end + "}\n")


@pytest.mark.parametrize("start, item, end", [
    ('"later":[', "{},", '0],"host":"long"'),
    ('"later":[', "0,", '0],"host":"long"'),
    ("", '"a":1,', '"host":"long"'),
], ids=["objects", "numbers", "keys"])
def test_what_a_recording_holds_for_later_releases_takes_no_memory(capped, tmp_path, start, item,
                                                                   end):
    write_long_line(tmp_path / "recording", start, item, end)
    assert capped("--replay", tmp_path / "recording").json()["host"] == "long"


@pytest.mark.parametrize("start, item, end", [
    ('"processes":[', "{},", "{}]"),
    ('"processes":[{"queues":[', '{"mqd":{}},', "{}]}]"),
    ('"sources":{', '"":{},', '"":{}}'),
], ids=["processes", "queues", "sources"])
def test_a_flood_of_empty_entries_is_refused(capped, tmp_path, start, item, end):
    inputs.topology_tree(tmp_path, 1)
    add_rdma_port(tmp_path)
    path = tmp_path / "snapshot.json"
    write_long_line(path, start, item, end)
    assert "2 times its size" in capped("--replay", path, status=1).stderr
    assert "2 times its size" in reasons(capped("--root", tmp_path).json())


@pytest.mark.parametrize("release", sorted((TOP / "tests/release").glob("*/recording*")),
                         ids=lambda path: path.parent.name)
def test_a_releases_longest_line_opens(capped, tmp_path, release):
    snapshot = json.loads(release.read_text().splitlines()[0])
    process = next(process for process in snapshot["processes"] if process["queues"])
    process["queues"] = process["queues"][:1] * 1024
    count = (62 << 20) // len(json.dumps(process, separators=(",", ":")))
    snapshot["processes"] = [{**process, "pid": pid + 1} for pid in range(count)]
    (tmp_path / "recording").write_text(json.dumps(snapshot, separators=(",", ":")) + "\n")
    assert len(capped("--replay", tmp_path / "recording").json()["processes"]) == count


@pytest.fixture
def simulate(host, tmp_path):
    def run(rows, *options, status=0):
        (tmp_path / "trace").write_text(rows)
        return host.run(*CAPS, BUILD / "gputop-qos", "simulate", "--json", "--trace",
                        tmp_path / "trace", *options, status=status)
    return run


@pytest.mark.parametrize("fits, too_much, message", [
    ("0,10000000,1\n" * 100, "0,10000001,1\n", "to 10000000"),
    ("0,1,10000000\n", "0,1,10000000\n" * 1000, "10000000 in all"),
    ("0,1,32768\n" * 400, "0,1,32769\n" * 400, "32768 a request"),
    ("0,1,1\n2678400,1,1\n", "0,1,1\n2678401,1,1\n", "31 days"),
], ids=["input", "output", "mean", "span"])
@pytest.mark.parametrize("policy", ["pace", "gauge", "duty"])
def test_a_trace_is_simulated_up_to_its_limits(simulate, policy, fits, too_much, message):
    assert simulate(fits, "--policy", policy).json()["requests"] == fits.count("\n")
    assert message in simulate(too_much, "--policy", policy, status=1).stderr


def test_a_million_requests_at_once_are_simulated(simulate):
    assert simulate("0,1,2\n" * 1000000).json()["requests"] == 1000000


def test_an_endless_trace_is_refused(host, tmp_path):
    with (tmp_path / "trace").open("w") as file:
        file.truncate((2 << 30) + 1)
    assert "2 GiB" in host.run(*CAPS, BUILD / "gputop-qos", "simulate", "--trace",
                               tmp_path / "trace", status=1).stderr


def test_the_kernels_qps_are_read_up_to_the_limit(host, tmp_path):
    program = tmp_path / "qp_flood"
    subprocess.run(["cc", "-D_GNU_SOURCE", f"-I{TOP}/include", f"-I{TOP}/backend", "-o", program,
                    TOP / "tests/e2e/programs/qp_flood.c", BUILD / "libgputop-qos.a", "-lmnl",
                    "-ljson-c", "-lm", "-pthread"], check=True)
    full = host.run(*CAPS, program, MAX_QPS, MAX_QPS).json()
    assert len(full["rdma"]["qps"]) == MAX_QPS and not reasons(full)
    # In the second case a job makes more QPs between the summary and the dump, without end.
    for announced, sent in (MAX_QPS + 1, MAX_QPS + 1), (1, 2**31):
        assert f"limit of {MAX_QPS}" in reasons(host.run(*CAPS, program, announced, sent).json())


def test_a_captures_qps_are_read_up_to_the_limit(capped, tmp_path):
    inputs.topology_tree(tmp_path, 1)
    add_rdma_port(tmp_path)
    qps = [{"device": "mlx5_0", "port": 1, "lqpn": number, "rqpn": number, "type": "RC",
            "state": "RTS", "pid": 7} for number in range(MAX_QPS)]
    (tmp_path / "snapshot.json").write_text(json.dumps({"schema": 1, "rdma": {"qps": qps}}))
    assert len(capped("--root", tmp_path).json()["rdma"]["qps"]) == MAX_QPS


def test_the_gate_accepts_lines_and_requests_up_to_its_limits(daemon):
    client = daemon.connect().send(f"begin {'x' * 250}\n")
    daemon.wait_status("1 client, 1 in flight")
    assert "limit of 256 bytes" in client.send("y" * 257).reply()
    assert client.reply() == ""

    client = daemon.connect().send("".join(f"begin {n}\n" for n in range(65536)))
    assert client.send("begin more wait\n").reply().startswith("no the limit of 65536 requests")
    daemon.wait_status("1 client, 65536 in flight, .*")


def test_the_gate_accepts_connections_up_to_its_limit(daemon):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 2048)), hard))
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(contextlib.closing(daemon.connect().send("begin 1\n")))
                   for _ in range(1024)]
        daemon.wait_status("1024 clients, 1024 in flight")
        assert daemon.connect().reply().startswith("no the limit of 1024 connections")
        clients[0].close()
        daemon.wait_status("1023 clients, .*")
        assert "limit" not in daemon.connect().send("begin 1 wait\n").reply()
