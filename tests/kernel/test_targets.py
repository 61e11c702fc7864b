"""Checks that a match names the right processes, and whole jobs, on the real driver."""
from .test_commands import launch_ranks, refused
from .test_serve import Node

SLURM = "/sys/fs/cgroup/system.slice/slurmstepd.scope"


def in_slurm_job(guest, number):
    """Returns a wrapper that starts a program in the cgroup that Slurm would give that job."""
    cgroup = f"{SLURM}/job_{number}/step_0"
    guest.run("mkdir", "-p", cgroup)
    return ["sh", "-c", f'echo $$ >{cgroup}/cgroup.procs; exec "$@"', "-"]


def running_pids(guest):
    return {queue.pid for queue in guest.hardware_queues()}


def test_a_label_names_all_of_its_job_and_nothing_else(guest):
    ours = in_slurm_job(guest, 8812)
    one, two = [guest.job(wrapper=ours).wait_running() for _ in range(2)]
    loader = guest.job("--queues", 0, wrapper=ours)
    other = guest.job(wrapper=in_slurm_job(guest, 88120)).wait_running()
    assert guest.gputop("targets", user="nobody").stdout.split() == [
        "job:slurm:8812", "job:slurm:88120", *(str(job.pid) for job in (one, two, loader, other))]

    before = guest.cycles()
    plan = guest.gputop("suspend", "job:slurm:8812", "--dry-run", "--json").json()
    assert [process["pid"] for process in plan["processes"]] == [one.pid, two.pid]
    assert guest.cycles() == before
    refused(guest, "suspend", "job:slurm:8812", "--online", f"pid:{two.pid}", message="is online")
    refused(guest, "suspend", "job:slurm:8812", "--online", f"pid:{loader.pid}", message="online")

    assert not guest.gputop("suspend", "job:slurm:8812").stderr, "neither is left running"
    one.assert_still()
    two.assert_still()
    other.wait_running()
    assert "nothing to resume" in guest.gputop("resume", "job:slurm:881").stdout
    resumed = guest.gputop("resume", "job:slurm:8812", "--json").json()["processes"]
    assert {process["pid"]: process["outcome"] for process in resumed} == {
        one.pid: "resumed", two.pid: "resumed", loader.pid: "not-held"}
    one.wait_running()
    two.wait_running()


def test_a_name_reaches_the_whole_job_but_not_all_that_a_shell_started(guest):
    shell = guest.start("sh", "-c", "gpu-job --name bystander --gpus 1; : trainer")
    bystander = shell.wait_until(lambda: running_pids(guest), "its job")
    refused(guest, "suspend", "cmd:trainer", message="but an ancestor")
    guest.gputop("suspend", f"pid:{shell.pid}")
    assert not running_pids(guest)
    everything = guest.gputop("resume", "--all", "--json").json()
    assert {process["pid"] for process in everything["processes"]} == bystander
    guest.kill(*bystander, 9)
    shell.wait()

    launch_ranks(guest, "trainer", "helper")
    for target in "name:trainer", "name:mpirun":
        assert "1 more rank" in guest.gputop("suspend", target).stdout
        assert not running_pids(guest)
        guest.gputop("resume", target)


def test_the_governor_is_steered_for_each_job_of_a_match(guest):
    node = Node(guest)
    second = guest.job("--name", "train", user=1001)
    node.serve.wait_until(lambda: len(node.status()["jobs"]) == 2, "the second job")
    for word in "off", "on":
        reply = node.run_governor(word, "user:1001", "--json").json()
        assert [job["pid"] for job in reply["jobs"]] == [node.offline.pid, second.pid]
        node.serve.wait_until(
            lambda: {job["governed"] for job in node.status()["jobs"]} == {word == "on"}, word)
    assert "no offline GPU job" in node.run_governor("off", "user:1002", status=3).stderr
    assert "no offline GPU job" in node.run_governor("off", "name:*", status=1).stderr


def test_a_typo_in_the_nodes_configuration_is_pointed_out(guest):
    job = guest.job("--name", "server").wait_running()
    guest.make_writable("/etc")
    guest.write("/etc/gputop-qos.conf", "ofline = name:server\n")
    refused(guest, "suspend", job.pid, "--config", "/dev/null", message="the nearest is 'offline'")
    guest.write("/etc/gputop-qos.conf", "online = name:sever\n")
    said = guest.gputop("suspend", job.pid, "--dry-run").stderr
    assert said.count("so it protects nothing; the nearest is name:server") == 1
