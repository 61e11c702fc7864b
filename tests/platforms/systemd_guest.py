"""A guest with systemd as pid 1. The tests share it, so each stops the services that it starts."""
import contextlib
from pathlib import Path

from support import DEADLINE, TOP, Guest, wait_until
from support.guest import BINARIES, KFD_PROCESSES, Boot
from support.machine import find

from .programs import debian_tree

UNIT = "gputop-qos"
CONFIG = "/etc/gputop-qos.conf"
GATE = "/run/gputop-qos/gate.sock"
USER, USER_ID = "alice", 2001
# Schedulers, package managers and container runtimes start many programs, each slow to emulate.
PATIENCE = 4 * DEADLINE
PACKAGES = ("dbus", "slurmd", "slurmctld", "slurm-client", "munge", "podman", "crun", "openmpi-bin",
            "mpich")


class SystemdBoot(Boot):
    """Has start-systemd as pid 1."""

    def run_options(self):
        return [*super().run_options(), "--init", Path(__file__).with_name("start-systemd"),
                "--env", f"PACKAGE_TREE={debian_tree(*PACKAGES)}"]


# The coarser tick leaves more of the emulator's time to the real programs.
BOOT = SystemdBoot(memory=2048, params=("rig_tick_us=10000",))


class SystemdGuest(Guest):
    """/usr, /etc and /var are writable, and have the files of PACKAGES.

    The packages' maintainer scripts have not run, so a test makes any users and alternatives.
    """

    def _prepare(self):
        super()._prepare()
        self.append("/etc/passwd", f"{USER}:x:{USER_ID}:{USER_ID}::/tmp:/bin/sh\n")
        self.append("/etc/group", f"{USER}:x:{USER_ID}:\n")
        self._follower = self.start("journalctl", "--follow", "--lines=all", "--output=cat",
                                    "_TRANSPORT=stdout", "_TRANSPORT=syslog", "_TRANSPORT=journal")
        self._journal_start = 0

    def run(self, *argv, timeout=PATIENCE, **options):
        __tracebackhide__ = True
        return super().run(*argv, timeout=timeout, **options)

    @contextlib.contextmanager
    def one_test(self):
        """Ends the test's commands and GPU processes, and fails if the kernel has complained."""
        earlier = len(self._processes)
        self._journal_start = len(self._follower.stdout)
        yield self
        print(f"--- the journal\n{self.journal()}")
        for process in self._processes[earlier:]:
            process.stop(9)
        del self._processes[earlier:]
        wait_until(self._kill_gpu_processes, "amdkfd to release its processes", PATIENCE)
        self.agent.check_console()

    def _kill_gpu_processes(self):
        """Returns whether none was left."""
        pids = self.listdir(KFD_PROCESSES)
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                self.kill(int(pid))
        return not pids

    def journal(self):
        """Returns the messages since the test began."""
        return self._follower.stdout[self._journal_start:]

    def wait_for_journal(self, wanted):
        __tracebackhide__ = True
        return wait_until(lambda: find(wanted, self.journal()), f"{wanted!r} in the journal",
                          PATIENCE)

    def systemctl(self, *arguments, **options):
        __tracebackhide__ = True
        return self.run("systemctl", *arguments, **options)

    def unit_state(self, unit=UNIT):
        """Returns some of the properties that `systemctl show` has, as a dict."""
        shown = self.systemctl("show", unit, "--property",
                               "ActiveState,Result,MainPID,NRestarts,LoadState").stdout
        return dict(line.split("=", 1) for line in shown.splitlines())

    @contextlib.contextmanager
    def shipped_unit(self):
        """Installs the shipped unit, with the programs of this build in place of a package's."""
        path = f"/etc/systemd/system/{UNIT}.service"
        unit = (TOP / f"contrib/systemd/{UNIT}.service").read_text()
        self.write(path, unit.replace("/usr/bin/gputop-qos", f"{BINARIES}/gputop-qos"))
        self.systemctl("daemon-reload")
        try:
            yield
        finally:
            self.sh(f"systemctl stop {UNIT}; rm {path}; systemctl daemon-reload")

    def keep_service_busy(self):
        """Starts an online job that always has a request in flight, so the governor holds."""
        return self.job("--name", "chat", "--gpus", 0, "--online", "--packet-ms", 3000,
                        "--think-ms", 0, "--gate", GATE, user=USER_ID)

    def snapshot_processes(self, *options):
        """Returns the processes of one snapshot, by pid."""
        snapshot = self.gputop("snapshot", "--json", "-d", 0.2, *options).json()
        return {process["pid"]: process for process in snapshot["processes"]}


def wait_held_by_governor(job):
    """Waits until the job is seen to stand still. A minimum run can interrupt any one check."""
    __tracebackhide__ = True

    def stands_still():
        with contextlib.suppress(AssertionError):
            job.assert_still()
            return True
        return False

    job.wait_until(stands_still, "the governor's hold", PATIENCE)
