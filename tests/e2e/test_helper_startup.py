"""What gputop-qos-kmt and gputop-qos-verbs do first: check the version, and accept signals."""
import os
import signal
import subprocess

import pytest

from support.paths import BUILD


@pytest.mark.parametrize("helper, mode", [("gputop-qos-kmt", "library"),
                                          ("gputop-qos-verbs", "ports")])
def test_a_helper_refuses_a_caller_of_another_version(host, helper, mode):
    assert "only " in host.run(BUILD / helper, "0.0.0", mode, status=2).stderr


def test_the_kmt_helper_unblocks_the_signals_that_it_starts_with_blocked(gputop):
    def leave_sigterm_pending():
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        os.kill(os.getpid(), signal.SIGTERM)

    version = gputop("--version").stdout.split()[1]
    helper = subprocess.run([BUILD / "gputop-qos-kmt", version, "library"], timeout=60,
                            preexec_fn=leave_sigterm_pending)
    assert helper.returncode == -signal.SIGTERM
