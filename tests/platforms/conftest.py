"""The fixtures of the platform tests. Each file gets one boot, which ends with the file."""
import pytest

from kernel.conftest import guest, guests, ptrace_rule  # noqa: F401

from . import programs


@pytest.fixture(scope="module", autouse=True)
def end_guest_with_file(guests):  # noqa: F811
    """Frees the guest's slot, since the next file may need another kind of guest, or none."""
    yield
    guests.close()


@pytest.fixture(scope="session")
def conda_prefix():
    """Gives a function, conda_prefix(*packages), that returns a cached prefix with them."""
    return programs.conda_prefix
