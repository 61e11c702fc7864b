"""The base classes that give the host and the guest the same calls for commands and files."""
import contextlib
import json
import shlex
from dataclasses import dataclass
from signal import SIGTERM

from .waiting import DEADLINE, wait_until


@dataclass(repr=False)
class Result:
    """A finished command. A negative status is the signal that ended it."""

    argv: list
    status: int
    stdout: str
    stderr: str

    def __repr__(self):
        return (f"`{shlex.join(self.argv)}` ended with status {self.status}\n"
                f"--- stdout\n{self.stdout[-4000:]}\n--- stderr\n{self.stderr[-4000:]}")

    def expect(self, status):
        """Fails unless that is the status; None accepts any."""
        __tracebackhide__ = True
        if status is not None and self.status != status:
            raise AssertionError(f"expected status {status}, but {self}")
        return self

    def json(self):
        return json.loads(self.stdout)


def decode(data):
    return data.decode(errors="replace")


def encode(data):
    return data if isinstance(data, bytes) else str(data).encode(errors="surrogateescape")


class Process:
    """A running command. Subclasses add poll(), send() and close_stdin()."""

    def __init__(self, machine, argv, pid, stdout_path, stderr_path):
        self.machine, self.argv, self.pid = machine, argv, pid
        self.stdout_path, self.stderr_path = stdout_path, stderr_path

    def __repr__(self):
        return f"`{shlex.join(self.argv)}` (pid {self.pid})"

    @property
    def stdout(self):
        return self.machine.read(self.stdout_path)

    @property
    def stderr(self):
        return self.machine.read(self.stderr_path)

    @property
    def output(self):
        return self.stdout + self.stderr

    def alive(self):
        return self.poll() is None

    def signal(self, number):
        if not self.alive():
            raise AssertionError(f"cannot signal: {self.result()}")
        self.machine.kill(self.pid, number)

    def wait(self, timeout=DEADLINE):
        """Returns the exit status, or minus the signal."""
        __tracebackhide__ = True
        wait_until(lambda: self.poll(timeout=0.2) is not None,
                   lambda: f"{self} to end; its output:\n{self.output[-4000:]}", timeout)
        return self.poll()

    def result(self, timeout=DEADLINE):
        __tracebackhide__ = True
        return Result(self.argv, self.wait(timeout), self.stdout, self.stderr)

    def stop(self, number=SIGTERM):
        """Signals it if it still runs, and returns its status."""
        if self.alive():
            with contextlib.suppress(ProcessLookupError):
                self.machine.kill(self.pid, number)
        return self.wait()

    def wait_until(self, condition, what, timeout=DEADLINE):
        """Calls waiting.wait_until(), but fails at once if the process ends first."""
        __tracebackhide__ = True

        def met():
            alive, value = self.alive(), condition()
            if not value and not alive:
                raise AssertionError(f"while waiting for {what}, {self.result()}")
            return value

        return wait_until(met, lambda: f"{what} from {self}:\n{self.output[-4000:]}", timeout)

    def wait_for(self, wanted, timeout=DEADLINE):
        """Waits for text or a compiled pattern on stdout or stderr. Returns find()'s value."""
        __tracebackhide__ = True
        return self.wait_until(lambda: find(wanted, self.output), repr(wanted), timeout)


def find(wanted, text):
    """Returns the match of a compiled pattern, or the first line that has a string, or None."""
    if not isinstance(wanted, str):
        return wanted.search(text)
    start = text.find(wanted)
    if start < 0:
        return None
    end = text.find("\n", start + len(wanted))
    return text[text.rfind("\n", 0, start) + 1:end if end >= 0 else None]


class Machine:
    """Subclasses add start(), kill(), read_bytes(), write(), exists() and new_folder()."""

    def run(self, *argv, status=0, timeout=DEADLINE, **options):
        """Runs a command to its end, and fails unless it has that status (None: any)."""
        __tracebackhide__ = True
        return self.start(*argv, **options).result(timeout).expect(status)

    def sh(self, script, **options):
        __tracebackhide__ = True
        return self.run("sh", "-ec", script, **options)

    def read(self, path):
        return decode(self.read_bytes(path))

    def process_status(self, pid):
        """Returns the fields of /proc/PID/status, or {} if there is no such process."""
        try:
            lines = self.read(f"/proc/{pid}/status").splitlines()
        except (FileNotFoundError, ProcessLookupError):
            return {}
        return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}

    def is_alive(self, pid):
        status = self.process_status(pid)
        return bool(status) and (status["State"][0] not in "ZX" or status["Threads"] != "1")

    def wait_gone(self, pid, timeout=DEADLINE):
        __tracebackhide__ = True
        wait_until(lambda: not self.is_alive(pid), f"process {pid} to end", timeout)
