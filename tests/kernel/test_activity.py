"""Checks that `serve` protects a service on the real driver with nothing but its GPU queues."""
import signal
import statistics

from support import stays_true, wait_until

from .holding import holder_of

FOREVER_MS = 1000000


def start_serve(guest, *options):
    serve = guest.start("gputop-qos", "serve", "--record", "/tmp/recording",
                        "--online", "name:service", "--offline", "name:batch", *options)
    serve.wait_for("ready")
    return serve


def start_service(guest, *options):
    return guest.job("--name", "service", *options)


def read_status(guest):
    return guest.gputop("governor", "status", "--json").json()


def wait_reason(guest, acting, reason):
    def has_reason():
        status = read_status(guest)
        return status["acting"] == acting and reason in status["reason"]
    wait_until(has_reason, f"{acting}: {reason}")


def count_watchers(guest, serve):
    names = guest.sh(f"cat /proc/{serve.pid}/task/*/comm", status=None).stdout
    return names.split().count("queue-watcher")


def test_two_roles_are_a_complete_set_up(guest):
    service = start_service(guest, "--online", "--packet-ms", 100, "--think-ms", 100)
    serve = start_serve(guest)
    assert count_watchers(guest, serve) == 0
    batch = guest.job("--name", "batch", "--queues", 4)
    wait_reason(guest, "activity", "the service's queues")
    progress = batch.progress()
    # Beside four busy queues, the emulated GPU would take 500 ms over a request.
    wait_until(lambda: statistics.median(service.next_latencies(5)) < 250, "protected requests")
    wait_until(lambda: batch.progress() > progress + 20, "offline work between the requests")
    guest.gputop("governor", "off")
    wait_until(lambda: count_watchers(guest, serve) == 0, "the polling to stop")
    assert statistics.median(service.next_latencies(3)) > 250


def test_restarts_replicas_and_new_queues_are_followed(guest):
    jobs = [guest.job("--name", "batch", "--gpus", gpu) for gpu in (0, 1)]
    idle = start_service(guest, "--depth", 0)
    serve = start_serve(guest, "--min-run", "1ms")
    wait_reason(guest, "activity", "queues are idle")

    start_service(guest, "--gpus", 1)
    jobs[1].wait_still()
    cycles = guest.cycles(0)
    stays_true(jobs[0].hardware_queues, "the job beside the idle replica runs", 1)
    assert guest.cycles(0) == cycles

    idle.stop()
    restarted = start_service(guest)
    jobs[0].wait_still()
    restarted.signal(signal.SIGUSR2)
    jobs[0].wait_running()
    restarted.signal(signal.SIGUSR1)
    jobs[0].wait_still()

    for job in jobs:
        job.stop()
    wait_until(lambda: count_watchers(guest, serve) == 0, "the polling to stop")


def test_a_kernel_that_never_ends_raises_an_alarm_and_starves_nothing(guest):
    batch = guest.job("--name", "batch")
    service = start_service(guest, "--depth", 1, "--packet-ms", FOREVER_MS)
    serve = start_serve(guest, "--min-run", "1ms")
    serve.wait_for(f"a queue of process {service.pid} has finished nothing")
    batch.wait_running()
    assert holder_of(batch)


def test_without_the_indices_it_falls_back_and_says_why(guest):
    guest.job("--name", "batch")
    service = start_service(guest)
    hiding = 'mount -t tmpfs none /sys/kernel/debug && exec "$@"'
    guest.start("unshare", "--mount", "sh", "-c", hiding, "sh", "gputop-qos", "serve",
                "--record", "/tmp/recording", "--online", "name:service", "--offline",
                "name:batch").wait_for("ready")
    wait_reason(guest, None, f"debugfs has not shown where process {service.pid} keeps")


def test_a_service_on_the_real_hip_runtime_looks_busy_only_while_it_works(guest, hip_job):
    batch = guest.job("--name", "batch")
    hip_job("--busy", 20)
    start_serve(guest, "--online", "name:hip-job").wait_for(f"governing {batch.pid}")
    wait_until(lambda: read_status(guest)["toggles"] >= 6, "toggles between its bursts")
    assert read_status(guest)["acting"] == "activity"
