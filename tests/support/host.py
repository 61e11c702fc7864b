"""The `host` fixture's class: runs commands on the machine that runs the tests."""
import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from .machine import Machine, Process, encode

SANITIZER_STATUS = 86
# The tester's own settings must not change what a test sees.
UNWANTED_VARIABLES = ("NO_COLOR", "TMUX", "TMUX_PANE", "COLUMNS", "LINES", "LC_ALL", "LC_CTYPE")


class HostProcess(Process):
    """A process on the host, started through subprocess."""

    def __init__(self, host, popen, stdout_path, stderr_path):
        super().__init__(host, popen.args, popen.pid, stdout_path, stderr_path)
        self._popen = popen

    def poll(self, timeout=0):
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._popen.wait(timeout)
        return None

    def send(self, data):
        self._popen.stdin.write(encode(data))
        self._popen.stdin.flush()

    def close_stdin(self):
        if self._popen.stdin:
            with contextlib.suppress(BrokenPipeError):
                self._popen.stdin.close()


class Host(Machine):
    """Starts commands for one test. close() ends them, and fails on a sanitizer's report."""

    def __init__(self):
        # Not pytest's tmp_path, which can be too long for a socket.
        self._folder = Path(tempfile.mkdtemp(prefix="gputop-test."))
        self._processes = []
        sanitizer = f"exitcode={SANITIZER_STATUS}:log_path={self._folder}/sanitizer"
        self.env = {name: value for name, value in os.environ.items()
                    if name not in UNWANTED_VARIABLES}
        self.env.update(LANG="C.UTF-8", ASAN_OPTIONS=sanitizer, TSAN_OPTIONS=sanitizer,
                        UBSAN_OPTIONS=f"{sanitizer}:halt_on_error=1:print_stacktrace=1")

    def start(self, *argv, env=None, cwd=None, input=None, stdin=None, stdout=None):
        """Starts a command. Guest.start() describes the options."""
        folder = Path(self.new_folder())
        stdout_path, stderr_path = stdout or folder / "stdout", folder / "stderr"
        if input is not None:
            stdin = folder / "stdin"
            self.write(stdin, input)
        with contextlib.ExitStack() as files:
            def open_file(path, flags):
                descriptor = os.open(path, flags, 0o644)
                files.callback(os.close, descriptor)
                return descriptor

            stdin = stdin or os.devnull
            # Opening one end of a FIFO would wait for the other.
            input_flags = os.O_RDWR if Path(stdin).is_fifo() else os.O_RDONLY
            output_flags = os.O_RDWR | os.O_CREAT | os.O_APPEND
            popen = subprocess.Popen(
                [str(word) for word in argv], env={**self.env, **(env or {})}, cwd=cwd,
                stdin=subprocess.PIPE if stdin == "pipe" else open_file(stdin, input_flags),
                stdout=open_file(stdout_path, output_flags),
                stderr=open_file(stderr_path, output_flags), start_new_session=True)
        self._processes.append(HostProcess(self, popen, stdout_path, stderr_path))
        return self._processes[-1]

    def kill(self, pid, number=signal.SIGKILL):
        os.kill(pid, number)

    def read_bytes(self, path, offset=0, size=-1):
        with open(path, "rb") as file:
            if offset:
                file.seek(offset)
            return file.read(size)

    def write(self, path, data):
        Path(path).write_bytes(encode(data))

    def exists(self, path):
        return os.path.exists(path)

    def new_folder(self):
        return tempfile.mkdtemp(dir=self._folder)

    def close(self):
        reports = []
        for process in self._processes:
            process.close_stdin()
            if process.alive():
                os.killpg(process.pid, signal.SIGKILL)
            if process.wait() == SANITIZER_STATUS:
                reports.append(repr(process.result()))
        reports += [self.read(path) for path in self._folder.glob("sanitizer.*")]
        shutil.rmtree(self._folder)
        if reports:
            raise AssertionError("a sanitizer reported:\n" + "\n".join(reports))
