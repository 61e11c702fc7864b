"""Each limit, from both sides, in the optimised build under a cap on memory and processor time."""
import pytest

from support import BUILD, inputs

CAPS = ("prlimit", f"--data={512 << 20}", "--cpu=20")


@pytest.fixture
def capped(host):
    return lambda *arguments, **options: host.run(
        *CAPS, BUILD / "gputop-qos", "snapshot", "--json", *arguments, **options)


def reasons(snapshot):
    return " ".join(source["reason"] or "" for source in snapshot["sources"].values())


@pytest.mark.parametrize("make, limit, count", [
    (inputs.topology_tree, 256, lambda snapshot: len(snapshot["gpus"])),
    (lambda root, size: inputs.mqds_tree(root, size, 1), 4096,
     lambda snapshot: len(snapshot["processes"])),
    (lambda root, size: inputs.mqds_tree(root, 1, size), 1024,
     lambda snapshot: len(snapshot["processes"][0]["queues"])),
], ids=["gpus", "processes", "queues"])
def test_a_node_is_read_up_to_its_limits(capped, tmp_path, make, limit, count):
    for size in (limit, limit + 1):
        make(tmp_path / str(size), size)
        snapshot = capped("--root", tmp_path / str(size)).json()
        assert count(snapshot) == limit
        assert (str(limit) in reasons(snapshot).replace(",", "")) == (size > limit)


def test_an_endless_debugfs_file_is_cut_at_the_limit(capped, tmp_path):
    with inputs.mqds_tree(tmp_path, 1, 1).open("r+") as file:
        file.truncate(64 << 30)
    assert "512 MiB" in reasons(capped("--root", tmp_path).json())


def test_a_metrics_page_is_read_up_to_the_limit(capped, tmp_path):
    inputs.topology_tree(tmp_path, 1)
    page = tmp_path / "page.prom"
    page.write_text(inputs.metrics_page(35000))
    assert 28 << 20 < page.stat().st_size < 32 << 20
    arguments = ("--root", tmp_path, "--latency", page.as_uri())
    assert capped(*arguments).json()["latency"][0]["count"] == 350000
    with page.open("r+") as file:
        file.truncate(64 << 30)
    assert "32 MiB" in reasons(capped(*arguments).json())


def test_an_overlong_line_loses_only_itself(capped, tmp_path):
    inputs.topology_tree(tmp_path, 1)
    log = tmp_path / "latency.log"
    log.write_text("5".rjust(64 << 10) + "\n" + "7".rjust(8 << 20) + "\n9\n")
    snapshot = capped("--root", tmp_path, "--latency", log).json()
    assert [snapshot["latency"][0][key] for key in ("count", "mean_ms", "bad_lines")] == [2, 7, 1]
    assert "64 KiB" in reasons(snapshot)


def test_a_recording_is_read_up_to_its_limits(capped, tmp_path):
    path = tmp_path / "recording"
    path.write_text('{"schema":1,"host":"long"' + " " * (63 << 20) + "}\n")
    assert capped("--replay", path).json()["host"] == "long"
    path.write_text('{"schema":1,"later":' + "[" * 40 + "]" * 40 + "}\n")
    assert "limit of 32" in capped("--replay", path, status=1).stderr
    with path.open("w") as file:
        file.truncate(64 << 30)
    assert "64 MiB" in capped("--replay", path, status=1).stderr
