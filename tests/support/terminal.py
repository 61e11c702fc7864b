"""Runs a program in a tmux server of its own, so that a test can press keys and read its screen.

It works on the host and in the guest.
"""
import contextlib
import re
import signal

from .host import SANITIZER_STATUS
from .machine import decode, encode, find
from .waiting import DEADLINE, wait_until

CONFIGURATION = """\
set -g status off
set -s escape-time 0
set -s exit-unattached on
set -g default-terminal tmux-256color
"""

# The program is not the pane's own process: tmux would continue it whenever a test stops it,
# and would drop the screen when it ends.
WRAPPER = """\
folder=$1
shift
trap : HUP INT QUIT
sh -c 'echo $$ >"$0/pid" && exec "$@"' "$folder" "$@"
echo $? >"$folder/status"
trap - HUP
while read -r line; do :; done
"""

# tmux's control mode puts its reply to each of our commands between these two lines.
TMUX_REPLY = re.compile(rb"^%begin (\d+ \d+ 1)\n(.*?)^%(end|error) \1\n", re.M | re.S)
SPECIAL = re.compile(rb'[\x00-\x1f\x7f"$~\\]')


def _quote_for_control_mode(word):
    return b'"%s"' % SPECIAL.sub(lambda match: b"\\%03o" % match[0][0], encode(word))


def _escape_semicolon(word):
    """On tmux's command line, a final semicolon would end the command."""
    word = str(word)
    return word[:-1] + "\\;" if word.endswith(";") else word


class Terminal:
    def __init__(self, machine, *argv, size=(80, 24), env=None, **options):
        """`size` is (columns, rows). Other options, such as cwd, go to machine.start()."""
        self.machine = machine
        self._folder = folder = machine.new_folder()
        self._open = True
        machine.write(f"{folder}/tmux.conf", CONFIGURATION)
        machine.write(f"{folder}/wrapper", WRAPPER)
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        command = ["env", *variables, *argv] if variables else argv
        # All commands go through one client, because starting one takes 0.25 s under emulation.
        self._client = machine.start(
            "tmux", "-u", "-C", "-S", f"{folder}/socket", "-f", f"{folder}/tmux.conf",
            "new-session", "-f", "no-output", "-x", size[0], "-y", size[1],
            "sh", f"{folder}/wrapper", folder, *map(_escape_semicolon, command),
            stdin="pipe", **options)
        self._consumed = 0
        self.pid = int(self._client.wait_until(lambda: self._read_wrapper_file("pid"),
                                               f"{argv} to start"))

    def _read_wrapper_file(self, name):
        try:
            return self.machine.read(f"{self._folder}/{name}").strip()
        except FileNotFoundError:
            return ""

    def tmux(self, *command):
        """Runs any tmux command on this terminal's server, and returns what it prints."""
        self._client.send(b" ".join(map(_quote_for_control_mode, command)) + b"\n")
        reply = self._client.wait_until(self._next_reply, f"a reply to {command}")
        self._consumed += reply.end()
        if reply[3] == b"error":
            raise AssertionError(f"tmux {command}: {decode(reply[2])}")
        return decode(reply[2])

    def _next_reply(self):
        return TMUX_REPLY.search(self.machine.read_bytes(self._client.stdout_path, self._consumed))

    def press(self, *keys):
        """Presses keys by tmux's names: "s", "Enter", "Escape", "Down", "F6", "C-c", "BSpace"."""
        self.tmux("send-keys", "--", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def screen(self, colors=False):
        """Returns the text on screen; with `colors`, its escape sequences too."""
        return self.tmux("capture-pane", "-p", *(["-e"] if colors else []))

    def lines(self):
        return self.screen().splitlines()

    def show(self, variable):
        """Returns a tmux format variable, such as alternate_on, cursor_flag or pane_tty."""
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def wait_until(self, condition, what="a condition", timeout=DEADLINE):
        """Returns the first true value of condition(screen). A failure shows the screen."""
        __tracebackhide__ = True
        status = None

        def met():
            nonlocal status
            status = self.status()
            return condition(self.screen()) or status is not None

        def format_failure():
            ended = "" if status is None else f", but the program ended with status {status}"
            return f"{what}{ended}; the screen:\n{self.screen()}"

        value = wait_until(met, format_failure, timeout)
        if status is None:
            return value
        # Its last output may still be on the way to tmux.
        return wait_until(lambda: condition(self.screen()), format_failure,
                          min(timeout, DEADLINE / 10))

    def wait_for(self, wanted, timeout=DEADLINE):
        """Waits for text and returns its line, or for a compiled pattern and returns the match."""
        __tracebackhide__ = True
        return self.wait_until(lambda screen: find(wanted, screen), repr(wanted), timeout)

    def wait_for_absence(self, unwanted, timeout=DEADLINE):
        __tracebackhide__ = True
        self.wait_until(lambda screen: not find(unwanted, screen), f"{unwanted!r} to go", timeout)

    def go_to_view(self, name):
        """Presses Tab until the header names that view."""
        def title(screen):
            return screen.split()[:3]

        self.wait_for("Quit")
        for _ in range(12):
            before = title(self.screen())
            if name in before:
                return
            self.press("Tab")
            self.wait_until(lambda screen: title(screen) != before, "the next view")
        raise AssertionError(f"Tab does not lead to {name}:\n{self.screen()}")

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def signal(self, number):
        self.machine.kill(self.pid, number)

    def hang_up(self, sighup=True):
        """Takes the terminal away and, as a login shell would, passes on SIGHUP."""
        server = int(self.show("pid"))
        self._open = False
        self.machine.kill(server, signal.SIGTERM)
        self.machine.wait_gone(server)
        if sighup and self.status() is None:
            with contextlib.suppress(ProcessLookupError):
                self.signal(signal.SIGHUP)

    def status(self):
        """Returns the exit status, 128 + N after signal N, or None while the program runs."""
        status = self._read_wrapper_file("status")
        return int(status) if status else None

    def wait_exit(self, timeout=DEADLINE):
        __tracebackhide__ = True
        wait_until(lambda: self.status() is not None,
                   lambda: f"the program to end:\n{self.screen() if self._open else ''}", timeout)
        return self.status()

    def close(self):
        """Ends the program and the server. Fails if a sanitizer ended the program first."""
        status = self.status()
        report = self.screen() if status == SANITIZER_STATUS and self._open else ""
        if status is None:
            with contextlib.suppress(ProcessLookupError):
                self.signal(signal.SIGKILL)
            self.wait_exit()
        if self._open:
            self.hang_up()
        if status == SANITIZER_STATUS:
            raise AssertionError(f"a sanitizer ended the program:\n{report}")
