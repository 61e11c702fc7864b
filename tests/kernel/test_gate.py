"""Checks the gate on the real driver: its replies, and the roles that its clients get."""
import stat

from support import wait_until

from .holding import holder_of, wait_released

GATE = "/run/gputop-qos/gate.sock"
ONLINE = ("--online", "--packet-ms", 20, "--think-ms", 40, "--gate", GATE)


def role_of(guest, pid):
    processes = guest.gputop("snapshot", "--json").json()["processes"]
    return next(process["role"] for process in processes if process["pid"] == pid)


def start_serve(guest, *options):
    serve = guest.start("gputop-qos", "serve", "--record", "/tmp/recording", *options)
    serve.wait_for("ready")
    return serve


class GateClient:
    def __init__(self, guest, *wrapper, **options):
        self.process = guest.start(*wrapper, "gate-talk", GATE, stdin="pipe", **options)
        self._lines_read = 0

    def ask(self, line):
        self.process.send(f"{line}\n")
        replies = self.process.wait_until(
            lambda: self.process.stdout.split("\n")[self._lines_read:-1], "a reply")
        self._lines_read += 1
        return replies[0]


def test_ok_means_that_the_offline_queues_are_off_the_gpu(guest):
    online = guest.job("--depth", 0)
    offline = guest.job("--queues", 4).wait_running()
    serve = start_serve(guest, "--online", f"pid:{online.pid}", "--offline", f"pid:{offline.pid}",
                        "--gate-group", "nogroup")
    mode, group = guest.run("stat", "-c", "%f %G", GATE).stdout.split()
    assert (int(mode, 16), group) == (stat.S_IFSOCK | 0o660, "nogroup")

    client = GateClient(guest, user="nobody")
    wait_until(lambda: client.ask("begin 1 wait") == "ok", "the first hold")
    offline.assert_still()
    # The thread that watches queues ends once the gate is in use, and `cut` may then miss its file.
    threads = guest.sh(f"cut -d ' ' -f 2,19 /proc/{serve.pid}/task/*/stat",
                       status=None).stdout.splitlines()
    assert {"(control) -10", "(sampler) 0", "(gate-peers) 0"} <= set(threads)
    guest.set_knob("rig_preempt_delay_us", 50000)

    def reply_in_time():
        """The gate gives up on a suspend after a second, for which the host can stall the guest."""
        client.process.send("end 1\n")
        offline.wait_running()
        reply = client.ask("begin 1 wait")
        return "the suspend is taking too long" not in reply and reply

    assert wait_until(reply_in_time, "a suspend within the gate's limit") == "ok"
    assert not offline.hardware_queues()

    client.process.stop()
    offline.wait_running()
    assert serve.stop() == 0
    wait_released(offline)
    assert guest.listdir("/run/gputop-qos") == []


def test_a_peer_in_a_container_becomes_online_and_an_offline_one_is_refused(guest):
    offline = guest.job("--name", "batch", *ONLINE).wait_running()
    serve = start_serve(guest, "--offline", "name:batch")
    serve.wait_for(f"gate, process {offline.pid}: offline processes (name:batch) may not connect")
    assert role_of(guest, offline.pid) == "offline"
    assert not holder_of(offline)

    guest.job("--name", "service", *ONLINE, wrapper=["unshare", "--pid", "--fork", "--kill-child"])
    [pid] = guest.pids("service")
    assert guest.process_status(pid)["NSpid"].split() == [str(pid), "1"]
    serve.wait_until(lambda: role_of(guest, pid) == "online", "the role")
    assert f"inferred by gputop-qos {serve.pid}" in guest.gputop("suspend", pid, status=3).stderr
    cycles = guest.cycles(0).unmaps
    serve.wait_until(lambda: guest.cycles(0).unmaps > cycles + 10, "toggles")

    assert serve.stop() == 0
    assert role_of(guest, pid) == "none"
    wait_released(offline)


def test_online_rules_in_etc_apply_even_with_another_config(guest):
    job = guest.job("--name", "service").wait_running()
    guest.make_writable("/etc")
    suspend = ("suspend", "--config", "/dev/null", job.pid)
    guest.write("/etc/gputop-qos.conf", "online = name:service\n")
    assert "it is online (name:service)" in guest.gputop(*suspend, status=3).stderr
    guest.write("/etc/gputop-qos.conf", "online = service\n")
    assert "/etc/gputop-qos.conf:1: online" in guest.gputop(*suspend, status=3).stderr

    guest.write("/etc/gputop-qos.conf", "")
    assert "it is online" in guest.gputop(*suspend, status=3).stderr, "it stays so for life"
    later = guest.job("--name", "service").wait_running()
    guest.gputop(*suspend[:-1], later.pid)
    guest.write("/etc/gputop-qos.conf", "online = service\n")
    guest.gputop("resume", later.pid)
    wait_released(later)
