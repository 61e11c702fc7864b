"""Checks today's program against a past release's holds, and the JSON that needs the rig."""
import pytest

from support import release

from .holding import HOLDER, holder_of, wait_no_holders, wait_released

PROGRAMS = ("gputop-qos", HOLDER)


@pytest.fixture(scope="session", params=release.RELEASES)
def commit(request):
    return request.param


@pytest.fixture(scope="session")
def old_programs(commit):
    return release.build_release(commit, *(f"build/{name}" for name in PROGRAMS))


@pytest.fixture
def held_job(old_programs, guest, ptrace_rule):
    """A job that the release's own holder holds, for an operator named "earlier"."""
    folder = f"{guest.new_folder()}/release"
    guest.mkdir(folder)
    for name in PROGRAMS:
        guest.write(f"{folder}/{name}", (old_programs / name).read_bytes(), mode=0o755)
    job = guest.job("--gpus", "0,1", "--queues", 2).wait_running()
    guest.run(f"{folder}/gputop-qos", "suspend", job.pid, "--for", "4m",
              env={"SUDO_USER": "earlier"})
    job.assert_still()
    assert guest.readlink(f"/proc/{holder_of(job)}/exe") == f"{folder}/{HOLDER}"
    return job


def shown_hold(guest, job):
    process, = guest.gputop("snapshot", "--json").json()["processes"]
    assert (process["pid"], process["state"]) == (job.pid, "held")
    return process["hold"]


@pytest.mark.parametrize("which", ["PID", "--all"])
def test_an_old_hold_is_shown_and_ended(guest, held_job, which):
    hold = shown_hold(guest, held_job)
    assert hold == {**hold, "by": "earlier", "kind": "script", "ours": False, "claims": 1,
                    "queues": 4, "holder_pid": holder_of(held_job)}
    assert 0 < hold["left_ms"] <= 240_000
    held_job.assert_still()
    guest.gputop("resume", held_job.pid if which == "PID" else which)
    wait_released(held_job)
    wait_no_holders(guest)


def test_suspend_joins_an_old_hold(guest, held_job):
    old_holder = holder_of(held_job)
    guest.gputop("suspend", held_job.pid, env={"SUDO_USER": "later"})
    held_job.assert_still()
    hold = shown_hold(guest, held_job)
    assert (hold["holder_pid"], hold["claims"]) == (old_holder, 2)
    guest.gputop("resume", held_job.pid)
    wait_released(held_job)
    wait_no_holders(guest)


def test_each_json_key_that_needs_the_rig_is_produced(guest, commit):
    for output, keys in release.rig_keys(guest).items():
        assert not release.pinned_keys(commit, output) - keys, output
