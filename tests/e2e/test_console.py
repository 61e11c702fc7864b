"""Checks the console's main view, keys and terminal handling in tmux."""
import re
import signal
import time
from pathlib import Path

import pytest

from support import stays_true, wait_until

from .consoles import ROOM_FOR_EVENTS

ONLINE, OFFLINE, RANKS, NO_ROLE = 31533, 41207, 42100, 45877


def row(pid, rest="", mark="."):
    return re.compile(rf"^{mark} *{pid} .*{rest}", re.M)


@pytest.fixture
def demo(gputop):
    def start(*arguments, **options):
        console = gputop.terminal("--demo", *arguments, **options)
        console.wait_for(row(ONLINE, mark=">"))
        console.wait_for("Quit")  # The key bar is drawn last.
        return console
    return start


def select(console, pid):
    console.type(f"/{pid}")
    console.press("Enter")
    console.wait_for(row(pid, mark=">"))


def assert_restored(console):
    wait_until(lambda: console.show("alternate_on") == "0", "the shell's screen")
    assert (console.show("cursor_flag"), console.show("mouse_any_flag")) == ("1", "0")
    # Curses leaves its screen first, and restores the modes after that.
    stty = ("stty", "-a", "-F", console.show("pane_tty"))
    wait_until(lambda: {"echo", "icanon", "ixon"} <= set(console.machine.run(*stty).stdout.split()),
               "the shell's modes")


def test_all_panels_fit_80x24(demo):
    console = demo()
    for wanted in ("SIMULATED", "8 x MI308X", "p99", "offline running", "offline held", "0┤",
                   "RDMA", "Events", "q Quit"):
        console.wait_for(wanted)
    screen = console.screen()
    assert re.search(r"PID.ROLE +JOB +GPU +DEMAND +VRAM +STATE +COMMAND", screen)
    assert re.search(row(OFFLINE, "slurm:8812 .* train.py --config"), screen)
    assert sorted(re.findall(r" (\d) +\d+% +\d+G/", screen)) == list("01234567")
    assert len(re.findall(r"^.\d{5} ", screen, re.M)) >= 6


def test_s_lowers_latency_and_resumes(demo):
    console = demo("--max-hold", "10m")
    console.press("Down")
    console.wait_for("s Suspend")
    console.wait_for(re.compile(r"offline running p50"))
    console.press("s")
    console.wait_for(row(OFFLINE, "HELD"))
    console.wait_for(f"suspended {OFFLINE}")
    console.wait_for("s Resume")

    def is_halved(screen):
        shown = re.search(r"running p50 (\d+) ms .* held p50 (\d+) ms", screen)
        return shown and int(shown[2]) <= int(shown[1]) / 2
    console.wait_until(is_halved)
    console.wait_for(re.compile("┤.*░"))
    console.press("s")
    console.wait_for(row(OFFLINE, "busy"))


def test_the_countdown_ticks_between_refreshes_and_e_renews_it(demo):
    console = demo("-d", "600", "--max-hold", "10m")
    console.press("Down", "s")
    console.wait_for(re.compile(r"HELD 9:(5[0-7]|[0-4])"))
    pressed = time.monotonic()
    console.press("e")

    def is_renewed(screen):
        """The countdown goes on while we wait, so the time since the key is added back."""
        left = re.search(r"HELD (\d+):(\d\d)", screen)
        return left and 60 * int(left[1]) + int(left[2]) + time.monotonic() - pressed >= 600
    console.wait_until(is_renewed, "a countdown that began again at 10:00")


def test_suspending_an_online_job_is_refused(demo):
    console = demo(size=ROOM_FOR_EVENTS)
    assert "Suspend" not in console.screen()
    console.press("s", "y")
    console.wait_for(f"refused: {ONLINE}")
    stays_true(lambda: "HELD" not in console.screen(), seconds=0.3)


