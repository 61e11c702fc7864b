"""Checks the harness itself on the host: terminals, sanitizer reports and skips in CI."""
import shutil
import signal
import sys

import pytest

from support import TOP, Host, stays_true, wait_until
from support.host import SANITIZER_STATUS

ECHO_SIZE = 'while read -r line; do echo "$line is $(stty size)"; done; exit 7'


def test_terminal_passes_keys_and_size_and_reports_the_status(terminal):
    shell = terminal("sh", "-c", ECHO_SIZE, size=(100, 30))
    text = "-größe '$HOME' \"~\" #{pid} %end;"
    shell.type(text)
    shell.press("Enter")
    assert shell.wait_for(" is ") == f"{text} is 30 100"
    shell.resize(40, 10)
    wait_until(lambda: shell.machine.run("stty", "-F", shell.show("pane_tty"), "size").stdout
               == "10 40\n")
    assert shell.status() is None
    shell.press("C-d")
    assert shell.wait_exit() == 7
    with pytest.raises(AssertionError, match="ended with status 7"):
        shell.wait_for("never", timeout=0.1)


def test_terminal_shows_colors_and_wide_text(terminal):
    printer = terminal("sh", "-c", r'printf "\033[31m%s\033[m\n" "$TEXT"',
                       env={"TEXT": "訓練 ▁█ a\\b;"})
    assert printer.wait_for("訓練") == "訓練 ▁█ a\\b;"
    assert "\033[31m訓練" in printer.screen(colors=True)
    assert len(printer.lines()) == 24


def test_terminal_leaves_a_stopped_program_stopped(host, terminal):
    sleeper = terminal("sleep", 1000)
    sleeper.signal(signal.SIGSTOP)

    def stopped():
        return host.process_status(sleeper.pid)["State"].startswith("T")

    wait_until(stopped)
    stays_true(stopped, seconds=0.2)


def test_terminal_hang_up_sends_sighup(terminal):
    sleeper = terminal("sleep", 1000)
    sleeper.hang_up()
    assert sleeper.wait_exit() == 128 + signal.SIGHUP


def test_a_sanitizer_report_fails_the_test():
    host = Host()
    host.sh(f"exit {SANITIZER_STATUS}", status=None)
    with pytest.raises(AssertionError, match="a sanitizer reported"):
        host.close()


@pytest.mark.parametrize("source, reason", [
    ("def test_it(samples): pass", "NOT CHECKED AGAINST REAL CAPTURES"),
    ("def test_it(): pytest.skip('no tool')", "no tool"),
    ("@pytest.mark.skipif(True, reason='no tool')\ndef test_it(): pass", "no tool"),
    ("pytest.importorskip('no_such_module')", "no_such_module"),
], ids=["samples", "call", "marker", "import"])
def test_a_skip_is_a_failure_only_in_ci(host, tmp_path, source, reason):
    """Runs pytest on a copy of the harness, which has no samples beside it."""
    folder = tmp_path / "clone/tests"
    shutil.copytree(TOP / "tests/support", folder / "support")
    shutil.copy(TOP / "tests/conftest.py", folder)
    (folder / "test_skips.py").write_text(f"import pytest\n{source}\n")
    (folder / "test_passes.py").write_text("def test_it(): pass\n")
    command = (sys.executable, "-m", "pytest", "--continue-on-collection-errors")
    assert "1 passed, 1 skipped" in host.run(*command, cwd=folder, env={"CI": ""}).stdout
    report = host.run(*command, cwd=folder, env={"CI": "true"}, status=1).stdout
    assert "CI=true allows no skip" in report and reason in report
