"""Checks `suspend` and `resume` on the real driver, and each case that they refuse."""
import re
import signal

import pytest

from support import wait_until

from .holding import CONTROL_FOLDER, holder_of, pids_on_gpus, start_syslog, wait_torn_down


def processes(guest, *options):
    return {process["pid"]: process
            for process in guest.gputop("snapshot", "--json", *options).json()["processes"]}


def refused(guest, *arguments, message, status=3, wrapper=(), **options):
    """Runs the command, and checks that it fails with a cause and a fix and preempts no GPU."""
    __tracebackhide__ = True
    wait_torn_down(guest)
    before = [guest.cycles(gpu) for gpu in guest.gpus]
    result = guest.run(*wrapper, "gputop-qos", *arguments, status=status, **options)
    assert message in result.stderr and "; " in result.stderr and not result.stdout
    assert [guest.cycles(gpu) for gpu in guest.gpus] == before


def launch_ranks(guest, *names):
    """Starts a job under a program named mpirun, and returns it and the ranks' pids."""
    path = f"{guest.new_folder()}/mpirun"
    lines = [f"gpu-job --gpus {gpu} --name {name} &" for gpu, name in enumerate(names)]
    guest.write(path, "\n".join(["#!/bin/sh", *lines, "wait", ""]), 0o755)
    launcher = guest.start(path)
    return launcher, [wait_until(lambda: guest.hardware_queues(gpu), "a rank")[0].pid
                      for gpu in range(len(names))]


def test_suspend_stops_a_job_and_resume_continues_it(guest, ptrace_rule):
    job = guest.job("--gpus", "0,1", "--queues", 2, "--sdma", 1).wait_running()
    said = guest.gputop("suspend", job.pid, env={"SUDO_USER": "operator"}).stdout
    assert re.fullmatch(rf"suspended {job.pid} gpu-job: 6 queues in .*s, for up to 5 min\n", said)
    job.assert_still()

    listed = processes(guest)
    assert list(listed) == [job.pid]
    process, hold = listed[job.pid], listed[job.pid]["hold"]
    assert (process["name"], process["user"], process["state"]) == ("gpu-job", "root", "held")
    assert (hold["by"], hold["kind"], hold["ours"]) == ("operator", "script", False)
    assert 0 < hold["left_ms"] < 300_000

    assert f"resumed {job.pid}" in guest.gputop("resume", job.pid).stdout
    job.wait_running()
    assert not holder_of(job)
    assert "is not held" in guest.gputop("resume", job.pid).stdout


def test_a_hold_ends_on_time(guest):
    job = guest.job().wait_running()
    before = guest.cycles()
    assert "for up to 2 s" in guest.gputop("suspend", job.pid, "--for", "2s").stdout
    assert guest.cycles() != before
    job.wait_running()


def test_several_jobs_are_held_and_resumed_independently(guest):
    one, other = guest.job().wait_running(), guest.job().wait_running()
    guest.gputop("suspend", one.pid, other.pid)
    guest.gputop("suspend", other.pid)
    one.assert_still()
    assert "there is no process" in guest.gputop("resume", 4000000, one.pid, status=1).stderr
    one.wait_running()
    other.assert_still()
    guest.write("/tmp/broken.conf", "online = a mistake\n")
    assert "going on" in guest.gputop("resume", other.pid, "--config", "/tmp/broken.conf").stderr
    other.wait_running()


def test_several_jobs_are_held_together_or_not_at_all(guest):
    good, old = guest.job().wait_running(), guest.job("--no-runtime-enable").wait_running()
    refused(guest, "suspend", good.pid, 4000000, message="there is no process")
    assert "ROCm 5.7" in guest.gputop("suspend", good.pid, old.pid, status=1).stderr
    good.wait_running()
    old.wait_running()


def test_a_mistyped_user_is_pointed_out(guest):
    events = guest.gputop("snapshot", "--json", "--online", "user:nobdoy", "--online",
                          "user:nobody").json()["events"]
    assert [event["text"].split(";")[0] for event in events if event["kind"] == "role"] == [
        "there is no such user:nobdoy"]


def test_the_ranks_of_one_launcher_are_treated_as_one_job(guest):
    launcher, ranks = launch_ranks(guest, "trainer", "server")
    assert {process["launcher_pid"] for process in processes(guest).values()} == {launcher.pid}
    refused(guest, "suspend", launcher.pid, message=f"its descendant {min(ranks)}")
    refused(guest, "suspend", ranks[0], "--for", "31s", message="several ranks")
    refused(guest, "suspend", ranks[0], "--online", f"pid:{launcher.pid}", message="it is online")
    refused(guest, "suspend", ranks[0], "--only", "--online", "name:server",
            message=f"{ranks[1]} server of the same job is online")

    guest.gputop("suspend", ranks[0], "--only", "--max-hold", "none")
    assert not guest.hardware_queues(0) and pids_on_gpus(guest, 1) == {ranks[1]}
    guest.gputop("resume", ranks[1])
    assert pids_on_gpus(guest, 0, 1) == set(ranks)
    assert "1 more rank" in guest.gputop("suspend", ranks[1], "--max-hold", "none").stdout
    assert not guest.hardware_queues()


