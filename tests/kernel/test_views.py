"""Checks the Queues, Hardware and Events views against the fake hardware's own view."""
import re
import signal

import pytest

MODELS = [
    pytest.param(4, 4, "CPSCH", "v9", id="mi308x"),
    pytest.param(8, 8, "CPSCH", "v9", id="mi300x", marks=pytest.mark.guest(model="mi300x", gpus=8)),
    pytest.param(4, 1, "CPSCH", "v9", id="cpx", marks=pytest.mark.guest(cpx=True)),
    pytest.param(1, 1, "MES", "v11", id="mes", marks=pytest.mark.guest(model="gfx1100")),
]


def line(pattern):
    return re.compile(pattern, re.M)


def open_view(guest, name):
    console = guest.terminal("gputop-qos", size=(170, 48))
    console.go_to_view(name)
    return console


def compute_queues(job):
    return [queue for queue in job.hardware_queues() if queue.type == "compute"]


def check_hardware(console, states, card_xccs, xccs):
    for job, state in states.items():
        slots = len(compute_queues(job)) * xccs
        mark = console.wait_for(line(rf"^ +([A-Z]) +{job.pid} .* {slots} {state}"))[1]

        def occupies_its_slots(screen):
            grid = re.findall(r"^ XCC \d (.*)", screen, re.M)
            return len(grid) == card_xccs and "".join(grid).count(mark) == slots
        console.wait_until(occupies_its_slots, f"{slots} slots marked {mark}")


def check_queues(console, job, stalled):
    for queue in job.hardware_queues():
        console.wait_for(line(rf"^. *{job.pid} .* 0 {queue.type} +64.0K .* {queue.ring:#x}\b"))
    console.wait_for(line(rf"^. *{job.pid} .* compute .* [1-9][\d.]* +[▁-█]+ +\d+ yes +7 +all "))
    waiting, = stalled.hardware_queues()
    console.wait_for(line(rf"^. *{stalled.pid} .* <1% +{waiting.done} +{waiting.submitted} +0 "))


@pytest.mark.parametrize("card_xccs, xccs, scheduler, layout", MODELS)
def test_the_views_show_all_five_states(guest, card_xccs, xccs, scheduler, layout):
    busy, idle = guest.job("--queues", 2, "--sdma", 1), guest.job("--depth", 0)
    stalled = guest.job("--packet-ms", 1000000, "--depth", 3)
    held, evicted = guest.job(), guest.job("--sdma", 1).wait_running()
    guest.gputop("suspend", held.pid)
    guest.write("/sys/module/amdgpu/parameters/rig_evict", evicted.pid)
    try:
        console = open_view(guest, "Hardware")
        console.wait_for(line(rf"^> *0(-\d)? .* 6/\d+ .* {scheduler} +5/"))
        check_hardware(console, {busy: "busy", idle: "idle", stalled: r"stalled \d+[sm]",
                                 held: "HELD", evicted: "off-runlist"}, card_xccs, xccs)
        console.wait_for(line(r"Load \d+% .* Power \d+W .* Temperature \d+C"))
        console.press("BTab")
        check_queues(console, busy, stalled)
        for job, on_runlist in (held, "held"), (evicted, "no"):
            console.wait_for(line(rf"^. *{job.pid} .* compute .* {on_runlist} "))
    finally:
        guest.write("/sys/module/amdgpu/parameters/rig_restore", evicted.pid)
        guest.gputop("resume", held.pid)

    console.press("Enter")
    console.wait_for(f"Queue 0 of {busy.pid}")
    console.wait_for(f"layout {layout}")
    console.wait_for(line(r"^ +0 c0310800 "))
    assert (f" {xccs - 1}   saved state" in console.screen()) == (xccs > 1)
    guest.gputop("suspend", busy.pid)
    console.wait_for(line(r"Changed \d:\d\d ago[\s\S]*\s130\s+active\s+1>0"))
    guest.gputop("resume", busy.pid)


def test_oversubscription_is_explained(guest):
    guest.job("--queues", 25, "--depth", 0)
    open_view(guest, "Hardware").wait_for("GPU 0 is oversubscribed: 25 queues take turns in 24")


def test_a_jobs_start_changes_and_end_are_events(guest):
    console = open_view(guest, "Events")
    job = guest.job().wait_running()
    console.wait_for(line(rf"process-started +{job.pid} "))
    job.signal(signal.SIGUSR1)
    console.wait_for("now has 2 compute and 0 SDMA queues")
    guest.gputop("suspend", job.pid)
    console.wait_for(line(rf"held-elsewhere +{job.pid} .* held by root"))
    guest.gputop("resume", job.pid)
    console.wait_for(line(rf"released-elsewhere +{job.pid} "))
    guest.write("/sys/module/amdgpu/parameters/rig_evict", job.pid)
    try:
        console.wait_for(line(rf"warning +off-runlist +{job.pid} "))
    finally:
        guest.write("/sys/module/amdgpu/parameters/rig_restore", job.pid)
    console.wait_for(line(rf"evicted +{job.pid} .* evicted for [\d.]+ s"))
    job.stop()
    console.wait_for(line(rf"process-ended +{job.pid} "))


def test_mqds_always_reads_the_file_when_the_guard_would_skip_it(guest):
    """The job's SDMA slots are safe, but the guard cannot see them while the job is evicted."""
    job = guest.job("--sdma-first", "--xgmi", 1).wait_running()
    guest.write("/sys/module/amdgpu/parameters/rig_evict", job.pid)
    try:
        guarded, forced = [guest.gputop("snapshot", "--json", "--mqds", mode).json()
                           for mode in ("auto", "always")]
    finally:
        guest.write("/sys/module/amdgpu/parameters/rig_restore", job.pid)
    assert "skipped" in guarded["sources"]["mqds"]["reason"]
    assert [queue["mqd"]["format"] for queue in forced["processes"][0]["queues"]] == ["sdma", "aql"]
    assert not any(queue["mqd"]["dumps"] for queue in forced["processes"][0]["queues"])
    assert not any(gpu["slots"] or gpu["runlist"] for gpu in forced["gpus"])


@pytest.mark.guest(model="gfx1100")
def test_under_mes_an_eviction_shows_as_a_stall_outside_the_hardware_view(guest):
    job = guest.job().wait_running()
    console = open_view(guest, "Hardware")
    console.wait_for(line(rf" {job.pid} .* busy"))
    guest.write("/sys/module/amdgpu/parameters/rig_evict", job.pid)
    try:
        console.wait_for(f"{job.pid} gpu-job is off the runlist")
        console.press("BTab", "BTab")
        seconds = console.wait_for(line(rf"^> *{job.pid} .* stalled (\d+)s"))[1]
        assert int(seconds) >= 4
    finally:
        guest.write("/sys/module/amdgpu/parameters/rig_restore", job.pid)
