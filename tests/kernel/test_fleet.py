"""Holds one job on three nodes with the real pdsh, by the scripts of docs/fleet.md.

The nodes share one guest: see fleet.py. pdsh reaches them through a stand-in for ssh.
"""
import json
import re

import pytest

from support import DEADLINE

from .fleet import NAMES, Nodes, documented_script
from .holding import wait_torn_down
from .test_targets import in_slurm_job

# A node with the file NAME.silent never answers. One with NAME.fails is cut off during its hold.
REMOTE_SHELL = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
node=${0%/*}/$1; shift
[ ! -e "$node.silent" ] || exec sleep 1000
[ ! -e "$node.log" ] || exit 255
read -r pid <"$node.pid"
set -- $*
[ -e "$node.fails" ] && [ "$4" = --for ] || exec nsenter -m -u -t "$pid" "$@"
nsenter -m -u -t "$pid" "$@" >"$node.log"
exit 255
"""


class Fleet(Nodes):
    def __init__(self, guest):
        guest.make_writable("/etc")
        super().__init__(guest)
        self.ranks = {name: guest.job(wrapper=in_slurm_job(guest, 8812)) for name in NAMES}
        guest.write(f"{self.folder}/ssh", REMOTE_SHELL, 0o755)
        for name in NAMES:
            guest.start(*self.command(name, "exec sleep 1000"))
        self.assign({name: rank.pid for name, rank in self.ranks.items()})
        self.wait_running()

    def run(self, script, time="4m", timeout=DEADLINE, status=0):
        script = re.sub(r"-u \d+", f"-u {timeout:.0f}", script)
        return self.guest.run("sh", "-c", script, status=status, env={
            "PATH": f"{self.folder}:/run/rig/build:/usr/bin:/usr/sbin:/bin", "time": time,
            "PDSH_RCMD_TYPE": "ssh", "nodes": "n[1-3]", "job": "job:slurm:8812"})

    def wait_running(self):
        for rank in self.ranks.values():
            rank.wait_running()


@pytest.fixture
def fleet(guest):
    return Fleet(guest)


def test_a_job_is_held_inspected_and_resumed_on_every_node(fleet):
    said = fleet.run(documented_script("Hold it everywhere")).stdout
    for name, rank in fleet.ranks.items():
        assert f"{name}: suspended {rank.pid} " in said
        rank.assert_still()
    lines = fleet.run('pdsh -N -w "$nodes" gputop-qos suspend "$job" --dry-run --json').stdout
    assert {reply["host"]: [process["pid"] for process in reply["processes"]]
            for reply in map(json.loads, lines.splitlines())} == {
                name: [rank.pid] for name, rank in fleet.ranks.items()}
    said = fleet.run(documented_script("Ask what it is running")).stdout
    for name, rank in fleet.ranks.items():
        assert re.search(rf"^{name}: .*\b{rank.pid}\b", said, re.M)
        assert re.search(rf"^{name}: .*\bheld\b", said, re.M | re.I)
    fleet.run(documented_script("Resume it early"))
    fleet.wait_running()

    fleet.configure("n2", "online = job:slurm:8812\n")
    wait_torn_down(fleet.guest)
    before = fleet.guest.cycles()
    refusal = fleet.run(documented_script("Hold it everywhere"), status=1)
    assert f"n2: gputop-qos: cannot suspend {fleet.ranks['n2'].pid}: it is online" in refusal.stderr
    assert fleet.guest.cycles() == before


def test_no_node_stays_held_when_one_does_not_answer(fleet):
    guest, hold = fleet.guest, documented_script("Hold it everywhere")
    guest.write(f"{fleet.folder}/n3.fails", "")
    result = fleet.run(hold, time="2s", status=1)
    assert "n3: ssh exited with exit code 255" in result.stderr
    assert "n1: suspended" in result.stdout and "n3: resumed" not in result.stdout
    assert guest.read(f"{fleet.folder}/n3.log").startswith(f"suspended {fleet.ranks['n3'].pid} ")
    fleet.wait_running()

    guest.write(f"{fleet.folder}/n3.silent", "")
    result = fleet.run(hold, timeout=1, status=1)
    assert "n3: command timeout" in result.stderr and "suspended" not in result.stdout
    fleet.wait_running()