def test_suspending_a_job_without_a_role_needs_confirmation(demo):
    console = demo()
    select(console, NO_ROLE)
    console.press("s")
    console.wait_for(f"Suspend {NO_ROLE} ./gemm-bench")
    console.press("n")
    console.wait_for_absence("[y/N]")
    assert "HELD" not in console.screen()
    console.press("s", "y")
    console.wait_for(row(NO_ROLE, "HELD"))


def test_o_sets_a_role(demo):
    console = demo()
    select(console, NO_ROLE)
    console.press("o", "Enter")
    console.wait_for(row(NO_ROLE, "offline"))


def test_a_job_unfolds_and_capital_s_holds_one_rank(demo):
    console = demo()
    console.press("Down", "Down", "Enter", "Down", "Down", "S")
    console.wait_for(row(RANKS + 1, "HELD 0:"))
    console.wait_for(row(RANKS, "HELD 1/4"))
    console.press("R")
    console.wait_for_absence("HELD")


def test_rows_can_be_filtered_and_sorted(demo):
    console = demo()
    console.type("/EMBED")
    console.wait_for_absence(row(ONLINE))
    console.press("Enter")
    console.wait_for("filter: EMBED")
    console.press("Escape")
    console.wait_for(row(ONLINE))
    console.press("F6", "Enter")
    console.wait_for("PID▲")
    console.press("F6", "Enter")
    console.wait_for(re.compile(r"PID▼.*\n 48200"))
    console.wait_for(row(43310, mark=">"))


def test_a_mouse_click_selects_a_row(demo):
    console = demo(env={"TERM": "xterm-256color"})
    y = next(y for y, line in enumerate(console.lines(), 1) if re.match(row(NO_ROLE), line))
    console.type(f"\033[<0;10;{y}M\033[<0;10;{y}m")
    console.wait_for(row(NO_ROLE, mark=">"))


def test_pasted_text_and_unknown_keys_do_not_act(demo):
    console = demo()
    console.press("Down")
    console.type("\033[200~ls\033[201~\033[1;99S")
    console.press("Down")
    console.wait_for(row(RANKS, mark=">"))
    stays_true(lambda: "HELD" not in console.screen(), seconds=0.3)


def test_enter_and_help_open_and_are_marked_simulated(demo):
    console = demo()
    console.press("Down", "Enter")
    for wanted in ("RUNLIST", "format aql", "doorbell 0x", "LQPN", "bnxt_re0", "SIMULATED"):
        console.wait_for(wanted)
    console.press("F1")
    console.wait_for("Suspend or resume the selected job")
    console.wait_for("SIMULATED")
    console.press("Escape")
    console.wait_for("RUNLIST")
    console.press("Escape")
    console.wait_for(row(OFFLINE, mark=">"))


def test_readonly_does_not_act(demo):
    console = demo("--readonly", size=ROOM_FOR_EVENTS)
    console.press("Down", "s")
    console.wait_for("start without --readonly")
    assert "HELD" not in console.screen()


def test_the_console_redraws_after_any_resize(demo):
    console = demo()
    for size in ((1, 1), (200, 2), (3, 60), (20, 5)):
        console.resize(*size)
    console.wait_for(re.compile("^SIMULATED"))
    console.resize(160, 48)
    console.wait_for("slurm:8812")
    console.wait_for("BUSY HISTORY")


@pytest.mark.parametrize("arguments, env", [(["--ascii"], {}), ([], {"LC_ALL": "C"})])
def test_the_ascii_option_and_the_c_locale_draw_only_ascii(demo, arguments, env):
    console = demo(*arguments, env=env)
    console.wait_for("0|")
    assert console.screen().isascii()


def test_no_color_turns_colours_off(demo):
    color = re.compile(r"\033\[(\d+;)*[34][0-8][;m]")
    assert color.search(demo().screen(colors=True))
    assert not color.search(demo(env={"NO_COLOR": "1"}).screen(colors=True))


