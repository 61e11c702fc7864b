"""Checks how the console shows the governor and turns it on and off, on the simulated node."""
import re


def test_g_toggles_the_governor_and_a_resume_overrides_it(gputop):
    console = gputop.terminal("--demo", "-d", "0.2", size=(120, 40))
    console.wait_for("governor off")
    console.press("g")
    console.wait_for(re.compile(r"Governor \w+ holding: .* toggles/s of .* kept [1-9]\d?%"))
    console.wait_for("governor auto")

    console.press("R")
    console.wait_for(re.compile(r"41207 python train.py: not governed; .* an operator resumed it"))
    console.press("g")
    console.wait_for("turned the governor off")
    console.wait_for_absence("Governor ")
    console.press("q")
    assert console.wait_exit() == 0


def test_the_duty_policy_is_labelled_best_effort(gputop):
    console = gputop.terminal("--demo", "--governor", "duty", "--slo", "p99<60ms", size=(100, 24))
    console.wait_for(re.compile(r"Governor duty .* best effort"))


def test_readonly_keeps_the_governor_off(gputop):
    console = gputop.terminal("--demo", "--readonly", "--governor", "auto", size=(120, 40))
    console.wait_for("cannot start the governor")
    console.press("g")
    console.wait_for("start without --readonly to act")
    assert "governor off" in console.screen()
