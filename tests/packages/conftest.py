"""Gives the package tests the kernel suite's guest, in which they run the installed programs."""
from kernel.conftest import guest, guests  # noqa: F401
