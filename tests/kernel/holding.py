"""Helpers for the tests of holds: they place claims, find holders and capture syslog."""
import contextlib
import json

from support import wait_until
from support.guest import KFD_PROCESSES

HOLDER = "gputop-qos-hold"
# The process name of a holder's parent, which repairs the job if the holder dies.
SUPERVISOR = "gputop-qos-mend"
CONTROL_FOLDER = "/run/gputop-qos-control"
# The ioctl numbers that /proc/PID/syscall shows while a job is blocked in these KFD calls.
RUNTIME_ENABLE_IOCTL, DESTROY_QUEUE_IOCTL = "0xc0104b25", "0xc0084b03"
SYSLOG = """
import socket
server = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
server.bind("/dev/log")
print("listening", flush=True)
while True:
    print(server.recv(4096).decode(), flush=True)
"""


def start_syslog(guest):
    """Starts a process that prints each message sent to syslog, and returns it."""
    log = guest.start("/usr/bin/python3", "-S", "-c", SYSLOG)
    log.wait_for("listening")
    return log


def children_of(guest, pid):
    return [int(child) for child in guest.read(f"/proc/{pid}/task/{pid}/children").split()]


def hold(guest, job, *options, outcome="placed"):
    """Places a claim that outlasts its client, as `suspend` does, and returns the event."""
    script = Claimant(guest, [job], *options)
    event = script.send("place").expect(outcome)
    script.leave()
    return event


def tracer_of(job):
    return int(job.machine.process_status(job.pid)["TracerPid"])


def holder_of(job):
    """Returns the pid of the holder that has attached to the job, or 0."""
    guest = job.machine
    for pid in guest.listdir(KFD_PROCESSES):
        with contextlib.suppress(OSError):
            if (guest.read(f"/proc/{pid}/cmdline").split("\0")[:3] == [HOLDER, "hold", str(job.pid)]
                    and guest.read(f"/proc/{pid}/comm") == f"{HOLDER}\n"):
                return int(pid)
    return 0


def wait_released(*jobs):
    """Waits until each job has no holder and is running."""
    __tracebackhide__ = True
    for job in jobs:
        job.wait_until(lambda: not holder_of(job), "its holder to leave")
        job.wait_running()


def wait_no_holders(guest):
    __tracebackhide__ = True
    wait_until(lambda: not any(map(guest.is_alive, guest.pids(HOLDER))), "every holder to exit")


def wait_repairs_ended(guest):
    """Waits until every holder has exited, and so has the supervisor that repairs after it."""
    __tracebackhide__ = True
    wait_until(lambda: not guest.pids(SUPERVISOR) and not guest.pids(HOLDER), "the repair's end")


def wait_torn_down(guest):
    """Waits until no past exit, and no repair that is about to exit, can still preempt a GPU.

    The driver tears a process down a moment after its end, which preempts every GPU, and only then
    takes it off its list.
    """
    __tracebackhide__ = True

    def is_leaving(pid):
        return not guest.is_alive(pid) or guest.process_status(pid).get("Name") == SUPERVISOR

    wait_until(lambda: not any(map(is_leaving, guest.listdir(KFD_PROCESSES))),
               "the driver to tear down the processes that have ended")


def pids_on_gpus(guest, *gpus):
    """Returns the owners of the queues on those GPUs, each of which must have some.

    A runlist cycle takes all of a GPU's queues off and puts them back in one step, so only an empty
    reading can be a passing one.
    """
    __tracebackhide__ = True
    return {queue.pid for gpu in gpus
            for queue in wait_until(lambda: guest.hardware_queues(gpu), f"queues on GPU {gpu}")}


def remove_control_folder(guest):
    """A holder or `serve` may put a file back before `rm` is done, which makes it fail."""
    __tracebackhide__ = True
    wait_until(lambda: guest.run("rm", "-rf", CONTROL_FOLDER, status=None).status == 0,
               "the control folder's removal")


def make_cgroup(guest, *pids, root="/sys/fs/cgroup"):
    folder = f"{root}/test"
    guest.mkdir(folder)
    for pid in pids:
        guest.write(f"{folder}/cgroup.procs", pid)
    return folder


def make_v1_freezer(guest):
    """Mounts a v1 freezer at the usual place, over cgroup v2, and returns a cgroup in it."""
    guest.sh("mount -t tmpfs none /sys/fs/cgroup; mkdir /sys/fs/cgroup/freezer;"
             "mount -t cgroup -o freezer none /sys/fs/cgroup/freezer")
    return make_cgroup(guest, root="/sys/fs/cgroup/freezer")


def wait_in_ioctl(job, number):
    """Waits until the job's main thread is inside that ioctl."""
    __tracebackhide__ = True
    wait_until(lambda: number in job.machine.read(f"/proc/{job.pid}/syscall"), f"ioctl {number}")


class Claimant:
    """Drives the holders' client directly, through programs/claimant.c."""

    def __init__(self, guest, jobs, *options, wrapper=(), **start_options):
        pids = [getattr(job, "pid", job) for job in jobs]
        self.process = guest.start(*wrapper, "claimant", *options, *pids, stdin="pipe",
                                   **start_options)
        self._lines_read = 0

    def send(self, *commands):
        self.process.send("".join(f"{command}\n" for command in commands))
        return self

    def unread(self):
        return self.process.stdout.split("\n")[self._lines_read:-1]

    def expect(self, kind, **fields):
        """Returns the next event, which must be of that kind and have those fields."""
        __tracebackhide__ = True
        event = json.loads(self.process.wait_until(self.unread, f"an event ({kind})")[0])
        self._lines_read += 1
        assert event == {**event, "type": kind, **fields}
        return event

    def place(self):
        __tracebackhide__ = True
        self.placed = self.send("place").expect("placed")
        return self

    def leave(self):
        """Exits as `suspend` does, so that a placed claim stays in force without it."""
        __tracebackhide__ = True
        self.send("leave").process.close_stdin()
        assert self.process.wait() == 0

    def status(self):
        __tracebackhide__ = True
        return self.send("inspect").expect("status")
