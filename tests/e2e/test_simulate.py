"""Tests `simulate`: its model, the targets of docs/governor.md, and how it reads traces."""
import pytest

from .generated_traces import trace_csv

HEADER = "arrival_s,input_tokens,output_tokens\n"
CLEAN = HEADER + "0,1200,40\n0.25,2500,10\n1.5,90,300\n"
AZURE_FILES = {"steady": "azure-conv-steady.csv", "bursty": "azure-code-bursty.csv"}
# Each workload is a kind of trace, and the options that it is replayed with.
WORKLOADS = {
    "chat": ["steady"],
    "light": ["steady", "--every", 8],
    "code": ["bursty", "--every", 2],
    "short": ["steady", "--workload", "short"],
}
# How much offline work a policy can keep, in percent, depends on the trace.
LEAST_KEPT = {
    "azure": {
        "gate": {"chat": 1, "light": 24, "code": 76, "short": 69},
        "pace": {"chat": 29, "light": 31, "code": 78, "short": 69},
        "gauge": {"chat": 30, "light": 27, "code": 78},
        "activity": {"chat": 8, "light": 25, "code": 76, "short": 62},
        "activity-paced": {"chat": 21, "light": 27, "code": 79, "short": 62},
        "duty": {"chat": 7, "light": 4, "code": 20, "short": 2},
    },
    "generated": {
        "gate": {"chat": 0.4, "light": 25, "code": 78, "short": 69},
        "pace": {"chat": 28, "light": 31, "code": 80, "short": 69},
        "gauge": {"chat": 28, "light": 27, "code": 80},
        "activity": {"chat": 6, "light": 26, "code": 78, "short": 62},
        "activity-paced": {"chat": 27, "light": 28, "code": 80, "short": 62},
        "duty": {"chat": 6, "light": 5, "code": 12, "short": 2},
    },
}
MOST_GAUGE_TOGGLES_PER_S = {"azure": 6, "generated": 6.5}


@pytest.fixture
def simulate(gputop, tmp_path):
    def run(trace, *options, status=0):
        path = tmp_path / "trace.csv"
        path.write_bytes(trace if isinstance(trace, bytes) else trace.encode())
        return gputop("simulate", "--trace", path, *options, status=status)
    return run


def ratio(result, metric):
    figures = result[metric]
    return figures["p99_ms"] / figures["alone_p99_ms"] if figures["p99_ms"] else 1


@pytest.mark.parametrize("workload", WORKLOADS)
@pytest.mark.parametrize("origin", LEAST_KEPT)
def test_every_policy_meets_its_targets(request, gputop, tmp_path, origin, workload):
    kind, *options = WORKLOADS[workload]
    if origin == "azure":
        trace = request.getfixturevalue("samples") / "traces" / AZURE_FILES[kind]
    else:
        trace = tmp_path / "trace.csv"
        trace.write_text(trace_csv(kind))

    def run(policy):
        result = gputop("simulate", "--json", "--policy", policy, "--trace", trace, *options).json()
        assert result["offline_kept_percent"] >= LEAST_KEPT[origin][policy][workload]
        return result

    is_short = workload == "short"
    gate = run("gate")
    assert gate["attainment_percent"] >= gate["alone_attainment_percent"] - 0.2
    assert gate["p99_ratio"] <= (1.10 if is_short else 1.05)
    assert gate["offline_kept_percent"] >= 0.98 * gate["clairvoyant_kept_percent"]
    assert gate["toggles"] <= 2 * gate["requests"]

    pace = run("pace")
    assert pace["attainment_percent"] >= 99.3
    assert ratio(pace, "ttft") <= (1.10 if is_short else 1.05) and ratio(pace, "tpot") <= 1.35
    assert pace["toggles_per_s"] <= (75 if is_short else 12)

    for policy in "activity", "activity-paced":
        assert run(policy)["attainment_percent"] >= 99

    duty = run("duty")
    assert duty["attainment_percent"] >= 99
    assert duty["p99_ratio"] <= 1.35 and duty["toggles_per_s"] <= 10

    if not is_short:
        gauge = run("gauge")
        assert gauge["attainment_percent"] >= 99
        assert gauge["toggles_per_s"] <= MOST_GAUGE_TOGGLES_PER_S[origin]
        # A scrape does not show that a request awaits its first token. On the generated bursts
        # that costs more than on any other trace, as docs/governor.md says under "Limits".
        most_ttft = 1.40 if (origin, workload) == ("generated", "code") else 1.15
        assert ratio(gauge, "ttft") <= most_ttft and ratio(gauge, "tpot") <= 1.40


