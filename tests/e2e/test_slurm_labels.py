"""Checks the labels, roles and launchers of Slurm's ranks, on captured trees of each layout."""
import pytest

from .test_kfd_captures import write


def write_process(root, pid, parent, name, command, cgroup):
    write(root, {
        f"proc/{pid}/stat": f"{pid} ({name}) S {parent} " + "0 " * 17 + "1900" + " 0" * 30 + "\n",
        f"proc/{pid}/status": f"Name:\t{name}\nTgid:\t{pid}\nUid:\t1000\t1000\t1000\t1000\n",
        f"proc/{pid}/cmdline": command + "\0",
        f"proc/{pid}/cgroup": f"0::/system.slice/slurmstepd.scope/{cgroup}\n"})


def write_step(root, pid, number, folder, step):
    """Writes a step's slurmstepd, and two ranks with the pids that follow its own."""
    cgroup = f"{folder}/step_{step}"
    write_process(root, pid, 0, "slurmstepd", f"slurmstepd: [{number}.{step}]", f"{cgroup}/slurm")
    for task, rank in enumerate((pid + 1, pid + 2)):
        write_process(root, rank, pid, "python", f"python step{rank}.py",
                      f"{cgroup}/user/task_{task}")
        write(root, {f"sys/class/kfd/kfd/proc/{rank}/pasid": f"{32768 + rank}\n"})


@pytest.mark.parametrize("prefix, one, other", [
    ("", "s5K1KKYAYG5D00", "s5K1KKYAYG5D01"), ("job_", "5120", "5121")])
def test_two_jobs_have_their_own_labels_and_ranks(gputop, tmp_path, prefix, one, other):
    write_step(tmp_path, 700, 5120, prefix + one, 0)
    write_step(tmp_path, 800, 5121, prefix + other, 0)
    for match, other_role in (("job:slurm:*", "offline"), (f"job:slurm:{one}", "none")):
        snapshot = gputop("--root", tmp_path, "--offline", match, "snapshot", "--json").json()
        assert {process["pid"]: (process["job"], process["role"], process["launcher_pid"])
                for process in snapshot["processes"]} == {
            **dict.fromkeys((701, 702), (f"slurm:{one}", "offline", 700)),
            **dict.fromkeys((801, 802), (f"slurm:{other}", other_role, 800))}
