"""Checks demand, share and kernels on the demo: the screen, the JSON, recordings and metrics."""
import re

from .serving import Daemon


def line(pattern):
    return re.compile(pattern, re.M)


def test_the_main_screen_leads_to_the_culprit_and_the_stuck_collective(gputop, tmp_path):
    recording = tmp_path / "recording"
    console = gputop.terminal("--demo", "--record", recording, size=(80, 24))
    console.wait_for(line(r"^ +0 +\d+% .* 41207 9\d% "))
    console.wait_for(line(r" DEMAND .*\n>31533 .*\n 41207 .* 9\d% "))
    console.press("/")
    console.type("finetune")
    console.press("Enter", "Right", "Down", "Enter")
    console.wait_for(line(r"^> +0 .* (\d\ds|\dm) ncclDevKernel_Generic$"))
    console.wait_for(line(r"^ +1 .* waits for queue 0$"))
    console.wait_for(line(r"^ 100% \S+ ncclDevKernel_Generic$"))
    console.press("q")
    assert console.wait_exit() == 0
    assert "waits_for" in recording.read_text() and "nccl" not in recording.read_text()


def test_json_and_recordings_have_names_only_on_request(gputop, tmp_path):
    def heads(*options):
        processes = gputop("snapshot", "--json", *options).json()["processes"]
        return [each["queues"][0]["head"] for each in processes
                if 47000 <= each["pid"] <= 47007]

    recording = tmp_path / "recording"
    assert heads("--demo", "--command-lines") == [None] * 8
    named = heads("--demo", "--kernels", "--record", recording)
    stuck = ["ncclDevKernel_Generic"]
    assert [head and head["kernel"] for head in named] == stuck * 3 + [None] + stuck * 4
    assert heads("--replay", recording, "--kernels") == named
    assert "kernel" not in heads("--replay", recording)[0]


def test_metrics_have_demand_and_only_an_honest_share(gputop):
    daemon = Daemon(gputop, "--governor", "off")
    stuck, service = '{workload="finetune.service",role="none"}', '{workload="vllm.service",'
    series = daemon.wait_series("job_demand_ratio" + stuck)
    assert series["job_demand_ratio" + stuck] == 1
    shares = {name: value for name, value in series.items() if name.startswith("job_share_")}
    assert 0 < shares["job_share_estimate_ratio" + service + 'role="online"}'] < 0.2
    assert not any("slurm:8812" in name for name in shares)