@pytest.mark.parametrize("shape", ["long_prompts", "ramp", "shift"])
def test_activity_is_not_tuned_to_those_traces(simulate, shape):
    trace = trace_csv(shape, seed=2)
    for policy in "activity", "activity-plain", "activity-paced":
        result = simulate(trace, "--json", "--policy", policy).json()
        assert result["policy"] == policy and result["attainment_percent"] >= 99
        assert result["offline_kept_percent"] >= 0.98 * result["clairvoyant_kept_percent"]
    assert simulate(trace, "--json", "--policy", "duty").json()["attainment_percent"] >= 99


def test_the_model_gives_what_can_be_worked_out_on_paper(simulate):
    # Each takes 6 + 1000 x 0.04 ms to its first token, and 6.05 ms to each of the other two.
    trace = HEADER + "0,1000,3\n1,1000,3\n"
    alone = simulate(trace, "--json", "--policy", "always").json()
    assert (alone["ttft"]["p99_ms"], alone["tpot"]["p99_ms"]) == (46, 6.05)
    assert (alone["offline_kept_percent"], alone["attainment_percent"]) == (0, 100)

    shared = simulate(trace, "--json", "--policy", "never").json()
    assert (shared["p99_ratio"], shared["attainment_percent"]) == (2, 0)
    assert shared["offline_kept_percent"] == pytest.approx(100 * (1 - 116.2 / 1116.2))

    gated = simulate(trace, "--json", "--policy", "gate", "--toggle-cost", "5ms",
                     "--slo", "ttft:p99<50ms").json()
    assert (gated["ttft"]["p99_ms"], gated["toggles"], gated["attainment_percent"]) == (51, 3, 0)
    assert gated["offline_kept_percent"] == pytest.approx(100 * (1000 - 68.1) / 1063.1)
    assert "A model, not a measurement" in simulate(trace).stdout


def test_a_service_that_is_never_idle_leaves_the_minimum_run(simulate):
    result = simulate(HEADER + "0,1,50000\n", "--json", "--policy", "gate", "--min-run", "3s")
    assert 4 < result.json()["offline_kept_percent"] <= 5


@pytest.mark.parametrize("trace", [
    "\ufeff" + CLEAN.replace("\n", "\r\n"),
    CLEAN.replace("\n", "\r"),
    CLEAN.replace(",", "\t").encode("utf-16"),
    "Our trace\n\n# of Monday\n" + CLEAN.upper() + ",,\n\n",
    CLEAN.replace(",", ";").replace(".", ","),
    CLEAN.removeprefix(HEADER).rstrip(),
    HEADER + "1.5,90,300\n" + HEADER + '0.25,"2,500",10.0\n0,1.200E+03,40\n',
    "id,Output Tokens,Time (ms),prompt_tokens\n1,40,7000,1200\n2,10,7250,2500\n3,300,8500,90\n",
    "TIMESTAMP,ContextTokens,GeneratedTokens\n2023-11-16 23:59:59.5000000,1200,40\n"
    "2023-11-16T23:59:59.75Z,2500,10\n2023-11-17 01:00:01+01:00,90,300\n",
], ids="bom cr utf-16 titles semicolons bare joined reordered azure".split())
def test_a_trace_reads_the_same_however_it_was_saved(simulate, trace):
    assert simulate(trace, "--json").json() == simulate(CLEAN, "--json").json()


@pytest.mark.parametrize("trace, message", [
    ("", "holds no requests"),
    ("a,b,c\n1,2,3\n", "no header names"),
    (CLEAN + "2,-5,1\n", "line 5: input tokens '-5' is no count"),
    (CLEAN + "2,5\n", "line 5: output tokens ''"),
    (CLEAN + "#N/A,5,1\n", "line 5: arrival '#N/A' is no time"),
    (CLEAN + "2,5,100,7\n", "line 5: it has 4 cells"),
    (CLEAN + "2,2.000,1\n", "two ways"),
    (CLEAN + "2,5,99999999999\n", "from 0 to 10000000"),
    (CLEAN + "1700000000,5,1\n", "limit of 31 days"),
    (CLEAN + "1e300,5,1\n", "too large"),
    (CLEAN + "9" * 70000, "limit of 64 KiB"),
    (b"\x1f\x8b\0\0\n", "not text"),
], ids=range(12))
def test_a_bad_trace_is_refused_with_the_cause(simulate, trace, message):
    assert message in simulate(trace, status=1).stderr


def test_usage_errors(gputop, simulate):
    assert "--trace FILE" in gputop("simulate", status=2).stderr
    assert "never, always" in simulate(CLEAN, "--policy", "fast", status=2).stderr
    assert "gauge or duty" in gputop("--demo", "--governor", "fast", status=2).stderr
