"""Helpers that time programs for the benchmarks."""
import json
from statistics import median

from support import BUILD

PROGRAMS = BUILD / "tests/programs"
TIMEOUT = 900


def stopwatch(machine, *arguments, program="stopwatch", **options):
    """Runs tests/kernel/programs/stopwatch.c with those arguments, and returns its figures."""
    return json.loads(machine.run(program, *arguments, timeout=TIMEOUT, **options).stdout)


def side_by_side(measures, rounds):
    """Returns the median of each measure. They run alternately, so that all see the same noise."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [median(column) for column in zip(*results)]
