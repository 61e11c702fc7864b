"""Checks `serve` on the real driver, with the consoles and commands that share its node."""
import json
import re
import signal

from support import TOP, wait_until

from .holding import CONTROL_FOLDER, SYSLOG, holder_of, wait_released

GATE = "/run/gputop-qos/gate.sock"
OPERATOR = {"SUDO_USER": "operator"}


class Node:
    """A governed offline job beside a gated online one, both of a user other than root."""

    def __init__(self, guest, *options, wrapper=()):
        self.guest = guest
        guest.make_writable("/var/lib")
        self.offline = guest.job("--name", "train", user=1001).wait_running()
        self.serve = guest.start(*wrapper, "gputop-qos", "serve", "--offline", "name:train",
                                 "--gate-group", 1002, "--slo", "p99<9s", *options)
        self.serve.wait_for("ready:")
        self.online = guest.job("--online", "--think-ms", 100, "--gate", GATE, user=1002)
        self.wait_governed()

    def run_governor(self, *arguments, **options):
        return self.guest.gputop("governor", *arguments, env=OPERATOR, **options)

    def status(self):
        return self.run_governor("status", "--json").json()

    def wait_governed(self):
        before = self.status()["toggles"]
        self.serve.wait_until(lambda: self.status()["toggles"] > before + 1, "toggles")
        assert holder_of(self.offline)

    def wait_measured(self):
        """Returns a snapshot with the gate's requests, which serve shows only at its refresh."""
        def measured():
            snapshot = self.guest.gputop("snapshot", "--json").json()
            return any(series["metric"] == "request" and series["count"]
                       for series in snapshot["latency"]) and snapshot
        return self.serve.wait_until(measured, "a request's latency")


def test_a_refusal_names_the_serve_that_set_the_role(guest):
    service = guest.job("--name", "service")
    serve = guest.start("gputop-qos", "--online", "name:service", "serve", "--record", "/tmp/saved")
    serve.wait_for("ready:")
    refusal = guest.gputop("suspend", service.pid, status=3).stderr
    assert f"name:service, set by gputop-qos {serve.pid}" in refusal


def test_the_governor_command_controls_serve_and_syslog_names_the_user(guest):
    assert "no governor runs" in guest.gputop("governor", "status", status=1).stderr
    syslog = guest.start("/usr/bin/python3", "-c", SYSLOG)
    syslog.wait_for("listening")
    node = Node(guest)
    job = node.offline
    assert f"{job.pid} train: governed" in node.run_governor("status").stdout
    assert "use sudo" in node.run_governor("off", user="nobody", status=3).stderr
    assert "--readonly" in node.run_governor("off", "--readonly", status=3).stderr
    assert "is not a GPU process" in node.run_governor("status", 1, status=3).stderr
    assert "train" not in node.run_governor("status", node.online.pid).stdout
    second = guest.gputop("serve", status=3).stderr
    assert f"gputop-qos serve (pid {node.serve.pid}) already runs" in second

    for which in ([], [job.pid]):
        node.run_governor("off", *which)
        wait_released(job)
        assert (node.status()["state"] == "off") == (not which)
        node.run_governor("on", *which)
        node.wait_governed()
    syslog.wait_for(f"operator turned the governor off for {job.pid}")
    node.serve.wait_for("operator turned the governor on")

    assert node.serve.stop() == 0
    wait_released(job)
    assert not guest.exists(f"{CONTROL_FOLDER}/governor.sock")
    last = guest.read("/var/lib/gputop-qos/recording.jsonl").splitlines()[-1]
    assert json.loads(last)["governor"]["toggles"] > 0


def test_a_console_shows_serve_and_overrides_it(guest):
    node = Node(guest)
    snapshot = node.wait_measured()
    assert snapshot["governor"]["pid"] == node.serve.pid
    assert [process["role"] for process in snapshot["processes"]] == ["offline", "online"]
    [series] = [series for series in snapshot["latency"] if series["metric"] == "request"]
    assert series["source"] == "gate" and series["count"] > 0

    # The console gets the options of serve, as if both had read one configuration file.
    console = guest.terminal("gputop-qos", "--governor", "auto", "--gate-group", 1002,
                             size=(120, 40))
    console.wait_for(re.compile(r"governor (auto|gate|pace)"))
    console.wait_for(re.compile(r"Latency +gpu-job request.* p50 "))
    console.press("g")
    console.wait_for("governor off")
    wait_released(node.offline)
    console.press("g")
    node.wait_governed()
    console.press("R", "y")  # It asks only if the job is held at that moment.
    wait_until(lambda: "left alone" in node.run_governor("status").stdout, "the override")
    wait_released(node.offline)
    node.serve.stop()
    console.wait_for("no longer runs the governor")

    again = guest.start("gputop-qos", "serve", "--gate-group", 1002)
    again.wait_for("ready:")
    wait_until(lambda: "gate" in {series["source"] for series in guest.gputop(
        "snapshot", "--json").json()["latency"]}, "the new serve to have the gate")


