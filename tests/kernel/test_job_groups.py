"""Checks what a hold does about GPU processes that share only a label or a parent."""
import pytest

CGROUP = "/sys/fs/cgroup/system.slice/slurmstepd.scope/job_8812/step_batch"


@pytest.fixture
def batch_jobs(guest):
    """Gives two jobs that a batch script has started without srun."""
    guest.run("mkdir", "-p", CGROUP)
    jobs = [guest.job().wait_running() for _ in range(2)]
    for job in jobs:
        guest.write(f"{CGROUP}/cgroup.procs", str(job.pid))
    return jobs


def test_a_hold_says_what_it_leaves_running(guest, batch_jobs):
    held, other = batch_jobs
    said = guest.gputop("suspend", held.pid)
    assert (f"{other.pid} gpu-job is left running, with the same label slurm:8812 as {held.pid}; "
            "if they are one job, hold them too, or give --group label"
            ) in said.stdout + said.stderr
    held.assert_still()
    other.wait_running()


def test_group_label_holds_and_resumes_all_under_it(guest, batch_jobs):
    stranger = guest.job().wait_running()
    said = guest.gputop("--group", "label", "suspend", batch_jobs[0].pid)
    assert "and 1 more rank" in said.stdout and "for up to 30 s" in said.stdout
    for job in batch_jobs:
        job.assert_still()
    stranger.wait_running()
    guest.gputop("resume", batch_jobs[1].pid)
    for job in batch_jobs:
        job.wait_running()


def test_a_rank_whose_peers_are_elsewhere_gets_the_short_limit(guest):
    job = guest.job(wrapper=("env", "RANK=3", "WORLD_SIZE=16")).wait_running()
    assert "for up to 30 s" in guest.gputop("suspend", job.pid).stdout


def test_a_capture_keeps_jobs_and_ranks_but_no_environment(guest):
    for rank in range(2):
        guest.job(wrapper=("env", f"RANK={rank}", "WORLD_SIZE=2", "MASTER_ADDR=secret-host",
                           "MASTER_PORT=1"))
    folder = f"{guest.new_folder()}/capture"
    guest.gputop("capture", folder)
    guest.run("grep", "-r", "secret-host", folder, status=1)
    first, second = guest.gputop("--root", folder, "snapshot", "--json").json()["processes"]
    assert first["launcher_pid"] == second["launcher_pid"] == first["pid"]
    assert (first["rank"], second["rank"]) == (0, 1)
