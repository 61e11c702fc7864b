"""Checks that jobs of Debian's Open MPI and MPICH, and of multiprocessing, are held whole."""
from pathlib import Path

import pytest

from .systemd_guest import PATIENCE

OPEN_MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_plm": "isolated",
            "HWLOC_COMPONENTS": "-gl,-opencl"}


def running_pids(guest):
    return {queue.pid for queue in guest.hardware_queues()}


def hold_one_rank(guest, launcher):
    """Names one of the two ranks, checks that both are held, and returns their snapshot."""
    def both_ranks():
        # A rank that adds a queue takes all queues off the hardware for a moment.
        pids = running_pids(guest)
        return len(pids) == 2 and pids

    pids = launcher.wait_until(both_ranks, "two ranks", PATIENCE)
    said = guest.gputop("suspend", min(pids))
    assert "and 1 more rank" in said.stdout and "for up to 30 s" in said.stdout
    assert "left running" not in said.stdout + said.stderr
    assert not running_pids(guest)
    processes = guest.gputop("snapshot", "--json").json()["processes"]
    assert {(process["pid"], process["state"]) for process in processes} == {
        (pid, "held") for pid in pids}
    return processes


@pytest.mark.parametrize("command", [
    "mpirun.openmpi", "mpiexec.hydra", pytest.param("mpiexec.openmpi", marks=pytest.mark.long),
    pytest.param("mpirun.mpich", marks=pytest.mark.long)])
def test_an_mpi_job_is_held_whole_and_ends_while_held(guest, command):
    launcher = guest.start(command, "-n", 2, "sh", "-c", "gpu-job; true", env=OPEN_MPI)
    processes = hold_one_rank(guest, launcher)
    assert {(process["rank"], process["world_size"]) for process in processes} == {(0, 2), (1, 2)}
    launcher.signal(15)
    for process in processes:
        guest.wait_gone(process["pid"])


@pytest.mark.long
def test_spawned_ranks_are_held_whole(guest):
    script = Path(__file__).with_name("launched").absolute() / "gpu_ranks.py"
    launcher = guest.start("/usr/bin/python3", "-IS", script, guest.new_folder())
    processes = hold_one_rank(guest, launcher)
    guest.gputop("resume", processes[1]["pid"])
    launcher.wait_until(lambda: len(running_pids(guest)) == 2, "both ranks to run again")
