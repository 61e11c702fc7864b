"""Checks `doctor`, and the usage errors of `selftest` and `capture`, without a GPU."""
import pytest

NODE = "sys/class/kfd/kfd/topology/nodes/1"
PROPERTIES = "simd_count 320\nsimd_per_cu 4\ngfx_target_version 90402\ncapability {}\n"


def checks_of(result):
    return {check["name"]: check for check in result.json()["checks"]}


def write_tree(top, capability, cwsr_enable):
    for path, text in [(f"{NODE}/gpu_id", "7\n"),
                       (f"{NODE}/properties", PROPERTIES.format(capability)),
                       ("sys/module/amdgpu/parameters/cwsr_enable", f"{cwsr_enable}\n"),
                       ("sys/class/infiniband/nic0/ports/1/state", "1: DOWN\n")]:
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(text)
    return top


def test_the_demo_is_marked_and_does_not_check_this_machine(gputop):
    result = gputop("doctor", "--demo", "--json")
    assert result.json()["simulated"] and checks_of(result)["ptrace"]["state"] == "unknown"
    table = gputop("doctor", "--demo").stdout
    assert table.startswith("SIMULATED") and max(map(len, table.splitlines())) <= 80


@pytest.mark.parametrize("capability, cwsr_enable, failing", [
    (0x20008000, 1, []), (0x8000, 1, ["capability"]), (0, 0, ["cwsr", "capability"])])
def test_a_captures_failing_checks_are_named(gputop, tmp_path, capability, cwsr_enable, failing):
    root = write_tree(tmp_path, capability, cwsr_enable)
    checks = checks_of(gputop("doctor", "--json", "--root", root, status=int(bool(failing))))
    assert [name for name, check in checks.items() if check["state"] == "failed"] == failing
    assert all(checks[name]["fix"] for name in failing)
    assert checks["rdma"]["state"] == "warning" and "DOWN" in checks["rdma"]["finding"]


def test_without_kfd_the_other_checks_still_run(gputop, tmp_path):
    checks = checks_of(gputop("doctor", "--json", "--root", tmp_path, 77, status=1))
    assert [checks[name]["state"] for name in ("gpus", "process", "config")] == [
        "failed", "unknown", "ok"]


@pytest.mark.parametrize("text, message", [("max-hodl = 5m\n", ":1: unknown key"),
                                           ("online = vllm\n", "'vllm'")])
def test_a_bad_configuration_is_a_finding(gputop, tmp_path, text, message):
    (tmp_path / "conf").write_text(text)
    checks = checks_of(gputop("doctor", "--demo", "--json", "--config", tmp_path / "conf",
                              status=1))
    assert message in checks["config"]["finding"] and checks["config"]["fix"]
    assert checks["gpus"]["state"] == "ok"


def test_a_truncated_snapshot_in_a_capture_loses_only_the_qps(gputop, tmp_path):
    (write_tree(tmp_path, 0, 1) / "snapshot.json").write_text('{"schema": 1, "rdma": {"qp')
    snapshot = gputop("snapshot", "--json", "--root", tmp_path).json()
    assert snapshot["sources"]["qps"]["reason"].startswith("snapshot.json: ")
    assert len(snapshot["gpus"]) == len(snapshot["rdma"]["ports"]) == 1


@pytest.mark.parametrize("arguments, status, message", [
    (["doctor", "trainer"], 2, "is not a pid"),
    (["capture"], 2, "needs a folder"),
    (["capture", "--demo", "saved"], 2, "live node"),
    (["selftest", "--demo"], 3, "real GPU"),
])
def test_bad_arguments_are_refused_with_the_cause(gputop, tmp_path, arguments, status, message):
    assert message in gputop(*arguments, status=status, cwd=tmp_path).stderr
    assert not (tmp_path / "saved").exists()
