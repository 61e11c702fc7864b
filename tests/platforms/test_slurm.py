"""Checks held and governed Python jobs under real Slurm, beside the same jobs without us.

A rank prints "c" only after its SIGTERM handler has run a packet on the GPU. KillWait is longer
than anything here takes, so a rank that hangs shows as a missing "c" and not as a late exit.
"""
import pytest

from kernel.holding import HOLDER
from support import stays_true, wait_until

from .slurm import slurm_cluster
from .systemd_guest import CONFIG, USER

LONG = pytest.mark.long
# These tests wait for minutes, and Slurm sends the same signals under either cgroup version.
ONLY_V2 = pytest.mark.parametrize("cluster", [2], indirect=True, ids=["cgroup-v2"], scope="module")
LONG_STATES = [pytest.param(state, marks=LONG) for state in ("alone", "held", "governed")]


@pytest.fixture(scope="module", params=[2, pytest.param(1, marks=LONG)], ids="cgroup-v{}".format)
def cluster(request, guests):
    with slurm_cluster(guests, **({"cgroup_version": 1} if request.param == 1 else {})) as slurm:
        yield slurm


@pytest.fixture
def slurm(cluster, guest):
    guest.write(CONFIG, f"offline = job:slurm:*\ngate-group = {USER}\n")
    yield cluster
    guest.run("scancel", "--user", USER)
    cluster.wait_idle()


def put_in_state(guest, state, *jobs):
    """Leaves the jobs "alone" as the control, or has them "held" by hand or "governed"."""
    if state == "held":
        guest.gputop("suspend", "--max-hold", "20m", "--for", "20m", *(job.pids[0] for job in jobs))
    elif state == "governed":
        guest.start("gputop-qos", "serve").wait_for("ready:")
        guest.keep_service_busy()
    for job in jobs:
        wanted = len(job.pids) if state == "alone" else 0
        # Another job's toggle also takes these queues off the GPU for a moment.
        job.wait_until(lambda: all(job.ranks_on_gpu() == wanted for _ in range(10)),
                       f"{wanted} ranks on the GPU")


def assert_clean_exit(job):
    __tracebackhide__ = True
    job.wait_gone()
    assert job.outputs() == ["rc"] * len(job.pids)


def test_a_step_is_labelled_and_held_as_one_job_and_cancelled(slurm):
    guest = slurm.guest
    job, other = slurm.submit(ranks=2), slurm.submit()
    job.wait_started()
    other.wait_started()
    processes = guest.snapshot_processes()
    assert [(processes[pid]["job"], processes[pid]["role"]) for pid in job.pids + other.pids] == [
        (f"slurm:{owner.number}", "offline") for owner in (job, job, other)]
    put_in_state(guest, "held", job)
    put_in_state(guest, "alone", other)
    guest.run("scancel", job.number)
    assert_clean_exit(job)


@pytest.mark.parametrize("state", [*LONG_STATES[:2], "governed"])
def test_cancelled_and_requeued_jobs_checkpoint_and_exit(slurm, state):
    cancelled, requeued = slurm.submit(ranks=2), slurm.submit("--requeue")
    put_in_state(slurm.guest, state, cancelled.wait_started(), requeued.wait_started())
    slurm.guest.run("scancel", cancelled.number)
    slurm.guest.run("scontrol", "requeue", requeued.number)
    assert_clean_exit(cancelled)
    assert_clean_exit(requeued)
    assert requeued.field("Restarts") == "1"


@pytest.mark.parametrize("state", LONG_STATES)
@ONLY_V2
def test_a_job_checkpoints_and_exits_at_its_time_limit(slurm, state):
    job = slurm.submit("--time", 30, ranks=2).wait_started()
    put_in_state(slurm.guest, state, job)
    slurm.guest.run("scontrol", "update", f"JobId={job.number}", "TimeLimit=1")
    assert_clean_exit(job)
    job.wait_until(lambda: job.field("JobState") == "TIMEOUT", "the state TIMEOUT")


@LONG
@ONLY_V2
def test_the_warning_before_the_time_limit_ends_a_hold_only_with_release_on(slurm):
    guest = slurm.guest
    kept, released = jobs = [slurm.submit("--time", 60, "--signal=USR1@1200") for _ in range(2)]
    put_in_state(guest, "held", kept.wait_started())
    guest.append(CONFIG, "release-on = USR1\n")
    put_in_state(guest, "held", released.wait_started())
    for job in jobs:
        guest.run("scontrol", "update", f"JobId={job.number}", "TimeLimit=20")
    released.wait_until(lambda: released.outputs() == ["rc"], "a checkpoint")
    stays_true(lambda: kept.outputs() == ["r"] and not kept.ranks_on_gpu(), "the other hold")
    guest.gputop("resume", kept.pids[0])
    kept.wait_until(lambda: kept.outputs() == ["rc"], "the checkpoint that had to wait")


@pytest.mark.parametrize("state", LONG_STATES)
def test_a_job_that_slurm_suspends_and_resumes_goes_on(slurm, state):
    guest, job = slurm.guest, slurm.submit(ranks=2).wait_started()
    put_in_state(guest, state, job)
    guest.run("scontrol", "suspend", job.number)
    job.wait_until(lambda: job.frozen_ranks() == 2, "Slurm to freeze it")
    guest.run("scontrol", "resume", job.number)
    job.wait_until(lambda: not job.frozen_ranks(), "Slurm to thaw it")
    if state != "alone":
        guest.gputop("resume", job.pids[0])
    put_in_state(guest, "alone", job)
    guest.run("scancel", job.number)
    assert_clean_exit(job)


@LONG
def test_a_hold_outlasts_the_slurm_step_that_made_it(slurm):
    guest, job = slurm.guest, slurm.submit().wait_started()
    guest.run("srun", "--ntasks", 1, "gputop-qos", "suspend", job.pids[0], "--for", "5m")
    wait_until(lambda: guest.run("squeue", "-h", "-o", "%i").stdout.split() == [job.number],
               "Slurm to clear up after the step")
    stays_true(lambda: guest.pids(HOLDER) and not job.ranks_on_gpu(), "the hold")
