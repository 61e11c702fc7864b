"""Checks that a mistyped match or role is pointed out, and never with the opposite role."""
import pytest


def warnings(snapshot):
    return [event["text"] for event in snapshot["events"] if event["kind"] == "no-match"]


def test_only_a_match_that_fits_nothing_gets_a_warning(gputop, host):
    config = f"{host.new_folder()}/conf"
    host.write(config, "online = job:vlm.service\nonline = user:serving\noffline = name:embed\n")
    options = ("--demo", "--config", config, "--offline", "cmd:absent")
    snapshot = gputop(*options, "snapshot", "--json").json()
    online, offline = warnings(snapshot)
    assert online.endswith("job:vlm.service fits no GPU process, so it protects nothing; "
                           "the nearest is job:vllm.service")
    assert offline.startswith("the offline match cmd:absent fits no GPU process")
    assert snapshot["sources"]["matches"]["reason"] == online
    assert online in gputop(*options, "suspend", 41207).stderr
    check, = [check for check in gputop(*options, "doctor", "--json").json()["checks"]
              if check["name"] == "matches"]
    assert (check["state"], check["fix"]) == ("warning", "the nearest is job:vllm.service")


def test_serve_warns_once(gputop):
    serve = gputop.start("--demo", "serve", "--online", "name:absent", "-d", "0.02")
    serve.wait_for("the online match name:absent fits no GPU process")
    serve.wait_for("governed")
    serve.stop()
    assert serve.stderr.count("fits no GPU process") == 1


@pytest.mark.parametrize("typo, meant", [
    ("ofline", "offline"), ("oflline", "offline"), ("fline", "offline"), ("off-line", "offline"),
    ("oline", "online"), ("onlin", "online"), ("onnline", "online"),
])
def test_the_advice_for_a_misspelt_role_is_that_role(gputop, host, typo, meant):
    config = f"{host.new_folder()}/conf"
    host.write(config, f"{typo} = name:x\n")
    assert f"'{meant}'" in gputop("--demo", "snapshot", "--config", config, status=2).stderr
    assert f"mean --{meant}?" in gputop(f"--{typo}", "name:x", status=2).stderr


@pytest.mark.parametrize("heading, warnings_wanted", [
    ("service:chat", 1), ("Services.chat", 1), ("service", 0), ("service-levels", 0)])
def test_a_heading_that_is_nearly_a_services_gets_a_warning(gputop, host, heading, warnings_wanted):
    config = f"{host.new_folder()}/conf"
    host.write(config, f"[{heading}]\nslo = p99<1s\n[other]\ngovernor = off\n")
    result = gputop("--demo", "--config", config, "snapshot", "--json")
    assert result.stderr.count("applies to the whole node") == warnings_wanted
    assert "chat" not in [service["name"] for service in result.json()["services"]]
