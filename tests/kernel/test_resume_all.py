"""Checks that `resume --all` depends on nothing, and never claims more than it could see."""
import signal

import pytest

from support import wait_until
from support.guest import HARDWARE, KFD_PROCESSES

from .holding import CONTROL_FOLDER, holder_of, pids_on_gpus

CONFIG = "/etc/gputop-qos.conf"
# This is the smallest limit with which the program loads: its three streams, and one library.
LOADING_DESCRIPTORS = 4
# With this many, `resume` must work even though it may not raise the limit.
WORKING_DESCRIPTORS = 12
UNABLE_TO_RAISE = ("setpriv", "--bounding-set=-sys_resource")


def held_job(guest):
    job = guest.job().wait_running()
    guest.gputop("suspend", job.pid)
    job.assert_still()
    return job


def resume_all_after(guest, mount, status):
    """Runs the command in a mount namespace of its own, in which `mount` has been run."""
    return guest.run("unshare", "--mount", "sh", "-c", f"{mount} && exec gputop-qos resume --all",
                     status=status)


def published_roles_path(guest):
    """Returns the file in which a live program, here the guest's init, would publish its roles."""
    start_time = guest.read("/proc/1/stat").rpartition(")")[2].split()[19]
    return f"{CONTROL_FOLDER}/1-{start_time}.roles"


def test_jobs_run_again_before_a_user_is_looked_up(guest):
    job = held_job(guest)
    # With this job there, the GPU has no queues only during a runlist cycle.
    guest.job("--depth", 0)
    passwd = f"{guest.new_folder()}/passwd"
    guest.run("mkfifo", passwd)
    # The shell's open returns at the moment when the command opens the list of users.
    witness = guest.start("sh", "-c",
                          f"exec 3>{passwd}; until grep pid= {HARDWARE}/gpu0/queues; do :; done")
    result = resume_all_after(guest, f"mount --bind {passwd} /etc/passwd", status=0)
    assert witness.wait() == 0 and f"pid={job.pid} " in witness.stdout
    assert f"resumed {job.pid} gpu-job" in result.stdout and "root's hold" in result.stdout


def test_neither_the_configuration_nor_any_role_is_opened(guest):
    job = held_job(guest)
    guest.make_writable("/etc")
    writers = []
    for path in (CONFIG, published_roles_path(guest)):
        guest.run("mkfifo", path)
        writers.append(guest.start("sh", "-c", f"echo waiting; exec 3>{path}"))

    def are_waiting():
        return all(guest.read(f"/proc/{writer.pid}/wchan") == "wait_for_partner"
                   for writer in writers)

    wait_until(are_waiting, "the writers to wait for a reader")
    assert not guest.gputop("resume", "--all").stderr
    job.wait_running()
    assert are_waiting()


@pytest.mark.parametrize("place", ["configuration", "published"])
def test_a_refused_online_regex_stops_holds_but_not_resumes(guest, place):
    job = held_job(guest)
    if place == "configuration":
        guest.make_writable("/etc")
        guest.write(CONFIG, "online = cmd:(|)(\\1\\1)*\n")
    else:
        guest.write(published_roles_path(guest), "online cmd:(|)(\\1\\1)*\n")
    guest.gputop("resume", "--all")
    job.wait_running()
    empty = f"{guest.new_folder()}/empty.conf"
    guest.write(empty, "")
    refusal = guest.gputop("--config", empty, "suspend", job.pid, status=3).stderr
    assert ("back-reference" if place == "configuration" else "cannot read the roles") in refusal
    assert not holder_of(job)


@pytest.mark.parametrize("folder, status", [
    ("/sys", 1), (KFD_PROCESSES, 1), ("/proc", 3), ("/proc/{job}", 1), ("/proc/{holder}", 1)])
def test_a_hidden_folder_is_not_taken_for_an_idle_node(guest, folder, status):
    job = held_job(guest)
    folder = folder.format(job=job.pid, holder=holder_of(job))
    result = resume_all_after(guest, f"mount -t tmpfs none {folder}", status)
    assert "cannot resume" in result.stderr and "nothing is held" not in result.stdout


def test_the_jobs_that_can_be_seen_are_resumed(guest):
    hidden, seen = held_job(guest), held_job(guest)
    result = resume_all_after(guest, f"mount -t tmpfs none /proc/{hidden.pid}", status=1)
    assert f"/proc/{hidden.pid}/stat" in result.stderr
    seen.wait_running()


def test_another_user_is_refused(guest):
    job = held_job(guest)
    result = guest.gputop("resume", "--all", user="nobody", status=3)
    assert "root" in result.stderr and not result.stdout
    job.assert_still()


def test_few_descriptors_are_enough(guest):
    jobs = []
    for _ in range(24):
        jobs.append(guest.job("--depth", 0))
        # Stopped jobs leave the emulated processors to the command.
        jobs[-1].signal(signal.SIGSTOP)

    def on_hardware():
        return {queue.pid for queue in guest.hardware_queues()}

    pids = {job.pid for job in jobs}
    assert pids_on_gpus(guest, 0) == pids
    attempts = [(LOADING_DESCRIPTORS, ())]
    attempts += [(limit, UNABLE_TO_RAISE)
                 for limit in (*range(LOADING_DESCRIPTORS, WORKING_DESCRIPTORS + 1), 32)]
    for limit, wrapper in attempts:
        # An attempt that failed may have left every job held, so the GPU can be empty for good.
        running = [] if all(map(holder_of, jobs)) else sorted(pids_on_gpus(guest, 0))
        # On emulated processors, many holders that start at once can starve each other.
        for first in range(0, len(running), 4):
            guest.gputop("suspend", *running[first:first + 4])
        assert not on_hardware()
        result = guest.run("prlimit", f"--nofile={limit}", *wrapper, "gputop-qos", "resume",
                           "--all", status=None)
        assert "nothing is held" not in result.stdout
        if wrapper and limit < WORKING_DESCRIPTORS and result.status:
            assert result.status == 1 and "Too many open files" in result.stderr
        else:
            assert (limit, result.status) == (limit, 0)
            assert (limit, pids_on_gpus(guest, 0)) == (limit, pids)
            assert result.stdout.count("resumed") == len(jobs)
