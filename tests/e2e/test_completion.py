"""Checks the completion of jobs' names by pressing Tab in a real bash."""
import os

import pytest

from support import TOP


@pytest.fixture
def start_shell(terminal, gputop):
    shells = []

    def start(folder=os.path.dirname(gputop.path)):
        shell = terminal("bash", "--norc", size=(160, 24),
                         env={"PATH": f"{folder}:{os.environ['PATH']}", "PS1": "> "})
        shell.type(f". {TOP}/contrib/completion/gputop-qos.bash; echo load''ed\n")
        shell.wait_for("loaded")
        shells.append(shell)
        return shell

    yield start
    # A shell that is killed keeps the terminal's foreground, which ends the tmux session too soon.
    for shell in shells:
        shell.press("C-u", "C-d")
        shell.wait_exit()


def test_tab_completes_the_live_jobs(start_shell):
    shell = start_shell()
    for typed, completed in [
        ("suspend job:slurm:882", "suspend job:slurm:8820"),
        ("resume 412", "resume 41207"),
        ("doctor 'job:v", "doctor 'job:vllm.service'"),
        ("governor off job:d", "governor off job:docker:3f9c21d07be4"),
        ("--online job:ju", "--online job:jupyter.service"),
        ("suspend 41207 --dr", "suspend 41207 --dry-run"),
    ]:
        shell.type(f"gputop-qos --demo {typed}")
        shell.press("Tab")
        shell.wait_for(f"> gputop-qos --demo {completed}")
        shell.press("C-u")


def test_a_label_is_completed_as_text(start_shell, gputop, host):
    folder = host.new_folder()
    host.write(f"{folder}/gputop-qos", f"""#!/bin/sh
        [ "$1" = targets ] || exec {gputop.path} "$@"
        echo 'job:a$(date).service'\n""")
    os.chmod(f"{folder}/gputop-qos", 0o755)
    shell = start_shell(folder)
    shell.type("gputop-qos suspend job:")
    shell.press("Tab")
    shell.wait_for(r"suspend job:a\$\(date\).service")
