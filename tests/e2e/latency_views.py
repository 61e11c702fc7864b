"""Reads one latency source's series and status from the output of `snapshot --json`."""
import json
from pathlib import Path

SNAPSHOT = ("--demo", "snapshot", "--json")


def view(snapshot, name):
    """Returns that source's series, by metric, and its status."""
    series = {one["metric"]: one for one in snapshot["latency"] if one["source"] == str(name)}
    return series, snapshot["sources"][f"latency:{name}"]


def read(gputop, name, *arguments, **options):
    """Takes one snapshot with that latency source, and returns its view()."""
    return view(gputop(*SNAPSHOT, "--latency", name, *arguments, **options).json(), name)


class Follower:
    """A running `snapshot --json` that follows one latency source."""

    def __init__(self, gputop, name, *arguments):
        self.name = name
        self.process = gputop.start(*SNAPSHOT, "-n", 9999, "-d", 0.1, "--window", "1h",
                                    "--latency", name, *arguments)

    def wait_for_helper(self):
        """Returns the pid of its gputop-qos-net child."""
        def children():
            lists = Path(f"/proc/{self.process.pid}/task").glob("*/children")
            return [int(pid) for path in lists for pid in path.read_text().split()]
        return self.process.wait_until(children, "a helper")[0]

    def until(self, condition, what):
        """Waits until the newest snapshot's view() meets condition(series, source); returns it."""
        def seen():
            for line in self.process.stdout.split("\n")[-2:-1]:
                newest = view(json.loads(line), self.name)
                return condition(*newest) and newest
        return self.process.wait_until(seen, what)

    def until_count(self, metric, count):
        return self.until(lambda series, _: series.get(metric, {}).get("count") == count,
                          f"{count} of {metric}")[0][metric]

    def until_state(self, state, reason=""):
        return self.until(lambda _, source: source["state"] == state
                          and reason in (source["reason"] or ""), f"{state} {reason}")
