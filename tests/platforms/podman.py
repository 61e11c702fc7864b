"""Runs containers with real Podman in a SystemdGuest, from a folder in place of an image."""
import contextlib

from support.guest import BINARIES
from support.job import Job
from support.machine import Process

GPUS = ("--device", "/dev/kfd", "--device", "/dev/dri")
# The guest's memory holds the programs, since Podman is large and is run often.
MAKE_IMAGE = f"""
cp /usr/bin/podman /run/rig/bin
mkdir -p /run/rig/image && cd /run/rig/image
mkdir -p usr opt/bin etc tmp
ln -sfn usr/bin usr/lib usr/lib64 .
cp /run/rig/bin/gpu-job /run/rig/busybox {BINARIES}/gputop-qos* opt/bin
grep -e ^root: -e ^nobody: /etc/passwd >etc/passwd
ln -sf gputop-qos/gputop-qos.conf etc/gputop-qos.conf
"""
# The host's /usr stands in for the libraries of an image.
IMAGE = ("--volume", "/usr:/usr:ro", "--env", "PATH=/opt/bin:/usr/bin",
         "--rootfs", "/run/rig/image")


class Container(Process):
    """The main process of a container, as the host sees it."""

    def __init__(self, guest, argv, folder):
        self.id, pid = (guest.read(f"{folder}/{name}").strip() for name in ("id", "pid"))
        super().__init__(guest, argv, int(pid), f"{folder}/log", "/dev/null")

    def poll(self, timeout=0):
        return None if self.machine.is_alive(self.pid) else self.exit_status()

    def exit_status(self):
        return int(self.machine.run("podman", "wait", self.id).stdout)


class Podman:
    """Sets Podman up with the storage and network drivers that work on the guest's file systems."""

    def __init__(self, guest):
        self.guest, self._containers = guest, []
        if guest.exists(IMAGE[-1]):
            return
        guest.write("/etc/containers/storage.conf", '[storage]\ndriver = "vfs"\n'
                    'runroot = "/run/containers/run"\ngraphroot = "/run/containers/graph"\n')
        guest.write("/etc/containers/containers.conf", '[engine]\nruntime = "crun"\n'
                    'events_logger = "none"\n[network]\nnetwork_backend = "cni"\n')
        guest.sh(MAKE_IMAGE)
        guest.systemctl("start", "dbus")

    def __call__(self, *arguments, **options):
        __tracebackhide__ = True
        return self.guest.run("podman", *arguments, **options)

    def run(self, options, *command, **run_options):
        """Runs a container to its end."""
        __tracebackhide__ = True
        return self("run", "--rm", *options, *IMAGE, *command, **run_options)

    def start(self, options, *command):
        folder = self.guest.new_folder()
        self("run", "--detach", "--cidfile", f"{folder}/id", "--pidfile", f"{folder}/pid",
             "--log-driver", "k8s-file", "--log-opt", f"path={folder}/log", *options, *IMAGE,
             *command)
        self._containers.append(Container(self.guest, [str(word) for word in command], folder))
        return self._containers[-1]

    def kill_containers(self):
        """Kills their main processes, which is much faster here than `podman rm`."""
        for container in self._containers:
            with contextlib.suppress(ProcessLookupError):
                self.guest.kill(container.pid)
            self.guest.wait_gone(container.pid)

    def job(self, options, *arguments):
        """Starts gpu-job as a container's pid 1, and returns once its queues exist."""
        folder = self.guest.new_folder()
        container = self.start(
            ["--network", "none", *GPUS, "--volume", f"{folder}:/tmp", *options],
            "gpu-job", "--depth", 4, "--packet-ms", 20, *arguments, "--progress", "/tmp/progress")
        return Job(container, f"{folder}/progress").wait_ready()
