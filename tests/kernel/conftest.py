"""Provides the `guest` fixture and its relatives, for tests on the real driver.

Each pytest process runs one guest at a time. Tests are sorted by the hardware that they ask for,
and those that ask for the same share a boot.
"""
import re

import pytest

from support.guest import Boot, Guest
from support.paths import rig_setting, rocm_folder


def wanted_boot(test):
    marker = test.get_closest_marker("guest")
    boot = Boot(*marker.args, **marker.kwargs) if marker else Boot()
    return boot._replace(params=tuple(boot.params))


def pytest_itemcollected(item):
    """Keeps the tests of one rare guest on one xdist worker, so that it is booted only once."""
    boot = wanted_boot(item)
    name = item.path.stem if boot == Boot() else re.sub(r"\W+", "-", str(tuple(boot))).strip("-")
    item.add_marker(pytest.mark.xdist_group(name))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda test: (wanted_boot(test) != Boot(), wanted_boot(test)))


class Guests:
    """Keeps the running guest, and replaces it when a test needs other hardware or a fresh boot."""

    def __init__(self, kind=Guest):
        self._kind, self._current = kind, None

    def get(self, boot):
        if self._current and (self._current.boot != boot or not self._current.reusable):
            self.close()
        self._current = self._current or self._kind(boot)
        return self._current

    def close(self):
        if self._current:
            self._current.close()
        self._current = None


@pytest.fixture(scope="session")
def guests():
    guests = Guests()
    yield guests
    guests.close()


@pytest.fixture
def guest(request, guests):
    guest = guests.get(wanted_boot(request.node))
    yield guest
    if not guest.crash_expected:
        guest.reset()


@pytest.fixture(params=["mainline", "strict"])
def ptrace_rule(request, guest):
    """Runs the test under Linux 6.12's rule, and under that of older and DKMS drivers."""
    guest.set_knob("rig_strict_ptrace", int(request.param == "strict"))
    return request.param


@pytest.fixture
def aslr(guest):
    """Gives each new process addresses of its own, as on a real node, whatever KFD_RIG_ASLR says.

    Without a PASID, a queue's owner can only be told from its addresses.
    """
    setting = "/proc/sys/kernel/randomize_va_space"
    before = guest.read(setting)
    guest.write(setting, 2)
    yield
    guest.write(setting, before)


@pytest.fixture
def dkms_driver(guest, aslr):
    """Makes a Linux 7 guest look like AMD's DKMS driver, which the rig cannot build.

    Both have a PASID for each GPU and show 0 in sysfs. The DKMS driver differs in that it has the
    strict ptrace rule, a version of its own and no folder "proc" in debugfs.
    """
    assert guest.boot.kernel == 7, "mark the test with guest(kernel=7)"
    guest.set_knob("rig_strict_ptrace", 1)
    replace_folder(guest, "/sys/kernel/debug/kfd", keep=("mqds", "hqds", "rls"))
    replace_folder(guest, "/sys/module/amdgpu", keep=("parameters",))
    guest.write("/sys/module/amdgpu/version", "6.12.12\n")


def replace_folder(guest, folder, keep):
    """Mounts a writable folder over the kernel's, with only those entries of the real one."""
    real = guest.new_folder()
    guest.sh(f"""set -e
        mount --bind {folder} {real} && mount --make-private {real}
        mount -t tmpfs none {folder}
        for name in {" ".join(keep)}; do
            if [ -d {real}/$name ]; then mkdir {folder}/$name; else touch {folder}/$name; fi
            mount --bind {real}/$name {folder}/$name
        done
        umount {real}""", env={"PATH": "/run/rig/applets"})  # BusyBox starts much faster here.


@pytest.fixture(scope="session")
def rocm():
    """Gives the folder of AMD's runtime, which the guest sees at the same path."""
    folder = rocm_folder()
    if not folder:
        pytest.skip("NOT CHECKED WITH AMD'S RUNTIME: run 'make deps-rocm', or set ROCM_PATH")
    return folder


@pytest.fixture
def rocr_job(rocm, guest):
    """Gives a function that works like guest.job(), but starts a job on AMD's runtime."""
    return lambda *arguments, **options: guest.job(*arguments, program="rocr-job", **options)


@pytest.fixture(scope="session")
def hip(rocm):
    """Ensures that the guest has hip-job, its code object and rocr-kernels."""
    if not rig_setting("hip"):
        pytest.skip("NOT CHECKED WITH HIP: run 'make deps-rocm'")


@pytest.fixture
def hip_job(hip, guest):
    """Gives a function that works like guest.job(), but starts a job on AMD's HIP runtime."""
    return lambda *arguments, **options: guest.job(*arguments, program="hip-job", **options)


@pytest.fixture
def rocr_kernels(hip, guest):
    """Gives such a function for rocr-kernels, which loads code objects in several ways."""
    return lambda *arguments, **options: guest.job(*arguments, program="rocr-kernels", **options)
