"""Checks that the GPU processes behind a metrics URL are given the online role."""

POD = "198.51.100.2"


def roles(snapshot):
    return {one["name"]: one["role"] for one in snapshot["processes"]}


def find_online(guest, url, *options):
    """Returns the names of the online processes, and the latency source's status text."""
    snapshot = guest.gputop("snapshot", "--json", "--latency", url, *options).json()
    source = snapshot["sources"][f"latency:{url}"]
    assert source["state"] == "ok" and snapshot["latency"][0]["mean_ms"] == 250, source
    return [name for name, role in roles(snapshot).items() if role == "online"], source["reason"]


def renamed(guest, program, name):
    """Returns a link to the program. Linux names a process after the link that ran it."""
    path = f"{guest.new_folder()}/{name}"
    guest.sh(f"ln -s $(command -v {program}) {path}")
    return path


def test_the_gpu_process_under_a_server_on_the_host_is_online(guest):
    guest.job("--name", "engine", wrapper=["metrics-server", 8101])
    batch = guest.job("--name", "batch")
    guest.start("metrics-server", 8102).wait_for("listening")
    url = "http://127.0.0.1:8101/metrics"
    assert find_online(guest, url) == (["engine"], None)
    assert find_online(guest, url, "--offline", "name:engine")[0] == []
    online, remark = find_online(guest, "http://127.0.0.1:8102/metrics")
    assert not online and "no GPU process" in remark and "--online" in remark

    console = guest.terminal("gputop-qos", "--latency", url, size=(120, 30))
    console.wait_for(" online ")
    processes = guest.gputop("snapshot", "--json").json()["processes"]
    [engine] = [one["pid"] for one in processes if one["pid"] != batch.pid]
    assert "inferred by gputop-qos" in guest.gputop("suspend", engine, status=3).stderr
    [helper] = guest.pids("gputop-qos-net")
    assert guest.process_status(helper)["Uid"].split() == ["65534"] * 4


def test_the_shards_beside_a_tgi_router_are_online(guest):
    launcher = renamed(guest, "bash", "text-generation-launcher")
    job = guest.job("--name", "shard",
                    wrapper=[launcher, "-c", 'metrics-server 8103 & "$@"; :', "-"])
    job.wait_for("listening")
    guest.job("--name", "batch")
    assert find_online(guest, "http://127.0.0.1:8103/metrics") == (["shard"], None)


def test_a_container_is_found_by_its_address_and_through_docker_proxy(guest):
    pod = guest.job("--name", "engine", wrapper=["unshare", "--net", "metrics-server", 8000])
    inside = ["nsenter", "--net", "--target", pod.pid]
    guest.job("--name", "neighbour", wrapper=inside)
    guest.job("--name", "other-pod", wrapper=["unshare", "--net", "metrics-server", 8000])
    guest.sh(f"ip link add pod type veth peer name eth0 netns {pod.pid}\n"
             "ip address add 198.51.100.1/24 dev pod; ip link set pod up")
    guest.run(*inside, "sh", "-ec", f"ip address add {POD}/24 dev eth0; ip link set eth0 up")
    assert find_online(guest, f"http://{POD}:8000/metrics") == (["engine"], None)

    proxy = f"{renamed(guest, 'metrics-server', 'docker-proxy')} 8104 -proto tcp"
    guest.start(renamed(guest, "bash", "dockerd"), "-c",
                f"{proxy} -container-ip {POD} -container-port 8000; :").wait_for("listening")
    assert find_online(guest, "http://127.0.0.1:8104/metrics") == (["engine"], None)
    guest.sh("ip link delete pod")
