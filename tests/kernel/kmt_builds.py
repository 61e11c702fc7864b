"""Builds gputop-qos-kmt with libhsakmt 6, an older one or none, and installs it in the guest."""
import os
import subprocess

from support.guest import BINARIES
from support.paths import BUILD, TOP


def build(kind, *variables):
    folder = BUILD / "tests/kmt" / kind
    environment = {name: value for name, value in os.environ.items() if "MAKE" not in name}
    subprocess.run(["make", "-s", "-C", TOP, f"BUILD={folder}", "HSAKMT=", *variables,
                    folder / "gputop-qos-kmt"], check=True, env=environment)
    return folder / "gputop-qos-kmt"


def install(guest, kind, *variables):
    """Returns the path of a gputop-qos that has that build of gputop-qos-kmt beside it."""
    folder = guest.new_folder()
    programs = ("gputop-qos", "gputop-qos-hold", "gputop-qos-verbs")
    guest.run("cp", *(f"{BINARIES}/{program}" for program in programs), folder)
    guest.write(f"{folder}/gputop-qos-kmt", build(kind, *variables).read_bytes(), mode=0o755)
    return f"{folder}/gputop-qos"


def with_version_6(guest, rocm):
    return install(guest, "current", f"ROCM_PATH={rocm}")


def with_debians(guest):
    """Uses the distribution's libhsakmt, found through pkg-config: 5.2.3 on Debian 12."""
    return install(guest, "old", "ROCM_PATH=", "ROCM_DEFAULT=")


def without_library(guest):
    return install(guest, "absent", "HSAKMT=no")
