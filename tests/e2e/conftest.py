"""Provides the `gputop` fixture, which runs the binary under test on this machine."""
import os
from pathlib import Path

import pytest

from support import BUILD


class Gputop:
    """Offers the calls of `host` and `terminal` with the binary under test as the program."""

    def __init__(self, path, host, terminal):
        self.path, self._host, self._terminal = path, host, terminal

    def __call__(self, *arguments, **options):
        """Runs it to its end, and fails unless it exits with `status` (default 0; None: any)."""
        __tracebackhide__ = True
        return self._host.run(self.path, *arguments, **options)

    def start(self, *arguments, **options):
        return self._host.start(self.path, *arguments, **options)

    def terminal(self, *arguments, **options):
        return self._terminal(self.path, *arguments, **options)


@pytest.fixture
def gputop(host, terminal):
    path = Path(os.environ.get("GPUTOP_TEST_BINARY", BUILD / "sanitized/gputop-qos")).absolute()
    if not path.is_file():
        pytest.fail(f"there is no {path}; 'make test-e2e' builds it", pytrace=False)
    return Gputop(str(path), host, terminal)
