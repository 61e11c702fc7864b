"""Provides the `figure` fixture, and prints the table of figures after `make bench`.

A benchmark reports its figures beside their targets, and fails only if it cannot measure.
"""
import pytest

from e2e.conftest import gputop  # noqa: F401
from kernel.conftest import (  # noqa: F401
    guest, guests, hip, hip_job, ptrace_rule, pytest_collection_modifyitems, rocm, rocr_job,
    rocr_kernels)

FIGURES = []


@pytest.fixture
def figure():
    """Gives figure(measure, value, target, where); `where` is "rig", "model" or "this machine"."""
    def add(measure, value, target, where):
        FIGURES.append((measure, f"{value:.3g}" if isinstance(value, float) else value,
                        target or "", where))
    return add


def pytest_terminal_summary(terminalreporter):
    rows = [("Measure", "Result", "Target", "Where"), ("---",) * 4, *FIGURES]
    terminalreporter.section("figures")
    for row in rows:
        terminalreporter.write_line("| " + " | ".join(map(str, row)) + " |")
