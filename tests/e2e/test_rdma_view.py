"""Checks the RDMA and Ports views in tmux, and the usage errors of `rdma-probe`."""
import re
import signal
import subprocess

import pytest

from support.paths import BUILD, TOP

from .consoles import open_view

TRAINING, STALLED, FAILED_QP = 41207, 44012, 2085


def line(*parts):
    return re.compile(".*".join(map(str, parts)))


@pytest.fixture
def view(gputop):
    def start(*arguments, **options):
        console = gputop.terminal(*(arguments or ["--demo"]), **options)
        if "--root" in arguments:
            open_view(console, "RDMA")
        else:
            console.go_to_view("RDMA")
        return console
    return start


def test_a_stall_is_explained_at_80x24(view):
    console = view()
    for wanted in (line("bnxt_re0 ACTIVE 400G Ethernet ens1np0 0-3", "Gb/s", "exhausted"),
                   line("bnxt_re1", "4-7 +149 Gb/s +149 Gb/s congestion"),
                   line("alarm +bnxt_re0 max_retry_exceeded"),
                   line(f">. {STALLED} +slurm:8831 +stalled", "1 ERR 1 RTS +0/2"),
                   line("4 ranks +slurm:8820", "32 RTS +32/32"),
                   line(42103, "8 RTS +8/8"),
                   "RTS 39 (peak 39)  ERR 1 (peak 1)", "(the kernel)", "DEVX",
                   f"{STALLED} is stalled with 1 connected QP"):
        console.wait_for(wanted)
    console.press("Enter")
    console.wait_for(line(f"{FAILED_QP} {FAILED_QP + 512} RC +ERR +no bnxt_re0"))


def test_a_large_screen_adds_gids_and_congestion(view):
    console = view(size=(160, 48))
    console.wait_for(line("bnxt_re1 ACTIVE", "::ffff:192.0.2.11"))
    console.wait_for(line("info +bnxt_re1 rx_cnp_pkts 182/s"))


def test_the_filter_finds_a_qp_by_either_number(view):
    console = view()
    for number in 2060, 2060 + 512:
        console.type(f"/{number}")
        console.wait_for(line(f"2060 {2060 + 512} RC +RTS +yes"))
        console.wait_for_absence("slurm:8812")
        # The filter applies as it is typed, so its first digits may still be on screen.
        console.wait_until(lambda screen: screen.count(" RC ") == 1, "only that QP")
        console.press("Escape")
        console.wait_for("slurm:8812")


def test_a_held_job_shows_idle_qps_and_a_warning(view):
    console = view("--demo", "--max-hold", "10m")
    console.wait_for(line(TRAINING, "4 RTS +4/4"))
    console.press("Down", "s")
    console.wait_for(line(f">. {TRAINING}", "HELD", "4 RTS +0/4"))
    warning = f"{TRAINING} is held with 4 connected QPs: other nodes will wait"
    console.wait_for(warning)
    console.go_to_view("demo")  # The main view's title is the host name.
    console.wait_for(warning)


def test_c_shows_every_counter_and_the_whole_port(view):
    console = view()
    console.press("c")
    for wanted in (line("max_retry_exceeded +0 +1 alarm +a QP gave up"),
                   line(r"rx_write_requests +14.5k +\d+"), "GID ::ffff:192.0.2.10"):
        console.wait_for(wanted)
    console.press("End")
    console.wait_for("GID ::ffff:192.0.2.11")
    console.press("Escape")
    console.wait_for("LQPN")


def test_a_node_without_rdma_says_so(view, tmp_path):
    (tmp_path / "sys/class/kfd").mkdir(parents=True)
    console = view("--root", tmp_path)
    console.wait_for("no RDMA device in this tree")
    console.wait_for("QPs  ?")
    console.press("Enter", "Down", "c")
    console.wait_for("No RDMA port is known; i says why.")


def test_captured_ports_are_listed(view, host, samples, tmp_path):
    host.run("tar", "-xf", samples / "topology/drm-infiniband.tar.gz", "-C", tmp_path)
    console = view("--root", tmp_path)
    console.wait_for(line("mlx4_0/2 +ACTIVE +40G InfiniBand"))
    console.wait_for("captured tree holds no QPs")


@pytest.mark.parametrize("arguments, cause", [
    (["--qps", 17], "--qps"), (["--size", 7], "--size"), (["--size", 4097], "--size"),
    (["--listen", "127.0.0.1", "--connect", "127.0.0.1"], "exclude each other"),
    (["--listen", ":18515"], "is not an address"), (["--connect", "[::1"], "is not an address"),
    (["--connect", "127.0.0.1:65536"], "is not an address"),
    (["--device", "rxe0:0"], "ports count from 1"), (["--demo"], "real packets"),
    (["--connect", ""], "--connect"),
])
def test_the_probe_refuses_bad_usage(gputop, arguments, cause):
    result = gputop("rdma-probe", *arguments, status=2)
    assert cause in result.stderr and result.stdout == ""


def test_a_port_query_that_hangs_is_ended_by_its_alarm(gputop, tmp_path):
    version = gputop("--version").stdout.split()[1]
    plug_in = tmp_path / "hung.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", plug_in,
                    TOP / "tests/e2e/programs/hung_verbs.c"], check=True)
    helper = subprocess.run(
        [BUILD / "gputop-qos-verbs", version, "ports"], env={"LD_PRELOAD": str(plug_in)},
        timeout=60,
        preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals()))
    assert helper.returncode == -signal.SIGALRM
