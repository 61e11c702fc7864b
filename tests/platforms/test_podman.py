"""Checks jobs, services and `serve` itself in the containers of real Podman."""
import re

import pytest

from kernel.holding import holder_of, wait_released
from support import wait_until

from .manifest import manifest_objects, pod_spec
from .podman import Podman
from .systemd_guest import CONFIG, GATE, PATIENCE, UNIT, USER_ID, wait_held_by_governor

LONG = pytest.mark.long
GATE_CLIENT = ("--user", f"{USER_ID}:{USER_ID}", "--volume", "/run/gputop-qos:/run/gputop-qos")
# The service is in a container too, and the gate's inference would yield to the offline match.
ROLES = f"online = user:{USER_ID}\noffline = job:podman:*\n"
BUSY_SERVICE = ("--name", "chat", "--online", "--packet-ms", 3000, "--think-ms", 0, "--gate", GATE)


@pytest.fixture
def podman(guest):
    podman = Podman(guest)
    yield podman
    podman.kill_containers()


@pytest.mark.parametrize("manager", ["systemd", pytest.param("cgroupfs", marks=LONG)])
def test_a_container_is_labelled_held_from_the_host_and_stopped(podman, manager):
    guest, job = podman.guest, podman.job(["--cgroup-manager", manager]).wait_running()
    process = guest.snapshot_processes("--offline", "job:podman:*")[job.pid]
    assert (process["job"], process["role"]) == (f"podman:{job.id[:12]}", "offline")
    guest.gputop("suspend", job.pid)
    job.assert_still()
    podman("stop", "--time", 120, job.id)
    assert job.exit_status() == 0
    guest.wait_for_journal(re.compile(rf"hold on {job.pid} ended .*(signal 15|shut down|exited)"))


@LONG
def test_a_container_that_is_not_held_stops_in_the_same_way(podman):
    job = podman.job([]).wait_running()
    podman("stop", "--time", 120, job.id)
    assert job.exit_status() == 0


@LONG
def test_a_paused_container_is_held_resumed_and_removed(podman):
    guest, job = podman.guest, podman.job(["--user", USER_ID, "--cap-drop", "all"]).wait_running()
    podman("pause", job.id)
    guest.gputop("suspend", job.pid)
    podman("unpause", job.id)
    job.assert_still()
    guest.gputop("resume", job.pid)
    wait_released(job)
    guest.gputop("suspend", job.pid)
    podman("rm", "--force", "--time", 0, job.id)
    guest.wait_gone(job.pid)
    wait_until(lambda: not holder_of(job), "its holder to leave")


@LONG
def test_a_containers_service_keeps_the_gate_across_a_restart_of_the_unit(podman):
    guest = podman.guest
    guest.write(CONFIG, f"{ROLES}gate-group = {USER_ID}\n")
    with guest.shipped_unit():
        guest.systemctl("start", UNIT)
        service = podman.job(GATE_CLIENT, *BUSY_SERVICE)
        job = podman.job([])
        wait_held_by_governor(job)
        guest.systemctl("stop", UNIT)
        wait_released(job)
        guest.systemctl("start", UNIT)
        wait_held_by_governor(job)
        assert not holder_of(service)


@LONG
def test_suspend_fails_in_a_container_that_would_take_the_hold_with_it(podman):
    job = podman.guest.job("--depth", 4).wait_running()
    options = ["--privileged", "--pid", "host", "--network", "none",
               "--volume", "/run/gputop-qos-control:/run/gputop-qos-control"]
    podman.guest.sh("mkdir -p -m 700 /run/gputop-qos-control")
    command = ("gputop-qos", "suspend", job.pid, "--for", "5m")
    assert "may not leave this unit or container" in podman.run(options, *command, status=1).stderr
    wait_released(job)
    podman.run([*options, "--cgroupns", "host"], *command)
    job.assert_still(seconds=1)


def write_config_map(guest, folder, version, text):
    """Changes a ConfigMap's volume as the kubelet does: it swaps one link to a new folder."""
    guest.mkdir(f"{folder}/..{version}")
    guest.write(f"{folder}/..{version}/gputop-qos.conf", text)
    guest.sh(f"ln -sfn ..{version} ..data; ln -sfn ..data/gputop-qos.conf .", cwd=folder)


def pod_options(guest, config_folder):
    """Translates the manifest's privileges and mounts into Podman's options."""
    pod = pod_spec()
    [container] = pod["containers"]
    security = container["securityContext"]
    options = ["--user", security["runAsUser"],
               "--pid", "host" if pod["hostPID"] else "private",
               "--network", "host" if pod["hostNetwork"] else "none"]
    # containerd and CRI-O leave a privileged container in the host's cgroup namespace.
    options += ["--privileged", "--cgroupns", "host"] * security["privileged"]
    options += ["--read-only", "--read-only-tmpfs=false"] * security["readOnlyRootFilesystem"]
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    for mount in container["volumeMounts"]:
        host_path = volumes[mount["name"]].get("hostPath", {"path": config_folder})
        if host_path.get("type") == "DirectoryOrCreate":
            guest.mkdir(host_path["path"])
        flags = ["ro" if mount.get("readOnly") else "rw",
                 {None: "rprivate", "HostToContainer": "rslave"}[mount.get("mountPropagation")]]
        source = f"{host_path['path']}/{mount.get('subPath', '')}".rstrip("/")
        options += ["--volume", f"{source}:{mount['mountPath']}:{','.join(flags)}"]
    return options


def test_serve_in_the_manifests_pod_holds_a_container_for_the_gate_of_another(podman):
    guest, config_folder = podman.guest, podman.guest.new_folder()
    [container] = pod_spec()["containers"]
    settings = manifest_objects()["ConfigMap"]["data"]["gputop-qos.conf"]
    settings += f"gate-group = {USER_ID}\n"
    guest.run("chmod", 755, config_folder)
    write_config_map(guest, config_folder, 1, settings)
    serve = podman.start(pod_options(guest, config_folder), "gputop-qos", *container["args"])
    serve.wait_for("ready:", PATIENCE)
    service = podman.job(GATE_CLIENT, *BUSY_SERVICE)
    job = podman.job([], "--name", "train").wait_running()

    def run_in_pod(*command):
        return guest.run("nsenter", "--target", serve.pid, "--mount", "--root", *command,
                         env={"PATH": "/opt/bin:/usr/bin"})

    write_config_map(guest, config_folder, 2, settings + ROLES)
    run_in_pod("gputop-qos", "reload")
    wait_held_by_governor(job)
    assert not holder_of(service)
    assert "governed" in run_in_pod(*container["livenessProbe"]["exec"]["command"]).stdout
    [port] = container["ports"]
    path = container["readinessProbe"]["httpGet"]["path"]
    url = f"http://127.0.0.1:{port['containerPort']}{path}"
    assert "gputop_qos_governor_state" in guest.run("busybox", "wget", "-qO-", url).stdout
    guest.wait_for_journal(re.compile(rf"\(uid 0, command\): .*governing {job.pid}"))
    serve.signal(15)
    wait_released(job)
    assert serve.wait(PATIENCE) == 0
