"""The `guest` fixture's class: runs commands, reads files and controls the rig's fake GPUs.

The tests run on the host, and each call here becomes requests to the agent in the guest.
"""
import contextlib
import itertools
import os
import pwd
import re
import signal
from typing import NamedTuple

from .agent import Agent, GuestCrashed
from .job import Job
from .machine import Machine, Process, decode
from .paths import BUILD
from .terminal import Terminal
from .waiting import wait_until

__all__ = ["Boot", "Guest", "GuestCrashed"]

BINARIES = "/run/rig/build"
OUTPUT = "/run/rig/output"
HARDWARE = "/sys/kernel/debug/kfd-rig"
KNOBS = "/sys/module/amdgpu/parameters"
KFD_PROCESSES = "/sys/class/kfd/kfd/proc"
CGROUPS = "/sys/fs/cgroup"
SCRATCH_FOLDERS = ("/tmp", "/run", "/dev", "/dev/shm")
SETTINGS = ("rig_strict_ptrace", "rig_preempt_delay_us", "rig_hung_gpus", "rig_index_stride",
            "rig_early_release", "queue_preemption_timeout_ms")
ENVIRONMENT = {
    "PATH": f"{BINARIES}:/run/rig/bin:/usr/bin:/usr/sbin:/bin:/sbin:/run/rig/applets",
    "HOME": "/tmp", "LANG": "C.UTF-8", "TERM": "dumb", "SHELL": "/bin/sh",
}


class Boot(NamedTuple):
    """The arguments of the `guest` marker. `params` are more NAME=VALUE module parameters.

    `kernel` is 6 or 7. A test that names none gets that of `make test-kernel KERNEL=N`.
    """

    model: str = "mi308x"
    cpx: bool = False
    gpus: int = 2
    memory: int = 1024
    params: tuple = ()
    kernel: int = int(os.environ.get("KFD_RIG_KERNEL") or 6)

    def run_options(self):
        params = [f"rig_model={self.model}", f"rig_cpx={int(self.cpx)}", *self.params]
        return ["--kernel", str(self.kernel), "--gpus", str(self.gpus),
                "--memory", str(self.memory),
                *(word for param in params for word in ("--param", param))]


class HardwareQueue(NamedTuple):
    """One queue that the fake hardware has mapped. `done` and `submitted` show its progress."""

    gpu: int
    pid: int
    type: str
    ring: int
    done: int
    submitted: int


class Cycles(NamedTuple):
    """A GPU's counts of runlist preemptions, runlists started and resets."""

    unmaps: int
    runlists: int
    resets: int

    def __sub__(self, earlier):
        return Cycles(*(now - then for now, then in zip(self, earlier)))


class GuestProcess(Process):
    """A process in the guest, which the agent started."""

    def __init__(self, guest, argv, reply, stdout_path, stderr_path):
        self._handle, pid, self._pipe = map(int, reply.split())
        self._status = None
        super().__init__(guest, argv, pid, stdout_path, stderr_path)

    def poll(self, timeout=0):
        if self._status is None:
            reply = self.machine.agent.call("wait", self._handle, int(timeout * 1000))
            self._status = int(reply) if reply else None
        return self._status

    def send(self, data):
        self.machine.append(f"/proc/self/fd/{self._pipe}", data)

    def close_stdin(self):
        if self._pipe >= 0:
            self.machine.agent.call("close", self._pipe)
            self._pipe = -1


