"""Measures gated requests beside an offline job that saturates the GPU, on the real driver.

The GPU is emulated, so no figure says anything about real hardware.
"""
import statistics
import time

GATE = "/run/gputop-qos/gate.sock"
REQUESTS, UNGOVERNED_REQUESTS, WARM_UP, BARE_TOGGLES = 500, 50, 10, 100
REQUEST_MS, PAUSE_MS, PACKET_MS = 20, 40, 10


def measure(online, offline, count):
    """Returns the next latencies, and the offline work done as a share of the idle time."""
    def mark():
        return len(online.latencies()), offline.progress() if offline else 0

    online.next_latencies(WARM_UP)
    first, packets_before = mark()
    started = time.monotonic()
    # Polling slows the emulated guest, so the test sleeps through most of the run.
    time.sleep(count * (REQUEST_MS + PAUSE_MS) / 1000)
    online.wait_until(lambda: len(online.latencies()) >= first + count, "the requests", 600)
    last, packets = mark()
    elapsed_ms = (time.monotonic() - started) * 1000
    latencies = online.latencies()[first:last]
    idle_ms = elapsed_ms - sum(latencies)
    return latencies[:count], (packets - packets_before) * PACKET_MS / idle_ms


def percentile(values, percent):
    return statistics.quantiles(values, n=100, method="inclusive")[percent - 1]


def test_gated_requests(guest, figure):
    guest.set_knob("rig_preempt_delay_us", 500)
    online = guest.job("--online", "--packet-ms", REQUEST_MS, "--think-ms", PAUSE_MS,
                       "--gate", GATE)
    alone, _ = measure(online, None, REQUESTS)
    offline = guest.job("--queues", 4, "--packet-ms", PACKET_MS).wait_running()
    shared, _ = measure(online, offline, UNGOVERNED_REQUESTS)
    bare_ns = map(int, guest.run("bare-toggle", offline.pid, BARE_TOGGLES).stdout.split())

    cycles = guest.cycles(0).unmaps
    serve = guest.start("gputop-qos", "serve", "--offline", f"pid:{offline.pid}",
                        "--record", "/tmp/recording")
    serve.wait_until(lambda: guest.cycles(0).unmaps > cycles + 20, "the governor to toggle")
    gated, kept = measure(online, offline, REQUESTS)
    governor = guest.gputop("governor", "status", "--json").json()
    assert serve.stop() == 0

    for name, latencies, percent, target in (("Ungoverned", shared, 50, None),
                                             ("Gated", gated, 50, "<= 1.10"),
                                             ("Gated", gated, 99, "<= 1.25")):
        value, base = percentile(latencies, percent), percentile(alone, percent)
        figure(f"{name} requests, p{percent} against running alone",
               f"{value / base:.2f} ({value:.1f} / {base:.1f} ms)", target, "rig")
    figure("Offline work, as % of the time that gated requests leave idle", kept * 100, ">= 85",
           "rig")
    # Above 3 ms, two toggles a request pass the governor's limit of 10%, and resumes are delayed.
    figure("A toggle under emulation, mean (ms)", float(governor["toggle_ms"]), None, "rig")
    figure("The bare suspend ioctl there, p50 (ms)", statistics.median(bare_ns) / 1e6, None, "rig")
