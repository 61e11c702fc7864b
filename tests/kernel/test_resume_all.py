"""Checks that `resume --all` depends on nothing, and never claims more than it could see."""
import pytest

from support import wait_until
from support.guest import HARDWARE

from .holding import CONTROL_FOLDER, holder_of

CONFIG = "/etc/gputop-qos.conf"
KFD_PROCESSES = "/sys/class/kfd/kfd/proc"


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
    passwd = f"{guest.new_folder()}/passwd"
    guest.run("mkfifo", passwd)
    # The shell's open returns at the moment when the command opens the list of users.
    witness = guest.start("sh", "-c", f"exec 3>{passwd}; cat {HARDWARE}/gpu*/queues")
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