class Guest(Machine):
    """One booted guest. Tests share it, and reset() cleans it between them."""

    def __init__(self, boot=Boot()):
        self.boot = boot
        self.reusable = True
        self.crash_expected = False
        self.agent = Agent(boot.run_options())
        self._numbers = itertools.count()
        self._processes = []
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self):
        self.mkdir(OUTPUT)
        self.mkdir(BINARIES)
        # The programs are copied so that they start quickly, belong to root and survive a rebuild.
        for path in [*BUILD.glob("*"), *BUILD.glob("tests/programs/*")]:
            if path.is_file() and os.access(path, os.X_OK):
                self.write(f"{BINARIES}/{path.name}", path.read_bytes(), mode=0o755)
        self.gpus = range(len(self.listdir(HARDWARE)) if self.exists(HARDWARE) else 0)
        self._agent_pid = int(self.readlink("/proc/self"))
        self._settings = {name: self.knob(name) for name in SETTINGS}
        self._files, self._mounts = self._scratch_files(), self._mount_points()

    def start(self, *argv, env=None, cwd="/tmp", user="root", input=None, stdin=None, stdout=None):
        """Starts a command in a session of its own.

        It reads the text `input`, or the path `stdin`, or with stdin="pipe" what send() gives it.
        `stdout` is a path, such as a FIFO, to write to. `user` is a name or a uid.
        """
        argv = [str(word) for word in argv]
        stem = f"{OUTPUT}/{next(self._numbers)}"
        stdout, stderr = stdout or f"{stem}.out", f"{stem}.err"
        if input is not None:
            stdin = f"{stem}.in"
            self.write(stdin, input)
        uid, gid = (user, user) if isinstance(user, int) else pwd.getpwnam(user)[2:4]
        variables = [f"{name}={value}" for name, value in {**ENVIRONMENT, **(env or {})}.items()]
        reply = self.agent.call(
            "start", cwd, uid, gid, "" if stdin == "pipe" else stdin or "/dev/null", stdout, stderr,
            len(argv), *argv, len(variables), *variables, subject=argv[0])
        self._processes.append(GuestProcess(self, argv, reply, stdout, stderr))
        return self._processes[-1]

    def gputop(self, *arguments, **options):
        __tracebackhide__ = True
        return self.run("gputop-qos", *arguments, **options)

    def terminal(self, *argv, **options):
        return Terminal(self, *argv, **options)

    def job(self, *arguments, program="gpu-job", wrapper=(), wait=True, **options):
        """Starts a job, and unless `wait` is false returns once all its queues exist.

        `wrapper` is a command that goes in front. It must exec the job, or the pid will be its own.
        """
        progress = f"{self.new_folder()}/progress"
        process = self.start(*wrapper, program, *arguments, "--progress", progress, **options)
        job = Job(process, progress)
        return job.wait_ready() if wait else job

    def kill(self, pid, number=signal.SIGKILL):
        self.agent.call("kill", pid, int(number))

    def pids(self, name):
        """Returns the live processes with that name, of which the kernel keeps 15 bytes."""
        return [pid for pid in self._descendants()
                if self.process_status(pid).get("Name") == name[:15] and self.is_alive(pid)]

    def read_bytes(self, path, offset=0, size=-1):
        return self.agent.call("read", path, offset, size)

    def write(self, path, data, mode=0o644):
        self.agent.call("write", path, 0, mode, data)

    def append(self, path, data):
        self.agent.call("write", path, 1, 0o644, data)

    def listdir(self, path):
        return sorted(set(decode(self.agent.call("list", path)).split("\0")) - {"", ".", ".."})

    def readlink(self, path):
        return decode(self.agent.call("link", path))

    def exists(self, path):
        with contextlib.suppress(FileNotFoundError, NotADirectoryError, ProcessLookupError):
            self.agent.call("exists", path)
            return True
        return False

    def mkdir(self, path):
        """Makes a folder and its parents. Under /sys/fs/cgroup, that makes a cgroup."""
        if not self.exists(path):
            self.mkdir(os.path.dirname(path))
            self.agent.call("mkdir", path, 0o755)

    def new_folder(self):
        """Makes a folder that any user can write to, and returns its path."""
        folder = f"{OUTPUT}/{next(self._numbers)}"
        self.agent.call("mkdir", folder, 0o1777)
        return folder

    def make_writable(self, folder):
        """Lets this test change one of the host's folders, such as /etc, in the guest alone."""
        layers = self.new_folder()
        self.mkdir(f"{layers}/upper")
        self.mkdir(f"{layers}/work")
        self._busybox("mount", "-t", "overlay", "overlay", folder, "-o",
                      f"lowerdir={folder},upperdir={layers}/upper,workdir={layers}/work")

    def hardware_queues(self, gpu=None, pid=None):
        """Returns the queues that the fake hardware has mapped, on one KFD node or on all."""
        pattern = r"pid=(\d+) type=(\w+) ring=(\w+) done=(\d+) submitted=(\d+)"
        return [HardwareQueue(index, int(owner), kind, int(ring, 16), int(done), int(submitted))
                for index in (self.gpus if gpu is None else [gpu])
                for owner, kind, ring, done, submitted
                in re.findall(pattern, self.read(f"{HARDWARE}/gpu{index}/queues"))
                if pid in (None, int(owner))]

    def cycles(self, gpu=0):
        """Returns the counts since boot. Subtract two results to get a difference."""
        return Cycles(*(int(self.read(f"{HARDWARE}/gpu{gpu}/{name}")) for name in Cycles._fields))

    def knob(self, name):
        return self.read(f"{KNOBS}/{name}").strip()

    def set_knob(self, name, value):
        self.write(f"{KNOBS}/{name}", value)

    def kernel_log(self):
        return self._busybox("dmesg").stdout

    def discard(self):
        """Gives the next test a fresh boot. Call it after a change that reset() does not undo."""
        self.reusable = False

    @contextlib.contextmanager
    def expect_crash(self, pattern):
        """Fails unless the block crashes the kernel with a report that matches the pattern."""
        self.discard()
        try:
            yield
            self.agent.check_console()
        except GuestCrashed as crash:
            if not re.search(pattern, str(crash)):
                raise
            self.crash_expected = True
        else:
            raise AssertionError("the guest's kernel did not crash")

    def reset(self):
        """Undoes what a test did. Raises GuestCrashed if the kernel complained meanwhile."""
        reusable, self.reusable = self.reusable, False
        hung = self.knob("rig_hung_gpus") != "0"
        for name, value in self._settings.items():
            self.set_knob(name, value)
        self._end_processes()
        self._remove_files()
        self.agent.check_console()
        if reusable and not hung and not any(self.cycles(gpu).resets for gpu in self.gpus):
            self.reusable = True

    def close(self):
        self.agent.close()

    def _busybox(self, *argv, **options):
        return self.run("/run/rig/busybox", *argv, **options)

    def _descendants(self, parent=1):
        children = []
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            for thread in self.listdir(f"/proc/{parent}/task"):
                children += map(int, self.read(f"/proc/{parent}/task/{thread}/children").split())
        return [pid for child in children for pid in (child, *self._descendants(child))
                if pid != self._agent_pid]

    def _end_processes(self):
        def none_left():
            pids = self._descendants()
            for pid in pids:
                with contextlib.suppress(ProcessLookupError):
                    self.kill(pid)
            return not pids

        for process in self._processes:
            process.close_stdin()
        self._processes.clear()
        wait_until(none_left, lambda: f"SIGKILL to end {self._descendants()}")
        # The driver tears down later, and a crash there belongs to this test.
        wait_until(lambda: not self.exists(KFD_PROCESSES) or not self.listdir(KFD_PROCESSES),
                   "amdkfd to release its processes")

    def _scratch_files(self):
        return {f"{folder}/{name}" for folder in SCRATCH_FOLDERS for name in self.listdir(folder)}

    def _mount_points(self):
        return [line.split()[1] for line in self.read("/proc/mounts").splitlines()]

    def _remove_files(self):
        for folder in reversed(self._mount_points()[len(self._mounts):]):
            self._busybox("umount", "-l", folder)
        if not self.read(f"{CGROUPS}/cgroup.stat").startswith("nr_descendants 1\n"):
            self._busybox("find", CGROUPS, "-mindepth", 1, "-depth", "-type", "d",
                          "!", "-path", f"{CGROUPS}/job", "-exec", "rmdir", "{}", "+")
        leftovers = [f"{OUTPUT}/{name}" for name in self.listdir(OUTPUT)]
        self._busybox("xargs", "-0", "/run/rig/busybox", "rm", "-rf",
                      input="\0".join([*leftovers, *(self._scratch_files() - self._files)]))
