"""Measures the QP dump against rdma(8), and `rdma-probe` against ib_send_lat, in the rig.

Each pair runs alternately, so that both see the same noise.
"""
import re
import time
from statistics import median

from kernel.test_rdma import QpMaker, start_perftest
from kernel.test_rdma_probe import ADDRESS, listen, passed, start

QPS, ROUNDS, TRIPS, SIZE = 10000, 5, 200, 64


def test_rdma_dump(guest, figure):
    QpMaker(guest).do("many")
    timer = guest.start("qp-dump-timer", stdin="pipe")
    ours, bare, theirs = [], [], []
    for turn in range(ROUNDS):
        timer.send(f"{turn}\n")
        times_ns = timer.wait_for(re.compile(rf"^{turn}: {QPS} (\d+) (\d+)\n", re.M))
        ours.append(int(times_ns[1]) / 1e9)
        bare.append(int(times_ns[2]) / 1e9)
        theirs.append(float(guest.run(
            "bash", "-c", "TIMEFORMAT=%R; time rdma res show qp >/dev/null", timeout=300).stderr))
    figure("10,000 QPs dumped and attributed, against `rdma res show qp`",
           f"{median(theirs) / median(ours):.1f} x faster "
           f"({median(ours) * 1e3:.0f} ms, {median(theirs) * 1e3:.0f} ms)", None, "rig")
    figure("The same, against the kernel's dump read and thrown away",
           f"{median(ours) / median(bare):.2f} x ({median(bare) * 1e3:.0f} ms)", "<= 1.5 x", "rig")


def key_times_ms(guest):
    """Times a key in the RDMA view until tmux shows its effect, across several QP dumps."""
    console = guest.terminal("gputop-qos")
    console.wait_for("RDMA")
    console.go_to_view("RDMA")
    console.wait_for("(the kernel)")
    console.press("Home", "Right")
    times = []
    for _ in range(20):
        for key, wait in ("/", console.wait_for), ("Escape", console.wait_for_absence):
            began = time.monotonic()
            console.press(key)
            wait("Filter:")
            if key == "/":
                times.append((time.monotonic() - began) * 1e3)
        time.sleep(0.3)
    console.press("q")
    console.wait_exit()
    return times


def test_rdma_keys(guest, figure):
    few = key_times_ms(guest)
    QpMaker(guest).do("many")
    many = key_times_ms(guest)
    figure("A key in the RDMA view with 10,000 QPs, against none",
           f"median {median(many):.0f} ms against {median(few):.0f}; "
           f"worst {max(many):.0f} against {max(few):.0f}", "at once", "rig")


def test_rdma_probe(guest, figure):
    ours, theirs = [], []
    for _ in range(ROUNDS):
        server = listen(guest, "--qps", 1)
        ours.append(passed(start(guest, "--connect", ADDRESS, "--qps", 1, "--size", SIZE,
                                 "--round-trips", TRIPS))["p50_us"])
        passed(server)
        server, client = start_perftest(guest, "ib_send_lat", "-s", SIZE, "-n", TRIPS)
        table = client.result(timeout=300).expect(0).stdout
        server.wait()
        # The columns are bytes, iterations, and the least, greatest and typical time one way.
        theirs.append(2 * float(re.search(rf"^ *{SIZE} +{TRIPS} +\S+ +\S+ +(\S+)", table, re.M)[1]))
    figure("The probe's median round trip, against twice ib_send_lat's",
           f"{median(ours) / median(theirs):.2f} x "
           f"({median(ours):.0f} us, {median(theirs):.0f} us)", "at most 1.2 x", "rig")
