"""Checks `selftest` on the real driver, with libhsakmt 6, with an older one and with none."""
import os
import re
import signal
import subprocess

import pytest

from support import wait_until
from support.paths import BUILD, TOP

from . import kmt_builds
from .holding import CONTROL_FOLDER, HOLDER, holder_of

CHILD = "gputop-qos-kmt"
CHECKS = ["queues", "attached", "stopped", "resumed", "toggled", "holder-killed", "exit-while-held"]


@pytest.fixture
def program(guest, rocm):
    return kmt_builds.with_version_6(guest, rocm)


def lines_of(report):
    """Returns each line's state and text, by name."""
    unwrapped = re.sub(r"\n +", " ", report)
    return {name: (state, text) for state, name, text
            in re.findall(r"^(ok|warning|unknown|FAILED) +(\S+) +(.*)", unwrapped, re.M)}


def assert_passed(report):
    lines = lines_of(report)
    assert [lines[name][0] for name in CHECKS] == ["ok"] * len(CHECKS), report
    for name in "suspend-time", "resume-time", "bystander-stall":
        assert re.match(r"p50 [1-9][\d.]* \S+, p99 [1-9]", lines[name][1]), report
    assert max(map(len, report.splitlines())) <= 80
    return lines


def leftovers(guest):
    files = guest.listdir(CONTROL_FOLDER) if guest.exists(CONTROL_FOLDER) else []
    return [*guest.pids(CHILD), *guest.pids(HOLDER), *guest.hardware_queues(),
            *(name for name in files if name.endswith((".sock", ".status")))]


def wait_clean(guest):
    wait_until(lambda: not leftovers(guest), "the selftest to leave nothing behind")


def test_selftest_passes_under_either_ptrace_rule(guest, program, ptrace_rule):
    before = [guest.cycles(gpu) for gpu in guest.gpus]
    lines = assert_passed(guest.run(program, "selftest", "--gpu", 1).stdout)
    assert ("original" if ptrace_rule == "strict" else "newer") in lines["ptrace-rule"][1]
    assert "dumps an SDMA queue 4 times" in lines["mqds-over-read"][1]
    assert lines["read-index"][1].startswith("it moves at completion")
    rounds = int(lines["toggled"][1].split()[0])
    assert (guest.cycles(1) - before[1]).unmaps >= 2 * rounds
    assert (guest.cycles(0) - before[0]).unmaps == 0
    wait_clean(guest)


def test_selftest_asks_before_disturbing_other_jobs(guest, program):
    job = guest.job("--name", "trainer", "--gpus", 1).wait_running()
    before = guest.cycles(1)
    refused = guest.run(program, "selftest", status=3)
    assert "trainer" in refused.stderr and "--yes" in refused.stderr and not refused.stdout
    terminal = guest.terminal(program, "selftest")
    terminal.wait_for("Go ahead?")
    terminal.press("Enter")
    assert terminal.wait_exit() == 3
    assert (guest.cycles(1) - before).unmaps == 0

    terminal = guest.terminal(program, "selftest", size=(80, 50))
    terminal.wait_for("Go ahead?")
    terminal.press("y", "Enter")
    terminal.wait_for("attached")
    terminal.press("C-c")
    assert terminal.wait_exit() == 1
    terminal.wait_for("interrupted")
    assert not holder_of(job)
    job.wait_running().stop()
    wait_clean(guest)


def test_a_governor_leaves_selftests_processes_alone(guest, program):
    service = guest.job().wait_running()
    serve = guest.start(program, "serve", "--offline", "user:root", "--online",
                        f"pid:{service.pid}", "--governor", "duty")
    serve.wait_for("ready")
    lines = assert_passed(guest.run(program, "selftest", "--yes").stdout)
    assert lines["read-index"][0] == "unknown" and "idle node" in lines["read-index"][1]
    assert f"{CHILD} came to the GPUs" in serve.stderr and "governing" not in serve.stderr
    serve.stop()
    assert not [name for name in guest.listdir(CONTROL_FOLDER) if name.endswith(".roles")]


def test_killing_selftest_leaves_nothing_behind(guest, program):
    selftest = guest.start(program, "selftest")
    selftest.wait_for("stopped")
    selftest.signal(signal.SIGKILL)
    wait_clean(guest)


def test_a_suspend_that_has_no_effect_fails_selftest(guest, program, tmp_path):
    objects = [BUILD / f"obj/backend/helpers/hold/{source.stem}.o"
               for source in TOP.glob("backend/helpers/hold/*.c")]
    subprocess.run(["cc", "-pthread", f"-I{TOP}/backend", "-Wl,--wrap=ioctl",
                    "-o", tmp_path / HOLDER,
                    TOP / "tests/kernel/noop_suspend.c", *objects, BUILD / "libgputop-qos.a"],
                   check=True)
    guest.write(f"{os.path.dirname(program)}/{HOLDER}", (tmp_path / HOLDER).read_bytes(), 0o755)
    state, text = lines_of(guest.run(program, "selftest", status=1).stdout)["stopped"]
    assert state == "FAILED" and "the suspended queue completed" in text
    wait_clean(guest)


def test_a_target_that_dies_fails_selftest(guest, program):
    guest.job("--gpus", 1)
    selftest = guest.start(program, "selftest", "--yes")
    guest.kill(int(selftest.wait_for(re.compile(r"a target \(pid (\d+)\)"))[1]))
    result = selftest.result().expect(1)
    assert "FAILED" in result.stdout and "Passed" not in result.stdout


@pytest.mark.parametrize("install, message", [(kmt_builds.with_debians, "an older one"),
                                              (kmt_builds.without_library, "has none")])
def test_selftest_says_which_library_it_needs(guest, install, message):
    job = guest.job().wait_running()
    before = guest.cycles()
    error = guest.run(install(guest), "selftest", "--yes", status=3).stderr
    assert message in error and "libhsakmt 6" in error and "ROCM_PATH" in error
    assert (guest.cycles() - before).unmaps == 0 and job.alive()


def test_bad_requests_touch_nothing(guest):
    assert "no GPU 2" in guest.gputop("selftest", "--gpu", 2, status=2).stderr
    assert "--readonly" in guest.gputop("selftest", "--readonly", status=3).stderr
    assert "sudo" in guest.gputop("selftest", user="nobody", status=3).stderr


@pytest.mark.guest(model="gfx1100")
def test_selftest_passes_under_mes(guest, program):
    lines = assert_passed(guest.run(program, "selftest").stdout)
    assert "scheduler mes" in lines["gpu"][1] and "at completion" in lines["read-index"][1]