@pytest.mark.parametrize("ending, status", [
    ("q", 0), ("F10", 0), ("C-c", 0), (signal.SIGTERM, 0), (signal.SIGABRT, 134)])
def test_the_terminal_is_restored(demo, ending, status):
    console = demo()
    (console.press if isinstance(ending, str) else console.signal)(ending)
    assert console.wait_exit() == status
    assert_restored(console)


def test_the_console_quits_when_its_terminal_closes(demo):
    console = demo()
    console.hang_up(sighup=False)
    assert console.wait_exit() == 0


def test_ctrl_z_restores_the_terminal_and_fg_redraws(gputop, terminal):
    shell = terminal("sh", "-i")
    shell.type(f"{gputop.path} --demo\n")
    shell.wait_for("q Quit")
    shell.press("C-z")
    shell.wait_for("Stopped")
    assert_restored(shell)
    shell.type("fg\n")
    shell.wait_for("q Quit")
    # Down sends this until the keypad's mode is switched back, just after the screen is redrawn.
    shell.type("\033[B")
    shell.wait_for(row(OFFLINE, mark=">"))
    wait_until(lambda: shell.show("keypad_cursor_flag") == "1", "the arrow keys' mode")
    shell.press("q")
    assert_restored(shell)
    shell.type("exit\n")
    assert shell.wait_exit() == 0


def test_keys_work_while_latency_is_read_from_stdin(gputop, terminal, tree):
    console = terminal("sh", "-c", f"echo 250 | {gputop.path} --root {tree} --latency -")
    console.wait_for(re.compile(r"p50 2\d\d ms"))
    console.press("q")
    assert console.wait_exit() == 0


def test_without_a_terminal_it_prints_the_table_once(gputop):
    result = gputop("--demo")
    assert "SIMULATED" in result.stdout and "\033" not in result.stdout
    assert re.search(rf"{OFFLINE} .* offline +slurm:8812 .* train.py --config", result.stdout)
    assert "not a terminal" in result.stderr and "gputop-qos snapshot" in result.stderr


def test_an_unknown_terminal_type_gets_the_table(gputop):
    console = gputop.terminal("--demo", env={"TERM": "no-such-terminal"}, size=(200, 50))
    assert console.wait_exit() == 0
    console.wait_for("TERM='no-such-terminal'")
    console.wait_for("python train.py")


@pytest.fixture
def tree(host):
    """A capture with one GPU and one process, and no debugfs."""
    root, kfd = Path(host.new_folder()), "sys/class/kfd/kfd"
    files = {
        f"{kfd}/topology/nodes/0/gpu_id": "4660\n",
        f"{kfd}/topology/nodes/0/properties": "simd_count 1216\ngfx_target_version 90402\n",
        f"{kfd}/proc/700/queues/0/gpuid": "4660",
        f"{kfd}/proc/700/queues/0/type": "0",
        "proc/700/stat": "700 (name) S 1" + " 0" * 17 + " 5000" + " 0" * 30 + "\n",
        "proc/700/comm": "name\n",
        "proc/700/status": "Name:\tname\nPPid:\t1\nUid:\t0\t0\t0\t0\n",
        "proc/700/cmdline": "訓練\0\033[2J\033]2;title\007%s%n\0end\0",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def test_a_partial_capture_is_shown_and_control_characters_are_replaced(gputop, tree):
    console = gputop.terminal("--root", tree, size=(140, 40))
    console.wait_for(re.compile(r"700 .* 1 +0 +\? +\? .*訓練.*\[2J.*2;title.%s%n end"))
    assert console.show("pane_title") != "title"
    console.wait_for("--latency")
    console.wait_for("mqds unavailable: ")
    console.press("s")
    console.wait_for("--root shows a capture")
    console.press("i")
    console.wait_for(re.compile("^ Sources", re.M))
    console.wait_for("mqds unavailable: ")
