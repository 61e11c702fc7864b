"""Measures `report` on a month of a full node's history."""
from bench.bench_growth import HERE, cost
from bench.measuring import side_by_side
from support import histories


def test_a_month_of_history(host, gputop, tmp_path, figure):
    month, three_days = tmp_path / "month.jsonl", tmp_path / "days.jsonl"
    size = histories.write_days(month, 30)
    histories.write_days(three_days, 3)
    report = host.run(gputop.path, "report", "--json", month, timeout=600).json()
    assert report["covered_seconds"] == 30 * 86400 and len(report["events"]) == 30 * 2880

    files = sorted(tmp_path.glob("month.*"))
    ours, floor = side_by_side([lambda: cost(host, gputop.path, "report", month)["wall_ms"],
                                lambda: cost(host, "md5sum", *files)["wall_ms"]], 3)
    figure(f"`report` on 30 days of a full node ({size >> 20} MiB) / `md5sum`",
           f"{ours / floor:.1f} ({ours / 1000:.1f} and {floor / 1000:.1f} s)", "20", HERE)
    large, small = (cost(host, gputop.path, "report", "--json", path)["peak_kib"]
                    for path in (month, three_days))
    figure("Memory of `report --json`: 30 days with 5,760 jobs / 3 days with 576",
           f"{large / small:.1f} ({large} and {small} KiB)", "2", HERE)
