"""What the tests share. docs/testing.md describes it."""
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
