"""Checks that the governor's lock, socket and list of jobs that are off outlast their loss."""
import signal

import pytest

from support import wait_until

from .holding import CONTROL_FOLDER, holder_of, wait_released
from .test_governor import GATE, Node, start_batch_job

LOCK, SOCKET, OFF_FILE = (f"{CONTROL_FOLDER}/governor.{end}" for end in ("lock", "sock", "off"))
TURNED_OFF = "root turned it off for this job"


def start_serve(guest):
    serve = guest.start("gputop-qos", "serve", "--record", f"{guest.new_folder()}/recording",
                        "--min-run", "1ms", "--online", "name:service", "--offline", "name:batch")
    serve.wait_for("ready")
    return serve


def reason_of(node, job):
    return {each["pid"]: each.get("reason") for each in node.status()["jobs"]}.get(job.pid)


def wait_answered_by(guest, serve):
    def is_answered():
        result = guest.gputop("governor", "status", "--json", status=None)
        return result.status == 0 and result.json()["pid"] == serve.pid
    wait_until(is_answered, "an answer from that daemon")


def test_a_job_that_was_turned_off_stays_off_through_a_restart(guest):
    job, other = start_batch_job(guest), start_batch_job(guest)
    node = Node(guest)
    node.wait_governed(job)
    guest.sh(f"gputop-qos governor off {job.pid} && kill -KILL {node.serve.pid}")
    wait_released(job, other)

    node.serve = start_serve(guest)
    node.wait_governed(other)
    assert reason_of(node, job) == TURNED_OFF
    assert f"governing {job.pid}" not in node.serve.stderr and not holder_of(job)

    guest.gputop("governor", "on", job.pid)
    assert not guest.exists(OFF_FILE)
    guest.gputop("governor", "off", other.pid)
    assert guest.exists(OFF_FILE)
    other.stop()
    wait_until(lambda: not guest.exists(OFF_FILE), "the job that has ended to be forgotten")


def test_being_turned_off_is_not_inherited_through_a_pid(guest):
    job, kept = start_batch_job(guest), start_batch_job(guest)
    node = Node(guest)
    for each in (job, kept):
        node.wait_governed(each)
        guest.gputop("governor", "off", each.pid)
    assert node.serve.stop() == 0
    heading, boot, first, second = guest.read(OFF_FILE).splitlines()
    pid, start_time, who = first.split()

    guest.write(OFF_FILE, f"{heading}\n{boot}\n{pid} {int(start_time) - 1} {who}\n{second}\n")
    node.serve = start_serve(guest)
    node.wait_governed(job)
    assert reason_of(node, kept) == TURNED_OFF
    assert node.serve.stop() == 0

    guest.write(OFF_FILE, f"{heading}\nboot an-earlier-one\n{second}\n")
    node.serve = start_serve(guest)
    node.wait_governed(kept)


def test_an_off_that_cannot_be_saved_says_so_and_is_saved_later(guest):
    job = start_batch_job(guest)
    node = Node(guest)
    node.wait_governed(job)
    guest.mkdir(f"{OFF_FILE}.new")
    assert "a restart of the governor would undo it" in guest.gputop(
        "governor", "off", job.pid, status=1).stderr
    assert reason_of(node, job) == TURNED_OFF
    guest.run("rmdir", f"{OFF_FILE}.new")
    wait_until(lambda: guest.exists(OFF_FILE), "the file")


@pytest.mark.parametrize("lost", [CONTROL_FOLDER, LOCK, SOCKET], ids=["folder", "lock", "socket"])
def test_the_daemon_makes_its_files_again(guest, lost):
    job = start_batch_job(guest)
    node = Node(guest)
    node.wait_governed(job)
    guest.gputop("governor", "off", job.pid)
    wait_released(job)
    # The daemon is stopped meanwhile, since it would otherwise refill the folder under `rm`.
    node.serve.signal(signal.SIGSTOP)
    guest.run("rm", "-r", lost)
    node.serve.signal(signal.SIGCONT)
    node.serve.wait_for("was lost, and is back")
    assert reason_of(node, job) == TURNED_OFF
    second = guest.gputop("serve", "--record", "/tmp/second", "--gate-socket", "/tmp/gate",
                          status=3)
    assert f"serve (pid {node.serve.pid}) already runs this node's governor" in second.stderr
    wait_until(lambda: guest.exists(OFF_FILE), "the list of jobs that are off")


def test_a_daemon_whose_lock_was_taken_gives_way_and_comes_back(guest):
    job = start_batch_job(guest)
    node = Node(guest)
    first = node.serve
    node.wait_governed(job)
    first.signal(signal.SIGSTOP)
    wait_released(job)
    guest.run("rm", LOCK, GATE)
    second = start_serve(guest)
    first.signal(signal.SIGCONT)
    first.wait_for("so this one stops governing")
    first.wait_for(f"the gate is left to gputop-qos serve (pid {second.pid})")
    wait_answered_by(guest, second)
    second.wait_for(f"governing {job.pid}")
    guest.gputop("governor", "off", job.pid)

    assert second.stop() == 0
    wait_answered_by(guest, first)
    wait_until(lambda: reason_of(node, job) == TURNED_OFF, "the other daemon's list")
    guest.gputop("governor", "on", job.pid)
    wait_until(lambda: guest.exists(GATE), "the gate")
    guest.start("gate-talk", GATE, stdin="pipe").send("begin 1\n")
    job.wait_still()
