"""Fixtures and pytest hooks that every Python suite uses. docs/testing.md describes them."""
import contextlib
import os
import signal

import pytest

from support import Host, Terminal
from support.paths import SAMPLES


def pytest_configure():
    """Stops child processes from inheriting the ignored signals of nohup or a background job.

    An ignored signal stays ignored across exec, whereas a handler is reset to the default.
    """
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def fail_if_skipped_in_ci(report):
    """Nobody reads the output of a CI run that passes, so with CI=true a skip is a failure."""
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") == "true":
        _, _, reason = report.longrepr
        report.outcome, report.longrepr = "failed", f"CI=true allows no skip. {reason}"


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_if_skipped_in_ci((yield).get_result())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report():
    fail_if_skipped_in_ci((yield).get_result())


@pytest.fixture
def host():
    """Runs commands on this machine, and ends them after the test."""
    machine = Host()
    yield machine
    machine.close()


@pytest.fixture
def terminal(host):
    """Gives a function, terminal(*argv, size=(80, 24), env=None), that runs a program in tmux."""
    with contextlib.ExitStack() as terminals:
        yield lambda *argv, **options: terminals.enter_context(
            contextlib.closing(Terminal(host, *argv, **options)))


@pytest.fixture(scope="session")
def samples():
    """Gives the folder of real captures made by other people, which lies outside the project."""
    if not SAMPLES.is_dir():
        pytest.skip(f"NOT CHECKED AGAINST REAL CAPTURES: there is no {SAMPLES}")
    return SAMPLES
