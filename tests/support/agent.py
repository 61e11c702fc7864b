"""Boots the rig and sends requests to rig-agent, the program that acts for tests in the guest.

tests/rig/agent/message.h describes the wire format. Tests use guest.py, which is built on this.
"""
import contextlib
import os
import re
import shutil
import socket
import struct
import subprocess
import tempfile
import threading
from pathlib import Path

from .machine import decode, encode
from .paths import RIG, TOP
from .waiting import DEADLINE

KERNEL_CRASH = re.compile(r"\] (BUG:|WARNING:|Oops|Kernel panic)")
BOOT_DEADLINE = 5 * DEADLINE
REPLY_DEADLINE = 2 * DEADLINE


class GuestCrashed(AssertionError):
    """The guest's kernel oopsed or warned, or the guest stopped answering."""


class Agent:
    """One boot of the rig, with the socket to its agent. After a failure, `crash` says why."""

    def __init__(self, run_options):
        self._folder = Path(tempfile.mkdtemp(prefix="gputop-guest."))
        self._lock = threading.Lock()
        self._socket = self._rig = None
        self.crash = None
        try:
            self._boot(run_options)
        except BaseException:
            self.close()
            raise

    def _boot(self, run_options):
        folder = self._folder
        with socket.socket(socket.AF_UNIX) as listener, open(folder / "log", "wb") as log:
            listener.bind(str(folder / "channel"))
            listener.listen()
            listener.settimeout(1)
            self._rig = subprocess.Popen(
                [RIG / "run", "--timeout", "0", "--read-only", "--channel", folder / "channel",
                 "--console", folder / "console", *run_options, "--", "rig-agent"],
                cwd=TOP, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            # This wait has no deadline, because the rig may be building or waiting for a slot.
            while not self._socket:
                if self._rig.poll() is not None:
                    self._fail("the rig did not start")
                with contextlib.suppress(socket.timeout):
                    self._socket = listener.accept()[0]
        self._socket.settimeout(BOOT_DEADLINE)
        self._exchange(b"")
        self._socket.settimeout(REPLY_DEADLINE)

    def _read_log(self, name):
        path = self._folder / name
        return decode(path.read_bytes()).replace("\r", "") if path.exists() else ""

    def console(self):
        return self._read_log("console")

    def _fail(self, reason):
        console = self.console()
        crash_line = KERNEL_CRASH.search(console)
        if crash_line:
            start = console.rfind("\n", 0, crash_line.start()) + 1
            report = console[start:start + 6000].partition("</TASK>")[0]
            self.crash = f"the guest's kernel crashed or warned:\n{report}"
        else:
            self.crash = f"{reason}\n{self._read_log('log')[-3000:]}\n{console[-3000:]}"
        raise GuestCrashed(self.crash) from None

    def check_console(self):
        if KERNEL_CRASH.search(self.console()):
            self._fail("")

    def _receive(self, size):
        data = bytearray()
        while len(data) < size:
            part = self._socket.recv(size - len(data))
            if not part:
                raise ConnectionError("the connection closed")
            data += part
        return bytes(data)

    def _exchange(self, request):
        with self._lock:
            if self.crash:
                raise GuestCrashed(self.crash)
            self.crash = "a request to the guest was interrupted"
            try:
                self._socket.sendall(request)
                error, size = struct.unpack("<II", self._receive(8))
                reply = self._receive(size)
            except OSError as failure:
                self._fail(f"the guest does not answer: {failure}")
            self.crash = None
        return error, reply

    def call(self, *fields, subject=None):
        """Returns the reply's bytes, or raises the OSError that occurred in the guest."""
        body = b"".join(struct.pack("<I", len(field)) + field + b"\0"
                        for field in map(encode, fields))
        error, reply = self._exchange(struct.pack("<I", len(body)) + body)
        if error:
            raise OSError(error, os.strerror(error), f"guest:{subject or fields[1]}")
        return reply

    def close(self):
        if self._socket:
            self._socket.close()
        if self._rig:
            self._rig.terminate()
            self._rig.wait()
        shutil.rmtree(self._folder)
