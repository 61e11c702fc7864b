"""A GPU job in the guest, with checks that prove whether it is running or suspended."""
import contextlib
import time

from .waiting import DEADLINE, stays_true, wait_until

STILL_SECONDS = 0.3
# The job records its progress each time it wakes, which can be seldom on a loaded host. The checks
# therefore count the job's wake-ups, and do not rely on time alone.
SETTLING_WAKEUPS, STILL_WAKEUPS = 4, 8


class Job:
    """Wraps a process, so it also has pid, signal(), wait(), stop(), stderr and the rest."""

    def __init__(self, process, progress_path):
        self._process, self._progress_path = process, progress_path

    def __getattr__(self, name):
        return getattr(self._process, name)

    def __repr__(self):
        return repr(self._process)

    def wait_ready(self):
        """Returns once all of its queues exist."""
        self.wait_until(lambda: self.machine.exists(self._progress_path), "its queues")
        return self

    def progress(self):
        """Returns the number of compute packets completed so far."""
        return int(self.machine.read(self._progress_path))

    def hardware_queues(self, gpu=None):
        return self.machine.hardware_queues(gpu, pid=self.pid)

    def latencies(self):
        """Returns the latencies that an --online job has printed so far, in ms."""
        return [float(line) for line in self.stdout.split("\n")[:-1]]

    def next_latencies(self, count):
        """Waits for the next `count` requests that begin, and returns their latencies."""
        first = len(self.latencies()) + 1
        self.wait_until(lambda: len(self.latencies()) >= first + count, f"{count} requests")
        return self.latencies()[first:first + count]

    def wait_running(self, timeout=DEADLINE):
        """Returns once it has queues on the hardware and completes packets."""
        __tracebackhide__ = True
        self.wait_until(self.hardware_queues, "queues on the hardware", timeout)
        # The first increase may only be packets that completed before a suspension.
        for _ in range(2):
            before = self.progress()
            self.wait_until(lambda: self.progress() > before, "progress", timeout)
        return self

    def wait_still(self, timeout=DEADLINE):
        """Waits for its queues to leave the hardware, and then does assert_still()."""
        __tracebackhide__ = True
        self.wait_until(self._stays_off_hardware, "an empty runlist", timeout)
        self.assert_still()

    def assert_still(self, seconds=STILL_SECONDS):
        """Fails unless the job is alive, has no queue on the hardware, and completes nothing."""
        __tracebackhide__ = True
        queues = self.hardware_queues()
        if queues:
            raise AssertionError(f"{self} has queues on the hardware: {queues}")
        self._wait_for_wakeups(SETTLING_WAKEUPS)
        before = self.progress()
        self._wait_for_wakeups(STILL_WAKEUPS)
        stays_true(lambda: self.alive() and self.progress() == before
                   and not self.hardware_queues(), f"{self} lives and stands still", seconds)

    def _stays_off_hardware(self):
        """Checks several times, because each runlist cycle also unmaps queues for a moment."""
        for _ in range(SETTLING_WAKEUPS):
            if self.hardware_queues():
                return False
            self._wait_for_wakeups(1)
        return not self.hardware_queues()

    def _count_wakeups(self):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            return sum(int(self.machine.process_status(thread).get("voluntary_ctxt_switches", 0))
                       for thread in self.machine.listdir(f"/proc/{self.pid}/task"))
        raise AssertionError(f"it should stand still, but {self.result()}")

    def _wait_for_wakeups(self, count):
        """Waits for that many wake-ups, but gives up silently if none come, as in a stopped job."""
        goal, deadline = self._count_wakeups() + count, time.monotonic() + DEADLINE / 20
        wait_until(lambda: self._count_wakeups() >= goal or time.monotonic() > deadline)
