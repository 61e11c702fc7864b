"""Checks on the real driver that an online process is never held, and who counts as online."""
import signal

import pytest

from support import release, wait_until

from .holding import CONTROL_FOLDER, HOLDER, remove_control_folder
from .test_commands import processes, refused
from .test_doctor import expect, run_doctor

USER_UNITS = "/user.slice/user-1000.slice/user@1000.service/app.slice"
LOCK_EVERYTHING = """
import fcntl, signal
file = open("/proc/self/ns/pid")
fcntl.lockf(file, fcntl.LOCK_SH)
print("locked", flush=True)
signal.pause()
"""


def start_serve(guest, *options):
    guest.make_writable("/var/lib")
    serve = guest.start("gputop-qos", "serve", *options)
    serve.wait_for("ready:")
    return serve


def find_files(guest, suffix):
    names = guest.listdir(CONTROL_FOLDER) if guest.exists(CONTROL_FOLDER) else []
    return [f"{CONTROL_FOLDER}/{name}" for name in names if name.endswith(suffix)]


def stop(guest, process):
    """Stops every thread of the process, so that it repairs nothing."""
    process.signal(signal.SIGSTOP)
    wait_until(lambda: all(guest.process_status(thread)["State"].startswith("T")
                           for thread in guest.listdir(f"/proc/{process.pid}/task")), "the stop")


def fill_control_folder(guest):
    guest.sh(f"mkdir -p {CONTROL_FOLDER} && mount -t tmpfs -o size=64k,mode=700 small "
             f"{CONTROL_FOLDER} && ! cat /dev/zero >{CONTROL_FOLDER}/fill")


def start_in_cgroup(guest, cgroup, **options):
    job = guest.job(**options).wait_running()
    guest.run("mkdir", "-p", f"/sys/fs/cgroup{cgroup}")
    guest.write(f"/sys/fs/cgroup{cgroup}/cgroup.procs", job.pid)
    return job


def test_a_process_stays_online_without_its_launcher_and_without_serve(guest):
    path = f"{guest.new_folder()}/launch"
    guest.write(path, "#!/bin/sh\ngpu-job &\nwait\n", 0o755)
    options = ("--online", "name:launch", "--offline", "name:gpu-job")
    launcher = guest.start(path)
    pid = wait_until(lambda: guest.hardware_queues(0), "the job")[0].pid
    serve = start_serve(guest, *options)
    wait_until(lambda: find_files(guest, ".online"), "serve to see the job")
    guest.kill(launcher.pid, signal.SIGKILL)
    guest.wait_gone(launcher.pid)
    refused(guest, "suspend", pid, "--offline", f"pid:{pid}", message="it is online")

    remove_control_folder(guest)
    wait_until(lambda: find_files(guest, ".online"), "the repair")
    serve.signal(signal.SIGKILL)
    serve.wait()
    refused(guest, "suspend", pid, message="name:launch, which it matched earlier")
    start_serve(guest, *options)
    assert processes(guest)[pid]["role"] == "online"
    refused(guest, "suspend", pid, "--offline", f"pid:{pid}", message="it is online")

    guest.kill(pid, signal.SIGKILL)
    wait_until(lambda: not find_files(guest, ".online"), "the job to be forgotten")


def test_holds_are_refused_while_the_folder_is_full(guest):
    fill_control_folder(guest)
    online, other = guest.job("--name", "server").wait_running(), guest.job().wait_running()
    serve = start_serve(guest, "--online", "name:server")
    serve.wait_for("make room in /run")
    for job in (online, other):
        refused(guest, "suspend", job.pid, message=f"process {serve.pid} are missing")
    expect(run_doctor(guest, status=1), "roles", "failed", "are missing", "make room")
    guest.gputop("resume", "--all")

    guest.run("rm", f"{CONTROL_FOLDER}/fill")
    serve.wait_for("the roles are published again")
    refused(guest, "suspend", online.pid, message="it is online")
    guest.gputop("suspend", other.pid)
    other.assert_still()


