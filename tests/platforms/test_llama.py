"""Checks our latency figures against those of llama.cpp's real server, and that it is online."""
import json
import re
import statistics
import tempfile
import urllib.request
from pathlib import Path

import pytest

from support import BUILD, DEADLINE, TOP

from .loopback import free_port
from .tiny_model import write_model

PATIENCE = 4 * DEADLINE
LENGTHS = (20, 40, 60, 80, 100)


@pytest.fixture(scope="module")
def server_command(conda_prefix):
    """Gives the command line up to the port. The model is in build/, which the guest can see."""
    server = conda_prefix("llama.cpp=*=cpu*") / "bin/llama-server"
    with tempfile.TemporaryDirectory(dir=BUILD.absolute()) as folder:
        write_model(Path(folder, "tiny.gguf"))
        yield [server, "--model", f"{folder}/tiny.gguf", "--offline", "--metrics", "--threads", 1,
               "--parallel", 1, "--ctx-size", 512, "--no-warmup", "--host", "127.0.0.1", "--port"]


def wait_serving(server):
    server.wait_for(re.compile(r"(server is )?listening on http"), PATIENCE)


def complete(url, tokens):
    """Returns the server's own timings. Random weights need a grammar to produce valid text."""
    body = {"prompt": "word1 word2 word3", "n_predict": tokens, "ignore_eos": True,
            "grammar": "root ::= [a-z]+", "cache_prompt": False}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"{url}/completion", json.dumps(body).encode(), PATIENCE) as reply:
        return json.load(reply)["timings"]


def manuals_regexes():
    page = (TOP / "man/gputop-qos-latency.7").read_text()
    regexes = re.findall(r"^--latency-regex '(.* time =.*)'$", page, re.M)
    assert len(regexes) == 3
    return [word for regex in regexes for word in ("--latency-regex", regex)]


def test_the_page_and_the_log_give_the_servers_own_figures(host, server_command):
    port = free_port()
    url, server = f"http://127.0.0.1:{port}", host.start(*server_command, port)
    wait_serving(server)
    timings = [complete(url, tokens) for tokens in LENGTHS]
    server.wait_until(lambda: server.stderr.count("total time") == len(LENGTHS), "its log")

    def measure(source, *options):
        snapshot = host.run(BUILD / "gputop-qos", "--demo", "snapshot", "--json", "--latency",
                            source, *options).json()
        return {one["metric"]: one for one in snapshot["latency"] if str(source) in one["source"]}

    page = measure(url)["tpot"]
    assert page["count"] == sum(LENGTHS)
    # The server's page counts each request's time in whole milliseconds.
    assert page["mean_ms"] == pytest.approx(
        sum(one["predicted_ms"] for one in timings) / sum(LENGTHS), rel=0.001,
        abs=len(LENGTHS) / sum(LENGTHS))
    assert (page["in_flight"], page["queued"]) == (0, 0)

    log = measure(server.stderr_path, *manuals_regexes())
    wanted = {"request": [one["prompt_ms"] + one["predicted_ms"] for one in timings],
              "ttft": [one["prompt_ms"] for one in timings],
              "tpot": [one["predicted_per_token_ms"] for one in timings]}
    for metric, values in wanted.items():
        assert (log[metric]["count"], log[metric]["bad_lines"]) == (len(LENGTHS), 0)
        assert log[metric]["mean_ms"] == pytest.approx(statistics.mean(values), abs=0.01)


def test_the_gpu_process_of_the_real_server_is_inferred_online(guest, server_command):
    """This build of the server computes on the CPU, so a child stands in for its GPU queues."""
    batch = guest.job("--name", "batch", "--depth", 0)
    progress = f"{guest.new_folder()}/progress"
    server = guest.start("sh", "-c", f'gpu-job --name engine --depth 0 --progress {progress} & '
                         'exec "$@"', "-", *server_command, 8080)
    wait_serving(server)
    server.wait_until(lambda: guest.exists(progress), "the child's queues")
    serve = guest.start("gputop-qos", "serve", "--latency", "http://127.0.0.1:8080")
    [engine] = serve.wait_until(
        lambda: [pid for pid, one in guest.snapshot_processes().items() if one["role"] == "online"],
        "an online process", PATIENCE)
    assert engine != batch.pid
    assert "inferred by gputop-qos" in guest.gputop("suspend", engine, status=3).stderr
