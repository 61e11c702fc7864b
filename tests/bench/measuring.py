"""What the benchmarks share."""
import json
from statistics import median

from support import BUILD

PROGRAMS = BUILD / "tests/programs"
PATIENCE = 900


def stopwatch(machine, *arguments, program="stopwatch", **options):
    return json.loads(machine.run(program, *arguments, timeout=PATIENCE, **options).stdout)


def side_by_side(measures, rounds):
    """The median of each measure. They take turns, so that all meet the same noise."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [median(column) for column in zip(*results)]
