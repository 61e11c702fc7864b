"""Checks `reload` on the real driver, with a hold and a gate client that must outlast it."""
from support import wait_until

from .holding import holder_of, wait_released
from .test_gate import GATE, GateClient, role_of, start_serve


class Node:
    def __init__(self, guest, text):
        self.guest, self.config = guest, f"{guest.new_folder()}/conf"
        guest.write(self.config, text)
        self.serve = start_serve(guest, "--config", self.config, "--governor", "gate")

    def reload(self, text, status=0):
        self.guest.write(self.config, text)
        result = self.guest.gputop("reload", status=status, env={"SUDO_USER": "operator"})
        return result.stderr if status else result.stdout

    def governor(self):
        return self.guest.gputop("governor", "status", "--json").json()


def test_a_hold_and_a_gate_client_outlast_reloads_until_the_job_is_online(guest):
    assert "serve is not running" in guest.gputop("reload", status=1).stderr
    guest.job("--name", "chat", "--depth", 0)
    train, batch = (guest.job("--name", name).wait_running() for name in ("train", "batch"))
    # The job must run every 30 s, and with this minimum run that cannot disturb the test.
    first = "online = name:chat\noffline = name:train\nmin-run = 1ms\n"
    node = Node(guest, first)
    client = GateClient(guest)
    wait_until(lambda: client.ask("begin 1 wait") == "ok", "the first hold")
    holder = holder_of(train)
    guest.gputop("suspend", batch.pid, "--for", "5m")

    assert "use sudo" in guest.gputop("reload", user="nobody", status=3).stderr
    assert "conf:4: unknown key" in node.reload(f"{first}onlin = name:train\n", status=2)
    assert "gate-socket needs a restart" in node.reload(
        f"{first}online = name:train\ngate-socket = {GATE}2\n", status=3)
    assert "changed: slo, [service api]" in node.reload(
        f"slo = p99<9s\ngovernor = off\n[service api]\n{first}")
    node.serve.wait_for(f"reloaded: operator reloaded {node.config}")
    assert client.ask("begin 2 wait") == "ok"
    assert holder and holder_of(train) == holder and holder_of(batch)
    assert node.serve.stderr.count("governing") == 1 and "ungoverned" not in node.serve.stderr
    train.wait_still()

    node.reload(f"{first}online = name:train\nonline = name:batch\n")
    assert not node.governor()["jobs"]
    wait_released(train, batch)

    said = node.reload(first)
    assert f"still online by a match that is gone: {train.pid}, {batch.pid} " in said
    assert role_of(guest, train.pid) == "online" and not node.governor()["jobs"]
    said = node.reload(f"{first}offline = pid:{train.pid}\n")
    assert f"gone: {batch.pid} " in said
    train.wait_still()
    client.process.send("end 1\nend 2\n")
    train.wait_running()
    assert node.serve.stop() == 0
    wait_released(train)
