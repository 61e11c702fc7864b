"""Checks on the real driver that each service is protected by its own signal, on its own GPUs."""
from support import stays_true, wait_until

from .test_gate import GATE, GateClient, start_serve


def read_services(guest):
    services = guest.gputop("status", "--json", status=None).json()["services"]
    return {service["name"]: service for service in services}


def test_a_gate_client_speaks_only_for_its_own_service(guest):
    jobs = [guest.job("--name", "batch", "--gpus", gpu) for gpu in (0, 1)]
    guest.job("--name", "chat", "--depth", 0)
    embed = guest.job("--name", "embed", "--gpus", 1)
    guest.write("/tmp/config", "offline = name:batch\nmin-run = 1ms\n"
                               "[service gated]\nonline = name:chat\nonline = name:gate-talk\n"
                               "[service watched]\nonline = name:embed\n")
    serve = start_serve(guest, "--config", "/tmp/config")
    client = GateClient(guest)
    wait_until(lambda: {name: (each["policy"], each["holding"])
                        for name, each in read_services(guest).items()}
               == {"gated": ("gate", False), "watched": ("activity", True)}, "both policies")
    jobs[1].wait_still()
    jobs[0].wait_running()

    embed.stop()
    jobs[1].wait_running()
    wait_until(lambda: client.ask("begin 1 wait") == "ok", "the hold")
    jobs[0].wait_still()
    jobs[1].wait_running()
    serve.wait_for(f"{jobs[1].pid} batch is left running, with the same parent as {jobs[0].pid}")


def test_workers_that_each_report_to_the_gate_are_not_mistaken_for_one_another(guest):
    jobs = [guest.job("--name", "batch", "--gpus", gpu) for gpu in (0, 1)]
    serve = start_serve(guest, "--offline", "name:batch")
    guest.job("--name", "worker", "--online", "--gate", GATE, "--think-ms", 1000000)
    guest.job("--name", "worker", "--online", "--gate", GATE, "--gpus", 1, "--think-ms", 100)
    for job in jobs:
        serve.wait_for(f"governing {job.pid}")
    wait_until(lambda: {name: each["policy"] for name, each in read_services(guest).items()}
               == {"worker/gpu0": "gate", "worker/gpu1": "gate"}, "two services")
    jobs[0].wait_running()
    idle, busy = guest.cycles(0), guest.cycles(1)
    wait_until(lambda: guest.cycles(1).unmaps > busy.unmaps + 6, "toggles beside the busy worker")
    stays_true(lambda: guest.cycles(0) == idle, "no preemption beside the idle worker", 0.5)
