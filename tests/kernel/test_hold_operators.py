"""Checks holds on jobs with several ranks, and several operators who act at the same time."""
import re
import signal
import statistics

import pytest

from support import wait_until
from support.job import Job

from .holding import (RUNTIME_ENABLE_IOCTL, children_of, start_syslog, holder_of, pids_on_gpus,
                      wait_in_ioctl, wait_no_holders, wait_released)
from .test_console import open_console

CONTAINER = "c0ffee" * 10 + "beef"
LAUNCH = """#!/bin/sh
for gpu in $(seq 0 {last}); do
    gpu-job --gpus $gpu --progress {folder}/$gpu {options} >{folder}/$gpu.out &
done
wait
"""


class Rank:
    """A launcher's child, with as much of a process's interface as Job needs."""

    def __init__(self, launcher, pid, stdout_path):
        self.machine, self.wait_until = launcher.machine, launcher.wait_until
        self.pid, self._stdout_path = pid, stdout_path

    def alive(self):
        return self.machine.is_alive(self.pid)

    @property
    def stdout(self):
        return self.machine.read(self._stdout_path)


def launch(guest, name, count, options, cgroup, wrapper=()):
    """Starts one rank on each GPU under a program of that name, and returns the ranks."""
    folder, cgroup = guest.new_folder(), f"/sys/fs/cgroup/{cgroup}"
    guest.write(f"{folder}/{name}", LAUNCH.format(last=count - 1, folder=folder, options=options),
                0o755)
    guest.mkdir(cgroup)
    launcher = guest.start("sh", "-c", f'echo $$ >{cgroup}/cgroup.procs; exec "$@"', "-", *wrapper,
                           f"{folder}/{name}")
    launcher.wait_until(lambda: all(guest.exists(f"{folder}/{gpu}") for gpu in range(count)),
                        "every rank's queues")
    pids = children_of(guest, children_of(guest, launcher.pid)[0] if wrapper else launcher.pid)
    return [Job(Rank(launcher, pid, f"{folder}/{gpu}.out"), f"{folder}/{gpu}")
            for gpu, pid in enumerate(pids)]


def listed(guest, *options):
    return {process["pid"]: process
            for process in guest.gputop("snapshot", "--json", *options).json()["processes"]}


def median_latency(workers):
    return statistics.median(sum((worker.next_latencies(3) for worker in workers), []))


@pytest.mark.guest(model="mi300x", gpus=8)
def test_holding_eight_ranks_halves_the_latency_of_a_container(guest):
    workers = launch(guest, "server", 8, "--online --packet-ms 100 --think-ms 200",
                     f"system.slice/docker-{CONTAINER}.scope",
                     wrapper=("unshare", "--pid", "--fork", "--mount-proc"))
    ranks = launch(guest, "torchrun", 8, "--queues 3 --packet-ms 200",
                   "slurmstepd.scope/job_8812/step_0")
    roles = ("--online", "job:docker:*", "--offline", "job:slurm:8812", "--max-hold", "10m")
    processes = listed(guest, *roles)
    assert {pid: (process["role"], process["job"]) for pid, process in processes.items()} == {
        **{worker.pid: ("online", f"docker:{CONTAINER[:12]}") for worker in workers},
        **{rank.pid: ("offline", "slurm:8812") for rank in ranks}}
    shared = median_latency(workers)

    console = guest.terminal("gputop-qos", *roles, size=(140, 50))
    console.wait_for("slurm:8812")
    console.type("/slurm:8812")
    console.press("Enter")
    console.wait_for(re.compile(r"^>.* offline +slurm:8812", re.M))
    console.press("s")
    console.wait_for("7 more ranks: 24 queues")
    assert pids_on_gpus(guest, *guest.gpus) == {worker.pid for worker in workers}
    alone = median_latency(workers)
    print(f"median latency: {shared} ms shared, {alone} ms alone")
    assert alone <= shared / 2

    assert "it is online" in guest.gputop("suspend", workers[0].pid, status=3).stderr
    inside = guest.run("nsenter", "--target", workers[0].pid, "--pid", "--mount",
                       "gputop-qos", "suspend", 2, status=3)
    assert "run on the host" in inside.stderr
    assert not any(map(holder_of, workers))

    guest.kill(holder_of(ranks[5]), signal.SIGKILL)
    console.wait_for(f"the holder of {ranks[5].pid} was killed")
    wait_released(*ranks)


def test_ranks_that_a_script_held_end_together_and_syslog_says_why(guest, ptrace_rule):
    log, ranks = start_syslog(guest), launch(guest, "mpirun", 2, "", "train.service")
    guest.gputop("suspend", ranks[0].pid, "--max-hold", "10m", env={"SUDO_USER": "first"})
    assert not guest.hardware_queues()
    guest.kill(ranks[1].pid, signal.SIGTERM)
    wait_released(ranks[0])
    log.wait_for(re.compile(rf"first's hold on {ranks[1].pid} ended after .* s: .* signal 15"))

    guest.wait_gone(ranks[1].pid)
    guest.gputop("suspend", ranks[0].pid, "--for", "2s", env={"SUDO_USER": "second"})
    log.wait_for(re.compile(rf"second's hold on {ranks[0].pid} ended after .* time limit"))
    wait_released(ranks[0])
    guest.gputop("suspend", ranks[0].pid)
    guest.kill(holder_of(ranks[0]), signal.SIGKILL)
    log.wait_for(f"the holder of {ranks[0].pid} was killed")


