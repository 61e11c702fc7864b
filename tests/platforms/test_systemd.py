"""Checks the packages and the unit under systemd as pid 1: install, upgrade, kill and remove."""
import re
import signal

import pytest

from kernel.holding import HOLDER, holder_of, wait_released
from support import BUILD, stays_true, wait_until
from support.guest import BINARIES

from .systemd_guest import CONFIG, PATIENCE, UNIT, USER, wait_held_by_governor

LONG = pytest.mark.long
SETTINGS = f"offline = name:train\ngate-group = {USER}\nlisten = 127.0.0.1:9840\n"
DROP_IN = f"/run/systemd/system/{UNIT}.service.d"
PROGRAM = "/usr/bin/gputop-qos"
# The maintainer scripts must find the package's program, and not that of the build.
SYSTEM_PATH = {"PATH": "/usr/sbin:/usr/bin"}


class Package:
    """The .deb or the RPM. The guest's database is empty, so dependencies are not checked."""

    def __init__(self, guest, kind):
        self.guest = guest
        files = list(BUILD.glob(f"packages/gputop-qos*.{kind}"))
        assert len(files) == 1, f"run `make platform-{kind}` first"
        rpm = ("rpm", "--force-debian", "--dbpath", "/var/lib/rpm", "--nodeps")
        self._install, self._remove = {
            "deb": (("dpkg", "--force-depends", "--install", *files), ("dpkg", "--remove", UNIT)),
            "rpm": ((*rpm, "--upgrade", "--replacepkgs", *files), (*rpm, "--erase", UNIT)),
        }[kind]

    def install(self):
        self.guest.run(*self._install, env=SYSTEM_PATH)

    def remove(self):
        self.guest.run(*self._remove, env=SYSTEM_PATH)


@pytest.fixture(autouse=True)
def configure_unit(guest):
    guest.write(CONFIG, SETTINGS)
    yield
    guest.systemctl("stop", UNIT, status=None)


@pytest.fixture
def installed(guest):
    if not guest.exists(PROGRAM):
        Package(guest, "deb").install()


@pytest.fixture
def job(guest):
    return guest.job("--name", "train", "--depth", 4, "--packet-ms", 20, user="nobody")


def wait_governed(guest, job):
    """Waits until the unit's governor has taken the job off the GPU for a request."""
    __tracebackhide__ = True
    service = guest.keep_service_busy()
    wait_held_by_governor(job)
    return service


def main_pid(guest):
    return int(guest.unit_state()["MainPID"])


def wait_restarted(guest, earlier_pid):
    def has_restarted():
        state = guest.unit_state()
        return state["ActiveState"] == "active" and int(state["MainPID"]) != earlier_pid
    wait_until(has_restarted, "systemd to start serve again", PATIENCE)


def set_drop_in(guest, text):
    guest.mkdir(DROP_IN)
    guest.write(f"{DROP_IN}/test.conf", f"[Service]\n{text}\n")
    guest.systemctl("daemon-reload")


@pytest.mark.parametrize("kind", ["deb", pytest.param("rpm", marks=LONG)])
def test_a_package_is_installed_killed_upgraded_under_a_hold_and_removed(guest, job, kind):
    package = Package(guest, kind)
    if guest.exists(PROGRAM):
        Package(guest, "deb").remove()
    package.install()
    assert guest.unit_state()["ActiveState"] == "inactive"
    assert guest.systemctl("is-enabled", UNIT, status=1).stdout == "disabled\n"
    guest.systemctl("enable", "--now", UNIT)
    service, before = wait_governed(guest, job), main_pid(guest)
    guest.kill(before)
    service.stop()
    job.wait_running()
    guest.wait_for_journal(f"the governor's hold on {job.pid} ended")
    wait_restarted(guest, before)
    wait_governed(guest, job).stop()

    guest.run(PROGRAM, "suspend", job.pid, "--max-hold", "20m", "--for", "20m")
    holder, before = holder_of(job), main_pid(guest)
    package.install()
    wait_restarted(guest, before)
    assert guest.readlink(f"/proc/{main_pid(guest)}/exe") == PROGRAM
    assert guest.systemctl("is-enabled", UNIT).stdout == "enabled\n"
    assert holder_of(job) == holder
    job.assert_still()

    package.remove()
    wait_released(job)
    state = guest.unit_state()
    assert (state["ActiveState"], state["Result"]) == ("inactive", "success")
    wait_until(lambda: not guest.pids("gputop-qos") + guest.pids("gputop-qos-net"), "serve to end")
    assert f"left-over process {holder} " not in guest.journal()
    guest.run("rm", "-f", f"/etc/systemd/system/multi-user.target.wants/{UNIT}.service")


