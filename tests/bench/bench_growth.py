"""Measures parsing speed, how cost grows with the input, and memory use over a long run."""
import pytest

from bench.measuring import TIMEOUT, PROGRAMS, side_by_side, stopwatch
from support import inputs

HERE = "this machine"


def cost(host, *argv):
    result = stopwatch(host, "run", *argv, program=PROGRAMS / "stopwatch")
    assert result["status"] == 0
    return result


def report_growth(figure, what, run_small, run_large, where, rounds=7):
    """User time is counted in ticks, so it is summed over the rounds."""
    pairs = [(run_small(), run_large()) for _ in range(rounds)]
    small, large = zip(*pairs)
    time, memory = (sum(run[key] for run in large) / sum(run[key] for run in small)
                    for key in ("user_ms", "peak_kib"))
    figure(f"10 x the {what}: user time; memory", f"{time:.1f} x; {memory:.1f} x", "12 x", where)


def test_parsing_mqds(host, tmp_path, figure):
    path = inputs.mqds_tree(tmp_path, 2000, 8)
    assert host.run(PROGRAMS / "parse-mqds", path).stdout == "16000\n"
    ours, floor = side_by_side([lambda: cost(host, PROGRAMS / "parse-mqds", path)["wall_ms"],
                                lambda: cost(host, "wc", "-l", path)["wall_ms"]], 9)
    figure(f"Parsing {path.stat().st_size >> 20} MiB of `mqds` / `wc -l`",
           f"{ours / floor:.1f} ({ours:.0f} and {floor:.0f} ms)", "10", HERE)


@pytest.mark.parametrize("what, small, large", [
    ("processes (400 to 4,000)", (400, 4), (4000, 4)),
    ("queues (100 to 1,000 a process)", (16, 100), (16, 1000)),
], ids=["processes", "queues"])
def test_growth_with_the_node(host, gputop, tmp_path, figure, what, small, large):
    def snapshot_of(name, size):
        inputs.mqds_tree(tmp_path / name, *size)
        return lambda: cost(host, gputop.path, "snapshot", "--json", "--root", tmp_path / name)

    report_growth(figure, what, snapshot_of("small", small), snapshot_of("large", large), HERE)


def test_growth_with_metrics(host, gputop, tmp_path, figure):
    def snapshot_of(models):
        page = tmp_path / f"{models}.prom"
        page.write_text(inputs.metrics_page(models))
        argv = (gputop.path, "snapshot", "--json", "--root", tmp_path, "--latency", page.as_uri())
        assert host.run(*argv).json()["latency"][0]["count"] == 10 * models
        return lambda: cost(host, *argv)

    inputs.topology_tree(tmp_path, 1)
    report_growth(figure, "metrics (36,000 to 360,000 samples)", snapshot_of(3000),
                  snapshot_of(30000), HERE)


def test_growth_with_qps(guest, figure):
    def snapshots():
        runs = [stopwatch(guest, "run", "gputop-qos", "snapshot", "--json", "-d", "10ms")
                for _ in range(3)]
        return iter(runs).__next__

    maker = guest.start("qp-maker", stdin="pipe")
    maker.send("RESET\n" * 1000)
    maker.wait_until(lambda: maker.stdout.count("\n") == 1000, "the QPs")
    small = snapshots()
    maker.stop()
    maker = guest.start("qp-maker", stdin="pipe")
    maker.send("many\n")
    maker.wait_for("many", timeout=TIMEOUT)
    report_growth(figure, "QPs (1,000 to 10,000)", small, snapshots(), "rig", rounds=3)


def test_memory_over_a_million_refreshes(host, figure):
    kib = [int(line) for line in
           host.run(PROGRAMS / "refresher", 1_000_000, timeout=4 * TIMEOUT).stdout.split()]
    figure("Resident memory after a million refreshes / after 100,000",
           f"{kib[-1] / kib[0]:.2f} ({kib[-1]} and {kib[0]} KiB)", "1", HERE)