def test_a_stopped_serve_keeps_nothing_held_and_a_killed_one_frees_its_lock(guest):
    node = Node(guest)
    node.serve.signal(signal.SIGSTOP)
    said = node.run_governor("off", status=1).stderr
    assert f"(pid {node.serve.pid}) has not answered in 5 s" in said
    guest.gputop("resume", "--all")
    wait_released(node.offline)
    snapshot = guest.gputop("snapshot", "--json").json()
    assert snapshot["sources"]["governor"]["state"] == "stale" and snapshot["processes"]

    node.serve.signal(signal.SIGCONT)
    assert node.status()["state"] != "off"
    node.serve.stop(signal.SIGKILL)
    assert "no governor runs" in node.run_governor("status", status=1).stderr
    guest.start("gputop-qos", "serve").wait_for("ready:")


def test_a_console_has_the_governor_lock_only_while_it_governs(guest):
    console = guest.terminal("gputop-qos", "--governor", "auto", size=(120, 40))
    console.wait_for("turned the governor on")
    assert "a gputop-qos console (pid" in guest.gputop("serve", status=3).stderr
    assert "governor  off" in guest.gputop("governor", "off").stdout
    guest.start("gputop-qos", "serve", "--record", "/tmp/record").wait_for("ready:")


def test_a_console_that_came_first_leaves_the_gate_to_serve(guest):
    console = guest.terminal("gputop-qos", "--gate-group", 1002, size=(120, 40))
    console.wait_for("the gate listens")
    online = guest.job("--online", "--think-ms", 100, "--gate", GATE, user=1002)
    console.wait_for(re.compile(rf"{online.pid} .*online"))
    job = guest.job("--name", "train").wait_running()
    serve = guest.start("gputop-qos", "serve", "--offline", "name:train", "--gate-group", 1002,
                        "--record", "/tmp/record")
    serve.wait_for(f"governing {job.pid}")
    wait_until(lambda: guest.gputop("governor", "status", "--json").json()["toggles"] > 1,
               "serve to get the gate's requests")
    assert console.status() is None


def test_snapshot_does_not_open_a_fifo_that_serve_reads(guest):
    fifo = f"{guest.new_folder()}/latency"
    guest.run("mkfifo", fifo)
    guest.start("gputop-qos", "serve", "--latency", fifo, "--window", "10m",
                "--record", "/tmp/record").wait_for("ready:")
    reader = guest.start("gputop-qos", "snapshot", "--json", "-n", 1000, "--latency", fifo)
    reader.wait_for('"governor"')
    folder = f"/proc/{reader.pid}/fd"
    assert fifo not in guest.run("ls", "-l", folder, status=None).stdout
    guest.write(fifo, "12.5\n" * 7)
    reader.wait_for('"count":7,')


def test_the_units_capabilities_are_enough(guest, ptrace_rule):
    unit = (TOP / "contrib/systemd/gputop-qos.service").read_text()
    kept = "".join(f",+{name.lower()}" for name in re.findall(r"\bCAP_(\w+)", unit))
    node = Node(guest, "--listen", "127.0.0.1:80",
                wrapper=["/usr/bin/setpriv", "--no-new-privs", f"--bounding-set=-all{kept}"])
    assert guest.process_status(node.serve.pid)["CapEff"] != guest.process_status(1)["CapEff"]
    wanted = [r"simulated 0", r"toggle_duration_seconds_count [1-9].*",
              r'job_backlog_packets\{.*role="offline"\} \d+',
              *(rf'source_state\{{source="{name}",state="ok"\}} 1'
                for name in ("kfd", "rls", "mqds", "activity", "qps", "gate", "recording"))]

    def missing():
        page = guest.run("busybox", "wget", "-qO-", "http://127.0.0.1/metrics", status=None).stdout
        return [line for line in wanted if not re.search(f"^gputop_qos_{line}$", page, re.M)]
    wait_until(lambda: not missing(), lambda: f"{missing()}\n{node.serve.stderr}")