@LONG
def test_the_sandbox_leaves_serve_its_sources_and_sight_of_signals(guest, installed):
    job = guest.job("--name", "train", "--checkpoint", program="python-job", user="nobody")
    job.wait_until(lambda: job.stdout == "r", "its threads")
    set_drop_in(guest, f"ExecStartPre=-{PROGRAM} doctor")
    try:
        guest.systemctl("start", UNIT)
    finally:
        set_drop_in(guest, "")
    guest.wait_for_journal("a hold ends when its job is told to end")
    wait_governed(guest, job)

    def failing_sources():
        page = guest.run("busybox", "wget", "-qO-", "http://127.0.0.1:9840/metrics").stdout
        states = dict(re.findall(r'source_state\{source="(.*)",state="ok"\} (\d)', page))
        assert {"kfd", "rls", "gate"} <= set(states)
        return [name for name, is_ok in states.items() if is_ok == "0"]
    wait_until(lambda: not failing_sources(), lambda: f"{failing_sources()} to be ok")
    job.signal(signal.SIGTERM)
    assert (job.wait(), job.stdout) == (0, "rc")
    guest.wait_for_journal("got signal 15")


@pytest.mark.parametrize("options", [["--wait"], pytest.param(["--scope"], marks=LONG)], ids=str)
def test_a_hold_outlasts_the_unit_that_made_it(guest, job, options):
    guest.run("systemd-run", "--unit", "caller", *options, f"{BINARIES}/gputop-qos", "suspend",
              job.pid, "--for", "5m")
    guest.systemctl("stop", "caller.service", "caller.scope", status=None)
    job.assert_still(seconds=1)
    guest.gputop("resume", job.pid)
    wait_released(job)


@LONG
def test_a_hold_that_cannot_outlast_its_unit_fails(guest, installed, job):
    confined = ("systemd-run", "--wait", "--pipe", "--collect", "-p", "ProtectControlGroups=yes")
    result = guest.run(*confined, PROGRAM, "suspend", job.pid, "--for", "5m", status=1)
    assert "may not leave this unit" in result.stderr and "-- sleep" in result.stderr
    wait_released(job)
    guest.run(*confined, PROGRAM, "suspend", job.pid, "--", "sleep", 0)


@LONG
def test_a_reload_and_a_restart_keep_the_governor_and_log_no_complaint(guest, job):
    guest.write(CONFIG, f"gate-group = {USER}\n")
    with guest.shipped_unit():
        guest.systemctl("start", UNIT)
        before = main_pid(guest)
        guest.append(CONFIG, "offline = name:train\n")
        guest.systemctl("reload", UNIT)
        wait_governed(guest, job).stop()
        assert main_pid(guest) == before
        guest.systemctl("restart", UNIT)
        wait_governed(guest, job)
    assert "left-over" not in guest.journal()


@LONG
def test_a_mistake_in_the_file_stops_the_unit_without_a_loop(guest, installed):
    guest.write(CONFIG, "ofline = name:train\n")
    guest.systemctl("start", UNIT, status=1)
    guest.wait_for_journal("unknown key 'ofline'")
    stays_true(lambda: guest.unit_state()["ActiveState"] == "failed", "no restart", seconds=7)
    guest.systemctl("reset-failed", UNIT)


@LONG
def test_freezing_the_unit_frees_the_job(guest, installed, job):
    guest.systemctl("start", UNIT)
    wait_governed(guest, job)
    guest.systemctl("freeze", UNIT)
    try:
        wait_until(lambda: not guest.pids(HOLDER), "the holder's watchdog")
        job.wait_running()
    finally:
        guest.systemctl("thaw", UNIT)


@LONG
def test_the_watchdog_restarts_a_stopped_serve(guest, installed, job):
    set_drop_in(guest, "WatchdogSec=30\nTimeoutAbortSec=3")
    try:
        guest.systemctl("start", UNIT)
        before = main_pid(guest)
        stays_true(lambda: guest.is_alive(before), "serve feeds the watchdog", seconds=35)
        guest.kill(before, signal.SIGSTOP)
        wait_restarted(guest, before)
    finally:
        set_drop_in(guest, "")
    wait_governed(guest, job)
