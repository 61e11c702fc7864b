"""Measures the CPU time of reading a metrics page, against awk splitting the same lines."""
import resource

from e2e.latency_views import SNAPSHOT, view
from support import BUILD
from support.metrics_server import histogram

MIB = 1 << 20
WHERE = "this machine"
ROUNDS = 3


def cpu_seconds(host, *argv):
    """Returns the least CPU time of a few runs, and the last run's result."""
    times = []
    for _ in range(ROUNDS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        result = host.run(*argv)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times), result


def test_cpu_time_of_a_page_at_the_size_limit(host, tmp_path, figure):
    path, seconds = tmp_path / "page", {}
    block = histogram("vllm:time_to_first_token_seconds", [0.2], 'engine="ENGINE",model_name="m"')
    for mib in (8, 32):
        sets = mib * MIB // len(block)
        path.write_text("".join(block.replace("ENGINE", f"{n:06}") for n in range(sets)))
        seconds[mib], result = cpu_seconds(host, BUILD / "gputop-qos", *SNAPSHOT,
                                           "--latency", f"file://{path}")
        assert view(result.json(), f"file://{path}")[0]["ttft"]["count"] == sets
    floor = cpu_seconds(host, "awk", "{ sum += $2 } END { print sum }", path)[0]
    figure("32 MiB metrics page, every line wanted: CPU against awk summing a column",
           f"{seconds[32] / floor:.1f} x ({seconds[32]:.2f} s)", None, WHERE)
    figure("The same against a quarter of that page", f"{seconds[32] / seconds[8]:.1f} x",
           "about 4 x", WHERE)
