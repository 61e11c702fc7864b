"""Checks that a hold outlasts the cgroup of the command that made it, or that the command says no.

tests/platforms has the same under systemd, Slurm and Podman.
"""
import pytest

from .holding import SUPERVISOR, Claimant, holder_of, wait_released

CGROUPS = "/sys/fs/cgroup"
V1_MOUNTS = (f"mount -t tmpfs none {CGROUPS}; mkdir {CGROUPS}/systemd;"
             f"mount -t cgroup -o none,name=systemd none {CGROUPS}/systemd")


@pytest.fixture(params=[2, 1], ids="v{}".format)
def unit(request, guest):
    """Gives the folder of an empty cgroup, in the hierarchy by which systemd tracks its units."""
    if request.param == 1:
        guest.sh(V1_MOUNTS)
    folder = f"{CGROUPS}/systemd/unit" if request.param == 1 else f"{CGROUPS}/unit"
    guest.mkdir(folder)
    return folder


def inside(unit, may_leave=True):
    """Returns a wrapper that runs a command in the cgroup."""
    confine = "" if may_leave else f"mount -o remount,bind,ro {unit.rpartition('/')[0]};"
    return ["/run/rig/busybox", "unshare", "-m", "/run/rig/busybox", "sh", "-ec",
            f'echo $$ >{unit}/cgroup.procs; {confine} exec "$@"', "-"]


def members(guest, unit):
    return set(map(int, guest.read(f"{unit}/cgroup.procs").split()))


def test_suspend_leaves_nothing_in_its_cgroup(guest, unit):
    job = guest.job()
    assert "may not leave" not in guest.run(*inside(unit), "gputop-qos", "suspend", job.pid).stderr
    assert guest.pids(SUPERVISOR) and not members(guest, unit)
    job.assert_still()


def test_a_governors_holder_stays_in_its_cgroup_until_a_script_joins_it(guest, unit):
    job = guest.job()
    governor = Claimant(guest, [job], "--governor", wrapper=inside(unit)).place()
    assert holder_of(job) in members(guest, unit)
    guest.gputop("suspend", job.pid)
    assert members(guest, unit) == {governor.process.pid}


def test_suspend_fails_if_its_holder_must_end_with_it_and_warns_if_that_may_be_later(guest, unit):
    job = guest.job()
    command = (*inside(unit, may_leave=False), "gputop-qos", "suspend", job.pid)
    assert "ends with this command" in guest.run(*command, status=1).stderr
    wait_released(job)
    guest.write(f"{unit}/cgroup.procs", guest.start("sleep", 1000).pid)
    assert "the hold ends when that does" in guest.run(*command).stderr
    job.assert_still()