def open_as(guest, user, job, *options):
    console = guest.terminal("gputop-qos", "--offline", f"pid:{job.pid}", *options, size=(140, 40),
                             env={"SUDO_USER": user})
    console.wait_for(re.compile(rf"^. *{job.pid} .*offline", re.M))
    console.type(f"/{job.pid}")
    console.press("Enter")
    console.wait_for(f"filter: {job.pid}")
    return console


def test_two_operators_pressing_s_together_leave_the_job_held(guest, ptrace_rule):
    job = guest.job()
    consoles = [open_as(guest, user, job) for user in ("first", "second")]
    # The consoles are stopped, so that each reads its key while it still shows the job running.
    for console in consoles:
        console.signal(signal.SIGSTOP)
    for console in consoles:
        console.press("s")
    guest.sh(f"kill -CONT {consoles[0].pid} {consoles[1].pid}")
    # A message leaves the screen after a while, so each is read only once.
    outcome = re.compile(rf"(suspended) {job.pid}|Resume {job.pid} .*held by")
    suspenders = [console for console in consoles if console.wait_for(outcome)[1]]
    job.assert_still()
    assert listed(guest)[job.pid]["hold"]["claims"] == len(suspenders)
    for console in suspenders:
        job.assert_still()
        console.press("q")
        assert console.wait_exit() == 0
    wait_released(job)


def test_every_console_shows_every_hold(guest):
    keyed, scripted = guest.job(), guest.job()
    owner = open_as(guest, "first", keyed)
    observer = guest.terminal("gputop-qos", "--readonly", size=(160, 40))
    owner.press("s")
    guest.gputop("suspend", scripted.pid, "--for", "3m", env={"SUDO_USER": "second"})
    for job, who in (keyed, "first"), (scripted, "second"):
        observer.wait_for(re.compile(rf"^. *{job.pid} .*HELD \d:\d\d left +by {who}: ", re.M))


def test_resume_all_works_despite_a_stopped_console_and_holder(guest, ptrace_rule):
    job, other = guest.job(), guest.job()
    console = open_as(guest, "first", job)
    console.press("s")
    console.wait_for(f"suspended {job.pid}")
    guest.gputop("suspend", other.pid)
    console.signal(signal.SIGSTOP)
    guest.kill(holder_of(other), signal.SIGSTOP)
    assert f"resumed {job.pid}" in guest.gputop("resume", "--all").stdout
    assert pids_on_gpus(guest, 0) == {job.pid, other.pid}
    console.signal(signal.SIGCONT)
    console.wait_for(f"the hold on {job.pid} gpu-job ended")
    wait_released(job, other)


def test_resume_all_repairs_a_stuck_job(guest, ptrace_rule):
    job = guest.job()
    debugger = guest.start("rig-debugger", job.pid, "seize", "enable", "detach", "pause")
    debugger.wait_for("paused")
    job.signal(signal.SIGTERM)
    wait_in_ioctl(job, RUNTIME_ENABLE_IOCTL)
    debugger.stop(signal.SIGKILL)
    assert f"repaired {job.pid}" in guest.gputop("resume", "--all").stdout
    assert job.wait() == 0


def test_a_confirmation_does_not_suspend_a_process_that_reused_the_pid(guest):
    job = guest.job()
    console = open_console(guest, job)
    console.press("s")
    console.wait_for(f"Suspend {job.pid} ")
    assert job.stop() == 0
    new_job = start_with_pid(guest, job.pid).wait_running()
    before = guest.cycles()
    console.press("y")
    console.wait_for(f"there is no process {job.pid}")
    assert not holder_of(new_job) and guest.cycles() == before
    new_job.wait_running()


def start_with_pid(guest, pid):
    """Starts a job with that pid. It retries, because a kernel thread can get the pid first."""
    def attempt():
        guest.write("/proc/sys/kernel/ns_last_pid", pid - 1)
        job = guest.job()
        return job if job.pid == pid else None
    return wait_until(attempt, f"a job with pid {pid}")


def test_a_read_only_console_and_command_touch_nothing(guest):
    log, held, free = start_syslog(guest), guest.job(), guest.job()
    guest.gputop("suspend", held.pid)
    console = open_as(guest, "first", free, "--readonly")
    before = guest.cycles()
    console.press("s", "y", "R", "y")
    log.wait_for(f"refused to act on {free.pid}: --readonly")
    console.press("q")
    assert console.wait_exit() == 0
    assert "--readonly" in guest.gputop("resume", "--all", "--readonly", status=3).stderr
    assert guest.cycles() == before and not holder_of(free)
    held.assert_still()


def test_syslog_has_what_a_console_did_and_refused(guest):
    log, job, online = start_syslog(guest), guest.job(), guest.job()
    console = open_as(guest, "first", job, "--online", f"pid:{online.pid}")
    console.press("s")
    log.wait_for(re.compile(rf"first \(uid 0, console\): suspended {job.pid} .* up to 5 min"))
    console.wait_for("HELD")
    console.press("s")
    log.wait_for(re.compile(rf"first \(uid 0, console\): resumed {job.pid} .* after \d"))
    console.press("Escape")
    console.wait_for_absence("filter:")
    console.type(f"/{online.pid}")
    console.press("Enter", "s")
    log.wait_for(f"first (uid 0, console): refused to act on {online.pid}: it is online")
    console.signal(signal.SIGKILL)
    wait_no_holders(guest)
