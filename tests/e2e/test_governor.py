"""The governor on the screen, against the demo."""
import re


def test_g_turns_it_on_and_off_and_a_resume_overrides_it(gputop):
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


def test_a_duty_cycle_says_that_it_is_best_effort(gputop):
    console = gputop.terminal("--demo", "--governor", "duty", "--slo", "p99<60ms", size=(80, 24))
    console.wait_for(re.compile(r"Governor duty .* best effort"))


def test_readonly_keeps_it_off(gputop):
    console = gputop.terminal("--demo", "--readonly", "--governor", "auto", size=(120, 40))
    console.wait_for("cannot start the governor")
    console.press("g")
    console.wait_for("start without --readonly to act")
    assert "governor off" in console.screen()