@pytest.mark.parametrize("damage", ["rm -r {folder}", "rm {file}", "truncate -s 16 {file}"])
def test_holds_are_refused_until_serve_has_repaired_its_roles(guest, damage):
    # A lock of an ordinary user's must neither hide serve nor get holds refused.
    guest.start("/usr/bin/python3", "-c", LOCK_EVERYTHING, user=1000).wait_for("locked")
    other = guest.job().wait_running()
    serve = start_serve(guest, "--online", "name:server")
    guest.gputop("suspend", other.pid)
    stop(guest, serve)
    file, = find_files(guest, ".roles")
    guest.sh(damage.format(folder=CONTROL_FOLDER, file=file))
    guest.gputop("resume", other.pid)
    other.wait_running()
    online = guest.job("--name", "server").wait_running()
    said = guest.gputop("suspend", online.pid, status=3).stderr
    assert f"process {serve.pid} are missing" in said

    serve.signal(signal.SIGCONT)
    wait_until(lambda: guest.exists(file) and "name:server\n" in guest.read(file), "the repair")
    assert "it is online" in guest.gputop("suspend", online.pid, status=3).stderr


def test_the_governor_lets_go_while_a_consoles_roles_are_missing(guest):
    guest.job("--name", "server").wait_running()
    job = guest.job("--name", "train").wait_running()
    serve = start_serve(guest, "--online", "name:server", "--offline", "name:train")
    console = guest.terminal("gputop-qos", "--online", "user:1000")
    console.wait_for("train")

    def is_governed():
        return f"{job.pid} train: governed" in guest.gputop("governor", "status").stdout

    wait_until(is_governed, "the governor")
    stop(guest, console)
    guest.sh(f"rm {CONTROL_FOLDER}/{console.pid}-*.roles")
    serve.wait_for("another program's roles are unknown")
    wait_until(lambda: not is_governed(), "the governor to let go")
    console.signal(signal.SIGCONT)
    wait_until(is_governed, "the console's repair")


@pytest.mark.parametrize("commit", release.RELEASES)
def test_a_release_and_todays_program_read_each_others_roles(guest, commit):
    folder = guest.new_folder()
    built = release.build_release(commit, "build/gputop-qos", f"build/{HOLDER}")
    for name in ("gputop-qos", HOLDER):
        guest.write(f"{folder}/{name}", (built / name).read_bytes(), mode=0o755)
    first, second = (guest.job("--name", name).wait_running() for name in ("first", "second"))
    guest.terminal(f"{folder}/gputop-qos", "--online", "name:first").wait_for(str(first.pid))
    refused(guest, "suspend", first.pid, message="name:first, set by gputop-qos")
    start_serve(guest, "--online", "name:second")
    assert "it is online" in guest.run(f"{folder}/gputop-qos", "suspend", second.pid,
                                       status=3).stderr


def test_a_users_unit_is_online_only_if_no_system_unit_has_its_name(guest):
    match = ("--online", "job:chat.service")
    users = start_in_cgroup(guest, f"{USER_UNITS}/chat.service", user=1000)
    start_serve(guest, *match)
    refused(guest, "suspend", users.pid, message="it is online")
    expect(run_doctor(guest), "roles", "warning", "no system unit has that name", "user:NAME")

    systems = start_in_cgroup(guest, "/system.slice/chat.service")
    expect(run_doctor(guest), "roles", "ok", "no online match is open")
    refused(guest, "suspend", systems.pid, message="it is online")
    guest.gputop("suspend", users.pid)
    users.assert_still()


def test_doctor_warns_of_a_match_that_any_user_can_imitate(guest):
    for match in ("name:vllm", "cmd:^vllm", "cgroup:/*/vllm.service"):
        expect(run_doctor(guest, "--online", match), "roles", "warning", match, "user:NAME")
    expect(run_doctor(guest, "--online", "user:1000", "--offline", "name:x"), "roles", "ok")
