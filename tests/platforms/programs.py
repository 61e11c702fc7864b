"""Fetches real programs from Debian and conda-forge into the rig's cache.

Nothing is installed on the host: a package's service would start there, or replace the host's own.
"""
import contextlib
import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.paths import rig_setting

# Podman depends on these, whose files would replace the host's rules for logging in.
NEVER_UNPACKED = {"login", "passwd"}
MERGED_FOLDERS = ("bin", "sbin", "lib", "lib64")


def _run(*argv, **options):
    result = subprocess.run([str(word) for word in argv], capture_output=True, **options)
    assert result.returncode == 0, f"{argv} failed:\n{result.stderr.decode()[-4000:]}"
    return result.stdout


@contextlib.contextmanager
def _locked_cache_entry(names):
    """Gives the folder for that list of packages, and whether it is still to be filled."""
    digest = hashlib.sha256(" ".join(sorted(names)).encode()).hexdigest()[:12]
    folder = Path(rig_setting("cache"), "platforms", f"{re.split('[=<>]', names[0])[0]}-{digest}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    complete = Path(f"{folder}.complete")
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        is_missing = not (complete.exists() and folder.exists())
        if is_missing:
            complete.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
        yield folder, is_missing
        complete.touch()


def debian_tree(*packages):
    """Returns a folder with usr/ and etc/ of the packages, and of what the host lacks for them."""
    plan = _run("apt-get", "install", "--simulate", "--no-install-recommends", *packages,
                env={**os.environ, "LC_ALL": "C"}).decode()
    needed = set(re.findall(r"^Inst (\S+) \(", plan, re.M)) - NEVER_UNPACKED - set(packages)
    names = [*packages, *sorted(needed)]
    with _locked_cache_entry(names) as (tree, is_missing):
        if is_missing:
            _unpack(names, tree)
    return tree


def _unpack(names, tree):
    (tree / "etc").mkdir(parents=True)
    for name in MERGED_FOLDERS:
        (tree / "usr" / name).mkdir(parents=True)
        (tree / name).symlink_to(f"usr/{name}")
    with tempfile.TemporaryDirectory() as downloads:
        _run("apt-get", "download", *names, cwd=downloads)
        for package in Path(downloads).glob("*.deb"):
            _run("tar", "-x", "--keep-directory-symlink", "-C", tree,
                 input=_run("dpkg-deb", "--fsys-tarfile", package))


def conda_prefix(*packages):
    """Returns a prefix with those packages of conda-forge. The guest sees it at the same path."""
    with _locked_cache_entry(packages) as (prefix, is_missing):
        if is_missing:
            if not shutil.which("micromamba"):
                pytest.skip(f"NOT CHECKED WITH {packages[0]}: put micromamba on PATH")
            _run("micromamba", "create", "--quiet", "--yes", "--prefix", prefix,
                 "--override-channels", "--channel", "conda-forge", *packages)
    return prefix
