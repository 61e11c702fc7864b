"""The fixtures of the platform tests. Each pytest process has one guest, which runs systemd."""
import pytest

from kernel.conftest import Guests

from . import programs
from .systemd_guest import BOOT, CONFIG, SystemdGuest


def pytest_itemcollected(item):
    """Under `--dist loadgroup`, one worker boots the guest while the others test on the host."""
    item.add_marker(pytest.mark.xdist_group("guest" if "guests" in item.fixturenames else "host"))


@pytest.fixture(scope="session")
def guests():
    guests = Guests(SystemdGuest)
    yield guests
    guests.close()


@pytest.fixture
def guest(guests):
    with guests.get(BOOT).one_test() as guest:
        guest.write(CONFIG, "")
        yield guest


@pytest.fixture(scope="session")
def conda_prefix():
    """Gives a function, conda_prefix(*packages), that returns a cached prefix with them."""
    return programs.conda_prefix
