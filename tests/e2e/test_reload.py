"""Checks reloading by SIGUSR1 on the simulated node. tests/kernel checks the command."""
import contextlib
import os
import re
import signal
from datetime import datetime, timezone
from pathlib import Path

from support.metrics_server import MetricsServer, histogram

from .gating import Daemon

TRAINING = 41207
OUTCOME = re.compile(r" (reloaded|reload-failed): (.*)\n")


class Reloadable(Daemon):
    def __init__(self, gputop, host, text, *options):
        self.config = Path(host.new_folder(), "conf")
        self.config.write_text(text)
        super().__init__(gputop, host, "--config", self.config, *options)

    def reload(self, text=None):
        """Returns the kind and the text of the event. The recording has the new state by then."""
        if text is not None:
            self.config.write_bytes(text.encode())
        before = len(OUTCOME.findall(self.process.stderr))
        self.process.signal(signal.SIGUSR1)
        [outcome] = self.process.wait_until(lambda: OUTCOME.findall(self.process.stderr)[before:],
                                            "the reload")
        self.wait_newer_snapshot()
        return outcome

    def wait_newer_snapshot(self):
        """Waits for a snapshot that was begun after this call, since the recording may lag."""
        now = datetime.now(timezone.utc)
        self.wait(lambda snapshot: datetime.strptime(
            snapshot["time"], "%Y-%m-%dT%H:%M:%S.%f%z") > now, "a newer snapshot")

    def apply(self, text):
        kind, said = self.reload(text)
        assert kind == "reloaded", said
        return said

    def find_process(self, pid):
        return next(each for each in self.snapshot()["processes"] if each["pid"] == pid)

    def series(self):
        return {each["source"]: each for each in self.snapshot()["latency"]
                if each["metric"] == "request"}

    def objectives(self, source):
        return [slo["objective"] for slo in self.series()[source]["slos"]]

    def wait_count(self, source, count):
        self.process.wait_until(lambda: self.series().get(str(source), {}).get("count") == count,
                                f"{count} latencies from {source}")


def test_a_request_stays_protected_until_its_job_becomes_online(gputop, host):
    common = "governor = gate\nmin-run = 1ms\n"
    daemon = Reloadable(gputop, host, common)
    client = daemon.connect()
    daemon.process.wait_for(f"governing {TRAINING}")
    daemon.process.wait_until(lambda: client.send("begin 1 wait\n").reply() == "ok\n", "the hold")
    daemon.wait_newer_snapshot()
    daemon.wait_newer_snapshot()  # The governor's status in a snapshot can be one refresh old.
    toggles = daemon.snapshot()["governor"]["toggles"]

    said = daemon.apply(f"{common}slo = p99<7s\ngrace = 3\n"
                        "[service chat]\nonline = job:vllm.service\nslo = p90<8s\n")
    assert said.endswith("changed: online, slo, grace, [service chat]")
    assert [service["name"] for service in daemon.snapshot()["services"]] == ["chat"]
    assert daemon.objectives("vllm") == ["p90<8s"]
    assert daemon.find_process(TRAINING)["state"] == "held"
    assert daemon.snapshot()["governor"]["toggles"] == toggles

    daemon.apply(f"{common}online = pid:{TRAINING}\n")
    daemon.wait(lambda _: daemon.find_process(TRAINING)["hold"] is None, "the release")
    assert daemon.find_process(TRAINING)["role"] == "online"
    assert TRAINING not in [job["pid"] for job in daemon.snapshot()["governor"]["jobs"]]
    client.send("end 1\n")
    daemon.process.wait_until(lambda: daemon.counts().get("request"), "the request's latency")
    assert daemon.process.stop(signal.SIGHUP) == 0


