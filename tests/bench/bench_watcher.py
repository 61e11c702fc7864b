"""Measures what the `activity` policy's polling of queues costs on this machine."""
import functools

from bench.measuring import PROGRAMS, side_by_side

SECONDS, ROUNDS = 2, 5


def test_watching_eight_services(host, figure):
    def measure(mode):
        return float(host.run(PROGRAMS / "watch-timer", mode, SECONDS).stdout)

    ours, threads, loop = side_by_side(
        [functools.partial(measure, mode) for mode in ("watchers", "threads", "loop")], ROUNDS)
    figure("Watching 8 services of 4 queues, % of one core", ours, "<= 5, or the next row",
           "this machine")
    figure("The same / bare loops that do the same reads and sleeps",
           f"{ours / threads:.2f} ({threads:.1f}%)", "<= 1.5", "this machine")
    figure("The same / one bare loop for all, which a blocked read would stall",
           f"{ours / loop:.2f} ({loop:.1f}%)", None, "this machine")
