"""Makes three nodes out of one guest, for the tests that run the commands of docs/fleet.md.

Each node is a namespace with its own host name, configuration and holders' folder. The driver is
shared, so a node's /proc hides the cgroups of the other nodes' ranks: a job: match then fits only
its own.
"""
import re

from support import TOP, wait_until

NAMES = ["n1", "n2", "n3"]
CONFIG = "/etc/gputop-qos.conf"


def documented_script(comment):
    """Returns the only shell script in docs/fleet.md that starts with that comment."""
    scripts = re.findall(r"^```sh\n(.*?)^```", (TOP / "docs/fleet.md").read_text(), re.M | re.S)
    script, = [script for script in scripts if script.startswith(f"# {comment}")]
    return script


class Nodes:
    """Needs a writable /etc. `folder` has NAME.pid, a process in that node's namespace."""

    def __init__(self, guest):
        self.guest, self.folder = guest, guest.new_folder()
        guest.write(CONFIG, "")
        guest.sh("mkdir -p -m 700 /run/gputop-qos-control")

    def command(self, name, script):
        """Returns the command that makes the node, and then runs the script in it."""
        self.configure(name, "")
        self.guest.write(f"{self.folder}/{name}.sh", f"""
            echo {name} >/proc/sys/kernel/hostname
            busybox mount -t tmpfs -o mode=700 none /run/gputop-qos-control
            busybox mount --bind {self.folder}/{name}.conf {CONFIG}
            echo $$ >{self.folder}/{name}.pid
            {script}""")
        return ["unshare", "--mount", "--uts", "sh", "-e", f"{self.folder}/{name}.sh"]

    def pid(self, name):
        path = f"{self.folder}/{name}.pid"
        return int(wait_until(lambda: self.guest.exists(path) and self.guest.read(path), name))

    def configure(self, name, text):
        self.guest.write(f"{self.folder}/{name}.conf", text)

    def assign(self, pids):
        """Takes the pid of each node's rank, by the node's name."""
        for name in pids:
            self.guest.run("nsenter", "--mount", "--target", self.pid(name), "sh", "-ec", "\n".join(
                f"busybox mount --bind /proc/1/cgroup /proc/{pid}/cgroup"
                for other, pid in pids.items() if other != name))
