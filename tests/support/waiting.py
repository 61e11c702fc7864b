"""Waits for a condition with a deadline, so that tests pass on a heavily loaded machine too."""
import os
import time

DEADLINE = float(os.environ.get("GPUTOP_TEST_DEADLINE", 60))
FIRST_PAUSE, LONGEST_PAUSE = 0.01, 0.25


def _format_condition(what, condition):
    if what is None:
        code = getattr(condition, "__code__", None)
        return f"the condition at {code.co_filename}:{code.co_firstlineno}" if code else condition
    return what() if callable(what) else what


def wait_until(condition, what=None, timeout=DEADLINE):
    """Returns condition()'s first true value. `what` is text, or a function called on failure."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = FIRST_PAUSE
    while True:
        last_chance = time.monotonic() >= deadline
        value = condition()
        if value:
            return value
        if last_chance:
            raise AssertionError(f"waited {timeout:g} s for {_format_condition(what, condition)}")
        time.sleep(pause)
        pause = min(pause * 1.5, LONGEST_PAUSE)


def stays_true(condition, what=None, seconds=1.0):
    """Shows that something does not happen. Load can only make this check more lenient."""
    __tracebackhide__ = True
    deadline = time.monotonic() + seconds
    while True:
        last_check = time.monotonic() >= deadline
        if not condition():
            raise AssertionError(f"did not stay true: {_format_condition(what, condition)}")
        if last_check:
            return
        time.sleep(min(seconds / 5, LONGEST_PAUSE))
