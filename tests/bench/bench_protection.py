"""Measures requests beside an offline job that saturates the GPU, under `gate` and `activity`.

The driver is real but the GPU is emulated, so no figure says anything about real hardware.
"""
import collections
import statistics
import time

from kernel.holding import wait_no_holders
from support import wait_until

GATE = "/run/gputop-qos/gate.sock"
ROUNDS, REQUESTS, UNGOVERNED_REQUESTS, WARM_UP, BARE_TOGGLES = 4, 125, 50, 10, 25
REQUEST_MS, PAUSE_MS, PACKET_MS = 20, 40, 10
# With the gate's socket elsewhere the service cannot report, so `auto` goes by its queues.
SERVE_OPTIONS = {"gate": (), "activity": ("--gate-socket", "/tmp/unused.sock")}
FLOOR_MODES = {"gate": "gate", "activity": "poll"}


class Requests:
    """The latencies of one set-up, and the offline work done meanwhile, over several rounds."""

    def __init__(self):
        self.latencies, self.idle_ms, self.offline_ms = [], 0, 0

    def measure(self, online, offline, count):
        def mark():
            return len(online.latencies()), offline.progress() if offline else 0, time.monotonic()

        online.next_latencies(WARM_UP)
        first, packets_before, started = mark()
        # Polling slows the emulated guest, so the test sleeps through most of the run.
        time.sleep(count * (REQUEST_MS + PAUSE_MS) / 1000)
        online.wait_until(lambda: len(online.latencies()) >= first + count, "the requests", 600)
        last, packets, ended = mark()
        latencies = online.latencies()[first:last]
        self.latencies += latencies[:count]
        self.idle_ms += (ended - started) * 1000 - sum(latencies)
        self.offline_ms += (packets - packets_before) * PACKET_MS

    def percentile(self, percent):
        return statistics.quantiles(self.latencies, n=100, method="inclusive")[percent - 1]


def measure_governed(guest, online, offline, policy, requests):
    cycles = guest.cycles(0).unmaps
    serve = guest.start("gputop-qos", "serve", "--online", f"pid:{online.pid}", "--offline",
                        f"pid:{offline.pid}", "--record", "/tmp/recording", *SERVE_OPTIONS[policy])
    serve.wait_until(lambda: guest.cycles(0).unmaps > cycles + 20, "the governor to toggle")
    requests.measure(online, offline, REQUESTS)
    assert guest.gputop("governor", "status", "--json").json()["acting"] == policy
    assert serve.stop() == 0
    wait_no_holders(guest)


def measure_floor(guest, online, offline, policy, requests):
    cycles = guest.cycles(0).unmaps
    guest.run("mkdir", "-p", GATE.rpartition("/")[0])
    floor = guest.start("bare-toggle", offline.pid, FLOOR_MODES[policy], GATE)
    floor.wait_until(lambda: guest.cycles(0).unmaps > cycles + 20, "the floor to toggle")
    requests.measure(online, offline, REQUESTS)
    floor.stop()
    wait_until(lambda: not guest.pids("bare-toggle"), "its second process to leave")


def format_ratio(value, base):
    return f"{value / base:.2f} ({value:.1f} / {base:.1f} ms)"


def test_protected_requests(guest, figure):
    """The set-ups take turns, so that all see the same noise."""
    guest.set_knob("rig_strict_ptrace", 0)
    guest.set_knob("rig_preempt_delay_us", 500)
    online = guest.job("--online", "--packet-ms", REQUEST_MS, "--think-ms", PAUSE_MS,
                       "--gate", GATE)
    runs, bare_ns = collections.defaultdict(Requests), []
    for turn in range(ROUNDS):
        runs["alone"].measure(online, None, REQUESTS)
        offline = guest.job("--queues", 4, "--packet-ms", PACKET_MS).wait_running()
        if not turn:
            runs["ungoverned"].measure(online, offline, UNGOVERNED_REQUESTS)
        bare_ns += map(int, guest.run("bare-toggle", offline.pid, BARE_TOGGLES).stdout.split())
        for policy in sorted(SERVE_OPTIONS, reverse=turn % 2):
            measure_governed(guest, online, offline, policy, runs[policy])
            measure_floor(guest, online, offline, policy, runs[policy, "floor"])
        offline.stop()

    alone_ms, bare_ms = runs["alone"].percentile(50), statistics.median(bare_ns) / 1e6
    figure("Ungoverned requests / running alone, p50",
           format_ratio(runs["ungoverned"].percentile(50), alone_ms), None, "rig")
    for percent, target in (50, "<= 1.05"), (99, "<= 1.15"):
        figure(f"Requests under `activity` / under the gate, p{percent}",
               format_ratio(runs["activity"].percentile(percent), runs["gate"].percentile(percent)),
               target, "rig")
    for policy, least_kept in ("gate", ">= 85"), ("activity", ">= 80"):
        run = runs[policy]
        figure(f"`{policy}`: a request's delay over running alone / the bare suspend ioctl, p50",
               format_ratio(run.percentile(50) - alone_ms, bare_ms), "<= 1.6", "rig")
        figure(f"`{policy}`: the same for the floor, a governor that only passes a byte on",
               format_ratio(runs[policy, "floor"].percentile(50) - alone_ms, bare_ms), None, "rig")
        figure(f"`{policy}`: offline work, as % of the time that requests leave idle",
               100 * run.offline_ms / run.idle_ms, least_kept, "rig")