def test_a_command_runs_during_the_hold(guest, ptrace_rule):
    job = guest.job().wait_running()
    command = guest.start("gputop-qos", "suspend", job.pid, "--", "sh", "-c",
                          'id -u; id -G; echo "$USER" "$1"; read line; exit 7', "-", "$(id) *",
                          stdin="pipe",
                          env={"SUDO_USER": "nobody", "SUDO_UID": "65534", "SUDO_GID": "65534"})
    command.wait_for("*")
    job.assert_still()
    command.send("\n")
    assert command.result().expect(7).stdout == "65534\n65534\nnobody $(id) *\n"
    job.wait_running()


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_ends_the_hold_of_a_command(guest, number, status):
    job = guest.job().wait_running()
    command = guest.start("gputop-qos", "suspend", job.pid, "--", "sh", "-c",
                          "echo started; exec sleep 1000")
    command.wait_for("started")
    assert command.stop(number) == status
    job.wait_running()


def test_a_command_fails_if_its_hold_ended_first(guest):
    job = guest.job().wait_running()
    result = guest.gputop("suspend", job.pid, "--", "gputop-qos", "resume", job.pid, status=1)
    assert "the hold ended before the command did (status 0)" in result.stderr
    assert "cannot run" in guest.gputop("suspend", job.pid, "--", "absent", status=127).stderr
    job.wait_running()


def test_a_running_console_protects_its_online_jobs(guest):
    job = guest.job("--name", "server").wait_running()
    console = guest.terminal("gputop-qos", "--online", "name:server")
    console.wait_for(str(job.pid))
    refused(guest, "suspend", job.pid, "--offline", f"pid:{job.pid}",
            message=f"name:server, set by gputop-qos {console.pid}")
    console.signal(signal.SIGKILL)
    console.wait_exit()
    assert any(name.endswith(".roles") for name in guest.listdir(CONTROL_FOLDER))
    refused(guest, "suspend", job.pid, message="stays so for its life")
    guest.gputop("suspend", job.pid, "--offline", f"pid:{job.pid}")
    job.assert_still()


def test_a_console_and_a_script_share_a_hold(guest):
    job = guest.job().wait_running()
    console = guest.terminal("gputop-qos", "--offline", f"pid:{job.pid}", size=(140, 40))
    console.wait_for("offline")
    console.wait_for("gpu-job")
    console.press("s")
    console.wait_for(f"suspended {job.pid}")
    guest.gputop("suspend", job.pid)
    assert processes(guest)[job.pid]["hold"]["claims"] == 2
    console.press("q")
    assert console.wait_exit() == 0
    job.assert_still()
    assert not any(name.endswith(".roles") for name in guest.listdir(CONTROL_FOLDER))
    guest.gputop("resume", "--all")
    job.wait_running()


def test_bad_input_touches_nothing(guest):
    job, bystander = guest.job().wait_running(), guest.start("sleep", 1000)
    idle = guest.job("--queues", 0)
    for arguments, message in [
        ([4000000], "there is no process 4000000"),
        ([bystander.pid], "is not a GPU process"),
        ([idle.pid], "has no GPU queues"),
        ([1], "the host's init"),
        ([job.pid, "--readonly"], "--readonly"),
        ([job.pid, "--root", "/"], "leave out --root"),
        ([job.pid, "--for", "6m"], "--max-hold none"),
        ([job.pid, "--online", "cmd:^gpu-job"], "it is online (cmd:^gpu-job)"),
        ([job.pid, "--online", "user:root"], "it is online (user:root)"),
    ]:
        refused(guest, "suspend", *arguments, message=message)
    refused(guest, "suspend", 1, "--online", "pid:4000000", message="no process fits pid:4000000")
    refused(guest, "suspend", "trainer", status=2, message="is not a pid")
    refused(guest, "suspend", job.pid, "--online", "vllm", status=2, message="name:GLOB")
    refused(guest, "suspend", wrapper=["sh", "-c", 'exec "$@" $$', "-"], message="itself")
    refused(guest, "suspend", job.pid, "--", "true", env={"SUDO_UID": "x"}, message="SUDO_UID")
    for verb in "suspend", "resume":
        refused(guest, verb, job.pid, user="nobody", message="run with sudo")
        refused(guest, verb, job.pid, wrapper=["unshare", "--pid", "--fork", "--mount-proc"],
                message="pid namespace")
    job.wait_running()


@pytest.mark.parametrize("name, value", [("sched_policy", 2), ("cwsr_enable", 0)])
def test_an_unsafe_driver_setting_is_refused(guest, name, value):
    job, stand_in = guest.job().wait_running(), f"{guest.new_folder()}/value"
    guest.write(stand_in, f"{value}\n")
    guest.run("mount", "--bind", stand_in, f"/sys/module/amdgpu/parameters/{name}")
    refused(guest, "suspend", job.pid, message=f"{name}={value}")


def test_a_foreign_tracer_is_named(guest):
    job = guest.job().wait_running()
    tracer = guest.start("plain-tracer", job.pid)
    tracer.wait_for("attached")
    refused(guest, "suspend", job.pid, message=f"traced by plain-tracer (pid {tracer.pid})")


def test_syslog_says_who_did_what(guest):
    job, log = guest.job().wait_running(), start_syslog(guest)
    guest.gputop("--demo", "suspend", 41207)
    guest.gputop("suspend", job.pid, env={"SUDO_USER": "first"})
    guest.gputop("resume", job.pid, env={"SUDO_USER": "second"})
    guest.gputop("suspend", 1, status=3)
    log.wait_for("root (uid 0, command): cannot suspend 1: ")
    assert re.search(rf"first \(uid 0, command\): suspended {job.pid} .* 5 min", log.stdout)
    assert re.search(rf"second .*: resumed {job.pid} .* after .* first's hold", log.stdout)
    assert "41207" not in log.stdout
