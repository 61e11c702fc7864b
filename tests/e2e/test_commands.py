"""Checks the messages and exit statuses of `suspend` and `resume` on the simulated node."""
import pytest


@pytest.mark.parametrize("arguments, status, message", [
    ("suspend 41207 42101", 0, "SIMULATED: suspended 42101 python pretrain.py and 3 more ranks"),
    ("suspend 42101 --only", 0, "pretrain.py: 7 queues"),
    ("suspend 41207 31533", 3, "cannot suspend 31533: it is online (job:vllm.service)"),
    ("suspend 41207 --for none", 3, "--max-hold none"),
    ("suspend 41207 --for none --max-hold none", 0, "with no limit"),
    ("suspend 41207 --offline cmd:(", 2, "--offline: 'cmd:('"),
    ("suspend 41207 -- false", 1, "resumed 41207"),
    ("suspend 41207 -- /", 126, "cannot run /"),
    ("suspend", 2, "needs a PID"),
    ("resume 41207", 0, "is not held"),
    ("resume --all", 0, "nothing is held"),
    ("resume --all --readonly", 3, "--readonly"),
    ("resume 41207 --all", 2, "either"),
    ("suspend job:slurm:8820", 0, "suspended 42100 python pretrain.py and 3 more ranks"),
    ("suspend pid:42102", 0, "and 3 more ranks"),
    ("suspend job:slurm:1", 3, "no GPU process fits job:slurm:1"),
    ("suspend job:slurm:8812 job:slurm:1", 3, "no GPU process fits job:slurm:1"),
    ("suspend job:*", 3, "cannot suspend 31533: it is online"),
    ("suspend job:slurm:8820 --only", 2, "--only takes pids"),
    ("suspend slurm:8812", 2, "such as job:slurm:8812"),
    ("suspend job:slurm:1,job:slurm:2", 2, "looks like a list"),
    ("suspend pid:1", 3, "names no job"),
    ("suspend 41207 --dry-run", 0, "dry run: would suspend 41207 python train.py, for"),
    ("suspend 31533 --dry-run", 3, "it is online"),
    ("resume job:slurm:8812", 0, "41207 python train.py is not held"),
    ("resume job:slurm:1", 0, "nothing to resume: no GPU process fits job:slurm:1"),
    ("doctor job:slurm:1", 3, "no GPU process fits job:slurm:1"),
    ("governor off job:slurm:1", 3, "no GPU process fits job:slurm:1"),
    ("resume 7", 3, "there is no process 7"),
])
def test_each_command_gives_its_status_and_message(gputop, arguments, status, message):
    result = gputop("--demo", *arguments.split(), status=status)
    assert message in (result.stderr if status else result.stdout)


def test_a_wrapped_command_fails_if_its_hold_expires(gputop):
    command = gputop.start("--demo", "suspend", 41207, "--for", "2s", "--", "cat", stdin="pipe")
    command.wait_for("reached its time limit")
    command.close_stdin()
    assert "raise --for" in command.result().expect(1).stderr


def outcomes(result):
    return {process["pid"]: process["outcome"] for process in result.json()["processes"]}


def test_json_tells_what_became_of_each_rank(gputop):
    ranks = range(42100, 42104)
    held = gputop("--demo", "suspend", "job:slurm:8820", 42101, "--for", "3s", "--json")
    assert outcomes(held) == dict.fromkeys(ranks, "suspended")
    assert {process["limit_ms"] for process in held.json()["processes"]} == {3000}
    assert outcomes(gputop("--demo", "suspend", "name:embed", "--dry-run", "--json", "--",
                           "false")) == {43310: "would-suspend"}
    assert outcomes(gputop("--demo", "resume", "job:slurm:8820", "--json")) == dict.fromkeys(
        ranks, "not-held")
    refusal = gputop("--demo", "suspend", "user:serving", "--json", status=3).json()
    assert (refusal["ok"], refusal["status"], refusal["processes"]) == (False, 3, [])
    assert "it is online" in refusal["error"]


def test_the_governors_dry_run_key_does_not_disarm_suspend(gputop, host):
    config = f"{host.new_folder()}/conf"
    host.write(config, "dry-run = yes\n")
    suspend = ("--demo", "suspend", 41207, "--json", "--config", config)
    assert outcomes(gputop(*suspend)) == {41207: "suspended"}
    assert outcomes(gputop(*suspend, "--dry-run")) == {41207: "would-suspend"}


def test_doctor_checks_each_job_that_a_match_fits(gputop):
    checks = gputop("--demo", "doctor", "job:slurm:*", "--json").json()["checks"]
    assert [check["pid"] for check in checks if check["name"] == "role"] == [41207, 42100, 44012]
