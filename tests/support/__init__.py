"""The harness of the Python tests: it runs commands on the host and in the rig's guest.

docs/testing.md describes the calls.
"""
from .guest import Guest, GuestCrashed
from .host import Host
from .machine import Result
from .paths import BUILD, TOP
from .terminal import Terminal
from .waiting import DEADLINE, stays_true, wait_until

__all__ = [
    "BUILD", "DEADLINE", "TOP", "Guest", "GuestCrashed", "Host", "Result", "Terminal",
    "stays_true", "wait_until",
]
