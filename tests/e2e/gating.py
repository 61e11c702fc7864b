"""Starts a demo `serve` with a gate socket, and connects to it, for the tests of the gate."""
import json
import re
import socket

from support.waiting import DEADLINE


class Daemon:
    """A demo `serve` with a gate. Tests read its state from the last line of its recording."""

    def __init__(self, gputop, host, *options, path=None, wrapper=()):
        folder = host.new_folder()
        self.path, self._recording = path or f"{folder}/run/gate.sock", f"{folder}/recording"
        self.process = host.start(*wrapper, gputop.path, "serve", "--demo", "-d", "0.2",
                                  "--window", "10m", "--record", self._recording,
                                  "--gate-socket", self.path, *options)
        self.process.wait_until(lambda: host.exists(self._recording) and self.snapshot(),
                                "a snapshot")

    def snapshot(self):
        lines = self.process.machine.read_bytes(self._recording).rsplit(b"\n", 2)
        return len(lines) > 1 and json.loads(lines[-2])

    def wait(self, condition, what):
        __tracebackhide__ = True
        return self.process.wait_until(lambda: condition(self.snapshot()), what)

    def status(self):
        return self.snapshot()["sources"]["gate"]["reason"]

    def wait_status(self, pattern):
        """Waits until the gate's status text in the snapshot matches the whole pattern."""
        __tracebackhide__ = True
        try:
            self.process.wait_until(lambda: re.fullmatch(pattern, self.status()), repr(pattern))
        except AssertionError as error:
            raise AssertionError(f"the gate says {self.status()!r}: {error}") from None

    def counts(self):
        return {series["metric"]: series["count"] for series in self.snapshot()["latency"]
                if series["source"] == "gate"}

    def wait_counts(self, **wanted):
        __tracebackhide__ = True
        self.process.wait_until(lambda: self.counts() == wanted, f"the latencies {wanted}")

    def connect(self):
        return Client(self.path)


class Client:
    """A raw connection to the gate, for sending lines of its protocol."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(path)
        self.socket.settimeout(DEADLINE)
        self._replies = self.socket.makefile("r")

    def send(self, text):
        self.socket.sendall(text if isinstance(text, bytes) else text.encode())
        return self

    def reply(self):
        return self._replies.readline()

    def close(self):
        self._replies.close()
        self.socket.close()