def test_a_bad_file_changes_nothing_and_the_command_line_still_wins(gputop, host):
    daemon = Reloadable(gputop, host, "slo = p99<7s\n", "--governor", "gate")
    for text, reason in [
        ("ofline = name:x\n", "conf:2: unknown key 'ofline'"),
        ("online = cmd:(\n", "conf:2: online"),
        ("dry-run = yes\nlisten = :9840\n", "a change of listen, dry-run needs a restart"),
        ("#\n" * 2 ** 19, "larger than the limit"),
    ]:
        kind, said = daemon.reload(f"slo = p50<1s\n{text}")
        assert kind == "reload-failed" and reason in said
    daemon.config.unlink()
    assert "No such file" in daemon.reload()[1]
    os.mkfifo(daemon.config)
    assert "not a regular file" in daemon.reload()[1]
    daemon.config.unlink()
    assert daemon.objectives("vllm") == ["p99<7s"]

    assert daemon.apply("\ufeffslo = p99<7s\r\ngovernor = off\r\ndelay = 9\r\n").endswith(
        "nothing has changed")
    assert daemon.snapshot()["governor"]["policy"] == "gate"
    assert daemon.process.stop() == 0


def test_the_policy_follows_the_file(gputop, host):
    daemon = Reloadable(gputop, host, "governor = off\n")
    daemon.apply("governor = duty\n")
    governor = daemon.snapshot()["governor"]
    assert governor["policy"] == "duty" and governor["state"] != "off"
    daemon.process.wait_for(f"governing {TRAINING}")
    daemon.apply("governor = off\n")
    assert daemon.snapshot()["governor"]["state"] == "off"

    watcher = Reloadable(gputop, host, "readonly = yes\n")
    kind, said = watcher.reload("readonly = yes\ngovernor = auto\n")
    assert kind == "reload-failed" and "readonly" in said


def test_sources_come_and_go_and_the_others_keep_their_samples(gputop, host):
    folder = Path(host.new_folder())
    fifo, log, token = folder / "fifo", folder / "log", folder / "token"
    os.mkfifo(fifo)
    log.write_text("5\ntook 7 ms\ntook 8 ms\n")
    token.write_text("secret\n")
    with MetricsServer() as server, open(fifo, "r+b", buffering=0) as writer:
        server.page = histogram("vllm:e2e_request_latency_seconds", [])
        kept = f"latency = {fifo}\nlatency = {server.url}\n"
        daemon = Reloadable(gputop, host, kept)
        daemon.wait(lambda snapshot: snapshot["sources"][f"latency:{server.url}"]["state"] == "ok",
                    "the first page")
        server.page = histogram("vllm:e2e_request_latency_seconds", [0.1] * 4)
        writer.write(b"1\n2\n3\n")
        daemon.wait_count(fifo, 3)
        daemon.wait_count(server.url, 4)

        daemon.apply(f"latency = {log}\n{kept}latency-token-file = {token}\n")
        daemon.process.wait_until(lambda: "secret" in server.requests[-1].get("Authorization", ""),
                                  "the token")
        daemon.process.wait_until(lambda: daemon.series()[str(log)]["count"], "the new source")
        assert [daemon.series()[name]["count"] for name in (str(fifo), server.url)] == [3, 4]

        daemon.apply(f"latency = {log}\nlatency-regex = took ([0-9]+) ms\n")
        daemon.wait_count(log, 2)
        assert not {str(fifo), server.url} & set(daemon.series())
        assert f"latency:{fifo}" not in daemon.snapshot()["sources"]

    def helpers():
        with contextlib.suppress(OSError):  # A thread may end meanwhile.
            return "".join(path.read_text() for path in
                           Path(f"/proc/{daemon.process.pid}/task").glob("*/children"))
        return None
    daemon.process.wait_until(lambda: helpers() == "", "the old sources' helpers to be reaped")
    assert daemon.process.stop() == 0


def test_what_cannot_be_reloaded_says_so(gputop):
    assert "SIGUSR1" in gputop("--demo", "reload", status=3).stderr
    assert "--readonly" in gputop("reload", "--readonly", status=3).stderr
    for option in ("--config=other", "--online=name:x"):
        assert "change the file" in gputop("reload", option, status=2).stderr
    serve = gputop.start("--demo", "serve")
    serve.wait_for("ready:")
    serve.signal(signal.SIGUSR1)
    serve.wait_for("start it with --config")
