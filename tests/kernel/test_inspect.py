"""Checks `inspect` and the kernels' names on the real driver, with AMD's HIP and ROCr."""
import re
import signal

from support import wait_until

from .test_rdma import QpMaker

COLLECTIVE = "ncclDevKernel_Generic"
AT_THE_HEAD = r"at the head of a queue for at least [\d.]+ m?s"


def inspect(guest, target, **options):
    return guest.gputop("inspect", target, "--json", "--for", "500ms", **options).json()


def inspect_until(guest, target, summary):
    """Returns the first report that ends with that sentence. A job takes a moment to get stuck."""
    def report_if_it_fits():
        report = inspect(guest, target)
        print(report["summary"])
        return re.fullmatch(summary, report["summary"]) and report
    return wait_until(report_if_it_fits, summary)


def heads_of(process, kind):
    return [queue["head"] for queue in process["queues"]
            if queue["head"] and queue["head"]["type"] == kind]


def kernels_of(report):
    return [head["kernel"] for head in heads_of(report["processes"][0], "dispatch")]


def test_a_stuck_collective_with_an_idle_rank(guest, hip):
    """Rank 0 is on HIP, and rank 2 on ROCr."""
    programs = ("hip-job stuck", "gpu-job --depth 0", "rocr-kernels")
    folder = guest.new_folder()
    guest.write(f"{folder}/mpirun", "#!/bin/sh\nexport OMPI_COMM_WORLD_SIZE=3\n" + "".join(
        f"OMPI_COMM_WORLD_RANK={rank} {program} --progress {folder}/{rank} &\n"
        for rank, program in enumerate(programs)) + "wait\n", mode=0o755)
    guest.start(f"{folder}/mpirun").wait_until(
        lambda: all(guest.exists(f"{folder}/{rank}") for rank in range(3)), "the ranks")
    [idle] = guest.pids("gpu-job")
    stuck = rf"2 of 3 ranks have had {COLLECTIVE} {AT_THE_HEAD}; rank 1 \(pid {idle}\) is idle"
    report = inspect_until(guest, idle, stuck + r"\.")
    assert not report["problems"].keys() & {"work", "kernel-names"}
    on_hip = report["processes"][0]
    [queue] = [queue for queue in on_hip["queues"] if queue["head"] and queue["head"]["kernel"]]
    assert queue["head"]["grid"] == [64 * 256, 1, 1] and queue["waiting_packets"] >= 4
    assert [head["waits_for"] for head in heads_of(on_hip, "barrier")] == [f"queue {queue['id']}"]

    guest.kill(idle, signal.SIGSTOP)
    inspect_until(guest, "name:rocr-kernels", stuck + ", and stopped by a signal .*")


def test_a_hip_job_that_is_healthy_then_held_then_evicted(guest, hip_job):
    job = hip_job().wait_running()
    cycles = guest.cycles(0)
    report = inspect_until(guest, job.pid, rf"pid {job.pid} is making progress, most often with "
                           r"gemm<float, 128> at the head of a queue \(\d+%\)\.")
    assert {kernel["name"] for kernel in report["processes"][0]["kernels"]} <= {
        "gemm<float, 128>", "softmax", "layer_norm"}
    assert guest.cycles(0) == cycles

    guest.gputop("suspend", job.pid)
    text = guest.gputop("inspect", job.pid, "--for", "200ms").stdout
    assert "held      by root (script)" in text
    assert text.splitlines()[-1].startswith(f"pid {job.pid} is held by root, for up to ")
    guest.gputop("resume", job.pid)

    guest.set_knob("rig_evict", job.pid)
    inspect_until(guest, job.pid, rf"pid {job.pid} is off the runlist: evicted, .*")
    guest.set_knob("rig_restore", job.pid)

    denied = inspect(guest, job.pid, user="nobody", status=1)
    assert denied["summary"].startswith(f"pid {job.pid} has queues that cannot be read (")
    assert "root" in denied["summary"] and "gemm" not in str(denied)


