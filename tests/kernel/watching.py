"""Helpers for the tests and benchmarks of demand, share and kernels."""
import json

from support import wait_until

# The percentage of its time that hip-job spends in each kernel.
MIX = {"gemm": 60, "softmax": 30, "layer_norm": 10}


class Watcher:
    """Runs `snapshot --json` without end, and gives what it last said of each job."""

    def __init__(self, guest, *options):
        self.guest = guest
        self.path = guest.new_folder() + "/snapshots"
        self.process = guest.start("gputop-qos", "snapshot", "--json", "-n", 100000, *options,
                                   stdout=self.path)

    def snapshots(self):
        """Leaves out the last line, which may be half written."""
        text = self.guest.read(self.path) if self.guest.exists(self.path) else ""
        return [json.loads(line) for line in text.split("\n")[:-1]]

    def wait(self, job, condition, what):
        """Returns the job's entry in the newest snapshot, once that meets the condition."""
        def newest_entry():
            entries = [entry_of(snapshot, job) for snapshot in self.snapshots()[-1:]]
            return any(entry and condition(entry) for entry in entries) and entries[0]
        return wait_until(newest_entry, what)


def entry_of(snapshot, job):
    return next((each for each in snapshot["processes"] if each["pid"] == job.pid), None)


def mix_error(entry):
    """Returns by how many points the worst of hip-job's three kernels is off."""
    return max(abs(wanted - sum(each["percent"] for each in entry["kernels"]
                                if name in each["name"]))
               for name, wanted in MIX.items())


class PtraceCalls:
    """Counts the ptrace calls of every program in the guest, through the kernel's tracepoint."""

    def __init__(self, guest):
        self.guest = guest
        self.tracefs = guest.new_folder()
        self.folder = f"{self.tracefs}/instances/ptrace-calls"

    def __enter__(self):
        self.guest.sh(f"mount -t tracefs none {self.tracefs} && mkdir {self.folder} && "
                      f"echo 1 >{self.folder}/events/syscalls/sys_enter_ptrace/enable")
        return self

    def __exit__(self, *_):
        self.guest.run("rmdir", self.folder)

    def count(self):
        return self.guest.read(f"{self.folder}/trace").count("sys_ptrace(")
