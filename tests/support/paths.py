"""The paths of the checkout, the build, the rig and the samples on the host."""
import os
import subprocess
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
BUILD = TOP / os.environ.get("GPUTOP_TEST_BUILD", "build")
RIG = TOP / "tests/rig"
SAMPLES = TOP.parent / "shared/samples"


def rig_setting(name):
    """Returns a variable that tests/rig/common sets, such as `cache`."""
    return subprocess.check_output(
        ["bash", "-c", '. "$0" && printf %s "${!1}"', RIG / "common", name], text=True)


def rocm_folder():
    """Returns the ROCr installation that the rig uses, or None."""
    folder = rig_setting("rocm")
    return Path(folder) if folder else None