def test_names_outlast_their_files_and_buffers(guest, rocm, rocr_kernels):
    """The job also loads and unloads all the time, and its runtime is a deleted copy."""
    folder = f"{guest.new_folder()}/my env"
    guest.mkdir(folder)
    guest.run("cp", rocm / "lib/libhsa-runtime64.so.1", "/run/rig/bin/hip-job.hsaco", folder)
    job = rocr_kernels("--code", f"{folder}/hip-job.hsaco", "--churn",
                       wrapper=("env", f"LD_LIBRARY_PATH={folder}:{rocm}/lib"))
    guest.run("rm", "-r", folder)
    assert "my env/libhsa-runtime64.so.1 (deleted)" in guest.read(f"/proc/{job.pid}/maps")
    report = inspect_until(guest, job.pid, rf"pid {job.pid} has had {COLLECTIVE} {AT_THE_HEAD}"
                           r", while other queues make progress\.")
    assert kernels_of(report).count(COLLECTIVE) == 3


def test_a_hostile_job_gets_only_short_reads_and_a_helper_without_privilege(guest, rocr_kernels):
    job = rocr_kernels("--hostile")
    report = inspect_until(guest, job.pid, rf"pid {job.pid} has had .* {AT_THE_HEAD}\.")
    escaped, damaged, intact = kernels_of(report)
    assert escaped.startswith("?[2J?") and damaged.startswith("0x") and intact == COLLECTIVE
    assert "damaged" in report["problems"]["kernel-names"]["reason"]

    log = f"{guest.new_folder()}/log"
    text = guest.run("strace", "-ffy", "-o", log, "-e", "pread64,execve,setresuid,prlimit64,ptrace",
                     "gputop-qos", "inspect", job.pid, "--for", "100ms").stdout
    assert "\033" not in text and COLLECTIVE in text
    helper = guest.sh(f"cat $(grep -l 'execve.*gputop-qos-symbols' {log}.*)").stdout
    assert "setresuid(65534, 65534, 65534)" in helper and "/mem>" not in helper
    for limit in ("RLIMIT_AS", "RLIMIT_CPU"):
        assert f"prlimit64(0, {limit}, {{" in helper
    calls = guest.sh(f"cat {log}.*").stdout
    sizes = re.findall(r"^pread64\(\d+</proc/\d+/mem>, .*, (\d+), \d+\) +=", calls, re.MULTILINE)
    assert 0 < max(map(int, sizes)) <= 2048 and "ptrace(" not in calls


def test_a_job_that_waits_at_a_barrier(guest, rocr_kernels):
    job = rocr_kernels("--barrier-only")
    inspect_until(guest, job.pid, rf"pid {job.pid} has had a barrier {AT_THE_HEAD}, "
                  r"waiting for signal 0x\w+ \(now 1\)\.")


def test_a_qp_in_error(guest):
    maker = QpMaker(guest)
    maker.do("RTS")
    failed = maker.do("ERR")
    maker.do("gpu")
    text = guest.gputop("inspect", maker.pid, "--for", "100ms").stdout
    assert "QPs       1 ERR, 1 RTS" in text
    assert f"\npid {maker.pid} has 1 QP in error (rxe0 LQPN {failed})" in text


def test_the_watch_ends_with_the_job(guest):
    job = guest.job().wait_running()
    watch = guest.start("gputop-qos", "inspect", job.pid, "--for", "none")
    # `ls` fails if a descriptor is closed while it runs.
    watch.wait_until(lambda: guest.run("ls", "-l", f"/proc/{watch.pid}/fd", status=None)
                     .stdout.count(f"{job.pid}/mem") > 1, "the watch")
    job.stop()
    assert watch.wait() == 0
    assert watch.stdout.endswith(f"\npid {job.pid} left the GPUs during the watch.\n")
