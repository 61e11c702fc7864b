"""Checks where the rig looks for Debian's kernel packages. These tests boot no guest.

The real apt runs with a configuration of the test's own, which names only an empty archive on
loopback. Every fetch therefore fails, and the archive's log shows where the script looked.
"""
import pytest

from support.metrics_server import MetricsServer
from support.paths import RIG

RELEASE_FILE = "dists/bookworm-security/InRelease"


class EmptyArchive(MetricsServer):
    """An HTTP server that replies 404 to everything, and records the paths in `paths`."""

    def __init__(self):
        super().__init__()
        self.page, self.paths = self._reply_not_found, []
        self.url = self.url.rpartition("/")[0]

    def _reply_not_found(self, handler):
        self.paths.append(handler.path)
        handler.send_error(404)

    def release_files(self):
        return [path for path in self.paths if path.endswith("/InRelease")]


@pytest.fixture
def archive():
    with EmptyArchive() as server:
        yield server


@pytest.fixture
def fetch_kernel(host, tmp_path):
    """Runs the script with that text as apt's sources.list, and returns its error message."""
    def run(sources, mirror="", kernel=6):
        for name in "etc/apt.conf.d", "etc/preferences.d", "etc/sources.list.d", "lists/partial":
            (tmp_path / name).mkdir(parents=True)
        (tmp_path / "etc/sources.list").write_text(sources)
        (tmp_path / "apt.conf").write_text(
            f'Dir::Etc "{tmp_path}/etc"; Dir::State::Lists "{tmp_path}/lists";\n'
            f'Dir::Cache "{tmp_path}"; Dir::State::status "/dev/null";\n'
            'Acquire::http::Proxy::127.0.0.1 "DIRECT";\n')
        environment = {"APT_CONFIG": str(tmp_path / "apt.conf"), "KFD_RIG_MIRROR": mirror,
                       "KFD_RIG_CACHE": str(tmp_path / "cache")}
        return host.run(RIG / "fetch-kernel", "--kernel", kernel, env=environment,
                        status=1).stderr
    return run


def test_without_a_source_the_error_says_what_to_set(fetch_kernel):
    assert "set KFD_RIG_MIRROR to the URL" in fetch_kernel("")


def test_the_security_archive_in_apts_configuration_is_tried(fetch_kernel, archive):
    error = fetch_kernel(f"deb {archive.url}/main trixie main\n"
                         f"deb {archive.url}/security trixie-security main contrib\n")
    assert archive.release_files() == [f"/security/{RELEASE_FILE}"]
    assert "set KFD_RIG_MIRROR to the URL" in error


def test_a_named_mirror_replaces_apts_configuration(fetch_kernel, archive):
    error = fetch_kernel(f"deb {archive.url}/security trixie-security main\n",
                         mirror=f"{archive.url}/named")
    assert archive.release_files() == [f"/named/{RELEASE_FILE}"]
    assert "from KFD_RIG_MIRROR" in error


def test_linux_7_is_looked_for_in_debians_main_archive_only(fetch_kernel, archive):
    error = fetch_kernel(f"deb {archive.url}/main bookworm main\n"
                         f"deb {archive.url}/security bookworm-security main\n"
                         f"deb {archive.url}/vendor nodistro main\n", kernel=7)
    assert sorted(archive.release_files()) == [
        "/main/dists/trixie-backports/InRelease", "/main/dists/trixie/InRelease"]
    assert "dists/trixie-backports" in error


def test_each_named_mirror_is_tried(fetch_kernel, archive):
    fetch_kernel("", mirror=f"{archive.url}/one {archive.url}/two")
    assert archive.release_files() == [f"/one/{RELEASE_FILE}", f"/two/{RELEASE_FILE}"]


def test_an_unknown_kernel_is_refused(fetch_kernel):
    assert "choose 6 (Linux 6.12) or 7" in fetch_kernel("", kernel=5)
