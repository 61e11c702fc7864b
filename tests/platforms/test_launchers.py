"""Checks that the ranks of real launchers are one job, and that strangers are not.

This needs no guest: --root shows the real /proc beside a made-up list of GPU processes. Each
launcher runs in a network namespace that has only the loopback interface.
"""
import contextlib
import signal
import sys
import tempfile
from pathlib import Path

import pytest

from support import BUILD, DEADLINE

PATIENCE = 3 * DEADLINE
SCRIPTS = Path(__file__).with_name("launched").absolute()
RANK = SCRIPTS / "gpu_user.py"
ISOLATED = ("unshare", "--map-root-user", "--net",
            "sh", "-c", 'ip link set lo up && exec "$@"', "-")


class Node:
    def __init__(self, host, folder):
        self._host, self._folder = host, folder
        self._list = folder / "sys/class/kfd/kfd/proc"
        self._list.mkdir(parents=True)
        (folder / "proc").symlink_to("/proc")

    def launch(self, count, *argv, **variables):
        """Starts the command, and returns the GPU processes once it has added `count` of them."""
        count += len(list(self._list.iterdir()))
        launcher = self._host.start(*ISOLATED, *argv, cwd=self._folder, env={
            "KFD_LIST": str(self._list), "HOME": str(self._folder), "GLOO_SOCKET_IFNAME": "lo",
            "PYTHONPATH": str(SCRIPTS), "PYTHONDONTWRITEBYTECODE": "1", **variables})
        launcher.wait_until(lambda: len(list(self._list.glob("*/queues/0"))) == count, "its ranks",
                            PATIENCE)
        processes = self._host.run(BUILD / "gputop-qos", "--root", self._folder, "snapshot",
                                   "--json", "--command-lines").json()["processes"]
        assert len(processes) == count
        return processes

    def kill_ranks(self):
        """torchrun gives each rank a session of its own, so they would outlive their launcher."""
        for entry in self._list.iterdir():
            with contextlib.suppress(ProcessLookupError):
                self._host.kill(int(entry.name), signal.SIGKILL)


@pytest.fixture
def node(host, tmp_path):
    node = Node(host, tmp_path)
    yield node
    node.kill_ranks()


@pytest.fixture(scope="module")
def torch(conda_prefix):
    return conda_prefix("pytorch-cpu", "pytorch-lightning") / "bin"


def assert_one_job(processes, ranks):
    launchers = {process["launcher_pid"] for process in processes}
    assert len(launchers) == 1 and None not in launchers
    assert {process["rank"] for process in processes} == ranks


@pytest.mark.parametrize("method", ["spawn", "fork", "forkserver"])
def test_multiprocessing_makes_one_job_for_each_program(node, method):
    first = node.launch(2, sys.executable, SCRIPTS / "spawn.py", method)
    assert_one_job(first, {None})
    both = node.launch(2, sys.executable, SCRIPTS / "spawn.py", method)
    assert_one_job([process for process in both
                    if process["launcher_pid"] != first[0]["launcher_pid"]], {None})
    assert sum(process["launcher_pid"] == first[0]["launcher_pid"] for process in both) == 2


def test_two_strangers_from_one_shell_stay_apart(node):
    processes = node.launch(2, "sh", "-c", '"$@" & "$@" & wait', "-", sys.executable, RANK)
    assert processes[0]["ancestors"][0] == processes[1]["ancestors"][0]
    assert [process["launcher_pid"] for process in processes] == [None, None]


def test_ranks_that_a_shell_starts_with_rank_variables_are_one_job(node):
    assert_one_job(node.launch(2, "sh", "-c", 'RANK=0 "$@" & RANK=1 "$@" & wait', "-",
                               sys.executable, RANK, WORLD_SIZE="2", MASTER_ADDR="127.0.0.1",
                               MASTER_PORT="29500"), {0, 1})


def test_torchrun(node, torch):
    assert_one_job(node.launch(2, torch / "torchrun", "--nproc_per_node", 2, "--master_addr",
                               "127.0.0.1", RANK), {0, 1})


def test_torch_multiprocessing_spawn(node, torch):
    assert_one_job(node.launch(2, torch / "python", SCRIPTS / "spawn.py", "torch"), {None})


def test_lightning_ddp(node, torch):
    assert_one_job(node.launch(2, torch / "python", SCRIPTS / "lightning_ddp.py"), {0, 1})


@pytest.mark.long
def test_ray_workers_are_one_job_for_each_driver(node, conda_prefix):
    # Ray's sockets are in its folder, so that must have a short path. The variable for Windows
    # makes Ray use the loopback address on Linux too.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        processes = node.launch(4, conda_prefix("ray-core") / "bin/python", SCRIPTS / "ray_jobs.py",
                                RAY_FOLDER=folder, RAY_USAGE_STATS_ENABLED="0",
                                RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
                                RAY_raylet_start_wait_time_s=f"{PATIENCE:.0f}")
    for name in ("First", "Second"):
        assert_one_job([process for process in processes if name in process["command"]], {None})
    assert len({process["launcher_pid"] for process in processes}) == 2
