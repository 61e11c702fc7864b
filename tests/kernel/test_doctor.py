"""Checks what `doctor` reports on the real driver, on a sound node and on broken ones."""
import pytest

from . import kmt_builds
from .holding import HOLDER, holder_of, tracer_of

KFD_VERSIONS = {6: "KFD 1.17", 7: "KFD 1.23"}


def run_doctor(guest, *arguments, program="gputop-qos", wrapper=(), status=0, **options):
    report = guest.run(*wrapper, program, "doctor", "--json", *arguments, status=status,
                       **options).json()
    assert report["ok"] == (status == 0)
    return {check["name"]: check for check in report["checks"]}


def expect(checks, name, state, finding="", fix=None):
    __tracebackhide__ = True
    check = checks[name]
    assert check["state"] == state and finding in check["finding"], check
    assert fix is None or fix in check["fix"], check


def test_a_sound_node_passes_every_check(guest, rocm):
    job = guest.job("--gpus", "0,1", "--sdma", 1).wait_running()
    checks = run_doctor(guest, job.pid, program=kmt_builds.with_version_6(guest, rocm))
    assert [check for check in checks.values() if check["state"] != "ok"] == []
    expect(checks, "kfd-version", "ok", KFD_VERSIONS[guest.boot.kernel])
    expect(checks, "libhsakmt", "ok", "the same 2 GPUs")
    expect(checks, "doorbells", "ok", "2 mappings")
    assert not holder_of(job) and not guest.pids(HOLDER) and not guest.pids("gputop-qos-kmt")


def test_the_kfd_version_is_read_with_any_libhsakmt_or_none(guest):
    old = run_doctor(guest, program=kmt_builds.with_debians(guest))
    expect(old, "libhsakmt", "warning", "the same GPUs", "ROCm 6")
    absent = run_doctor(guest, program=kmt_builds.without_library(guest))
    expect(absent, "libhsakmt", "unknown", "built without", "ROCm 6")
    for checks in old, absent:
        expect(checks, "kfd-version", "ok", KFD_VERSIONS[guest.boot.kernel])


def test_missing_rights_are_named(guest):
    job = guest.job().wait_running()
    checks = run_doctor(guest, job.pid, user="nobody", status=1)
    expect(checks, "root", "failed", fix="sudo")
    expect(checks, "debugfs", "warning", fix="sudo")
    expect(checks, "gpus", "ok", "2 x MI308X")
    checks = run_doctor(guest, wrapper=["setpriv", "--bounding-set", "-sys_ptrace"], status=1)
    expect(checks, "ptrace", "failed", "CAP_SYS_PTRACE", "--cap-add")
    checks = run_doctor(guest, job.pid, wrapper=["unshare", "--pid", "--fork", "--mount-proc"],
                        status=1)
    expect(checks, "pid-namespace", "failed", fix="--pid=host")
    expect(checks, "process", "unknown")


def test_settings_that_forbid_suspending_fail(guest):
    for path, value in [("/sys/module/amdgpu/parameters/sched_policy", 2),
                        ("/sys/module/amdgpu/parameters/cwsr_enable", 0),
                        ("/proc/sys/kernel/yama/ptrace_scope", 3)]:
        stand_in = f"{guest.new_folder()}/value"
        guest.write(stand_in, f"{value}\n")
        guest.run("mount", "--bind", stand_in, path)
    alone = guest.new_folder()
    guest.sh(f'cp "$(command -v gputop-qos)" {alone}')
    checks = run_doctor(guest, program=f"{alone}/gputop-qos", status=1)
    expect(checks, "scheduler", "failed", fix="sched_policy=0")
    expect(checks, "cwsr", "failed", fix="cwsr_enable=1")
    expect(checks, "ptrace", "failed", "ptrace_scope is 3", "reboot")
    expect(checks, "holder", "failed", HOLDER, "install")
    expect(checks, "kfd-version", "unknown", "gputop-qos-kmt", "install")


def test_a_crowded_gpu_and_dangerous_queues_are_warnings(guest):
    guest.job("--queues", 25, "--depth", 0, "--sdma-first", "--xgmi", 36)
    checks = run_doctor(guest)
    expect(checks, "oversubscription", "warning", "25 compute queues, 24 slots", "fewer")
    expect(checks, "mqds", "warning", "could crash the kernel")


def test_the_role_hold_and_holder_of_one_process_are_checked(guest):
    job = guest.job("--name", "server").wait_running()
    checks = run_doctor(guest, job.pid, "--online", "name:server", status=1)
    expect(checks, "role", "failed", "online")
    guest.gputop("suspend", job.pid)
    checks = run_doctor(guest, job.pid)
    expect(checks, "state", "warning", "held by root", f"resume {job.pid}")
    expect(checks, "tracer", "ok")
    job.assert_still()
    guest.gputop("resume", job.pid)
    guest.start("plain-tracer", job.pid)
    job.wait_until(lambda: tracer_of(job), "the tracer")
    expect(run_doctor(guest, job.pid, status=1), "tracer", "failed", "plain-tracer", "detach")


@pytest.mark.parametrize("pid, message", [(1, "init"), (2, "not a GPU process"),
                                          (4000000, "no process")])
def test_a_wrong_pid_fails(guest, pid, message):
    checks = run_doctor(guest, pid, status=1)
    expect(checks, "process", "failed", message)
    assert "role" not in checks
