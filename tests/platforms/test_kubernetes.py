"""Applies the manifest to a real kube-apiserver and controller manager on loopback.

There is no kubelet, so the pod is admitted but never runs. test_podman.py runs its container.
"""
import json
import secrets

import pytest

from support import DEADLINE, wait_until

from .loopback import free_port
from .manifest import MANIFEST, manifest_objects

pytestmark = pytest.mark.long
PATIENCE = 4 * DEADLINE
NAMESPACE = ("--namespace", "gputop-qos")
# The strictest common settings: no privileged pod and no critical priority unless a namespace asks.
ADMISSION = {
    "apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration",
    "plugins": [
        {"name": "PodSecurity", "configuration": {
            "apiVersion": "pod-security.admission.config.k8s.io/v1",
            "kind": "PodSecurityConfiguration", "defaults": {"enforce": "restricted"}}},
        {"name": "ResourceQuota", "configuration": {
            "apiVersion": "apiserver.config.k8s.io/v1", "kind": "ResourceQuotaConfiguration",
            "limitedResources": [{"resource": "pods", "matchScopes": [
                {"scopeName": "PriorityClass", "operator": "In",
                 "values": ["system-node-critical", "system-cluster-critical"]}]}]}},
    ],
}


def start_etcd(host, programs, folder):
    url, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    host.start(programs / "etcd", f"--data-dir={folder}/etcd", "--unsafe-no-fsync",
               f"--listen-client-urls={url}", f"--advertise-client-urls={url}",
               f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}",
               f"--initial-cluster=default={peer}")
    return url


def start_api_server(host, programs, folder):
    """Returns the process, and writes the file `kubeconfig` for its clients."""
    port, token = free_port(), secrets.token_hex()
    host.write(f"{folder}/tokens", f"{token},tester,tester,system:masters\n")
    host.write(f"{folder}/admission", json.dumps(ADMISSION))
    host.run("openssl", "genrsa", "-out", f"{folder}/key", 2048)
    host.write(f"{folder}/kubeconfig", json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "clusters": [{"name": "test", "cluster": {
            "server": f"https://127.0.0.1:{port}",
            "certificate-authority": f"{folder}/apiserver.crt"}}]}))
    return host.start(
        programs / "kube-apiserver", f"--etcd-servers={start_etcd(host, programs, folder)}",
        "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={port}",
        "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
        f"--cert-dir={folder}", f"--token-auth-file={folder}/tokens", "--authorization-mode=RBAC",
        f"--service-account-key-file={folder}/key", "--service-account-issuer=test",
        f"--service-account-signing-key-file={folder}/key", "--allow-privileged",
        f"--admission-control-config-file={folder}/admission",
        # With no kubelet, a node would stay tainted as not ready.
        "--disable-admission-plugins=TaintNodesByCondition")


@pytest.fixture
def kubectl(host, conda_prefix):
    programs = conda_prefix("kubernetes-server", "kubernetes-client", "etcd") / "bin"
    folder = host.new_folder()
    kubeconfig = f"--kubeconfig={folder}/kubeconfig"

    def run(*arguments, **options):
        __tracebackhide__ = True
        return host.run(programs / "kubectl", kubeconfig, f"--cache-dir={folder}/cache", *arguments,
                        **options)

    server = start_api_server(host, programs, folder)
    server.wait_until(lambda: run("get", "--raw", "/readyz", status=None).status == 0,
                      "it to be ready", PATIENCE)
    host.start(programs / "kube-controller-manager", kubeconfig, "--secure-port=0",
               "--leader-elect=false", "--controllers=daemonset,resourcequota,serviceaccount")
    return run


def add_node(kubectl, name, labels):
    kubectl("create", "--filename", "-", input=json.dumps({
        "apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels},
        "spec": {"taints": [{"key": "amd.com/gpu", "effect": "NoSchedule"}]}}))


def test_the_manifest_gives_each_labelled_node_a_pod_in_a_strict_cluster(kubectl):
    add_node(kubectl, "chosen", {"gputop-qos": "on"})
    add_node(kubectl, "other", {})
    # As the control, the cluster refuses the pod without the manifest's quota.
    without_quota = [item for kind, item in manifest_objects().items() if kind != "ResourceQuota"]
    kubectl("apply", "--filename", "-",
            input=json.dumps({"apiVersion": "v1", "kind": "List", "items": without_quota}))
    wait_until(lambda: "insufficient quota" in kubectl("get", "events", *NAMESPACE).stdout,
               "the refusal", PATIENCE)

    kubectl("apply", "--validate=strict", "--warnings-as-errors", "--filename", MANIFEST)
    [pod] = wait_until(lambda: kubectl("get", "pods", *NAMESPACE, "-o", "json").json()["items"],
                       lambda: f"a pod:\n{kubectl('get', 'events', *NAMESPACE).stdout}", PATIENCE)
    [term] = pod["spec"]["affinity"]["nodeAffinity"][
        "requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
    assert term["matchFields"][0]["values"] == ["chosen"]
    assert pod["spec"]["priorityClassName"] == "system-node-critical"
