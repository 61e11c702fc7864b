"""Builds a past release, reads its fixtures, and collects the names that a program prints.

tests/release/make-fixtures runs the collectors on the release, and the tests run the same ones
on today's program.
"""
import json
import os
import re
import subprocess
import tarfile
import tempfile
import urllib.request
from pathlib import Path

from .paths import BUILD, TOP

FIXTURES = TOP / "tests/release"
RELEASES = sorted(path.parent.name for path in FIXTURES.glob("*/commands.txt"))
TRACE = "arrival_s,input_tokens,output_tokens\n0,100,10\n1,200,20\n5,100,10\n"


def build_release(commit, *targets):
    """Makes those targets from that commit's sources, and returns the folder of the programs."""
    top = BUILD / "releases" / commit
    if not top.is_dir():
        archive = subprocess.run(["git", "-C", TOP, "archive", commit], capture_output=True)
        if archive.returncode:
            raise AssertionError(
                f"cannot read commit {commit} from this clone; if the clone is shallow, run "
                f"'git fetch --unshallow'. git said: {archive.stderr.decode()}")
        top.parent.mkdir(parents=True, exist_ok=True)
        unpacked = tempfile.mkdtemp(dir=top.parent)
        subprocess.run(["tar", "-x", "-C", unpacked], input=archive.stdout, check=True)
        os.rename(unpacked, top)
    # The make that runs the tests must not pass its own variables on to the release's.
    environment = {name: value for name, value in os.environ.items()
                   if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")}
    subprocess.run(["make", "-s", "-C", top, f"-j{os.cpu_count()}", "BUILD=build", *targets],
                   env=environment, check=True)
    return top / "build"


def read_list(commit, name):
    """The entries of one of a release's lists, without its comments."""
    lines = (FIXTURES / commit / name).read_text().splitlines()
    entries = [line for line in lines if not line.startswith("#")]
    assert entries, f"{name} of {commit} is empty"
    return entries


def pinned_keys(commit, output):
    """The JSON key paths that the release printed in that output, such as "doctor"."""
    pairs = (entry.split(" ", 1) for entry in read_list(commit, "json-keys.txt"))
    keys = {key for name, key in pairs if name == output}
    assert keys, f"{commit} pins no keys of {output}"
    return keys


def prepare_folder(commit, folder):
    """Fills a folder with the files that the release's configuration and command lines name."""
    folder = Path(folder)
    for name in "recording.jsonl", "every-key.conf":
        (folder / name).write_bytes((FIXTURES / commit / name).read_bytes())
    with tarfile.open(FIXTURES / commit / "capture.tar.gz") as archive:
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)
        archive.extractall(folder)
    for name, text in {"trace.csv": TRACE, "latency.log": "took 12.5\n", "token": "token\n",
                       "ca.pem": "", "bad.conf": "no-such-key = 1\n"}.items():
        (folder / name).write_text(text)
    return folder


def key_paths(value, path=""):
    """Every key in a JSON value as a full path, such as processes[].hold.by."""
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, f"{path}[]")}
    paths = set()
    if isinstance(value, dict):
        for key, item in value.items():
            inner = f"{path}.{key}" if path else key
            paths |= {inner, *key_paths(item, inner)}
    return paths


def json_lines(text):
    """The objects on the complete lines of the text."""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def start_demo_serve(host, program, folder):
    serve = host.start(program, "--demo", "serve", "--listen", "127.0.0.1:0", "-d", "0.2",
                       "--slo", "p99<80ms", "--command-lines", "--record", "demo.jsonl", cwd=folder)
    serve.wait_for("ready:")
    return serve


def collect_until(process, collect, wanted):
    """Gathers names until all the wanted ones have appeared, as some do only during a hold."""
    seen = set()

    def has_all():
        seen.update(collect())
        return wanted <= seen

    try:
        process.wait_until(has_all, "the pinned names")
    except AssertionError as failure:
        raise AssertionError(f"never produced: {sorted(wanted - seen)}") from failure
    process.stop()
    return seen


def snapshot_keys(host, program, folder, wanted):
    """The keys of snapshots of the capture and of the demo. A replay would prove less."""
    captured = key_paths(host.run(program, "--root", "capture", "snapshot", "--json",
                                  cwd=folder).json())
    recording = folder / "demo.jsonl"

    def collect():
        snapshots = json_lines(recording.read_text()) if recording.exists() else []
        return captured.union(*map(key_paths, snapshots))

    return collect_until(start_demo_serve(host, program, folder), collect, wanted)


def report_keys(host, program, folder):
    """The keys of the other outputs that need no driver, by output."""
    commands = {"doctor": ["--demo", "doctor"], "simulate": ["simulate", "--trace", "trace.csv"]}
    return {name: key_paths(host.run(program, *words, "--json", cwd=folder, status=None).json())
            for name, words in commands.items()}


def rig_keys(guest):
    """The keys of the outputs that need the driver or an RDMA device, by output."""
    job = guest.job("--name", "train").wait_running()
    serve = guest.start("gputop-qos", "serve", "--offline", "name:train", "--gate-group", 0,
                        "--record", f"{guest.new_folder()}/recording.jsonl")
    serve.wait_for("ready:")

    def status_with_job():
        status = guest.gputop("governor", "status", "--json").json()
        return status["jobs"] and status

    governor = serve.wait_until(status_with_job, "the governor to list the job")
    live = guest.gputop("snapshot", "--json").json()
    serve.stop()
    job.stop()
    passed = guest.gputop("rdma-probe", "--json", "--qps", 1, "--round-trips", 5).json()
    failed = guest.gputop("rdma-probe", "--json", "--device", "absent0", status=None).json()
    return {"governor": key_paths(governor), "live-snapshot": key_paths(live),
            "rdma-probe": key_paths(passed) | key_paths(failed)}


def metric_names(host, program, folder, wanted):
    """Each series' name on the demo's page, alone and as "NAME LABEL" for each of its labels."""
    serve = start_demo_serve(host, program, folder)
    url = serve.wait_for(re.compile(r"listening: (\S+)\n"))[1]
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def collect():
        with without_proxy.open(url) as response:
            page = response.read().decode()
        for name, labels in re.findall(r"^(\w+)(\{.*\})? ", page, re.M):
            yield name
            yield from (f"{name} {label}" for label in re.findall(r'(\w+)="[^"]*"', labels))

    return collect_until(serve, collect, wanted)


def keystrokes(console):
    """The keys that the help screen lists, given a console tall enough to show them all."""
    # The console ignores keys until it has its first snapshot, with which the key bar comes.
    console.wait_for("Quit")
    console.press("?")
    console.wait_for("F10")
    console.wait_for(re.compile(r"^ *Q  ", re.M))
    lines = console.lines()
    start = next(at for at, line in enumerate(lines) if line.strip().startswith("Keys"))
    rows = "\n".join(line.strip() for line in lines[start + 1:]).strip().split("\n\n")[0]
    # A line without a gap between two columns continues the description above it.
    return [key for row in rows.splitlines() if "  " in row for key in row.split("  ")[0].split()]
