"""A one-node Slurm cluster in a SystemdGuest, and the batch jobs that the tests submit to it."""
import contextlib
import re

from support import wait_until
from support.guest import BINARIES, CGROUPS

from .systemd_guest import BOOT, PATIENCE, USER_ID

NODE = "kfd-rig"
SETTINGS = f"""
ClusterName=rig
SlurmctldHost={NODE}(127.0.0.1)
SlurmUser=root
StateSaveLocation=/var/spool/slurmctld
SlurmdSpoolDir=/var/spool/slurmd
SlurmctldLogFile=/var/log/slurmctld.log
SlurmdLogFile=/var/log/slurmd.log
SlurmctldPidFile=/run/slurmctld.pid
ProctrackType=proctrack/cgroup
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
MailProg=/bin/true
MpiDefault=none
KillWait=120
MessageTimeout=60
RequeueExit=75
NodeName={NODE} NodeAddr=127.0.0.1 CPUs=32 RealMemory=1500
PartitionName=all Nodes=ALL Default=YES State=UP
"""
# Each rank has files of its own, because srun is gone before a cancelled rank's last words.
RANK = f"""#!/run/rig/busybox sh
files=$1/$SLURM_PROCID
echo $$ >$files.pid
exec {BINARIES}/python-job --checkpoint --progress $files.progress >$files.out 2>$files.err
"""


class Slurm:
    """Starts the daemons. `settings` are further lines for slurm.conf."""

    def __init__(self, guest, cgroup_version=2, settings=""):
        self.guest = guest
        for folder in ("/etc/slurm", "/etc/munge", "/run/munge", "/var/lib/munge", "/var/log/munge",
                       "/var/spool/slurmd", "/var/spool/slurmctld"):
            guest.mkdir(folder)
        # The guest's kernel has neither cpuset nor memory under cgroup v1, which task/cgroup needs.
        tasks = "task/cgroup" if cgroup_version == 2 else "task/none"
        guest.write("/etc/slurm/slurm.conf", f"{SETTINGS}TaskPlugin={tasks}\n{settings}")
        guest.write("/etc/slurm/cgroup.conf", f"CgroupPlugin=cgroup/v{cgroup_version}\n")
        guest.write("/etc/munge/munge.key", "a key for this guest alone " * 4, mode=0o400)
        guest.write("/run/slurm-rank", RANK, mode=0o755)
        guest.sh("for name in slurmd slurmstepd slurmctld; do ln -sf $name-wlm /usr/sbin/$name;"
                 "done; munged --force; slurmctld -i")
        if cgroup_version == 2:
            guest.systemctl("start", "dbus", "slurmd")
        else:
            guest.sh("mount -t tmpfs tmpfs /sys/fs/cgroup; cd /sys/fs/cgroup;"
                     "for name in freezer devices cpuacct; do"
                     "  mkdir $name; mount -t cgroup -o $name cgroup $name; done; slurmd")
        self.wait_idle()

    def logs(self):
        return "".join(self.guest.read(f"/var/log/{name}.log")[-3000:]
                       for name in ("slurmctld", "slurmd"))

    def wait_idle(self):
        """Waits until no job is left. A node that Slurm has drained never becomes idle."""
        __tracebackhide__ = True
        wait_until(lambda: self.guest.run("sinfo", "-h", "-o", "%t").stdout.split() == ["idle"],
                   lambda: f"the node to be idle:\n{self.logs()}", PATIENCE)

    def submit(self, *options, ranks=1):
        """Submits `srun python-job` as an ordinary user, and returns without waiting for it."""
        folder = self.guest.new_folder()
        number = self.guest.run(
            "sbatch", "--parsable", "--ntasks", ranks, "--output", f"{folder}/batch.out", *options,
            input=f"#!/bin/sh\nsrun /run/slurm-rank {folder}\n", user=USER_ID).stdout.strip()
        return BatchJob(self, number, folder, ranks)


class BatchJob:
    """A submitted job. `pids` are its ranks, once wait_started() has returned."""

    def __init__(self, slurm, number, folder, ranks):
        self.slurm, self.guest, self.number = slurm, slurm.guest, number
        self._folder, self._ranks = folder, range(ranks)
        self.pids = []

    def _read(self, suffix):
        def read(rank):
            with contextlib.suppress(FileNotFoundError):
                return self.guest.read(f"{self._folder}/{rank}.{suffix}")
            return ""
        return [read(rank) for rank in self._ranks]

    def outputs(self):
        """Returns what each rank printed: "r" once it runs, and "c" for each checkpoint."""
        return self._read("out")

    def wait_until(self, condition, what):
        __tracebackhide__ = True
        return wait_until(condition, lambda: f"{what} in job {self.number}: {self.outputs()} "
                          f"{self._read('err')}\n{self.slurm.logs()}", PATIENCE)

    def wait_started(self):
        self.wait_until(lambda: set(self.outputs()) == {"r"}, "every rank to have queues")
        self.pids = [int(pid) for pid in self._read("pid")]
        return self

    def ranks_on_gpu(self):
        return len({queue.pid for queue in self.guest.hardware_queues()} & set(self.pids))

    def frozen_ranks(self):
        def is_frozen(pid):
            cgroups = dict(line.split(":", 2)[1:]
                           for line in self.guest.read(f"/proc/{pid}/cgroup").splitlines())
            if "freezer" in cgroups:
                return "FROZEN" in self.guest.read(
                    f"{CGROUPS}/freezer{cgroups['freezer']}/freezer.state")
            return "frozen 1" in self.guest.read(f"{CGROUPS}{cgroups['']}/cgroup.events")
        return sum(map(is_frozen, self.pids))

    def wait_gone(self):
        __tracebackhide__ = True
        self.wait_until(lambda: not any(map(self.guest.is_alive, self.pids)), "the ranks to exit")

    def field(self, name):
        """Returns a field of `scontrol show job`."""
        shown = self.guest.run("scontrol", "show", "job", self.number).stdout
        return re.search(rf"\b{name}=(\S+)", shown)[1]


@contextlib.contextmanager
def slurm_cluster(guests, kind=Slurm, **options):
    """Gives a running Slurm. Any options change the guest for good, so that gets its own boot."""
    if options:
        guests.close()
    guest = guests.get(BOOT)
    try:
        yield kind(guest, **options)
    finally:
        if options:
            guests.close()
        else:
            guest.sh("systemctl stop slurmd; kill $(cat /run/slurmctld.pid /run/munge/munged.pid)")
