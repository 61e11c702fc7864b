"""Checks the harness itself in the guest: commands, files, jobs, cleaning up and crashes."""
import re
import signal

import pytest

from support import GuestCrashed, wait_until


def test_commands_run_and_files_are_transferred(guest):
    result = guest.sh("cat; id -u >&2; exit 3", input="héllo", user="nobody", status=3)
    assert (result.stdout, result.stderr) == ("héllo", "65534\n")
    with pytest.raises(FileNotFoundError):
        guest.run("no-such-program")
    with pytest.raises(AssertionError, match="expected status 0"):
        guest.run("false")
    data = bytes(range(256)) * 4096
    guest.write("/tmp/data", data)
    assert guest.read_bytes("/tmp/data") == data
    cat = guest.start("cat", stdin="pipe")
    cat.send("line\n")
    cat.wait_for("line")
    cat.close_stdin()
    assert cat.wait() == 0


def test_a_job_runs_stands_still_and_continues(guest):
    job = guest.job("--gpus", "0,1", "--queues", 2, "--sdma", 1).wait_running()
    assert sorted((queue.gpu, queue.type) for queue in job.hardware_queues()) == [
        (gpu, kind) for gpu in (0, 1) for kind in ("compute", "compute", "sdma")]
    with pytest.raises(AssertionError, match="has queues on the hardware"):
        job.assert_still()
    before = guest.cycles(1)
    guest.set_knob("rig_evict", job.pid)
    job.assert_still()
    assert (guest.cycles(1) - before).unmaps == 1
    with pytest.raises(AssertionError, match="waited"):
        job.wait_running(timeout=0.2)
    guest.set_knob("rig_restore", job.pid)
    job.wait_running()
    assert job.stop() == 0


def test_ptrace_rules_differ(guest, ptrace_rule):
    steps = ("seize", "enable", "acknowledge", "detach", "snapshot")
    result = guest.run("rig-debugger", guest.job().pid, *steps, status=None)
    assert (result.status == 0) == (ptrace_rule == "mainline")


def test_reset_removes_processes_files_cgroups_and_knobs(guest):
    job = guest.job()
    guest.sh("setsid sleep 1000 &")
    orphan, = wait_until(lambda: guest.pids("sleep"))
    guest.mkdir("/sys/fs/cgroup/a/b")
    guest.write("/sys/fs/cgroup/a/b/cgroup.procs", orphan)
    guest.make_writable("/etc")
    for path in ("/etc/left-over", "/run/left-over", "/tmp/left-over"):
        guest.write(path, "")
    guest.set_knob("rig_preempt_delay_us", 500)
    guest.reset()
    for path in ("/etc/left-over", "/run/left-over", "/tmp/left-over", "/sys/fs/cgroup/a",
                 f"/proc/{job.pid}", f"/proc/{orphan}"):
        assert not guest.exists(path)
    assert guest.knob("rig_preempt_delay_us") == "0"
    assert guest.reusable


def test_a_terminal_passes_keys_and_hangs_up(guest):
    terminal = guest.terminal("sh", "-c", "while read x; do echo $x: $(stty size); done")
    terminal.press("a", "Enter")
    assert terminal.wait_for(re.compile(r"a: (\d+) (\d+)")).groups() == ("24", "80")
    terminal.hang_up()
    assert terminal.wait_exit() in (0, 128 + signal.SIGHUP)


def test_amds_runtime_runs(rocr_job):
    job = rocr_job("--queues", 2).wait_running()
    assert len(job.hardware_queues()) == 3
    assert job.stop() == 0


@pytest.mark.guest(model="mi300x")
def test_an_oops_is_noticed(guest):
    with guest.expect_crash(r"pqm_debugfs_mqds\+"):
        guest.job("--sdma-first", "--sdma-engines", "15,15", "--depth", 0)
        guest.read("/sys/kernel/debug/kfd/mqds")
    with pytest.raises(GuestCrashed):
        guest.reset()
    assert not guest.reusable
