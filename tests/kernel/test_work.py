"""Checks demand, share, kernels and the heads of queues on the real driver, mostly with real HIP.

These wait for a figure to come near the truth, which a loaded host only delays. The figures after
exactly ten seconds are in tests/bench/bench_work.py.
"""
import re

from support import wait_until

from .watching import PtraceCalls, Watcher, entry_of, mix_error

MEMBER = 1005


def load_is(demand, share):
    return lambda entry: (entry["demand_percent"], entry["share_percent"]) == (demand, share)


def test_watching_finds_the_mix_behind_a_lagging_index_and_disturbs_nothing(guest, hip_job):
    guest.set_knob("rig_index_stride", 8)
    mix, part_time = hip_job("mix", wait=False), hip_job("--gpu", 1, "--busy", 25, wait=False)
    for job in (mix, part_time):
        job.wait_ready()
        job.wait_running()
    before = [guest.cycles(gpu) for gpu in (0, 1)]
    with PtraceCalls(guest) as ptrace:
        named, plain = Watcher(guest, "--kernels"), Watcher(guest)
        wait_until(lambda: len(plain.snapshots()) >= 3, "enough samples to rule out luck")
        entry = named.wait(mix, lambda entry: mix_error(entry) <= 6, "kernels of 60, 30 and 10%")
        assert re.match("gemm", entry["kernels"][0]["name"]) and entry["demand_percent"] > 80
        entry = plain.wait(part_time, lambda entry: 17 <= (entry["demand_percent"] or 0) <= 33,
                           "a demand of 25%")
        assert entry["share_percent"] == entry["demand_percent"] and entry["kernels"] == []
        assert [(guest.cycles(gpu) - before[gpu]).unmaps for gpu in (0, 1)] == [0, 0]
        assert ptrace.count() == 0

        # A hold shows that both counts can rise.
        guest.set_knob("rig_strict_ptrace", 1)
        guest.gputop("suspend", mix.pid)
        assert ptrace.count() > 0 and (guest.cycles(0) - before[0]).unmaps > 0


def test_a_stuck_job_shows_its_kernel_and_barrier_and_names_are_exported_on_request(guest, hip_job):
    guest.make_writable("/var/lib")
    serve = guest.start("gputop-qos", "serve", "--kernels", "--status-group", MEMBER)
    job = hip_job("stuck")
    console = guest.terminal("gputop-qos", "--record", "/tmp/recording", size=(80, 24))
    console.wait_for(re.compile(rf"^> *{job.pid} .* 100% ", re.M))
    console.press("Enter")
    stuck = console.wait_for(re.compile(r"^[ >] *(\d+) .* \d+s ncclDevKernel_Generic", re.M))[1]
    console.wait_for(re.compile(rf" \d+s waits for queue {stuck}$", re.M))
    console.wait_for(re.compile(r"100% \S+ ncclDevKernel_Generic"))
    for text in '"type":"dispatch"', '"kind":"stalled"':
        wait_until(lambda: text in guest.read("/tmp/recording"), f"{text} in the recording")
    console.press("q")
    assert console.wait_exit() == 0
    assert "nccl" not in guest.read("/tmp/recording")

    serve.wait_for("makes no progress, with ncclDevKernel_Generic at the head of a queue")
    seen = entry_of(guest.gputop("snapshot", "--json", "--kernels", user=MEMBER).json(), job)
    assert seen["kernels"] and "nccl" not in str(seen)
    serve.stop()

    def named_head():
        entry = entry_of(guest.gputop("snapshot", "--json", "--kernels").json(), job)
        return next(queue["head"] for queue in entry["queues"] if queue["id"] == int(stuck))
    head = wait_until(named_head, "the head")
    assert (head["kernel"], head["grid"]) == ("ncclDevKernel_Generic", [64 * 256, 1, 1])

    # A capture reads no mqds for its snapshot, so the ring is found through the runtime.
    guest.gputop("capture", "--kernels", "/tmp/with")
    guest.gputop("capture", "/tmp/without")
    assert guest.run("grep", "-rl", "nccl", "/tmp/with").stdout == "/tmp/with/snapshot.json\n"
    assert guest.run("grep", "-rl", "nccl", "/tmp/without", status=1).stdout == ""


def test_a_share_is_unknown_beside_a_rival_and_a_held_job_has_no_demand(guest):
    first, second = (guest.job("--packet-ms", 100).wait_running() for _ in range(2))
    alone, idle = guest.job("--gpus", 1, "--packet-ms", 100), guest.job("--gpus", 1, "--depth", 0)
    watcher = Watcher(guest, "-d", "0.5")
    watcher.wait(first, load_is(100, None), "full demand and no share")
    watcher.wait(alone, load_is(100, 100), "the whole GPU")
    watcher.wait(idle, load_is(0, 0), "no demand")

    guest.gputop("suspend", second.pid)
    assert load_is(0, 0)(watcher.wait(second, lambda entry: entry["hold"], "the hold"))
    Watcher(guest).wait(first, load_is(100, 100), "the whole GPU")
    unprivileged = guest.gputop("snapshot", "--json", user="nobody").json()
    assert load_is(None, None)(entry_of(unprivileged, first))
