"""Builds, installs and packages a clone of the last commit, and checks that the results work."""
import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from kernel.holding import holder_of
from support import BUILD

TOP = Path(__file__).parents[2]
JOBS = f"-j{os.cpu_count()}"
# These tests compile the product four times, and none of them depends on its speed. Fortification
# needs some optimisation. tests/platforms installs a .deb that has the distribution's own flags.
QUICK_BUILD = {"CFLAGS": "-O0", "DEB_BUILD_OPTIONS": "noopt"}


def run(*argv, cwd=None):
    clean = {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}
    result = subprocess.run(list(map(str, argv)), cwd=cwd, env=clean | QUICK_BUILD, text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert result.returncode == 0, result.stdout[-4000:]
    return result.stdout


@pytest.fixture(scope="module")
def scratch():
    """Gives a folder with the clone. It is in build/, as the guest has its own /tmp."""
    BUILD.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=BUILD.absolute()) as folder:
        run("git", "clone", "-q", TOP.as_uri(), Path(folder, "clone"))
        yield Path(folder)


@pytest.fixture(scope="module")
def installed(scratch):
    run("make", JOBS, "install", "CFLAGS=-Og", f"PREFIX={scratch}/prefix", cwd=scratch / "clone")
    run("make", "clean", cwd=scratch / "clone")
    return scratch / "prefix"


@pytest.fixture(scope="module")
def deb(scratch):
    run("make", "deb", cwd=scratch / "clone")
    [package] = (scratch / "clone/build").glob("gputop-qos_*.deb")
    return package.rename(scratch / package.name)


def check_demo_and_hold(guest, program):
    console = guest.terminal(program, "--demo")
    console.wait_for("SIMULATED")
    console.wait_for("41207")
    job = guest.job().wait_running()
    guest.run(program, "suspend", job.pid)
    job.assert_still()
    holder = holder_of(job)
    assert guest.readlink(f"/proc/{holder}/exe").startswith(f"{Path(program).parents[1]}/libexec/")
    guest.run(program, "resume", job.pid)
    job.wait_running()


def test_an_installed_clone_holds_a_job(installed, guest):
    check_demo_and_hold(guest, installed / "bin/gputop-qos")


def test_the_debian_package_holds_a_job(deb, guest):
    guest.make_writable("/usr")
    guest.run("dpkg-deb", "-x", deb, "/tmp/package")
    guest.run("cp", "-r", "/tmp/package/usr/bin", "/tmp/package/usr/libexec", "/usr")
    check_demo_and_hold(guest, "/usr/bin/gputop-qos")


def test_the_debian_package_passes_lintian(deb):
    run("lintian", "--allow-root", "--fail-on", "error,warning", deb)


def test_the_rpm_installs_under_usr(scratch):
    run("make", "rpm", cwd=scratch / "clone")
    [package] = (scratch / "clone/build").glob("gputop-qos-*.rpm")
    files = run("rpm", "-qlp", package).split()
    assert {"/usr/bin/gputop-qos", "/usr/libexec/gputop-qos/gputop-qos-hold"} <= set(files)
    assert all(file.startswith("/usr/") for file in files)


def test_programs_are_hardened(installed):
    for program in (installed / "bin/gputop-qos", *installed.glob("libexec/gputop-qos/*")):
        headers = run("readelf", "-dlsW", program)
        for mark in ("BIND_NOW", "PIE", "GNU_RELRO", "__stack_chk_fail"):
            assert mark in headers, f"{program} lacks {mark}"
        assert "printf_chk" in headers or "printf" not in headers, f"{program} is not fortified"


@pytest.mark.parametrize("words, offered", [
    ("sus", "suspend"), ("snapshot --js", "--json"), ("--mqds n", "never"),
    ("governor s", "status"),
])
def test_bash_completion_offers_commands_options_and_values(installed, words, offered):
    script = f"""PATH={installed}/bin:$PATH; . {installed}/share/bash-completion/completions/*
        COMP_WORDS=(gputop-qos {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _gputop_qos gputop-qos "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}"
        """
    assert run("bash", "-c", script).split() == [offered]


def test_clang_builds_it_without_libhsakmt_and_uninstall_leaves_nothing(scratch):
    stage = scratch / "stage"
    make = ("make", JOBS, "CC=clang", "HSAKMT=no", "BUILD=build/clang", f"DESTDIR={stage}")
    output = run(*make, "install", cwd=scratch / "clone")
    assert [line for line in output.splitlines() if "warning:" in line] == []
    assert run(stage / "usr/local/bin/gputop-qos", "--version").startswith("gputop-qos ")
    cited = re.findall(r"^\.Pa (docs/\S+)", (scratch / "clone/man/gputop-qos.8").read_text(), re.M)
    assert cited and all((stage / "usr/local/share/doc/gputop-qos" / page).is_file()
                         for page in cited)
    run(*make, "uninstall", cwd=scratch / "clone")
    assert [path for path in stage.rglob("*") if not path.is_dir()] == []
