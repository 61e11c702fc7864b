"""Checks the messages and exit statuses of `suspend` and `resume` on the simulated node."""
import pytest


@pytest.mark.parametrize("arguments, status, message", [
    ("suspend 41207 42101", 0, "SIMULATED: suspended 42101 python pretrain.py and 3 more ranks"),
    ("suspend 42101 --only", 0, "pretrain.py: 7 queues"),
    ("suspend 41207 31533", 3, "cannot suspend 31533: it is online (job:vllm.service)"),
    ("suspend 41207 --for none", 3, "--max-hold none"),
    ("suspend 41207 --for none --max-hold none", 0, "with no limit"),
    ("suspend 41207 --offline cmd:(", 2, "--offline: 'cmd:('"),
    ("suspend 41207 -- false", 1, "resumed 41207"),
    ("suspend 41207 -- /", 126, "cannot run /"),
    ("suspend", 2, "needs a PID"),
    ("resume 41207", 0, "is not held"),
    ("resume --all", 0, "nothing is held"),
    ("resume --all --readonly", 3, "--readonly"),
    ("resume 41207 --all", 2, "either"),
    ("resume 7", 3, "there is no process 7"),
])
def test_each_command_gives_its_status_and_message(gputop, arguments, status, message):
    result = gputop("--demo", *arguments.split(), status=status)
    assert message in (result.stderr if status else result.stdout)


def test_a_wrapped_command_fails_if_its_hold_expires(gputop):
    command = gputop.start("--demo", "suspend", 41207, "--for", "2s", "--", "cat", stdin="pipe")
    command.wait_for("reached its time limit")
    command.close_stdin()
    assert "raise --for" in command.result().expect(1).stderr
