"""Checks that `capture` saves what the live node shows, and where it refuses to write."""
import json

import pytest

from support import wait_until

SUDO = {"SUDO_USER": "nobody", "SUDO_UID": "65534", "SUDO_GID": "65534"}
# A capture lacks these keys: they need two readings, the process's memory or the verbs library.
LIVE_ONLY = {"state", "state_ms", "packets_per_s", "backlog_packets", "read_index", "write_index",
             "age_ms", "per_s", "tx_bytes_per_s", "rx_bytes_per_s", "tx_packets_per_s",
             "rx_packets_per_s", "mtu_bytes", "moved", "fill_percent", "changed_ms",
             "demand_percent", "share_percent", "loads"}
# A live node gives these only while they are on screen.
NOT_COMPARED = LIVE_ONLY | {"slots", "runlist", "dumps"}


def comparable(value):
    if isinstance(value, list):
        return [comparable(item) for item in value]
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items() if key not in NOT_COMPARED}
    return value


def snapshot(guest, *options):
    return guest.gputop("snapshot", "--json", *options).json()


def debugfs_files(guest, capture):
    """Returns the dumps in a capture. Linux 7 also has a folder with each process's PASIDs."""
    names = guest.listdir(f"{capture}/sys/kernel/debug/kfd")
    assert ("proc" in names) == (guest.boot.kernel == 7)
    return [name for name in names if name != "proc"]


def launch_rank(guest):
    """Starts an idle rank under a launcher that can be recognised only by its command line."""
    folder, cgroup = guest.new_folder(), "/sys/fs/cgroup/train.service"
    guest.mkdir(cgroup)
    guest.run("cp", "/bin/sh", f"{folder}/python3")
    guest.write(f"{folder}/torchrun", f"echo $$ >{cgroup}/cgroup.procs\n"
                f"gpu-job --depth 0 --gpus 1 --vram 64 --progress {folder}/ready &\nwait\n")
    launcher = guest.start(f"{folder}/python3", f"{folder}/torchrun", "--token=hunter2")
    wait_until(lambda: guest.exists(f"{folder}/ready"), "the rank's queues")
    return launcher


def test_a_capture_shows_what_the_node_showed(guest):
    launcher = launch_rank(guest)
    guest.job("--depth", 0, "--gpus", "0,1", "--queues", 2, "--sdma", 1, "--xgmi", 1)
    live = snapshot(guest)
    result = guest.gputop("capture", "/tmp/saved")
    assert result.stderr == "" and "2 GPUs and 2 processes" in result.stdout
    saved = snapshot(guest, "--root", "/tmp/saved")

    for key in "host", "gpus", "processes", "rdma":
        assert comparable(saved[key]) == comparable(live[key]), key
    assert saved["rdma"]["ports"][0]["state"] == "ACTIVE"
    port, = json.loads(guest.read("/tmp/saved/snapshot.json"))["rdma"]["ports"]
    assert (port["gid"], port["mtu_bytes"]) == ("::ffff:192.0.2.1", 1024)
    assert [qp["state"] for qp in saved["rdma"]["qps"]] == [
        qp["state"] for qp in live["rdma"]["qps"]] != []
    rank = saved["processes"][0]
    assert rank["launcher_pid"] == launcher.pid and "train" in rank["job"]
    assert all(queue["mqd"] for process in saved["processes"] for queue in process["queues"])
    owners = {slot["pid"] for gpu in saved["gpus"] for slot in gpu["slots"] if slot["active"]}
    assert owners == {entry["pid"] for gpu in saved["gpus"] for entry in gpu["runlist"]}
    assert owners == {process["pid"] for process in live["processes"]}
    assert debugfs_files(guest, "/tmp/saved") == ["hqds", "mqds", "rls"]
    guest.run("grep", "-r", "hunter2", "/tmp/saved", status=1)

    guest.gputop("capture", "--command-lines", "/tmp/with")
    command = snapshot(guest, "--root", "/tmp/with", "--command-lines")["processes"][0]["command"]
    assert command.startswith("gpu-job --depth 0 --gpus 1")
    guest.run("grep", "-r", "hunter2", "/tmp/with/proc")


def test_the_guard_leaves_mqds_out_and_the_rest_is_saved(guest):
    job = guest.job("--depth", 0, "--sdma-first", "--xgmi", 36)
    assert "could crash the kernel" in guest.gputop("capture", "/tmp/saved").stderr
    assert debugfs_files(guest, "/tmp/saved") == ["hqds", "rls"]
    assert guest.read("/tmp/saved/missing.txt").startswith("mqds: skipped")
    process, = snapshot(guest, "--root", "/tmp/saved")["processes"]
    assert (process["pid"], len(process["queues"])) == (job.pid, 37)
    job.stop()
    assert "--mqds never" in guest.gputop("capture", "--mqds", "never", "/tmp/never").stderr


def test_without_root_the_readable_files_are_saved(guest):
    folder = f"{guest.new_folder()}/saved"
    assert "sudo" in guest.gputop("capture", folder, user="nobody").stderr
    assert len(snapshot(guest, "--root", folder)["gpus"]) == 2


def test_a_capture_belongs_to_the_user_who_ran_sudo(guest):
    folder = f"{guest.new_folder()}/saved"
    guest.gputop("capture", folder, env=SUDO)
    owners = guest.run("find", folder, "-printf", r"%U:%G %y %m\n").stdout.splitlines()
    assert set(owners) == {"65534:65534 d 700", "65534:65534 f 600", "65534:65534 l 777"}

    guest.sh("mkdir -p -m 755 /tmp/roots/empty")
    for path, mode in ("/tmp/roots/new", 700), ("/tmp/roots/empty", 755):
        assert "belongs to root" in guest.gputop("capture", path, env=SUDO).stdout
        assert guest.run("stat", "-c", "%u %a", path).stdout == f"0 {mode}\n"
        assert not guest.run("find", path, "-mindepth", 1, "!", "-type", "l", "-perm", "/77").stdout


@pytest.mark.parametrize("name, message", [
    ("link", "symbolic link"), ("link/", "symbolic link"), ("dangling", "symbolic link"),
    ("full", "not empty"), ("full/file", "a file"), ("theirs", "another user"),
    ("like-dev-shm", "anyone may write"), ("no/such", "No such file")])
def test_an_unsafe_folder_is_refused_and_left_unchanged(guest, name, message):
    top = guest.new_folder()
    guest.sh(f"cd {top} && mkdir empty full theirs && touch full/file && chown 7 theirs && "
             "ln -s empty link && ln -s nowhere dangling && mkdir -m 1777 like-dev-shm")
    before = guest.run("find", top, "-ls").stdout
    assert message in guest.gputop("capture", f"{top}/{name}", status=3).stderr
    assert guest.run("find", top, "-ls").stdout == before


def test_a_full_disk_is_a_failure(guest):
    folder = guest.new_folder()
    guest.run("mount", "-t", "tmpfs", "-o", "size=64k", "none", folder)
    assert "No space left" in guest.gputop("capture", f"{folder}/saved", status=1).stderr
